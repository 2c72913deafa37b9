// Each example does what its name says, judged by plain JavaScript that never sees its source.

import sharp from 'sharp';
import { PHOTO_EXAMPLES, argumentsFor, burstOf, cubeOf, mosaicOf, noise, paint, photo } from './arguments.js';
import { largestGap, mean, meanGap, pointsOf, readable, run } from './harness.js';

const SIDE = 48;
const HALF = SIDE / 2;
const grey = (valueAt) => paint(SIDE, SIDE, 1, valueAt);
const step = (low, high) => grey((x) => (x < HALF ? low : high));
const middleRow = (image, from, to) => Array.from({ length: to - from }, (_, i) => image.get(from + i, HALF, 0));

function withNoise(image, amount) {
  const next = noise(7);
  return { ...image, data: image.data.map((value) => value + amount * next()) };
}

test('brighten adds, and stops at both ends', async () => {
  const src = paint(3, 1, 1, (x) => [0, 100, 250][x]);
  expect([...(await run('brighten', { src, amount: 30 })).data]).toEqual([30, 130, 255]);
  expect([...(await run('brighten', { src, amount: -120 })).data]).toEqual([0, 0, 130]);
});

test('blur spreads a line into a bell curve', async () => {
  const out = await run('blur', { src: grey((x) => (x === HALF ? 255 : 0)), sigma: 2 });
  const bell = (x) => (255 * Math.exp(-((x - HALF) ** 2) / 8)) / Math.sqrt(8 * Math.PI);
  expect(largestGap(out, { get: bell })).toBeLessThan(0.6);
});

test('recursive_blur spreads a line into tails that fall by e for each reach', async () => {
  const out = await run('recursive_blur', { src: grey((x) => (x === HALF ? 255 : 0)), reach: 3 });
  const tail = (x) => 255 * Math.tanh(1 / 6) * Math.exp(-Math.abs(x - HALF) / 3);
  expect(largestGap(out, { get: tail })).toBeLessThan(0.6);
});

test('unsharp overshoots on both sides of an edge, and nowhere else', async () => {
  const out = await run('unsharp', { src: step(100, 150) });
  expect(out.get(HALF - 1, HALF, 0)).toBeLessThan(85);
  expect(out.get(HALF, HALF, 0)).toBeGreaterThan(165);
  expect([out.get(HALF - 6, HALF, 0), out.get(HALF + 5, HALF, 0)]).toEqual([100, 150]);
});

test('sobel gives the height of a step, in either direction', async () => {
  const across = await run('sobel', { src: step(40, 140), gain: 1 });
  const down = await run('sobel', { src: grey((x, y) => (y < HALF ? 140 : 40)), gain: 1 });
  expect(middleRow(across, HALF - 2, HALF + 2)).toEqual([0, 100, 100, 0]);
  expect(largestGap(down, { get: (x, y) => across.get(y, x, 0) })).toBe(0);
});

test('harris marks the four corners of a square, and not its sides', async () => {
  const inside = (v) => v >= 12 && v < 36;
  const out = await run('harris', { src: paint(SIDE, SIDE, 3, (x, y) => (inside(x) && inside(y) ? 200 : 30)) });
  const marks = pointsOf([SIDE, SIDE]).filter(([x, y]) => out.get(x, y, 1) === 255);
  const nearest = (v) => [12, 35].find((end) => Math.abs(v - end) <= 2);
  const corners = new Set(marks.map(([x, y]) => `${nearest(x)},${nearest(y)}`));
  expect([...corners].sort()).toEqual(['12,12', '12,35', '35,12', '35,35']);
});

test('median is the fifth of nine sorted values', async () => {
  const src = withNoise(photo(SIDE, SIDE, 3), 60);
  const around = (x, y, c) => pointsOf([3, 3], [x - 1, y - 1]).map((point) => readable(src).get(...point, c));
  const fifth = (x, y, c) => around(x, y, c).sort((a, b) => a - b)[4];
  expect(largestGap(await run('median', { src }), { get: fifth }, pointsOf([SIDE - 2, SIDE - 2, 3], [1, 1]))).toBe(0);
});

test.each(['bilateral', 'bilateral_grid', 'nl_means', 'kuwahara'])(
  '%s removes noise and keeps an edge',
  async (name) => {
    const clean = readable(step(60, 200));
    const src = withNoise(step(60, 200), 10);
    const out = await run(name, { src });
    expect(meanGap(out, clean)).toBeLessThan(meanGap(readable(src), clean) / 3);
    expect(largestGap(out, clean)).toBeLessThan(10);
  },
);

test('local_laplacian strengthens texture, with no halo at a strong edge', async () => {
  const src = grey((x, y) => (x < HALF ? 55 : 200) + (y % 4 < 2 ? 4 : -4));
  const out = await run('local_laplacian', { src, detail: 1 });
  const texture = (x) => out.get(x, HALF, 0) - out.get(x, HALF + 2, 0);
  const level = (x) => (out.get(x, HALF, 0) + out.get(x, HALF + 2, 0)) / 2;
  expect(Math.min(texture(4), texture(SIDE - 4))).toBeGreaterThanOrEqual(1.5 * 8);
  expect(Math.abs(level(HALF - 1) - level(4))).toBeLessThan(8);
  expect(Math.abs(level(HALF) - level(SIDE - 4))).toBeLessThan(8);
  expect(largestGap(await run('local_laplacian', { src, detail: 0 }), readable(src))).toBe(0);
});

