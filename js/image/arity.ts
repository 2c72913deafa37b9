// Refuses an argument that a step or a result does not take. JavaScript would drop it, and since some of sharp's
// methods take more than ours, the picture would then be silently other than was meant.

import { AmbrotypeError } from '../errors.js';
import type { Chain } from './chain.js';

/** The type checker holds these tables to the methods' declarations. */
type Counts<Result> = {
  readonly [Name in keyof Chain as ReturnType<Chain[Name]> extends Result ? Name : never]: Required<
    Parameters<Chain[Name]>
  >['length'];
};
type Method = (this: Chain, ...args: unknown[]) => unknown;

const STEPS: Counts<Chain> = {
  resize: 3,
  extract: 1,
  extend: 1,
  trim: 1,
  flip: 1,
  flop: 1,
  rotate: 2,
  affine: 2,
  perspective: 1,
  orient: 1,
  exposure: 1,
  whiteBalance: 1,
  brightness: 1,
  contrast: 1,
  levels: 1,
  curves: 1,
  highlights: 1,
  shadows: 1,
  clarity: 1,
  linear: 2,
  gamma: 1,
  negate: 1,
  threshold: 2,
  normalise: 1,
  normalize: 1,
  equalize: 0,
  saturation: 1,
  vibrance: 1,
  hue: 1,
  modulate: 1,
  tint: 1,
  greyscale: 1,
  grayscale: 1,
  recomb: 1,
  lut: 2,
  vignette: 1,
  grain: 2,
  blur: 2,
  sharpen: 1,
  median: 1,
  bilateral: 1,
  denoise: 1,
  convolve: 1,
  erode: 1,
  dilate: 1,
  clahe: 1,
  guided: 1,
  inpaint: 1,
  canny: 1,
  select: 1,
  palette: 1,
  dither: 1,
  composite: 1,
  masked: 2,
  flatten: 1,
  ensureAlpha: 1,
  removeAlpha: 0,
  unflatten: 0,
  cutOut: 1,
  extractChannel: 1,
  joinChannel: 1,
  apply: 3,
};
const RESULTS: Counts<Promise<unknown>> = {
  metadata: 1,
  toPixels: 1,
  toImageData: 1,
  toVideoFrame: 1,
  toTensor: 1,
  toBuffer: 1,
  toBlob: 1,
  toFile: 2,
  histogram: 1,
  stats: 1,
  explain: 1,
};

/** An argument that is `undefined` counts as left out. */
export function checkArgumentCount(name: string, args: readonly unknown[], most: number): void {
  const count = args.findLastIndex((value) => value !== undefined) + 1;
  if (count <= most) return;
  const takes = ['no arguments', 'one argument'].at(most) ?? `at most ${most} arguments`;
  throw new AmbrotypeError('argument', `${name} takes ${takes}, but got ${count}`);
}

/** A step throws, and a result rejects. */
export function limitArguments(prototype: Chain): void {
  const methods = prototype as unknown as Record<string, Method>;
  for (const [name, most] of Object.entries({ ...STEPS, ...RESULTS })) {
    const method = methods[name];
    const checked: Method = function (...args) {
      checkArgumentCount(name, args, most);
      return method.apply(this, args);
    };
    const rejecting: Method = async function (...args) {
      return await checked.apply(this, args);
    };
    methods[name] = name in RESULTS ? rejecting : checked;
  }
}
