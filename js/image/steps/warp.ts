// Steps that sample a picture through an affine map, and the sampling that `perspective` shares.

import { AmbrotypeError } from '../../errors.js';
import { checkOptions, oneOf } from '../../options.js';
import { COLOUR, type Colour, type Rgba, ableToShow, toRgba, weightedColour } from '../colours.js';
import { type Code, type Draft, tuple } from '../draft.js';
import { newFrame, placedIn } from '../frames.js';
import { IDENTITY, type Mapping, type Row } from '../mapping.js';
import type { Frame, Picture, Weighted } from '../picture.js';
import { COEFFICIENT, LONGEST_SIDE, type Quantity, check, either, listOf, real, whole } from '../quantity.js';
import type { Step } from '../step.js';
import { orient } from './turns.js';
import { resample } from './resample.js';

export interface RotateOptions {
  readonly background?: Colour;
  readonly interpolator?: 'nearest' | 'bilinear' | 'bicubic';
}

export interface AffineOptions extends RotateOptions {
  readonly idx?: number;
  readonly idy?: number;
  readonly odx?: number;
  readonly ody?: number;
}

export type Matrix = readonly number[] | readonly (readonly number[])[];

export const DISTANCE = real('distance', -LONGEST_SIDE, LONGEST_SIDE);
const FACTOR = real('factor', -1e4, 1e4);
const SHIFT = real('shift', -1e12, 1e12);
export const ROTATE_RULES = { background: COLOUR, interpolator: oneOf('nearest', 'bilinear', 'bicubic') };
const TAPS = { nearest: 1, bilinear: 2, bicubic: 4 };
const TAGS_BY_QUARTER_TURNS = [1, 6, 3, 8];
/** Up to here, `f32` places a sample within 1/256 of a pixel, which is a level at the sharpest edge. */
const FURTHEST_FOR_FLOATS = 1 << 15;
export const PROJECTIVE = real('projective', -1e30, 1e30);
const FIXED_POINT_ONE = 1 << 16;
const FIXED_POINT = whole('fixed', -(2 ** 31), 2 ** 31 - 1);
const REMAINDER = real('remainder', -1, 1);
/** Below this scale, samples are too far apart to see every pixel. */
const LEAST_UNFILTERED_SCALE = 0.75;

interface Sampling {
  readonly interpolator: keyof typeof TAPS;
  readonly background: Rgba;
  /** From the result to the picture. */
  readonly mapping: Mapping;
  /** If not, the map is affine. */
  readonly hasDepth?: boolean;
}

export function sampled(picture: Picture, frame: Frame, sampling: Sampling): Picture {
  const { interpolator, background, mapping, hasDepth } = sampling;
  const { draft } = picture;
  const { w, h, width, height } = picture.frame;
  const rows = mapping.slice(0, 2);
  const reachOf = ([across, down, shift]: Row): number =>
    Math.abs(across) * frame.width + Math.abs(down) * frame.height + Math.abs(shift);
  const isFar = Math.max(...(hasDepth ? [width, height] : rows.map(reachOf))) > FURTHEST_FOR_FLOATS;
  const map = hasDepth
    ? mapping.map((row) => tuple(draft.params(PROJECTIVE, row)))
    : rows.map((row) => declareRow(draft, row, isFar));
  const def = hasDepth ? 'geometry.project' : 'geometry.warp';
  const outside = weightedColour(picture, background);
  const scaled = (white: number): Code => draft.call('pixels.scaled', outside, white);
  const taps = TAPS[interpolator];
  const takesPixels = !isFar && taps > 1 && !draft.isForGpu;
  const warped = ({ stage, white }: Weighted): Code => {
    const isWeightedBytes = picture.hasAlpha && white > 1;
    if (takesPixels && isWeightedBytes) return draft.call(`${def}_pixels`, stage, w, h, scaled(white), taps, ...map);
    const endless = draft.call('geometry.surrounded', stage, w, h, scaled(white));
    const sampler = draft.use(`sample.sample_${interpolator}`);
    if (hasDepth) return draft.call(def, endless, w, h, sampler, ...map);
    return draft.call(isFar ? 'geometry.warp_far' : def, endless, sampler, ...map);
  };
  const ofBytes = (bytes: Code): Code =>
    draft.call(`${def}_bytes`, bytes, w, h, draft.call('pixels.to_bytes', outside), taps, ...map);
  return picture.mix('srgb', warped, placedIn(picture.frame, mapping, frame), takesPixels ? ofBytes : undefined);
}

