import type { VideoFrameLike } from '../buffers/drawables.js';
import { Loans } from '../buffers/loans.js';
import type { PixelBuffer } from '../buffers/pixel-buffer.js';
import { badArgument } from '../errors.js';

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
  if (typeof use !== 'function') throw badArgument("withPlanes's second argument", 'a function', use);
  const { readPlanes } = await import('./index.js');
  const loans = new Loans();
  try {
    return await use(await readPlanes(frame, loans));
  } finally {
    loans.end();
  }
}
