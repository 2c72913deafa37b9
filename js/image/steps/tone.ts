// Steps that change how light or dark the picture is.

import { AmbrotypeError } from '../../errors.js';
import { type Rule, checkOptions } from '../../options.js';
import { type Code, tuple } from '../draft.js';
import type { Picture, Space } from '../picture.js';
import { COEFFICIENT, FLAG, type Quantity, SHARE, SLIDER, check, either, listOf, real, whole } from '../quantity.js';
import type { Step } from '../step.js';
import { lyingDown } from './turns.js';

export interface WhiteBalanceOptions {
  readonly temperature?: number;
  readonly tint?: number;
}

/** Levels run from 0 to 255, whatever the picture's type. */
export interface LevelsOptions {
  readonly black?: number;
  readonly white?: number;
  readonly gamma?: number;
  readonly outputBlack?: number;
  readonly outputWhite?: number;
}

/** Points of [input, output], from 0 to 255. */
export type Curve = readonly (readonly [number, number])[];

export interface CurvesOptions {
  readonly rgb?: Curve;
  readonly red?: Curve;
  readonly green?: Curve;
  readonly blue?: Curve;
}

export interface ThresholdOptions {
  readonly greyscale?: boolean;
  readonly grayscale?: boolean;
}

export const FACTOR = real('factor', 0, 1000);
const STOPS = real('stops', -20, 20);
const EXPONENT = real('gamma', 0.01, 100);
const LEVEL = real('level', 0, 255);
const MOST_POINTS = 256;
const POINT_COUNT = whole('points', 2, MOST_POINTS, 4);
/** In levels. Any closer, and two might be the same `f32`. */
const LEAST_GAP = 0.001;
const CURVE: Rule = {
  wanted: `2 to ${MOST_POINTS} points of [input, output], from 0 to 255, with rising inputs`,
  accepts: (value) =>
    Array.isArray(value) &&
    POINT_COUNT.accepts(value.length) &&
    Array.from(value as unknown[]).every(listOf(LEVEL, [2]).accepts) &&
    (value as Curve).every(([input], index, points) => index === 0 || input >= points[index - 1][0] + LEAST_GAP),
};

/** A step of one number that treats each value alone. */
function valueStep(name: string, def: string, quantity: Quantity, value: number, space: Space = 'srgb'): Step {
  check(name, value, quantity);
  return (picture) => picture.mapValues(space, (f) => picture.draft.call(def, f, picture.draft.param(quantity, value)));
}

function factorStep(name: string, def: string, factor: number): Step {
  check(name, factor, FACTOR);
  return (picture) => {
    const param = picture.draft.param(FACTOR, factor);
    return picture.mapCheaply((f) => picture.draft.call(def, f, param));
  };
}

/** A step of one number that takes whole pixels. */
export function pixelStep(name: string, def: string, quantity: Quantity, value: number): Step {
  check(name, value, quantity);
  return (picture) =>
    picture.withColour(picture.draft.call(def, picture.colour(), picture.draft.param(quantity, value)));
}

export const exposure = (stops: number): Step => valueStep("exposure's stops", 'tone.exposure', STOPS, stops, 'linear');
export const brightness = (factor: number): Step => factorStep('brightness', 'pixels.scaled', factor);
export const contrast = (factor: number): Step => factorStep('contrast', 'tone.contrast', factor);
export const gamma = (exponent: number): Step => valueStep('gamma', 'tone.gamma', EXPONENT, exponent);
export const highlights = (amount: number): Step => pixelStep('highlights', 'tone.highlights', SLIDER, amount);
export const shadows = (amount: number): Step => pixelStep('shadows', 'tone.shadows', SLIDER, amount);

export function whiteBalance(options: WhiteBalanceOptions): Step {
  checkOptions(options, { temperature: SLIDER, tint: SLIDER });
  const { temperature = 0, tint = 0 } = options;
  return (picture) => {
    const sliders = picture.draft.params(SLIDER, [temperature, tint]);
    return picture.mapChannels('linear', (f) => picture.draft.call('tone.white_balance', f, ...sliders));
  };
}

