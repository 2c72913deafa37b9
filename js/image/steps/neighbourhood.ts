// Steps that make each pixel from those round it.

import { badArgument } from '../../errors.js';
import { checkOptions, oneOf } from '../../options.js';
import type { Code } from '../draft.js';
import type { Picture, Space } from '../picture.js';
import { COEFFICIENT, FLAG, type Quantity, check, listOf, real, whole } from '../quantity.js';
import type { Step } from '../step.js';

export interface BlurOptions {
  readonly sigma?: number;
  /** With `false`, encoded values are averaged, not light. */
  readonly linear?: boolean;
  /** These two let sharp be less exact. They change nothing here, where the whole bell is always used. */
  readonly precision?: 'integer' | 'float' | 'approximate';
  readonly minAmplitude?: number;
}

/** All but `amount` are sharp's, and need `sigma`. Its lightness runs from 0 to 100. */
export interface SharpenOptions {
  readonly amount?: number;
  readonly sigma?: number;
  readonly m1?: number;
  readonly m2?: number;
  readonly x1?: number;
  readonly y2?: number;
  readonly y3?: number;
}

export interface BilateralOptions {
  /** In pixels. */
  readonly sigmaSpace?: number;
  /** In levels from 0 to 255. */
  readonly sigmaColour?: number;
}

export interface Kernel {
  readonly width: number;
  readonly height: number;
  /** Row by row. */
  readonly kernel: readonly number[];
  /** What the sum is divided by. By default the sum of the kernel, or 1 if that is 0. */
  readonly scale?: number;
  /** In levels from 0 to 255. */
  readonly offset?: number;
}

interface Blur {
  readonly def: string;
  readonly ofBytes?: string;
  readonly quantity: Quantity;
}

/** Below this, a neighbour's weight is lost in rounding. */
const FAINTEST = 0.1;
const SIGMA = real('sigma', 0, 1000);
const PRECISION = oneOf('integer', 'float', 'approximate');
const AMPLITUDE = real('amplitude', 0.001, 1);
/** It is planned for a large sigma, so that no work is repeated where strips meet. */
const WIDE_BLUR: Blur = { def: 'blur.wide_gaussian', quantity: real('sigma', 4.5, SIGMA.max, 100) };
/** Each is made on a coarser grid than the one before. */
const BLURS: readonly Blur[] = [
  { def: 'blur.float_gaussian', ofBytes: 'blur.gaussian_bytes', quantity: real('sigma', FAINTEST, 3, 2) },
  { def: 'blur.medium_gaussian', ofBytes: 'blur.medium_gaussian_bytes', quantity: real('sigma', 3, 4.5, 3) },
];
const GAIN = real('gain', 0, 1e6);
const AMOUNT = real('amount', 0, 100);
/** Makes `unsharp` of a 3 x 3 mean into sharp's kernel: 32 in the centre and -1 round it, over 24. */
const MILD = 9 / 24;
/** Sharpening raises the errors of an earlier step in fixed point, which stay within a level up to this amount. */
const MOST_AFTER_SHORTCUT = 1.5;
const RADIUS = whole('radius', 0, 1000, 2);
const MEDIAN_SIZE = whole('size', 1, 99);
/** Up to this radius, the standard library has a sorting network for each const. */
const WIDEST_NETWORK = 10;
const WIDEST_EVEN_NETWORK = 5;
/** At 10, SwiftShader takes several times as long to compile the shaders. */
const WIDEST_NETWORK_ON_GPU = 7;
const MEDIAN_RADIUS = whole('radius', WIDEST_NETWORK_ON_GPU + 1, 49, 15);
const EVEN_MEDIAN_RADIUS = whole('radius', WIDEST_EVEN_NETWORK + 1, 49, 15);
const SIGMA_SPACE = real('sigma_space', 0.1, 20);
/** Above this, the filter by clusters is the quicker. */
const WIDEST_EXACT = 2;
const NARROW_SPACE = real('sigma_space', SIGMA_SPACE.min, WIDEST_EXACT, 2);
const WIDE_SPACE = real('sigma_space', WIDEST_EXACT, SIGMA_SPACE.max, 8);
const SIGMA_COLOUR = real('sigma_colour', 0.1, 1000);
const STRENGTH = real('strength', 0, 1);
const NOISE = real('noise', 1e-6, 1);
/** What `denoise(1)` takes the noise's standard deviation to be. */
const STRONGEST_NOISE = 30 / 255;
const KERNEL_SIDE = whole('kernel_side', 1, 1001, 5);

