// Steps that make an opaque, black and white picture of what they find.

import { checkOptions } from '../../options.js';
import type { Code } from '../draft.js';
import type { Picture } from '../picture.js';
import { LONGEST_SIDE, check, whole } from '../quantity.js';
import type { Step } from '../step.js';
import { levelsOf, visibleColour, withLevels } from './levels.js';

/** Sizes of slope, as in OpenCV: a step from black to white has 1,020. */
export interface CannyOptions {
  readonly low?: number;
  readonly high?: number;
}

export interface SelectOptions {
  readonly left: number;
  readonly top: number;
  /** In levels from 0 to 255. */
  readonly tolerance?: number;
}

const SLOPE = whole('slope', 0, 2040);
const PLACE = whole('place', 0, LONGEST_SIDE);
const TOLERANCE = whole('tolerance', 0, 255);

function maskFrom(picture: Picture, grey: Code): Picture {
  return picture.withAlpha(undefined).withGrey(grey, 'srgb');
}

/** Bytes. */
function lumaOverBlack(picture: Picture): Code {
  const { draft, isGrey, hasAlpha } = picture;
  if (isGrey && !hasAlpha) return levelsOf(picture);
  const luma = isGrey ? visibleColour(picture) : draft.call('colour.greyscale', visibleColour(picture));
  if (!hasAlpha) return draft.call('pixels.to_bytes', luma);
  const weighted = draft.call('pixels.premultiplied', draft.call('pixels.with_alpha', luma, picture.alpha(), 1), 1, 1);
  return draft.call('pixels.to_bytes', draft.call('pixels.channel', weighted, 0));
}

export function canny(options: CannyOptions): Step {
  checkOptions(options, { low: SLOPE, high: SLOPE });
  const { low = Math.min(options.high ?? Infinity, 50), high = Math.max(low, 150) } = options;
  check("canny's high", high, whole('high', low, SLOPE.max));
  return (picture) => {
    const { draft, frame } = picture;
    const grey = lumaOverBlack(picture);
    const edges = draft.call('canny.canny', grey, frame.w, frame.h, ...draft.params(SLOPE, [low, high]));
    return withLevels(maskFrom(picture, grey), edges);
  };
}

export function select(options: SelectOptions): Step {
  checkOptions(options, { left: PLACE, top: PLACE, tolerance: TOLERANCE });
  const { left, top, tolerance = 32 } = options;
  check("select's left", left, PLACE);
  check("select's top", top, PLACE);
  return (picture) => {
    const { draft, frame } = picture;
    check("select's left", left, whole('left', 0, frame.width - 1));
    check("select's top", top, whole('top', 0, frame.height - 1));
    const levels = picture.hasAlpha
      ? draft.call(
          'pixels.with_alpha',
          levelsOf(picture),
          draft.call('pixels.to_bytes', picture.alpha()),
          picture.colours,
        )
      : levelsOf(picture);
    const settings = [...draft.params(PLACE, [left, top]), draft.param(TOLERANCE, tolerance)];
    const area = draft.call('flood.flood_select', levels, frame.w, frame.h, picture.channels, ...settings);
    return maskFrom(picture, draft.call('pixels.scaled', area, 1));
  };
}