test('lanczos_resize matches libvips, and changes nothing at a scale of 1', async () => {
  const src = photo(100, 80, 3);
  const { data, info } = await sharp(src.data, { raw: { width: 100, height: 80, channels: 3 } })
    .resize(40, 32, { kernel: 'lanczos3' })
    .raw()
    .toBuffer({ resolveWithObject: true });
  const out = await run('lanczos_resize', { src, scale: 0.4 });
  expect([...out.shape]).toEqual([40, 32, 3]);
  expect(meanGap(out, readable({ data, ...info }))).toBeLessThan(0.5);
  expect(largestGap(await run('lanczos_resize', { src, scale: 1 }), readable(src))).toBe(0);
});

test('equalize spreads a dull image evenly over all levels', async () => {
  const out = await run('equalize', { src: grey((x, y) => 100 + (x * y) / SIDE) });
  for (const level of [32, 64, 128, 192, 224]) {
    const below = mean([...out.data].map((value) => Number(value < level)));
    expect(Math.abs(below - level / 256)).toBeLessThan(0.04);
  }
});

test('demosaic recovers a photo, and a flat colour exactly', async () => {
  const scene = photo(SIDE, SIDE, 3);
  expect(meanGap(await run('demosaic', { raw: mosaicOf(scene) }), readable(scene))).toBeLessThan(4);
  const flat = paint(7, 5, 3, (x, y, c) => [200, 120, 60][c]);
  expect(largestGap(await run('demosaic', { raw: mosaicOf(flat) }), readable(flat))).toBe(0);
});

test('stack_mean of 16 frames has a quarter of the noise', async () => {
  const scene = step(60, 200);
  const one = meanGap(await run('stack_mean', { frames: burstOf(scene, 1, 30) }), readable(scene));
  const sixteen = meanGap(await run('stack_mean', { frames: burstOf(scene, 16, 30) }), readable(scene));
  expect(one).toBeGreaterThan(14);
  expect(sixteen).toBeLessThan(one / 3.5);
});

test('stack_mean takes an array of images', async () => {
  const frames = [10, 20, 240].map((level) => paint(2, 1, 3, () => level));
  expect([...(await run('stack_mean', { frames })).data]).toEqual([90, 90, 90, 90, 90, 90]);
});

test('lut3d follows a cube that swaps and inverts channels', async () => {
  const src = photo(SIDE, SIDE, 4);
  const { get } = readable(src);
  const swapped = (x, y, c) => [get(x, y, 2), 255 - get(x, y, 0), get(x, y, 1), get(x, y, 3)][c];
  const out = await run('lut3d', { src, cube: cubeOf(5, (r, g, b) => [b, 1 - r, g]) });
  expect(largestGap(out, { get: swapped })).toBe(0);
});

test('block_matching finds how the scene moved', async () => {
  const out = await run('block_matching', { before: photo(64, 64, 1), after: photo(64, 64, 1, [-4, 1]) });
  expect(largestGap(out, { get: (x, y, axis) => [-4, 1][axis] }, pointsOf([6, 6, 2], [1, 1]))).toBe(0);
});

test('conv_layer is a padded convolution with bias and ReLU', async () => {
  const args = argumentsFor('conv_layer', 5, 4);
  const read = ({ data, shape, stride }, point) =>
    point.every((v, d) => v >= 0 && v < shape[d]) ? data[point.reduce((sum, v, d) => sum + v * stride[d], 0)] : 0;
  const activation = (f, x, y) => {
    let sum = args.bias.data[f];
    for (const [k, i, j] of pointsOf(args.weights.shape.slice(1))) {
      sum += read(args.weights, [f, k, i, j]) * read(args.features, [k, x + i - 1, y + j - 1]);
    }
    return Math.max(sum, 0);
  };
  expect(largestGap(await run('conv_layer', args), { get: activation })).toBeLessThan(1e-5);
});

test('ray_marcher shows sky above, the ball in the middle and the floor below', async () => {
  const out = await run('ray_marcher', { width: 90, height: 60 });
  const colourAt = (x, y) => [0, 1, 2].map((c) => out.get(x, y, c));
  expect(colourAt(5, 0)).toEqual([170, 200, 235]);
  const [ball, floor] = [colourAt(45, 20), colourAt(5, 58)];
  expect(ball[0] / ball[2]).toBeCloseTo(230 / 50, 0);
  expect(Math.abs(floor[0] - floor[2])).toBeLessThan(25);
});

test('mandelbrot is black at points of the set, and coloured elsewhere', async () => {
  const isBlack = async ([re, im]) => {
    const out = await run('mandelbrot', { width: 1, height: 1, centre_x: re, centre_y: im });
    return out.data.every((value) => value === 0);
  };
  for (const inside of [
    [0, 0],
    [-1, 0],
    [0.25, 0],
    [-0.12, 0.75],
  ])
    expect(await isBlack(inside)).toBe(true);
  for (const outside of [
    [0.3, 0],
    [1, 1],
    [-0.75, 0.2],
    [-1, -0.5],
  ])
    expect(await isBlack(outside)).toBe(false);
});

test.each(PHOTO_EXAMPLES)('%s keeps an even alpha', async (name) => {
  const { get } = readable(photo(20, 20, 3));
  const out = await run(name, { src: paint(20, 20, 4, (x, y, c) => (c === 3 ? 170 : get(x, y, c))) });
  expect([...new Set(out.data.filter((_, index) => index % 4 === 3))]).toEqual([170]);
});

test.each(PHOTO_EXAMPLES)('%s never takes the alpha of a grey image for a colour', async (name) => {
  const { get } = readable(photo(20, 20, 1));
  const src = paint(20, 20, 2, (x, y, c) => (c === 1 ? 170 : get(x, y, 0)));
  const outcome = await run(name, { src }).then(
    ({ data }) => [...new Set(data.filter((_, index) => index % 2 === 1))].join(),
    (error) => error.code,
  );
  expect(['170', 'require']).toContain(outcome);
});
