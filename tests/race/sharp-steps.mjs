// The steps that both the chain and sharp have, each as `[ours, theirs]`, and the pictures to run them on.

import { image } from 'ambrotype/image';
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

function shrink(share, linear, kernel) {
  return ([width]) => [
    (chain) => chain.resize({ width: Math.round(share * width), linear, kernel }),
    (chain) => chain.resize({ width: Math.round(share * width), kernel }),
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

function cover(position) {
  return ([, height]) => {
    const side = Math.round(0.3 * height);
    return alike((chain) => chain.resize(side, side, { position }));
  };
}

/** sharp cuts out by joining the mask as alpha, which it must first take away. */
function joining(method) {
  return (size) => {
    const mask = picture(size, 1);
    const { data, ...raw } = mask;
    return [(chain) => chain.removeAlpha()[method](mask), (chain) => chain.removeAlpha().joinChannel(data, { raw })];
  };
}

/** sharp has none, so its side is an affine warp of the same size, with the same interpolator. */
function perspective([width, height]) {
  const [across, down] = [Math.round(width + 0.2 * height), Math.round(0.1 * width + 0.9 * height)];
  const to = [
    [0, 0],
    [width, 0.15 * width],
    [across, down],
    [0.2 * height, 0.9 * height],
  ];
  return [(chain) => chain.perspective({ to }), (chain) => chain.affine([1, 0.2, 0.1, 0.9])];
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
  'mitchell 0.3': shrink(0.3, undefined, 'mitchell'),
  'mitchell 0.3, encoded': shrink(0.3, false, 'mitchell'),
  'mks2021 0.3': shrink(0.3, undefined, 'mks2021'),
  'cover, attention': cover('attention'),
  'cover, entropy': cover('entropy'),
  'blur 1': blur(1),
  'blur 3': blur(3),
  'blur 3, encoded': blur(3, false),
  'blur 20': blur(20),
  extract,
  extend: call('extend', 100),
  trim: call('trim'),
  flip: call('flip'),
  flop: call('flop'),
  'rotate 90': call('rotate', 90),
  'rotate 7': call('rotate', 7),
  affine: call('affine', [1, 0.2, 0.1, 0.9]),
  perspective,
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
  modulate: call('modulate', { brightness: 1.1, saturation: 1.3, hue: 40 }),
  recomb: call('recomb', MATRIX),
  ensureAlpha: call('ensureAlpha'),
  unflatten: call('unflatten'),
  extractChannel: call('extractChannel', 'green'),
  joinChannel: joining('joinChannel'),
  cutOut: joining('cutOut'),
  watermark,
  overlay: (size) => layer(picture(size, 4), { blend: 'multiply' }),
};

/** sharp's way to a tensor is bytes, and then a loop. */
async function tensorBySharp(chain, mean, std) {
  const { data, info } = await chain.removeAlpha().raw().toBuffer({ resolveWithObject: true });
  const count = info.width * info.height;
  const floats = new Float32Array(3 * count);
  for (let c = 0; c < 3; c++) {
    const [gain, offset] = [1 / 255 / std[c], -mean[c] / std[c]];
    for (let pixel = 0; pixel < count; pixel++) floats[c * count + pixel] = data[3 * pixel + c] * gain + offset;
  }
  return floats;
}

function tensor(edit) {
  const [mean, std] = [
    [0.485, 0.456, 0.406],
    [0.229, 0.224, 0.225],
  ];
  return (pixels) => [
    () => edit(image(pixels)).toTensor({ mean, std }),
    () => tensorBySharp(edit(toSharp(pixels)), mean, std),
  ];
}

/** Those that start or end in another way than with pixels. Each takes the picture, and gives two runs. */
export const WHOLE_RUNS = {
  create({ width, height, channels }) {
    const create = { width, height, channels, background: 'teal' };
    return [() => image({ create }).toPixels(), () => sharp({ create }).raw().toBuffer()];
  },
  stats: (pixels) => [() => image(pixels).stats(), () => toSharp(pixels).stats()],
  toTensor: tensor((chain) => chain),
  'toTensor, 640': tensor((chain) => chain.resize(640, 640, { fit: 'contain' })),
};
