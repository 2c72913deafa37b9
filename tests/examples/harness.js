// Runs examples, and measures how far apart two results are.

import { compile } from 'ambrotype';
import { interpret } from '../interpreter/index.mjs';
import { sourceOf } from './arguments.js';

export async function run(name, args, options) {
  const pipeline = await compile(sourceOf(name), options);
  return (await pipeline.run(args)).out;
}

export const interpreted = (name, args) => interpret(sourceOf(name), args).out;

/** An interleaved image, read as a result is. */
export function readable({ data, width, height, channels }) {
  return { shape: [width, height, channels], get: (x, y, c) => data[(y * width + x) * channels + c] };
}

/** Every point of a box, given its extents and its least corner. */
export function pointsOf(shape, corner = []) {
  return shape.reduce(
    (points, extent, dimension) =>
      points.flatMap((point) => Array.from({ length: extent }, (_, i) => [...point, i + (corner[dimension] ?? 0)])),
    [[]],
  );
}

const gaps = (a, b, points) => points.map((point) => Math.abs(a.get(...point) - b.get(...point)));

export const mean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;
export const meanGap = (a, b, points = pointsOf(a.shape)) => mean(gaps(a, b, points));
export const largestGap = (a, b, points = pointsOf(a.shape)) => gaps(a, b, points).reduce((p, q) => Math.max(p, q));

// The interpreter's math functions are JavaScript's, so where one is used a byte may round the other way.
const USE_MATH_FUNCTIONS = [
  'bilateral',
  'blur',
  'demosaic',
  'lanczos_resize',
  'local_laplacian',
  'mandelbrot',
  'nl_means',
  'recursive_blur',
  'unsharp',
];

export function expectAsInterpreted(name, args, out, points = pointsOf(out.shape)) {
  const expected = interpreted(name, args);
  expect([...out.shape]).toEqual(expected.shape);
  expect(largestGap(out, expected, points)).toBeLessThanOrEqual(USE_MATH_FUNCTIONS.includes(name) ? 1 : 0);
  expect(meanGap(out, expected, points)).toBeLessThan(0.05);
}
