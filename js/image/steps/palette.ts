// Steps that leave a picture with fewer colours.

import { checkOptions } from '../../options.js';
import type { Code } from '../draft.js';
import type { Picture } from '../picture.js';
import { FLAG, check, whole } from '../quantity.js';
import { toFloats } from '../results.js';
import type { Step } from '../step.js';
import { levelsOf, withLevels } from './levels.js';
import { fromSample } from './sample.js';

export interface PaletteOptions {
  readonly colours?: number;
  readonly dither?: boolean;
}

const COLOURS = whole('colours', 1, 256, 16);
const LEVELS = whole('levels', 2, 256, 2);
/** Of Lloyd's algorithm. */
const MOST_TURNS = 16;
const LIST_LENGTH = 3 * COLOURS.max;

/** The argument that weighs each pixel, if there is any need. */
function weightsOf(picture: Picture): Code[] {
  return picture.hasAlpha ? [picture.draft.call('pixels.to_bytes', picture.alpha())] : [];
}

function ownPalette(picture: Picture, count: Code): Code {
  const { draft, frame } = picture;
  const args = [levelsOf(picture), frame.w, frame.h, count, MOST_TURNS, ...weightsOf(picture)];
  return draft.call('palette.kmeans_palette', ...args);
}

/** One for all frames of an animation. */
async function sharedPalette(picture: Picture, colours: number): Promise<Code> {
  const find = (sample: Picture): Promise<Float32Array> => {
    const entries = ownPalette(sample, sample.draft.param(COLOURS, colours));
    return toFloats(sample.draft, `${sample.draft.call('palette.palette_as_list', entries)}(k)`, LIST_LENGTH);
  };
  const list = await fromSample(picture, 'u8', (each) => each, find);
  return listedPalette(picture, list);
}

function listedPalette({ draft }: Picture, list: Float32Array): Code {
  return draft.call('palette.palette_of_list', draft.input('palette', list, 'f32', [String(LIST_LENGTH)]));
}

function reducedTo(picture: Picture, entries: Code, count: Code, isDithered: boolean): Picture {
  const { draft, frame } = picture;
  const levels = levelsOf(picture);
  const shown = picture.hasAlpha
    ? draft.call('palette.hidden_as_entry', levels, ...weightsOf(picture), entries)
    : levels;
  if (!isDithered) return withLevels(picture, draft.call('palette.in_palette', shown, entries, count));
  const dithered = draft.setting.animated
    ? draft.call('dither.pattern_to_palette', shown, entries, count)
    : draft.call('dither.dither_to_palette', shown, frame.w, frame.h, entries, count);
  return withLevels(picture, dithered);
}

/** Takes red, green and blue of 256 colours. */
export function inGivenPalette(picture: Picture, list: Uint8Array, isDithered: boolean): Picture {
  const entries = listedPalette(picture, Float32Array.from(list));
  return picture.asRgb().sparingAlpha((each) => reducedTo(each, entries, String(COLOURS.max), isDithered));
}

export function palette(options: PaletteOptions): Step {
  checkOptions(options, { colours: COLOURS, dither: FLAG });
  const { colours = 16, dither = true } = options;
  return async (picture) => {
    const { draft } = picture;
    const count = draft.param(COLOURS, colours);
    const entries = draft.setting.animated ? await sharedPalette(picture, colours) : ownPalette(picture, count);
    return reducedTo(picture, entries, count, dither);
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