/** In the form that `warp_far` takes. */
function splitCoefficient(draft: Draft, quantity: Quantity, value: number): Code {
  const fixed = Math.round(value * FIXED_POINT_ONE);
  const remainder = value - fixed / FIXED_POINT_ONE;
  return tuple([draft.param(quantity, value), draft.param(FIXED_POINT, fixed | 0), draft.param(REMAINDER, remainder)]);
}

function declareRow(draft: Draft, row: Row, isFar: boolean): Code {
  const declare = (quantity: Quantity, index: number): Code =>
    isFar ? splitCoefficient(draft, quantity, row[index]) : draft.param(quantity, row[index]);
  return tuple([FACTOR, FACTOR, SHIFT].map(declare));
}

/** Shrinks each side that the map would, so that samples skip no pixels. */
export function prefiltered(picture: Picture, [across, down]: readonly number[]): Picture {
  const { width, height } = picture.frame;
  const side = (length: number, scale: number): number =>
    scale < LEAST_UNFILTERED_SCALE ? Math.max(Math.round(length * scale), 1) : length;
  return resample(picture, { width: side(width, across), height: side(height, down) }, {});
}

function warp([a, b, c, d]: readonly number[], options: AffineOptions, usualInterpolator: keyof typeof TAPS): Step {
  const { idx = 0, idy = 0, odx = 0, ody = 0, interpolator = usualInterpolator } = options;
  const background = toRgba(options.background);
  const inverse = [d, -b, -c, a].map((value) => value / (a * d - b * c));
  if (!inverse.every(FACTOR.accepts)) {
    throw new AmbrotypeError('argument', `the matrix [${[a, b, c, d].join(', ')}] flattens the picture to nothing`);
  }
  const step = (original: Picture): Picture => {
    const { width, height } = original.frame;
    const extent = (across: number, down: number): number =>
      Math.max(Math.round(Math.abs(across) * width + Math.abs(down) * height), 1);
    const frame = newFrame(original, { width: extent(a, b), height: extent(c, d) });
    const scales = [Math.hypot(a, c), Math.hypot(b, d)];
    const picture = ableToShow(interpolator === 'nearest' ? original : prefiltered(original, scales), background);
    // The centre of the picture goes to the centre of the box that holds the result.
    const row = (across: number, down: number, centre: number, scale: number): Row => {
      const shift = centre - across * (frame.width / 2 + odx) - down * (frame.height / 2 + ody);
      return [across * scale, down * scale, shift * scale];
    };
    const mapping: Mapping = [
      row(inverse[0], inverse[1], width / 2 - idx, picture.frame.width / width),
      row(inverse[2], inverse[3], height / 2 - idy, picture.frame.height / height),
      IDENTITY[2],
    ];
    return sampled(picture, frame, { interpolator, background, mapping });
  };
  return (picture) => picture.sparingAlpha(step);
}

export function affine(matrix: Matrix, options: AffineOptions = {}): Step {
  check("affine's matrix", matrix, either(listOf(FACTOR, [4]), listOf(listOf(FACTOR, [2]), [2])));
  checkOptions(options, { ...ROTATE_RULES, idx: DISTANCE, idy: DISTANCE, odx: DISTANCE, ody: DISTANCE });
  return Object.assign(warp(matrix.flat(), options, 'bicubic'), { reshapes: true });
}

export function rotate(degrees: number, options: RotateOptions = {}): Step {
  check("rotate's angle", degrees, COEFFICIENT);
  checkOptions(options, ROTATE_RULES);
  const turned = ((degrees % 360) + 360) % 360;
  if (turned % 90 === 0) return orient(TAGS_BY_QUARTER_TURNS[turned / 90]);
  const radians = (turned * Math.PI) / 180;
  const matrix = [Math.cos(radians), -Math.sin(radians), Math.sin(radians), Math.cos(radians)];
  return Object.assign(warp(matrix, options, 'bilinear'), { reshapes: true });
}
