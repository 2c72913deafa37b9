// The examples' sources, and arguments for each at any size.

import { readFileSync, readdirSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import sharp from 'sharp';

const FOLDER = new URL('../../examples/', import.meta.url);
const coffee = await sharp(fileURLToPath(new URL('photos/coffee.png', FOLDER)))
  .removeAlpha()
  .raw()
  .toBuffer({ resolveWithObject: true });

export const EXAMPLES = readdirSync(FOLDER)
  .filter((file) => file.endsWith('.ambro'))
  .map((file) => file.replace('.ambro', ''));

export const sourceOf = (name) => readFileSync(new URL(`${name}.ambro`, FOLDER), 'utf8');

/** An interleaved 8-bit image whose values come from `valueAt(x, y, c)`. */
export function paint(width, height, channels, valueAt) {
  const data = new Uint8ClampedArray(width * height * channels);
  let index = 0;
  for (let y = 0; y < height; y++) {
    for (let x = 0; x < width; x++) {
      for (let c = 0; c < channels; c++) data[index++] = valueAt(x, y, c);
    }
  }
  return { data, width, height, channels };
}

/** Where each of `count` positions falls in `size`, when centred on it and mirrored beyond its ends. */
function mirrored(count, size, shift) {
  const period = 2 * size;
  return Int32Array.from({ length: count }, (_, i) => {
    const position = (((i - shift + ((size - count) >> 1)) % period) + period) % period;
    return position < size ? position : period - 1 - position;
  });
}

/**
 * The middle of the coffee photo, tiled if need be, so that every size has real detail. Alpha is a
 * gentle ramp. `moved` shifts the scene.
 */
export function photo(width, height, channels = 4, moved = [0, 0]) {
  const { data, info } = coffee;
  const columns = mirrored(width, info.width, moved[0]);
  const rows = mirrored(height, info.height, moved[1]);
  return paint(width, height, channels, (x, y, c) =>
    c === 3 ? 255 - ((columns[x] + rows[y]) >> 4) : data[3 * (rows[y] * info.width + columns[x]) + c],
  );
}

/** Seeded numbers in [-1, 1). */
export function noise(seed) {
  let state = seed;
  const { imul } = Math;
  return () => {
    state = (imul(state, 1664525) + 1013904223) | 0;
    return state / 2 ** 31;
  };
}

/** A dense f32 buffer, first dimension innermost, whose values come from `valueAt(index)`. */
export function tensor(shape, valueAt) {
  const product = (extents) => extents.reduce((count, extent) => count * extent, 1);
  const data = new Float32Array(product(shape)).map((_, index) => valueAt(index));
  return { data, shape, stride: shape.map((_, dimension) => product(shape.slice(0, dimension))) };
}

/** A lookup table that samples `grade(r, g, b)`, all in 0..1. */
export function cubeOf(size, grade) {
  return tensor([3, size, size, size], (index) => {
    const colour = [1, size, size * size].map((step) => (Math.floor(index / (3 * step)) % size) / (size - 1));
    return grade(...colour)[index % 3];
  });
}

/** What an RGGB sensor of 12 bits would record of an image. */
export function mosaicOf({ data, width, height, channels }) {
  const linear = Uint16Array.from({ length: 256 }, (_, level) => Math.round(4095 * (level / 255) ** 2.2));
  const sites = new Uint16Array(width * height);
  for (let y = 0; y < height; y++) {
    for (let x = 0; x < width; x++) sites[y * width + x] = linear[data[(y * width + x) * channels + (x % 2) + (y % 2)]];
  }
  return { data: sites, width, height, channels: 1 };
}

/** `count` copies of an image, each with its own noise of up to `amount` levels. */
export function burstOf({ data, width, height, channels }, count, amount) {
  const next = noise(1);
  const frames = new Uint8ClampedArray(count * data.length);
  for (let start = 0; start < frames.length; start += data.length) {
    for (let index = 0; index < data.length; index++) frames[start + index] = data[index] + amount * next();
  }
  return {
    data: frames,
    shape: [width, height, channels, count],
    stride: [channels, channels * width, 1, data.length],
  };
}

function tealAndOrange(r, g, b) {
  const warmth = 0.3 * r + 0.6 * g + 0.1 * b - 0.4;
  return [r + 0.3 * warmth, g ** 0.9, b - 0.35 * warmth];
}

function layer(width, height) {
  const [depth, filters] = [8, 16];
  const next = noise(2);
  return {
    features: tensor([depth, width, height], next),
    weights: tensor([filters, depth, 3, 3], next),
    bias: tensor([filters], next),
  };
}

const OTHER_ARGUMENTS = {
  block_matching: (width, height) => ({ before: photo(width, height, 1), after: photo(width, height, 1, [3, -2]) }),
  conv_layer: layer,
  demosaic: (width, height) => ({ raw: mosaicOf(photo(width, height, 3)) }),
  lut3d: (width, height, channels) => ({ src: photo(width, height, channels), cube: cubeOf(17, tealAndOrange) }),
  mandelbrot: (width, height) => ({ width, height }),
  ray_marcher: (width, height) => ({ width, height }),
  stack_mean: (width, height, channels) => ({ frames: burstOf(photo(width, height, channels), 4, 20) }),
};

/** The examples that need nothing but `src`. */
export const PHOTO_EXAMPLES = EXAMPLES.filter((name) => !(name in OTHER_ARGUMENTS));

/** Arguments for an example, with its params left at their defaults. `conv_layer` needs 96 bytes a pixel. */
export function argumentsFor(name, width, height, channels = 4) {
  return OTHER_ARGUMENTS[name]?.(width, height, channels) ?? { src: photo(width, height, channels) };
}