export function linear(a: number | readonly number[], b: number | readonly number[]): Step {
  const rule = either(COEFFICIENT, listOf(COEFFICIENT, [3]));
  check("linear's a", a, rule);
  check("linear's b", b, rule);
  const [gains, offsets] = [[a].flat(), [b].flat().map((level) => level / 255)];
  return (picture) => {
    const { draft } = picture;
    const [gain, offset] = [draft.params(COEFFICIENT, gains), draft.params(COEFFICIENT, offsets)];
    if (gain.length === 1 && offset.length === 1) {
      return picture.mapCheaply((f) => draft.call('tone.linear', f, gain[0], offset[0]));
    }
    const three = (values: readonly Code[]): Code => tuple([0, 1, 2].map((channel) => values[channel % values.length]));
    return picture.mapChannels('srgb', (f) => draft.call('tone.linear_rgb', f, three(gain), three(offset)));
  };
}

export function levels(options: LevelsOptions): Step {
  checkOptions(options, { black: LEVEL, white: LEVEL, gamma: EXPONENT, outputBlack: LEVEL, outputWhite: LEVEL });
  const { black = 0, white = 255, gamma: exponent = 1, outputBlack = 0, outputWhite = 255 } = options;
  if (white < black + LEAST_GAP) {
    throw new AmbrotypeError('argument', `levels needs white (${white}) above black (${black})`);
  }
  return (picture) => {
    const { draft } = picture;
    const level = (value: number): Code => draft.param(SHARE, value / 255);
    const args = [level(black), level(white), draft.param(EXPONENT, exponent), level(outputBlack), level(outputWhite)];
    return picture.mapValues('srgb', (f) => draft.call('tone.levels', f, ...args));
  };
}

function curveStep(points: Curve, channel: number | undefined): (picture: Picture) => Picture {
  const data = Float32Array.from(points.flat(), (level) => level / 255);
  const buffer = { data, shape: [2, points.length], stride: [1, 2] };
  return (picture) => {
    const { draft } = picture;
    const count = draft.param(POINT_COUNT, buffer.shape[1]);
    const knots = draft.input('knots', buffer, 'f32', ['2', count]);
    if (channel === undefined) return picture.mapValues('srgb', (f) => draft.call('tone.curve', f, knots, count));
    return picture.mapChannels('srgb', (f) => draft.call('tone.channel_curve', f, channel, knots, count));
  };
}

export function curves(given: Curve | CurvesOptions): Step {
  if (Array.isArray(given)) check('the curve', given, CURVE);
  const options = (Array.isArray(given) ? { rgb: given } : given) as CurvesOptions;
  checkOptions(options, { rgb: CURVE, red: CURVE, green: CURVE, blue: CURVE });
  const { rgb, red, green, blue } = options;
  const steps = [red, green, blue].flatMap((points, channel) => (points ? [curveStep(points, channel)] : []));
  if (rgb) steps.push(curveStep(rgb, undefined));
  return (picture) => steps.reduce((curved, step) => step(curved), picture);
}

export function negate(options: { readonly alpha?: boolean }): Step {
  checkOptions(options, { alpha: FLAG });
  const { alpha } = options;
  return (picture) => {
    const negated = (f: Code): Code => picture.draft.call('tone.negate', f);
    const result = picture
      .mapValues('srgb', negated)
      .withShortcut(picture, (f) => picture.draft.call('tone.negate_bytes', f));
    return alpha && picture.hasAlpha ? result.withAlpha(negated(picture.alpha())) : result;
  };
}

export function greyscale(picture: Picture): Picture {
  if (picture.isGrey) return picture;
  const { draft } = picture;
  const light = picture.colour('linear');
  const ofSrgb = draft.gamut === 'srgb' ? light : draft.call('colour.p3_light_to_srgb', light);
  return picture.withGrey(draft.call('colour.greyscale', ofSrgb), 'linear');
}

export function threshold(level: number, options: ThresholdOptions): Step {
  check('the threshold', level, LEVEL);
  checkOptions(options, { greyscale: FLAG, grayscale: FLAG });
  const step = valueStep('the threshold', 'tone.threshold', SHARE, level / 255);
  return (options.greyscale ?? options.grayscale) === false ? step : (picture) => step(greyscale(picture));
}

export function clarity(amount: number): Step {
  check('clarity', amount, SLIDER);
  return lyingDown((picture) => {
    const { draft, frame, hasAlpha } = picture;
    const args = [picture.colour(), picture.alpha(), hasAlpha, frame.w, frame.h, draft.param(SLIDER, amount)];
    return picture.withColour(draft.call('clarity.clarity', ...args));
  });
}