function blurred(original: Picture, sigma: number, space: Space): Picture {
  const { draft, frame } = original;
  const { def, quantity, ofBytes } = BLURS.find((each) => sigma < each.quantity.max) ?? WIDE_BLUR;
  const args = [frame.w, frame.h, draft.param(quantity, Math.max(sigma, FAINTEST))];
  const quickly = ofBytes ? (bytes: Code): Code => draft.call(ofBytes, bytes, ...args, space === 'linear') : undefined;
  return original.sparingAlpha((picture) =>
    picture.mix(space, ({ stage }) => draft.call(def, stage, ...args), frame, quickly),
  );
}

export function blur(sigma: number | BlurOptions, options: Pick<BlurOptions, 'linear'>): Step {
  checkOptions(options, { linear: FLAG });
  if (typeof sigma === 'object') {
    checkOptions(sigma, { sigma: SIGMA, linear: FLAG, precision: PRECISION, minAmplitude: AMPLITUDE });
    return blur(sigma.sigma ?? 1, { linear: sigma.linear, ...options });
  }
  check("blur's sigma", sigma, SIGMA);
  const space = options.linear === false ? 'srgb' : 'linear';
  return (picture) => blurred(picture, sigma, space);
}

function sharpenMildly(amount: number): Step {
  const step = (picture: Picture): Picture => {
    const { draft, frame } = picture;
    const gain = draft.param(AMOUNT, amount * MILD);
    const soft = picture.mix('srgb', ({ stage }) => draft.call('sharpen.box3', stage, frame.w, frame.h));
    const sharp = picture.withColour(draft.call('sharpen.unsharp', picture.colour(), soft.colour(), gain));
    if (picture.hasAlpha) return sharp;
    const args = [frame.w, frame.h, gain];
    return sharp
      .continuingShortcut(picture, (f) => draft.call('sharpen.sharpen_sixteenths', f, ...args))
      .keepingShortcutIf(amount <= MOST_AFTER_SHORTCUT)
      .withShortcut(picture, (f) => draft.call('sharpen.sharpen_bytes', f, ...args));
  };
  return (picture) => picture.sparingAlpha(step);
}

export function sharpen(options: number | SharpenOptions): Step {
  if (typeof options === 'number') return sharpen({ sigma: options });
  checkOptions(options, { amount: AMOUNT, sigma: SIGMA, m1: GAIN, m2: GAIN, x1: GAIN, y2: GAIN, y3: GAIN });
  const { amount = 1, sigma, ...curve } = options;
  if (sigma === undefined) {
    const shapesCurve = Object.values<number | undefined>(curve).some((value) => value !== undefined);
    if (shapesCurve) throw badArgument("the option 'sigma'", 'given with m1, m2, x1, y2 or y3', sigma);
    return sharpenMildly(amount);
  }
  const { m1 = 1, m2 = 2, x1 = 2, y2 = 10, y3 = 20 } = curve;
  return (picture) => {
    const { draft } = picture;
    const grey = picture.withGrey(draft.call('colour.greyscale', picture.colour()), 'srgb');
    const soft = blurred(grey, sigma, 'srgb').colour();
    const shape = draft.params({ ...GAIN, max: 1e8 }, [x1 / 100, amount * m1, amount * m2, y2 / 100, y3 / 100]);
    return picture.withColour(draft.call('sharpen.unsharp_luma', picture.colour(), soft, ...shape));
  };
}

export function median(size: number): Step {
  check("median's size", size, MEDIAN_SIZE);
  return (picture) => {
    const { draft, frame } = picture;
    if (size === 1) return picture;
    if (size === 3) return picture.pick(({ stage }) => draft.call('rank.median3', stage, frame.w, frame.h));
    const radius = Math.floor(size / 2);
    const [prefix, quantity, widestNetwork] =
      size % 2 === 0
        ? ['rank.even_', EVEN_MEDIAN_RADIUS, WIDEST_EVEN_NETWORK]
        : ['rank.', MEDIAN_RADIUS, draft.isForGpu ? WIDEST_NETWORK_ON_GPU : WIDEST_NETWORK];
    const hasNetwork = radius <= widestNetwork;
    const window = [frame.w, frame.h, hasNetwork ? radius : draft.param(quantity, radius)];
    // A GPU would keep the histograms of the whole picture at once.
    const def = hasNetwork || draft.isForGpu ? `${prefix}median` : `${prefix}wide_median`;
    return picture.pick(({ stage, white }) =>
      white === 1
        ? draft.call(`${prefix}median_of_floats`, stage, ...window)
        : draft.call(def, stage, ...window, Math.ceil(Math.log2(white))),
    );
  };
}

export function morphology(name: 'erode' | 'dilate', radius: number): Step {
  check(`${name}'s radius`, radius, RADIUS);
  return (picture) => {
    const { draft, frame } = picture;
    return picture.pick(({ stage }) =>
      draft.call(`rank.${name}`, stage, frame.w, frame.h, draft.param(RADIUS, radius)),
    );
  };
}

