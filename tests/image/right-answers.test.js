import { image } from 'ambrotype/image';
import { bytesOf, noise, paint, row } from './helpers.js';

const flat = (width, height, pixel) => paint(width, height, pixel.length, (x, y, c) => pixel[c]);
const ramp = paint(256, 1, 1, (x) => x);

test('transparent green leaves no fringe on red', async () => {
  const source = row([
    [255, 0, 0, 255],
    [0, 255, 0, 0],
  ]);
  for (const linear of [true, false]) {
    const [r, g, b, alpha] = await bytesOf(image(source).resize(1, 1, { fit: 'fill', linear }));
    expect([r, g, b]).toEqual([255, 0, 0]);
    expect([127, 128]).toContain(alpha);
  }
});

test('a nearly transparent colour survives halving', async () => {
  const pixel = [200, 100, 50, 3];
  expect(await bytesOf(image(flat(8, 8, pixel)).resize({ width: 4 }))).toEqual([...flat(4, 4, pixel).data]);
});

test('black and white average as light does', async () => {
  const source = image(row([[0], [255]]));
  expect(await bytesOf(source.resize({ width: 1 }))).toEqual([188]);
  expect([[127], [128]]).toContainEqual(await bytesOf(source.resize({ width: 1, linear: false })));
});

test.each([3, 30])('blur(%d) keeps a flat picture, edges included', async (sigma) => {
  expect(new Set(await bytesOf(image(flat(23, 17, [200])).blur(sigma)))).toEqual(new Set([200]));
});

test('a blur averages light, unless told not to', async () => {
  const stripes = image(paint(41, 1, 1, (x) => 254 * (x % 2)));
  expect((await bytesOf(stripes.blur(3)))[20]).toBe(187);
  expect((await bytesOf(stripes.blur(3, { linear: false })))[20]).toBe(127);
});

test('pixel centres are at half-integers', async () => {
  const chain = image(row([[0], [255]])).resize({ width: 4, height: 1, fit: 'fill', kernel: 'linear' });
  expect(await bytesOf(chain)).toEqual([0, 64, 191, 255]);
});

test('exposure doubles light', async () => {
  expect(await bytesOf(image(row([[128]])).exposure(1))).toEqual([176]);
});

test('steps run in the order written', async () => {
  expect(
    await bytesOf(
      image(row([[101]]))
        .negate()
        .linear(0.5, 0),
    ),
  ).toEqual([77]);
  expect(
    await bytesOf(
      image(row([[100]]))
        .linear(0.5, 0)
        .negate(),
    ),
  ).toEqual([205]);
});

test('a side never shrinks to nothing', async () => {
  expect(
    (
      await image(noise(2000, 4, 3))
        .resize({ width: 100 })
        .toPixels()
    ).shape,
  ).toEqual([100, 1, 3]);
});

test('16 bits pass through, also by way of linear light', async () => {
  expect(await bytesOf(image(row([[4660, 22136, 39612]], 'u16')))).toEqual([4660, 22136, 39612]);
  const all = paint(256, 256, 1, (x, y) => 256 * y + x, 'u16');
  const { data } = await image(all).exposure(0).toPixels();
  expect(data.findIndex((value, index) => value !== index)).toBe(-1);
});

test('bytes survive a round trip through linear light', async () => {
  expect(await bytesOf(image(ramp).exposure(0))).toEqual([...ramp.data]);
  expect(await bytesOf(image(ramp).blur(0))).toEqual([...ramp.data]);
  expect(await bytesOf(image(ramp).vignette(0).exposure(0))).toEqual([...ramp.data]);
});

test('nothing is rounded or clipped between steps', async () => {
  expect(await bytesOf(image(ramp).brightness(0.01).brightness(100))).toEqual([...ramp.data]);
  expect(await bytesOf(image(ramp).exposure(5).vignette(0).exposure(-5))).toEqual([...ramp.data]);
});
