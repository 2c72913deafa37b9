// The examples at 4000 x 3000, where 32-bit counts and sums can wrap and f32 sums can stall.

import { EXAMPLES, PHOTO_EXAMPLES, argumentsFor, paint, photo } from './arguments.js';
import { expectAsInterpreted, largestGap, pointsOf, readable, run } from './harness.js';

const [WIDTH, HEIGHT] = [4000, 3000];
const src = photo(WIDTH, HEIGHT);
const { get } = readable(src);

/** Small patches at two corners and at three places inside; or the first `count` of those. */
function samples([width, height, channels], count = 5) {
  const places = [
    [1, 1],
    [0.503, 0.512],
    [0, 0],
    [0.97, 0.26],
    [0.13, 0.88],
  ].slice(0, count);
  return places.flatMap(([u, v]) =>
    pointsOf([9, 5, channels], [Math.round(u * (width - 9)), Math.round(v * (height - 5))]),
  );
}

// Each pixel of the first two depends on the whole image, too much for the interpreter. The others take no photo.
const NOT_INTERPRETED = ['equalize', 'recursive_blur', 'conv_layer', 'mandelbrot', 'ray_marcher'];

test.each(EXAMPLES.filter((name) => !NOT_INTERPRETED.includes(name)))('%s', async (name) => {
  const args = PHOTO_EXAMPLES.includes(name) ? { src } : argumentsFor(name, WIDTH, HEIGHT);
  const out = await run(name, args);
  // One pixel of a pyramid's result reads a large part of the image.
  expectAsInterpreted(name, args, out, samples(out.shape, name === 'local_laplacian' ? 2 : undefined));
});

describe('equalize', () => {
  test('gives each level the middle of its ranks', async () => {
    const luma = (x, y) => (77 * get(x, y, 0) + 150 * get(x, y, 1) + 29 * get(x, y, 2) + 128) >> 8;
    const counts = new Array(256).fill(0);
    for (let y = 0; y < HEIGHT; y++) for (let x = 0; x < WIDTH; x++) counts[luma(x, y)]++;
    const rank = (level) => counts.slice(0, level).reduce((a, b) => a + b, counts[level] / 2) / (WIDTH * HEIGHT);
    const shifts = counts.map((_, level) => 255 * rank(level) - level);
    const expected = (x, y, c) => Math.min(Math.max(get(x, y, c) + (c < 3 ? shifts[luma(x, y)] : 0), 0), 255);

    const out = await run('equalize', { src });
    const wholeRow = pointsOf([WIDTH, 1, 4], [0, HEIGHT / 2]);
    expect(largestGap(out, { get: expected }, [...samples(out.shape), ...wholeRow])).toBeLessThan(0.501);
  });

  test('counts nine million pixels of one level', async () => {
    const out = await run('equalize', { src: paint(WIDTH, HEIGHT, 1, (x) => (x < 3000 ? 10 : 20)) });
    expect([out.get(0, 0, 0), out.get(WIDTH - 1, HEIGHT - 1, 0)]).toEqual([96, 223]);
  });
});

test('recursive_blur', async () => {
  const reach = 6;
  const carry = Math.exp(-1 / reach);
  const margin = 12 * reach;

  /** Both sweeps over the part of a line that can affect position `at`. */
  function smoothed(at, length, valueAt) {
    const start = Math.max(at - margin, 0);
    const line = Array.from({ length: Math.min(at + margin, length) - start }, (_, i) => valueAt(start + i));
    for (let i = 1; i < line.length; i++) line[i] += carry * (line[i - 1] - line[i]);
    for (let i = line.length - 2; i >= 0; i--) line[i] += carry * (line[i + 1] - line[i]);
    return line[at - start];
  }
  const expected = (x, y, c) => smoothed(x, WIDTH, (i) => smoothed(y, HEIGHT, (j) => get(i, j, c)));

  const out = await run('recursive_blur', { src, reach });
  expect(largestGap(out, { get: expected }, samples(out.shape))).toBeLessThan(0.51);
});