function keepingEdges(picture: Picture, def: string, ...settings: readonly Code[]): Picture {
  const { draft, frame } = picture;
  return picture.withColour(draft.call(def, picture.colour(), picture.alpha(), frame.w, frame.h, ...settings));
}

export function bilateral(options: BilateralOptions): Step {
  checkOptions(options, { sigmaSpace: SIGMA_SPACE, sigmaColour: SIGMA_COLOUR });
  const { sigmaSpace = 2, sigmaColour = 25 } = options;
  return (picture) => {
    const { draft } = picture;
    const [def, quantity] =
      sigmaSpace > WIDEST_EXACT ? ['denoise.wide_bilateral', WIDE_SPACE] : ['denoise.bilateral', NARROW_SPACE];
    const sigmas = [draft.param(quantity, sigmaSpace), `${draft.param(SIGMA_COLOUR, sigmaColour)} / 255`];
    return keepingEdges(picture, def, ...sigmas);
  };
}

export function denoise(strength: number): Step {
  check("denoise's strength", strength, STRENGTH);
  const noise = Math.max(strength * STRONGEST_NOISE, NOISE.min);
  return (picture) => keepingEdges(picture, 'denoise.non_local_means', picture.draft.param(NOISE, noise));
}

const total = (values: readonly number[]): number => values.reduce((sum, value) => sum + value, 0);

/** What weights can be multiplied by and rounded, if that leaves a sum of bytes within half a level. */
function fixedPointScale(weights: readonly number[]): number | undefined {
  const sizes = weights.map(Math.abs);
  const largest = sizes.reduce((most, size) => Math.max(most, size));
  const scale = Math.min((2 ** 15 - 1) / largest, 2 ** 22 / total(sizes), COEFFICIENT.max);
  return scale >= 255 * weights.length ? scale : undefined;
}

export function convolve(options: Kernel): Step {
  const list = { wanted: 'a list of numbers', accepts: Array.isArray };
  const divisor = {
    wanted: 'a number other than 0',
    accepts: (value: unknown) => COEFFICIENT.accepts(value) && !!value,
  };
  checkOptions(options, { width: KERNEL_SIDE, height: KERNEL_SIDE, kernel: list, scale: divisor, offset: COEFFICIENT });
  const { width, height, kernel, offset = 0 } = options;
  check("the kernel's width", width, KERNEL_SIDE);
  check("the kernel's height", height, KERNEL_SIDE);
  check('the kernel', kernel, listOf(COEFFICIENT, [width * height]));
  const sum = total(kernel);
  // Fractions that are meant to cancel seldom do so exactly.
  const cancels = Math.abs(sum) <= 1e-9 * total(kernel.map(Math.abs));
  const scale = options.scale ?? (cancels ? 1 : sum);
  const averages = !cancels && kernel.every((weight) => weight >= 0);
  // An average is taken first and scaled afterwards, so that its gain does not reach alpha.
  const data = Float32Array.from(kernel, (weight) => weight / (averages ? sum : scale));
  const gain = averages ? sum / scale : 1;
  check("the kernel's sum over its scale", gain, COEFFICIENT);

  const scaleOfWeights = fixedPointScale(kernel.map((weight) => weight / scale));

  const step = (picture: Picture): Picture => {
    const { draft, frame } = picture;
    const sides = draft.params(KERNEL_SIDE, [width, height]);
    const weights = draft.input('kernel', { data, shape: [width, height], stride: [1, width] }, 'f32', sides);
    const args = [frame.w, frame.h, weights, ...sides];
    const line = draft.params(COEFFICIENT, [gain, offset / 255]);
    const finish = (result: Picture): Picture => result.mapValues('srgb', (f) => draft.call('tone.linear', f, ...line));
    if (picture.hasAlpha && !averages) {
      const { stage, white } = picture.weighted('srgb');
      const floats = draft.call('pixels.scaled', stage, `1 / ${white}`);
      return finish(picture.withColour(draft.call('sharpen.convolve_visible', floats, picture.colours, ...args)));
    }
    const result = finish(picture.mix('srgb', ({ stage }) => draft.call('sharpen.convolve', stage, ...args)));
    const fixed = draft.param(COEFFICIENT, scaleOfWeights ?? 0);
    return result
      .withShortcut(picture, (f) => draft.call('sharpen.convolve_bytes', f, ...args, fixed, ...line))
      .keepingShortcutIf(!picture.hasAlpha && scaleOfWeights !== undefined);
  };
  return (picture) => picture.sparingAlpha(step);
}
