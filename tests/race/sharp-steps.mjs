// The steps that both the chain and sharp have, each as `[ours, theirs]`, and the pictures to run them on.

import { loadTile } from './files.mjs';
import { photo } from './jobs.mjs';
import { loadSharp } from './peers.mjs';

export const sharp = loadSharp();
const tile = await loadTile();

/** Alpha, if there is any, is a ramp that is nowhere clear. */
export function picture([width, height], channels) {
  const { data } = photo(tile, [width, height], channels);
  for (let pixel = 0; channels === 4 && pixel < width * height; pixel++) {
    data[4 * pixel + 3] = 64 + ((((pixel % width) + Math.floor(pixel / width)) >> 3) % 192);
  }
  return { data, width, height, channels };
}

export const toSharp = ({ data, ...raw }) => sharp(data, { raw });

export const alike = (steps) => [steps, steps];

function layer(input, options) {
  const { data, ...raw } = input;
  return [
    (chain) => chain.composite([{ input, ...options }]),
    (chain) => chain.composite([{ input: data, raw, ...options }]),
  ];
}

export const watermark = () => layer(picture([200, 80], 4), { gravity: 'southeast' });

function shrink(share, linear) {
  return ([width]) => [
    (chain) => chain.resize({ width: Math.round(share * width), linear }),
    (chain) => chain.resize(Math.round(share * width)),
  ];
}

/** sharp's default cuts the bell off at a fifth of its height, which is another filter. */
function blur(sigma, linear) {
  return () => [(chain) => chain.blur({ sigma, linear }), (chain) => chain.blur({ sigma, minAmplitude: 0.01 })];
}

function call(method, ...args) {
  return () => alike((chain) => chain[method](...args));
}

function extract([width, height]) {
  const [left, top] = [width, height].map((side) => Math.floor(side / 20));
  return alike((chain) => chain.extract({ left, top, width: Math.round(0.7 * width), height: height - 2 * top }));
}

const WEIGHTS = Array.from({ length: 49 }, (_, index) => 1 + ((index * 7) % 5));
const MATRIX = [
  [0.3, 0.7, 0.1],
  [0.2, 0.6, 0.1],
  [0.2, 0.4, 0.1],
];

/** Each takes the picture's size. */
export const STEPS = {
  'resize 0.8': shrink(0.8),
  'resize 0.5': shrink(0.5),
  'resize 0.3': shrink(0.3),
  'resize 0.1': shrink(0.1),
  'resize 0.5, encoded': shrink(0.5, false),
  'resize 0.1, encoded': shrink(0.1, false),
  'resize 1.5': shrink(1.5),
  'blur 1': blur(1),
  'blur 3': blur(3),
  'blur 3, encoded': blur(3, false),
  'blur 20': blur(20),
  extract,
  extend: call('extend', 100),
  flip: call('flip'),
  flop: call('flop'),
  'rotate 90': call('rotate', 90),
  'rotate 7': call('rotate', 7),
  affine: call('affine', [1, 0.2, 0.1, 0.9]),
  sharpen: call('sharpen'),
  'sharpen 2': call('sharpen', { sigma: 2 }),
  'median 3': call('median', 3),
  'median 5': call('median', 5),
  'median 15': call('median', 15),
  'convolve 7': call('convolve', { width: 7, height: 7, kernel: WEIGHTS }),
  greyscale: call('greyscale'),
  negate: call('negate', { alpha: false }),
  linear: call('linear', 1.2, -10),
  normalise: call('normalise'),
  tint: call('tint', '#ff8800'),
  recomb: call('recomb', MATRIX),
  ensureAlpha: call('ensureAlpha'),
  watermark,
  overlay: (size) => layer(picture(size, 4), { blend: 'multiply' }),
};
