// Steps that mend a photo: its local contrast, its noise, or a part that is not wanted.

import { checkOptions } from '../../options.js';
import { check, real, whole } from '../quantity.js';
import type { Recipe } from '../source.js';
import type { Step } from '../step.js';
import { shareOf } from './layers.js';
import { levelsOf, visibleColour, withLevels } from './levels.js';

/** As sharp's. */
export interface ClaheOptions {
  readonly width: number;
  readonly height: number;
  readonly maxSlope?: number;
}

export interface GuidedOptions {
  readonly radius?: number;
  /** In levels from 0 to 255. */
  readonly noise?: number;
}

/** 255 times the area must fit an i32. */
const WINDOW = whole('window', 1, 2048, 300);
/** Its counts fit 16 bits. */
const SMALL_WINDOW = whole('window', 1, 255, 32);
const MAX_SLOPE = whole('max_slope', 0, 100, 3);
const RADIUS = whole('radius', 0, 64, 8);
const NOISE = real('noise', 0.1, 255);

export function clahe(options: ClaheOptions): Step {
  checkOptions(options, { width: WINDOW, height: WINDOW, maxSlope: MAX_SLOPE });
  const { width, height, maxSlope = 3 } = options;
  check("clahe's width", width, WINDOW);
  check("clahe's height", height, WINDOW);
  const side = Math.max(width, height) > SMALL_WINDOW.max ? WINDOW : SMALL_WINDOW;
  return (picture) => {
    const { draft, frame } = picture;
    const settings = [...draft.params(side, [width, height]), draft.param(MAX_SLOPE, maxSlope)];
    return withLevels(picture, draft.call('clahe.clahe', levelsOf(picture), frame.w, frame.h, ...settings));
  };
}

export function guided(options: GuidedOptions): Step {
  checkOptions(options, { radius: RADIUS, noise: NOISE });
  const { radius = 8, noise = 20 } = options;
  return (picture) => {
    const { draft, frame } = picture;
    const colour = visibleColour(picture);
    const settings = [draft.param(RADIUS, radius), `${draft.param(NOISE, noise)} / 255`];
    return picture.withColour(draft.call('guided.guided', colour, colour, frame.w, frame.h, ...settings));
  };
}

export function inpaint(mask: Recipe): Step {
  const step: Step = async (picture) => {
    const { draft, frame } = picture;
    const holes = await shareOf(mask, picture);
    return picture.mix('srgb', ({ stage }) => draft.call('inpaint.inpaint', stage, holes, frame.w, frame.h));
  };
  return Object.assign(step, { recipes: [mask] });
}
