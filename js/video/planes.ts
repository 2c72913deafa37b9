// Where a frame's planes lie in one block of the pipelines' memory, and the copy that puts them there.

import type { Allocation } from '../buffers/allocation.js';
import type { Loans } from '../buffers/loans.js';
import { PixelBuffer } from '../buffers/pixel-buffer.js';
import { AmbrotypeError, causedBy } from '../errors.js';
import type { Size } from '../image/picture.js';
import { loadHeap } from '../targets/wasm/heap.js';

export interface YuvFormat {
  /** How many pixels share a sample of chroma. */
  readonly across: number;
  readonly down: number;
  readonly isInterleaved?: boolean;
  readonly hasAlpha?: boolean;
}

export interface YuvPlanes {
  readonly store: Allocation;
  readonly layout: { offset: number; stride: number }[];
  readonly luma: PixelBuffer<'u8'>;
  /** Cb and Cr are its two channels, in every format. */
  readonly chroma: PixelBuffer<'u8'>;
  readonly alpha?: PixelBuffer<'u8'>;
}

export const YUV_FORMATS: Partial<Record<string, YuvFormat>> = {
  NV12: { across: 2, down: 2, isInterleaved: true },
  I420: { across: 2, down: 2 },
  I422: { across: 2, down: 1 },
  I444: { across: 1, down: 1 },
  I420A: { across: 2, down: 2, hasAlpha: true },
  I422A: { across: 2, down: 1, hasAlpha: true },
  I444A: { across: 1, down: 1, hasAlpha: true },
};

const RGBA = 4;

/** The size is rounded up to whole samples of chroma. */
export async function lendPlanes(loans: Loans, format: YuvFormat, size: Size): Promise<YuvPlanes> {
  const { across, down, isInterleaved, hasAlpha } = format;
  const [columns, rows] = [Math.ceil(size.width / across), Math.ceil(size.height / down)];
  const [width, height] = [columns * across, rows * down];
  const [pixels, samples] = [width * height, columns * rows];
  const alphaOffset = pixels + 2 * samples;
  const store = loans.take(await loadHeap(), 'u8', alphaOffset + (hasAlpha ? pixels : 0));
  const planeAt = (offset: number): PixelBuffer<'u8'> =>
    new PixelBuffer('u8', [width, height], [1, width], offset, store);

  const chromaStride = isInterleaved ? [2, 2 * columns, 1] : [1, columns, samples];
  const layout = [
    { offset: 0, stride: width },
    { offset: pixels, stride: chromaStride[1] },
  ];
  if (!isInterleaved) layout.push({ offset: pixels + samples, stride: columns });
  if (hasAlpha) layout.push({ offset: alphaOffset, stride: width });
  const chroma = new PixelBuffer('u8', [columns, rows, 2], chromaStride, pixels, store);
  return { store, layout, luma: planeAt(0), chroma, alpha: hasAlpha ? planeAt(alphaOffset) : undefined };
}

export function visibleRectOf(name: string, { visibleRect }: VideoFrame): DOMRectReadOnly {
  if (visibleRect) return visibleRect;
  throw new AmbrotypeError('format', `${name} is closed: close a frame only once its results have settled`);
}

/** A frame on the GPU is copied later, and a memory that is not shared may by then have grown and left its array. */
async function copy(frame: VideoFrame, store: Allocation, options: VideoFrameCopyToOptions): Promise<void> {
  const { data, block } = store;
  block.retain(); // An abort ends the loan, but cannot stop the copy.
  try {
    await frame.copyTo(data, options);
  } catch (error) {
    if (data.length > 0) throw error;
  } finally {
    block.release();
  }
  if (data.length === 0) await copy(frame, store, options);
}

/** The visible part, as it is stored. */
export async function copyPlanes(name: string, frame: VideoFrame, format: YuvFormat, loans: Loans): Promise<YuvPlanes> {
  const { x, y, width, height } = visibleRectOf(name, frame);
  const planes = await lendPlanes(loans, format, { width, height });
  const { store, layout, luma, alpha } = planes;
  // Of an odd side, Firefox would leave out the last sample of chroma.
  const whole = {
    width: Math.min(luma.width, frame.codedWidth - x),
    height: Math.min(luma.height, frame.codedHeight - y),
  };
  await copy(frame, store, { rect: { x, y, ...whole }, layout }).catch((error: unknown) => {
    throw causedBy('io', `cannot read the pixels of ${name}`, error);
  });
  return { ...planes, luma: luma.crop(0, 0, width, height), alpha: alpha?.crop(0, 0, width, height) };
}

/** Four bytes a pixel: the frame's own or, given a `format`, the browser's conversion to sRGB. Nothing if it cannot. */
export async function copyPixels(
  name: string,
  frame: VideoFrame,
  loans: Loans,
  format?: 'RGBA',
): Promise<PixelBuffer<'u8'> | undefined> {
  const { width, height } = visibleRectOf(name, frame);
  const stride = RGBA * width;
  const store = loans.take(await loadHeap(), 'u8', stride * height);
  return copy(frame, store, { format, layout: [{ offset: 0, stride }] }).then(
    () => new PixelBuffer('u8', [width, height, RGBA], [RGBA, stride, 1], 0, store),
    () => undefined,
  );
}
