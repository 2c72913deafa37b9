import { image } from 'ambrotype/image';
import { expectError } from '../wrapper/helpers.js';
import { bytesOf, convert, difference, expectNear, noise, paint, photo } from './helpers.js';

const corners = (...values) => [0, 2, 4, 6].map((at) => values.slice(at, at + 2));
const sizeOf = async (chain) => (await chain.toPixels()).shape.slice(0, 2);
const RGB = noise(40, 30, 3);

test('follows the homography through its four points', async () => {
  const toSource = (x, y) => {
    const depth = 1 + 0.004 * x + 0.007 * y;
    return [(0.9 * x + 0.2 * y + 6) / depth, (0.1 * x + 1.1 * y + 3) / depth];
  };
  const from = corners(0, 0, 50, 0, 50, 40, 0, 40).map((point) => toSource(...point));
  // Each pixel holds its own place, which both interpolators keep.
  const places = paint(64, 64, 3, (x, y, c) => [x + 0.5, y + 0.5, 0][c] / 64, 'f32');
  const wanted = paint(50, 40, 3, (x, y, c) => (toSource(x + 0.5, y + 0.5)[c] ?? 0) / 64, 'f32');
  for (const interpolator of ['bilinear', 'bicubic']) {
    await expectNear(image(places).perspective({ from, width: 50, height: 40, interpolator }), wanted, 1e-5);
  }
});

test('moves whole pixels exactly, and may mirror', async () => {
  const cut = image(RGB).perspective({ from: corners(3, 4, 23, 4, 23, 14, 3, 14) });
  expect(await bytesOf(cut)).toEqual(await bytesOf(image(RGB).extract({ left: 3, top: 4, width: 20, height: 10 })));
  const mirrored = image(RGB).perspective({ to: corners(40, 0, 0, 0, 0, 30, 40, 30) });
  expect(await bytesOf(mirrored)).toEqual(await bytesOf(image(RGB).flop()));
});

test.each(['black', 'transparent'])('bytes on %s are within a level of floats', async (background) => {
  const source = await photo();
  const edit = (pixels) => image(pixels).perspective({ to: corners(20, 5, 170, 30, 150, 110, 0, 130), background });
  const wanted = await edit(convert(source, 'f32')).flatten().toPixels({ type: 'u8' });
  const got = await image(await edit(source).toPixels())
    .flatten()
    .toPixels();
  expect(difference(got, wanted).worst).toBeLessThanOrEqual(1);
});

test('shows nothing from beyond the horizon', async () => {
  const white = image({ create: { width: 40, height: 40, background: 'white' } });
  // The sides meet at y = 50, and would show the picture again above that.
  const road = white.perspective({
    from: corners(15, 15, 25, 15, 25, 25, 15, 25),
    to: corners(45, 60, 55, 60, 70, 90, 30, 90),
    width: 100,
  });
  for (const type of ['u8', 'f32']) {
    const { data } = await road.toPixels({ type });
    expect(data.subarray(0, 50 * 100 * 3).every((value) => value === 0)).toBe(true);
    expect(data[(75 * 100 + 50) * 3]).toBeGreaterThan(0.99);
  }
});

test('averages what it shrinks', async () => {
  const stripes = paint(400, 300, 1, (x) => 255 * (x % 2));
  const small = await image(stripes)
    .perspective({ from: corners(20, 20, 380, 40, 370, 280, 30, 260), width: 50 })
    .toPixels();
  expect(Math.max(...small.data) - Math.min(...small.data)).toBeLessThan(8);
});

test('its size holds `to`, or follows the longer edges of `from`', async () => {
  const from = corners(0, 0, 30, 0, 24, 8, 0, 8);
  expect(await sizeOf(image(RGB).perspective({ from }))).toEqual([30, 10]);
  expect(await sizeOf(image(RGB).perspective({ from, height: 20 }))).toEqual([60, 20]);
  expect(await sizeOf(image(RGB).perspective({ to: corners(5, 0, 50.5, 2, 44, 33, 0, 30) }))).toEqual([51, 33]);
});

test('refuses points that cross, lie on a line or are missing, and a result that is too large', async () => {
  for (const from of [corners(0, 0, 9, 9, 9, 0, 0, 9), corners(0, 0, 5, 0, 9, 0, 0, 9), [[0, 0]]]) {
    await expectError(() => image(RGB).perspective({ from }), 'argument', /'from'.*convex/);
  }
  await expectError(() => image(RGB).perspective({}), 'argument', /'from', 'to' or both/);
  const speck = image(RGB).perspective({ to: corners(0, 0, 1e-50, 0, 1e-50, 1e-50, 0, 1e-50) });
  await expectError(() => speck.toPixels(), 'argument', /flatten the picture/);
  const huge = image(RGB).perspective({ to: corners(0, 0, 1e6, 0, 1e6, 1e6, 0, 1e6) });
  await expectError(() => huge.toPixels(), 'limit', /1000000 x 1000000/);
});
