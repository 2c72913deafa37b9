import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { allocate, compile } from 'ambrotype';
import { image } from 'ambrotype/image';
import sharp from 'sharp';
import { bytesOf, convert, expectNear, noise, paint, row } from './helpers.js';

const source = noise(21, 13, 4);

test('a source may be any form of buffer', async () => {
  const data = Uint8Array.of(1, 2, 3, 4, 5, 6);
  const resident = await allocate('u8', [3, 2, 1]);
  resident.data.set(data);
  const plane = { data, shape: [3, 2], stride: [1, 3] };
  for (const form of [
    { data, width: 3, height: 2 },
    { data, info: { width: 3, height: 2 } },
    plane,
    [plane],
    resident,
  ]) {
    expect(await bytesOf(image(form).flop())).toEqual([3, 2, 1, 6, 5, 4]);
  }
  expect(await bytesOf(image(resident.crop(1, 0, 2, 2).transpose()))).toEqual([2, 5, 3, 6]);
});

test('a step leaves its chain as it was, and keeps its own copy of its options', async () => {
  const base = image(row([[10], [20]]));
  const options = { width: 1, kernel: 'nearest' };
  const small = base.resize(options);
  options.width = 9;
  expect([await bytesOf(small), await bytesOf(base)]).toEqual([[20], [10, 20]]);
});

test('toPixels converts between types, and writes in place', async () => {
  const chain = image(row([[0], [51], [255]]));
  expect([...(await chain.toPixels({ type: 'u16' })).data]).toEqual([0, 13107, 65535]);
  const out = await allocate('f32', [3, 1]);
  expect(await chain.toPixels({ out })).toBe(out);
  expect([...out.data]).toEqual([0, expect.closeTo(0.2, 6), 1]);

  const own = noise(21, 13, 4);
  await image(own).flip().toPixels({ out: own });
  await expectNear(image(own).flip(), source, 0);
});

test.each([
  [[7], [7, 7, 7, 255]],
  [
    [7, 9],
    [7, 7, 7, 9],
  ],
  [
    [1, 2, 3],
    [1, 2, 3, 255],
  ],
  [
    [1, 2, 3, 0],
    [1, 2, 3, 0],
  ],
])('toImageData makes RGBA bytes of %j', async (pixel, rgba) => {
  const { data, width, height } = await image(convert(row([pixel]), 'u16')).toImageData();
  expect([[...data], width, height, data[Symbol.toStringTag]]).toEqual([rgba, 1, 1, 'Uint8ClampedArray']);
});

test('histogram counts the levels of each channel', async () => {
  const large = noise(301, 257, 3);
  const wanted = [0, 1, 2].map(() => Array(256).fill(0));
  large.data.forEach((value, index) => wanted[index % 3][255 - value]++);
  expect((await image(large).negate().histogram()).map((counts) => [...counts])).toEqual(wanted);
});

test('stats are as in sharp', async () => {
  const { data, ...raw } = source;
  const [ours, theirs] = [await image(source).stats(), await sharp(data, { raw }).stats()];
  const near = ({ min, max, sum, squaresSum, mean, stdev }) => ({
    min,
    max,
    sum,
    squaresSum,
    mean: expect.closeTo(mean, 6),
    stdev: expect.closeTo(stdev, 6),
  });
  expect(ours).toMatchObject({ width: 21, height: 13, isOpaque: false, channels: theirs.channels.map(near) });
  const deep = await image(paint(300, 300, 2, () => 65535, 'u16')).stats();
  expect(deep).toMatchObject({ isOpaque: true, channels: [{ sum: 90000 * 65535, stdev: 0 }, { min: 65535 }] });
});

test('a PNG keeps alpha and 16 bits, and a JPEG shows no hidden colour', async () => {
  await expectNear(image(await image(source).toBuffer({ format: 'png' })), source, 0);
  const deep = row([[4660, 22136, 39612]], 'u16');
  await expectNear(image(await image(deep).toBlob()), deep, 0);
  const blob = await image(row([[255, 0, 0, 0]])).toBlob({ format: 'jpg' });
  expect([blob.type, await bytesOf(image(blob))]).toEqual(['image/jpeg', [0, 0, 0]]);
});

test('toFile may write over its own source, and keeps EXIF only when asked', async () => {
  const folder = await mkdtemp(path.join(tmpdir(), 'ambrotype-'));
  const file = path.join(folder, 'photo.JPG');
  try {
    const { data, ...raw } = source;
    await sharp(data, { raw })
      .withExif({ IFD0: { Artist: 'Ada' } })
      .jpeg()
      .toFile(file);
    const written = await image(file).rotate(90).toFile(file, { quality: 90, keepMetadata: true });
    expect(written).toMatchObject({ format: 'jpeg', width: 13, height: 21 });
    const metadataOf = async (options) => sharp(await image(file).toBuffer({ format: 'jpeg', ...options })).metadata();
    expect((await metadataOf({ keepMetadata: true })).exif.includes('Ada')).toBe(true);
    expect(await metadataOf()).not.toHaveProperty('exif');
  } finally {
    await rm(folder, { recursive: true });
  }
});

test.each(['toPixels', 'toImageData', 'toBuffer', 'toBlob', 'histogram', 'stats'])(
  '%s reports progress, and can be aborted',
  async (result) => {
    const fractions = [];
    await image(source)[result]({ onProgress: (fraction) => fractions.push(fraction) });
    expect(fractions.at(-1)).toBe(1);
    await expect(image(source)[result]({ signal: AbortSignal.abort('enough') })).rejects.toBe('enough');
  },
);

test('explain gives a program that runs by itself', async () => {
  const chain = image(source).exposure(1).blur(2);
  const { source: text, modules, args, schedule, loops } = await chain.explain();
  expect(loops).toContain('out');
  const { out } = await (await compile(text, { modules, schedule })).run(args);
  await expectNear(chain, out, 0);
});
