// Every step and variant, as a function of a chain, of a number from 0 to 1 that varies its values, and of the size.

import { cubeOf, noise } from './helpers.js';

const swap = ([r, g, b]) => [g, b * b, r];
const shaper = (t) => ({
  shaper: { size: 3, data: Float32Array.of(0, 0, 0, 0.3, t, 0.6, 1, 1, 1), min: [0, 0, 0], max: [1, 1, 1 + t] },
});
const points = (t) => [[0, 10 * t], ...(t > 0.5 ? [[60, 40]] : []), [128, 140], [255, 250]];
const by = (t, least) => least + Math.round(2 * t);
const EMBOSS = `def step(src, w, h, depth) = {
  embossed(x, y, c) = src(x, y, c) + depth * (src(x + 1, y + 1, c) - src(x - 1, y - 1, c))
  embossed
}`;

export const STEPS = {
  shrink: (chain, t, { width, height }) =>
    chain.resize(Math.ceil(width / by(t, 2)), Math.ceil(height / 5), { fit: 'fill' }),
  enlarge: (chain, t, { width }) => chain.resize({ width: width * by(t, 2), kernel: 'cubic' }),
  cover: (chain, t) => chain.resize(by(t, 3), 2, { kernel: 'linear', linear: false }),
  contain: (chain, t) => chain.resize(by(t, 3), 5, { fit: 'contain', kernel: 'nearest', background: '#888' }),
  extract: (chain, t, { width, height }) => chain.extract({ left: width >> by(t, 1), top: 0, width: 1, height }),
  extend: (chain, t) => chain.extend({ left: by(t, 0), bottom: 2, background: { r: 200 * t, g: 9, alpha: t } }),
  mirror: (chain, t) => chain.extend({ top: by(t, 1), right: 3, extendWith: 'mirror' }),
  trim: (chain, t) => chain.extend({ left: 3, background: 'teal' }).trim({ threshold: t, lineArt: true }),
  flip: (chain) => chain.flip(),
  flop: (chain) => chain.flop(),
  rotate: (chain, t) => chain.rotate(10 + 50 * t),
  affine: (chain, t) => chain.affine([1, t, 0, 1.5], { background: 'transparent' }),
  perspective: (chain, t, { width, height }) =>
    chain.perspective({
      to: [
        [t, 0],
        [2 * width, t],
        [2 * width - t, 2 * height + 1],
        [0, 2 * height + 2],
      ],
      background: 'transparent',
    }),
  orient: (chain) => chain.orient(7),
  exposure: (chain, t) => chain.exposure(t),
  whiteBalance: (chain, t) => chain.whiteBalance({ temperature: t, tint: -t }),
  brightness: (chain, t) => chain.brightness(t),
  contrast: (chain, t) => chain.contrast(1 + t),
  levels: (chain, t) => chain.levels({ black: 20.5 * t, white: 240, gamma: 1 + t }),
  curves: (chain, t) => chain.curves({ rgb: points(t), blue: points(1 - t) }),
  highlights: (chain, t) => chain.highlights(-t),
  shadows: (chain, t) => chain.shadows(t),
  clarity: (chain, t) => chain.clarity(t),
  linear: (chain, t) => chain.linear(t, 20),
  gamma: (chain, t) => chain.gamma(1 + t),
  negate: (chain) => chain.negate(),
  threshold: (chain, t) => chain.threshold(200 * t),
  normalise: (chain, t) => chain.normalise({ lower: 20 * t }),
  equalize: (chain) => chain.equalize(),
  saturation: (chain, t) => chain.saturation(2 * t),
  vibrance: (chain, t) => chain.vibrance(t),
  hue: (chain, t) => chain.hue(200 * t),
  modulate: (chain, t) => chain.modulate({ brightness: t, saturation: t, hue: 100 * t, lightness: 9 * t }),
  tint: (chain, t) => chain.tint({ r: 200, g: 255 * t, b: 90 }),
  greyscale: (chain) => chain.greyscale(),
  recomb: (chain, t) =>
    chain.recomb([
      [t, 0.2, 0],
      [0, 1, 0],
      [0.5, 0, 0.5],
    ]),
  lut: (chain, t) => chain.lut(cubeOf(by(t, 2), swap), { strength: t }),
  shaper: (chain, t) => chain.lut(shaper(t)),
  vignette: (chain, t) => chain.vignette(t),
  grain: (chain, t) => chain.grain(t, { seed: by(t, 0) }),
  blur: (chain, t) => chain.blur(4 * t),
  wideBlur: (chain, t) => chain.blur(5 + 20 * t),
  sharpen: (chain, t) => chain.sharpen({ amount: 2 * t }),
  unsharp: (chain, t) => chain.sharpen({ sigma: 2 * t }),
  median: (chain) => chain.median(),
  networkMedian: (chain) => chain.median(5),
  evenMedian: (chain) => chain.median(4),
  wideEvenMedian: (chain, t) => chain.median(2 * by(t, 6)),
  wideMedian: (chain, t) => chain.median(2 * by(t, 11) + 1),
  bilateral: (chain, t) => chain.bilateral({ sigmaSpace: 2 * t, sigmaColour: 80 * t }),
  wideBilateral: (chain, t) => chain.bilateral({ sigmaSpace: 3 + 9 * t, sigmaColour: 80 * t }),
  denoise: (chain, t) => chain.denoise(t),
  convolve: (chain, t) => chain.convolve({ width: by(t, 2), height: 1, kernel: [3, -1, 1, 2].slice(0, by(t, 2)) }),
  erode: (chain, t) => chain.erode(by(t, 0)),
  dilate: (chain, t) => chain.dilate(by(t, 0)),
  composite: (chain, t) =>
    chain.composite([{ input: noise(by(t, 2), 3, 4), left: 0, top: by(t, -2), blend: 'soft-light', opacity: t }]),
  flatten: (chain, t) => chain.flatten({ background: { r: 255, g: 200 * t } }),
  masked: (chain, t, { width, height }) => chain.masked(noise(width, height, 1), (inside) => inside.exposure(t)),
  cutOut: (chain, t, { width, height }) => chain.cutOut(noise(width, height, 1, by(t, 1))),
  ensureAlpha: (chain, t) => chain.ensureAlpha(t),
  removeAlpha: (chain) => chain.removeAlpha(),
  apply: (chain, t) => chain.apply(EMBOSS, { depth: t }),
};
