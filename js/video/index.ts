// What the core loads when it is first given a video frame, a canvas or an image.

import { type Drawable, type VideoFrameLike, isVideoFrame } from '../buffers/drawables.js';
import { Loans } from '../buffers/loans.js';
import type { PixelBuffer } from '../buffers/pixel-buffer.js';
import { AmbrotypeError, badArgument } from '../errors.js';
import { Draft, type Manner } from '../image/draft.js';
import type { PixelType } from '../image/planes.js';
import { toPixels } from '../image/results.js';
import { greyscale } from '../image/steps/tone.js';
import { encodingOf } from './colours.js';
import { YUV_FORMATS, copyPlanes, visibleRectOf } from './planes.js';
import { draftDrawable } from './read.js';
import type { Planes } from './with-planes.js';

/** Converts it to the size, the type and the channels of `out`. */
export async function readInto(
  out: PixelBuffer,
  name: string,
  source: Drawable,
  manner: Manner,
  signal: AbortSignal | undefined,
): Promise<void> {
  const loans = new Loans();
  try {
    const rgba = await draftDrawable({ draft: new Draft(manner, signal), loans, name }, source, out);
    const coloured = out.channels < 3 ? greyscale(rgba) : rgba;
    const picture = out.channels % 2 === 0 ? coloured : coloured.withAlpha(undefined);
    await toPixels(picture, out.type as PixelType, { out, signal });
  } finally {
    loans.end();
  }
}

async function readPlanes(frame: VideoFrameLike, loans: Loans): Promise<Planes> {
  const name = 'the frame';
  if (!isVideoFrame(frame)) throw badArgument(name, 'a VideoFrame', frame);
  visibleRectOf(name, frame);
  const { format, colorSpace } = frame;
  const yuv = format === 'NV12' || format === 'I420' ? YUV_FORMATS[format] : undefined;
  const encoding = encodingOf(colorSpace);
  if (!yuv || !encoding) {
    const has = yuv ? `has the matrix ${colorSpace.matrix}` : `is ${format}`;
    throw new AmbrotypeError(
      'unsupported',
      `withPlanes takes NV12 or I420, but the frame ${has}: give run the frame itself`,
    );
  }
  const { luma, chroma } = await copyPlanes(name, frame, yuv, loans);
  return { luma, chroma, ...encoding };
}

/** The body of `withPlanes`. */
export async function usePlanes<Result>(
  frame: VideoFrameLike,
  use: (planes: Planes) => Result | Promise<Result>,
): Promise<Result> {
  if (typeof use !== 'function') throw badArgument("withPlanes's second argument", 'a function', use);
  const loans = new Loans();
  try {
    return await use(await readPlanes(frame, loans));
  } finally {
    loans.end();
  }
}
