// Steps that leave a picture with fewer colours.

import { checkOptions } from '../../options.js';
import { FLAG, check, whole } from '../quantity.js';
import type { Step } from '../step.js';
import { levelsOf, withLevels } from './levels.js';

export interface PaletteOptions {
  readonly colours?: number;
  readonly dither?: boolean;
}

const COLOURS = whole('colours', 1, 256, 16);
const LEVELS = whole('levels', 2, 256, 2);
/** Of Lloyd's algorithm. */
const MOST_TURNS = 16;

export function palette(options: PaletteOptions): Step {
  checkOptions(options, { colours: COLOURS, dither: FLAG });
  const { colours = 16, dither = true } = options;
  return (picture) => {
    const { draft, frame } = picture;
    const [levels, count] = [levelsOf(picture), draft.param(COLOURS, colours)];
    const alpha = picture.hasAlpha ? [draft.call('pixels.to_bytes', picture.alpha())] : [];
    const entries = draft.call('palette.kmeans_palette', levels, frame.w, frame.h, count, MOST_TURNS, ...alpha);
    const shown = picture.hasAlpha ? draft.call('palette.hidden_as_entry', levels, ...alpha, entries) : levels;
    const reduced = dither
      ? draft.call('dither.dither_to_palette', shown, frame.w, frame.h, entries, count)
      : draft.call('palette.in_palette', shown, entries, count);
    return withLevels(picture, reduced);
  };
}

export function dither(levels: number): Step {
  check("dither's levels", levels, LEVELS);
  return (picture) => {
    const { draft, frame } = picture;
    const count = draft.param(LEVELS, levels);
    return withLevels(picture, draft.call('dither.dither', levelsOf(picture), frame.w, frame.h, count));
  };
}
