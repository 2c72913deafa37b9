// The sizes that steps may give a picture.

import { DEFAULT_LIMIT_PIXELS } from '../codecs/read/opened.js';
import { AmbrotypeError } from '../errors.js';
import { IDENTITY, type Mapping, composed, scaling } from './mapping.js';
import type { CutOffsets, Frame, Picture, Size } from './picture.js';
import { LONGEST_SIDE, whole } from './quantity.js';
import type { Corner } from './steps/gravity.js';

export const SIDE = whole('side', 1, LONGEST_SIDE, 2048);

/** Says where a frame's points lie in an earlier one. */
export function placedIn(earlier: Frame, mapping: Mapping, frame = earlier): Frame {
  return { ...frame, toSource: composed(earlier.toSource ?? IDENTITY, mapping), offsets: earlier.offsets };
}

/** Says where the picture's points lie in the source, whatever was known before. */
export function placedInSource(picture: Picture, toSource: Mapping | undefined, offsets?: CutOffsets): Picture {
  return picture.move((stage) => stage, { ...picture.frame, toSource, offsets });
}

/** For a file's `info`. The corner is that of what a step chose to keep. */
export function withCutNoted(picture: Picture, kind: 'trim' | 'crop', { left, top }: Corner): Picture {
  // Unlike a minus sign, this makes no -0.
  const noted = { [`${kind}OffsetLeft`]: 0 - left, [`${kind}OffsetTop`]: 0 - top };
  return placedInSource(picture, picture.frame.toSource, { ...picture.frame.offsets, ...noted });
}

/** It is placed as if the picture were stretched over it. `shown` is how much of it will be computed. */
export function newFrame({ draft, frame }: Picture, size: Size, side = SIDE, shown = size): Frame {
  const { width, height } = size;
  const isTooLarge = shown.width * shown.height > Math.max(DEFAULT_LIMIT_PIXELS, frame.width * frame.height);
  if (isTooLarge || Math.max(width, height) > LONGEST_SIDE) {
    const limit = `${DEFAULT_LIMIT_PIXELS} pixels, and ${LONGEST_SIDE} a side`;
    throw new AmbrotypeError('limit', `a step would make ${width} x ${height} pixels, but the limit is ${limit}`);
  }
  const stretch = scaling([frame.width / width, frame.height / height]);
  return placedIn(frame, stretch, { width, height, w: draft.param(side, width), h: draft.param(side, height) });
}
