// Steps that change colours.

import { elementTypeOf } from '../../buffers/element-types.js';
import { badArgument } from '../../errors.js';
import { checkOptions, isObject, oneOf } from '../../options.js';
import { COLOUR, type Colour, shownIn, toRgba } from '../colours.js';
import type { Cube, CubeTable } from '../cube.js';
import { type Code, type Draft, tuple } from '../draft.js';
import { COEFFICIENT, type Quantity, SHARE, SLIDER, check, listOf, real, whole } from '../quantity.js';
import type { Step } from '../step.js';
import { FACTOR, pixelStep } from './tone.js';

export interface LutOptions {
  readonly strength?: number;
  readonly interpolation?: 'tetrahedral' | 'trilinear';
}

/** In CIELAB. */
export interface ModulateOptions {
  /** Multiplies lightness. */
  readonly brightness?: number;
  /** Multiplies chroma. */
  readonly saturation?: number;
  /** In degrees. */
  readonly hue?: number;
  /** Is added to lightness, which runs from 0 to 100. */
  readonly lightness?: number;
}

const LIGHTNESS = real('lightness', -1e4, 1e4);
const DEGREES = real('degrees', -360, 360);
const SEED = whole('seed', -(2 ** 31), 2 ** 31 - 1);
const SHAPER_SIZE = whole('size', 2, 65536, 1024);
const VOLUME_SIZE = whole('size', 2, 256, 33);
const RGB = listOf(COEFFICIENT, [3]);

/** Grey has no colour to change. */
function unlessGrey(step: Step): Step {
  return (picture) => (picture.isGrey ? picture : step(picture));
}

export const saturation = (factor: number): Step =>
  unlessGrey(pixelStep('saturation', 'grade.saturation', FACTOR, factor));
export const vibrance = (amount: number): Step => unlessGrey(pixelStep('vibrance', 'grade.vibrance', SLIDER, amount));

export function hue(degrees: number): Step {
  check("hue's angle", degrees, COEFFICIENT);
  return unlessGrey(pixelStep('hue', 'grade.hue', DEGREES, degrees % 360));
}

export function modulate(options: ModulateOptions): Step {
  checkOptions(options, { brightness: FACTOR, saturation: FACTOR, hue: COEFFICIENT, lightness: LIGHTNESS });
  const { brightness = 1, saturation: chroma = 1, hue: degrees = 0, lightness = 0 } = options;
  return (picture) => {
    const { draft } = picture;
    const factors = draft.params(FACTOR, [brightness, chroma]);
    const shifts = [draft.param(DEGREES, degrees % 360), draft.param(LIGHTNESS, lightness)];
    const def = draft.gamut === 'srgb' ? 'lab.modulate' : 'lab.modulate_p3';
    return picture.withColour(draft.call(def, picture.colour('linear'), ...factors, ...shifts), 'linear');
  };
}

export function tint(colour: Colour): Step {
  check('the tint', colour, COLOUR);
  const rgb = shownIn('srgb', toRgba(colour).rgb);
  return (picture) => {
    const { draft } = picture;
    const args = [picture.colour('linear'), ...draft.params(SHARE, rgb)];
    const def = draft.gamut === 'srgb' ? 'grade.tint' : 'grade.tint_p3';
    const tinted = picture.asRgb().withColour(draft.call(def, ...args), 'linear');
    return tinted.withShortcut(picture, () => draft.call(`${def}_bytes`, ...args));
  };
}

export function recomb(matrix: readonly (readonly number[])[]): Step {
  check("recomb's matrix", matrix, listOf(RGB, [3]));
  const copy = matrix.map((row) => [...row]);
  return (picture) => {
    const rows = copy.map((row) => tuple(picture.draft.params(COEFFICIENT, row)));
    return picture.asRgb().withColour(picture.draft.call('grade.recombine', picture.colour(), ...rows));
  };
}

export function vignette(amount: number): Step {
  check('vignette', amount, SLIDER);
  return (picture) => {
    const { draft, frame } = picture;
    return picture.withColour(
      draft.call('grade.vignette', picture.colour(), frame.w, frame.h, draft.param(SLIDER, amount)),
    );
  };
}

export function grain(amount: number, options: { readonly seed?: number }): Step {
  check('grain', amount, SHARE);
  checkOptions(options, { seed: SEED });
  const { seed = 0 } = options;
  return (picture) => {
    const { draft } = picture;
    return picture.withColour(
      draft.call('grade.grain', picture.colour(), draft.param(SHARE, amount), draft.param(SEED, seed)),
    );
  };
}

function checkTable(name: string, table: CubeTable, sizes: Quantity, dimensions: number): void {
  if (!isObject(table)) throw badArgument(name, 'a table from parseCube', table);
  const { size, data, min, max } = table;
  check(`the size of ${name}`, size, sizes);
  const length = 3 * size ** dimensions;
  if (elementTypeOf(data) !== 'f32' || data.length !== length) {
    throw badArgument(`the data of ${name}`, `a Float32Array of ${length} numbers`, data);
  }
  check(`the min of ${name}`, min, RGB);
  check(`the max of ${name}`, max, RGB);
  if (max.some((high, channel) => Math.fround(high) <= Math.fround(min[channel]))) {
    throw badArgument(`the max of ${name}`, 'above its min', max);
  }
}

function declareTable(draft: Draft, table: CubeTable, sizes: Quantity): Record<'rows' | 'size' | 'count', Code> {
  const { data } = table;
  const count = draft.name('count');
  const rows = draft.input('table', { data, shape: [3, data.length / 3], stride: [1, 3] }, 'f32', ['3', count]);
  return { rows, count, size: draft.param(sizes, table.size) };
}

function domainOf(draft: Draft, { min, max }: CubeTable): Code[] {
  return [tuple(draft.params(COEFFICIENT, min)), tuple(draft.params(COEFFICIENT, max))];
}

export function lut(cube: Cube, options: LutOptions): Step {
  const given: unknown = cube;
  if (!isObject(given) || !(given.shaper ?? given.volume)) throw badArgument('the LUT', 'a result of parseCube', cube);
  const { shaper, volume } = cube;
  if (shaper) checkTable("the LUT's shaper", shaper, SHAPER_SIZE, 1);
  if (volume) checkTable("the LUT's volume", volume, VOLUME_SIZE, 3);
  checkOptions(options, { strength: SHARE, interpolation: oneOf('tetrahedral', 'trilinear') });
  const { strength = 1, interpolation = 'tetrahedral' } = options;

  return (original) => {
    const picture = original.asRgb();
    const { draft } = picture;
    const faded = (before: Code, after: Code): Code =>
      draft.call('lut.faded', before, after, draft.param(SHARE, strength));
    const shape = (f: Code): Code => {
      if (!shaper) return f;
      const { rows, size } = declareTable(draft, shaper, SHAPER_SIZE);
      return draft.call('lut.lut_1d', f, rows, size, ...domainOf(draft, shaper));
    };
    if (!volume) return picture.mapChannels('srgb', (f) => faded(f, shape(f)));
    const shaped = shaper ? picture.mapChannels('srgb', shape) : picture;
    const { rows, size, count } = declareTable(draft, volume, VOLUME_SIZE);
    const graded = draft.call(
      `lut.lut_${interpolation}`,
      shaped.colour(),
      rows,
      size,
      count,
      ...domainOf(draft, volume),
    );
    return picture.withColour(faded(picture.colour(), graded));
  };
}
