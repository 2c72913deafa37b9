import path from 'node:path';
import { image } from 'ambrotype/image';
import sharp from 'sharp';
import { ROOT, seededRandom } from '../wrapper/helpers.js';

// Globals are slow inside Jest.
const { abs, max, min, pow } = Math;

export const PHOTO = path.join(ROOT, 'examples/photos/coffee.png');
export const WHITE = { u8: 255, u16: 65535, f32: 1 };
const ARRAYS = { u8: Uint8Array, u16: Uint16Array, f32: Float32Array };

export function paint(width, height, channels, at, type = 'u8') {
  const data = new ARRAYS[type](width * height * channels);
  for (let y = 0, index = 0; y < height; y++) {
    for (let x = 0; x < width; x++) {
      for (let c = 0; c < channels; c++) data[index++] = at(x, y, c);
    }
  }
  return { data, width, height, channels };
}

/** A row of pixels, each a list of its channels. */
export const row = (pixels, type) => paint(pixels.length, 1, pixels[0].length, (x, _, c) => pixels[x][c], type);

export function noise(width, height, channels, seed = 1) {
  const random = seededRandom(seed);
  return paint(width, height, channels, () => random(256));
}

/** Edges repeat. */
export function reader({ data, width, height, channels }) {
  return (x, y, c) => data[(min(max(y, 0), height - 1) * width + min(max(x, 0), width - 1)) * channels + c];
}

export function convert(bytes, type) {
  const at = reader(bytes);
  return paint(bytes.width, bytes.height, bytes.channels, (x, y, c) => (at(x, y, c) * WHITE[type]) / 255, type);
}

export async function viaSharp({ data, width, height, channels }, edit) {
  const edited = edit(sharp(data, { raw: { width, height, channels } }));
  const result = await edited.raw().toBuffer({ resolveWithObject: true });
  return { data: result.data, width: result.info.width, height: result.info.height, channels: result.info.channels };
}

export async function photo(width = 150, height = 100) {
  return { data: await sharp(PHOTO).resize(width, height).removeAlpha().raw().toBuffer(), width, height, channels: 3 };
}

export const bytesOf = async (chain) => [...(await chain.toPixels()).data];

/** The worst and the mean difference, leaving out `margin` pixels at each edge. The shapes must agree. */
export function difference(got, wanted, { margin = 0, scale = 1 } = {}) {
  const { width, height, channels } = wanted;
  expect([got.width, got.height, got.channels]).toEqual([width, height, channels]);
  const [ours, theirs] = [got.data, wanted.data];
  let [worst, total, count] = [0, 0, 0];
  for (let y = margin; y < height - margin; y++) {
    for (let index = (y * width + margin) * channels; index < ((y + 1) * width - margin) * channels; index++) {
      const error = abs(ours[index] * scale - theirs[index]);
      worst = max(worst, error);
      total += error;
      count++;
    }
  }
  expect(count).toBeGreaterThan(0);
  return { worst, mean: total / count };
}

export async function expectNear(chain, wanted, worst, { mean = worst, margin } = {}) {
  const found = difference(await chain.toPixels(), await wanted, { margin });
  expect(found.worst).toBeLessThanOrEqual(worst);
  expect(found.mean).toBeLessThanOrEqual(mean);
}

/** Compares unrounded results, from bytes and from floats, with `at`. Both are in levels from 0 to 255. */
export async function expectLevels(source, edit, at, { worst = 0.01, channels = source.channels, ...size } = {}) {
  const wanted = paint(size.width ?? source.width, size.height ?? source.height, channels, at, 'f32');
  for (const pixels of [source, convert(source, 'f32')]) {
    const got = await edit(image(pixels)).toPixels({ type: 'f32' });
    expect(difference(got, wanted, { scale: 255 }).worst).toBeLessThanOrEqual(worst);
  }
}

export const toLinear = (v) => (v <= 0.04045 ? v / 12.92 : pow((v + 0.055) / 1.055, 2.4));
export const toSrgb = (v) => (v <= 0.0031308 ? v * 12.92 : 1.055 * pow(v, 1 / 2.4) - 0.055);
export const luma = ([r, g, b]) => 0.2126 * r + 0.7152 * g + 0.0722 * b;

/** A table of `size` entries a side that holds `grade`. */
export function cubeOf(size, grade) {
  const rows = Array.from({ length: size ** 3 }, (_, index) =>
    grade([1, size, size * size].map((step) => (Math.floor(index / step) % size) / (size - 1))),
  );
  return { volume: { size, data: Float32Array.from(rows.flat()), min: [0, 0, 0], max: [1, 1, 1] } };
}

/** Runs an OpenCV function of (source, target). */
export function viaOpenCv(cv, { data, width, height, channels }, filter) {
  const source = cv.matFromArray(height, width, cv[`CV_8UC${channels}`], data);
  const target = new cv.Mat();
  filter(source, target);
  const result = { data: target.data.slice(), width: target.cols, height: target.rows, channels: target.channels() };
  source.delete();
  target.delete();
  return result;
}
