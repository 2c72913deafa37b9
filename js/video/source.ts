// A video frame, or the frame that a <video> is showing, as the source of a chain.

import { type Drawable, isVideoFrame } from '../buffers/drawables.js';
import { Loans } from '../buffers/loans.js';
import { isOneOf } from '../codecs/classes.js';
import { type OpenOptions, checkFrame, checkPixelCount } from '../codecs/read/opened.js';
import type { ColourSpace } from '../image/colour-spaces.js';
import type { Draft } from '../image/draft.js';
import type { Picture } from '../image/picture.js';
import { snapshotOf } from '../run/drawn-inputs.js';
import { spaceOf } from './colours.js';
import { draftDrawable } from './read.js';

type Video = Extract<Drawable, { readonly displayWidth: number } | { readonly videoWidth: number }>;

const NAME = 'the image';

export function isVideo(source: unknown): source is Video {
  return typeof VideoFrame === 'function' && isOneOf(['VideoFrame', 'HTMLVideoElement'], source);
}

export function spaceOfVideo(source: unknown): ColourSpace | undefined {
  return isVideoFrame(source) ? spaceOf(source.colorSpace) : undefined;
}

export async function draftVideo(draft: Draft, source: Video, options: OpenOptions): Promise<Picture> {
  checkFrame(NAME, options.frame ?? 0, 1);
  const frame = snapshotOf(NAME, source) as VideoFrame;
  try {
    const { displayWidth: width, displayHeight: height } = frame;
    checkPixelCount(NAME, width, height, options.limitPixels);
    const { loans = new Loans() } = draft.setting;
    return await draftDrawable({ draft, loans, name: NAME }, frame, { width, height });
  } finally {
    frame.close();
  }
}
