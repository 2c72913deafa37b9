import type { VideoFrameLike } from '../buffers/drawables.js';
import type { PixelBuffer } from '../buffers/pixel-buffer.js';

/** Named as the arguments of `yuv_to_rgb` are, so that a program's inputs and params can be. An interface would not fit `run`. */
export type Planes = Readonly<{
  luma: PixelBuffer<'u8'>;
  /** Cb and Cr, at half the size, rounded up. */
  chroma: PixelBuffer<'u8'>;
  standard: number;
  full_range: boolean;
}>;

/** Copies an NV12 or I420 frame into the pipelines' memory, where it stays until what `use` gives has settled. */
export async function withPlanes<Result>(
  frame: VideoFrameLike,
  use: (planes: Planes) => Result | Promise<Result>,
): Promise<Result> {
  return (await import('./index.js')).usePlanes(frame, use);
}
