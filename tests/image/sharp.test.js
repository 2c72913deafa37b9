import { compile } from 'ambrotype';
import { image } from 'ambrotype/image';
import sharp from 'sharp';
import { bytesOf, row, viaSharp } from './helpers.js';

const LEVELS = [0, 10, 100, 64, 20, 127];
const theirs = () => sharp(Buffer.from(LEVELS), { raw: { width: 2, height: 1, channels: 3 } });
const rawOf = (instance, depth) => instance.raw({ depth }).toBuffer({ resolveWithObject: true });
const copier = (type) =>
  compile(`input src: ${type}[w, h, 3]; output out: ${type}[w, h, 3]; out(x, y, c) = src(x, y, c)`);

test.each(
  Object.entries({
    uchar: 'u8',
    char: 'i8',
    ushort: 'u16',
    short: 'i16',
    uint: 'u32',
    int: 'i32',
    float: 'f32',
    double: 'f64',
  }),
)("run reads and writes sharp's %s as %s", async (depth, type) => {
  const pipeline = await copier(type);
  const src = await rawOf(theirs(), depth);
  expect([...(await pipeline.run({ src })).out.data]).toEqual(LEVELS);
  const out = { data: Buffer.alloc(src.data.length), info: src.info };
  await pipeline.run({ src, out });
  expect(out.data.equals(src.data)).toBe(true);
});

test("a chain reads sharp's ushort and float", async () => {
  const deep = sharp(Uint16Array.of(4660, 22136, 39612), { raw: { width: 1, height: 1, channels: 3 } });
  expect(await bytesOf(image(await rawOf(deep.toColourspace('rgb16'), 'ushort')))).toEqual([4660, 22136, 39612]);
  const floats = image(await rawOf(theirs(), 'float'));
  expect(await bytesOf(floats)).toEqual(LEVELS);
  expect([...(await floats.linear(1 / 255).toPixels({ type: 'u8' })).data]).toEqual(LEVELS);
});

test('bytes that cannot be read at their depth are refused', async () => {
  const pipeline = await copier('u16');
  const { info } = await rawOf(theirs(), 'ushort');
  await expect(pipeline.run({ src: await rawOf(theirs(), 'complex') })).rejects.toThrow(/depth of 'src'.*"complex"/);
  await expect(pipeline.run({ src: await rawOf(theirs(), 'short') })).rejects.toThrow(/must be u16.*Int16Array/);
  await expect(pipeline.run({ src: { data: new Uint8Array(13).subarray(1), info } })).rejects.toThrow(/multiple of 2/);
});

test('a source that is not one gets the list of those that are', async () => {
  expect(() => image(theirs())).toThrow(/u8, u16 or f32, a path, a file's bytes.*from sharp, pass 'await toBuffer/);
  expect(() => image(image(row([[1]])))).toThrow(/a chain already/);
  await expect(image({ data: [1], width: 1, height: 1 }).toPixels()).rejects.toThrow(/array of u8, u16, f32, but/);
});

test.each([
  ['erode', 'dilate'],
  ['dilate', 'erode'],
])("%s is sharp's %s", async (ours, other) => {
  const pixels = row([0, 0, 255, 0, 0, 0, 255, 255, 255, 255].map((level) => [level, level, level]));
  const wanted = await viaSharp(pixels, (instance) => instance[other]());
  expect(await bytesOf(image(pixels)[ours]())).toEqual([...wanted.data]);
});

describe('an SVG', () => {
  const svg = Buffer.from(
    '<svg xmlns="http://www.w3.org/2000/svg" width="16" height="10"><rect width="8" height="10" fill="red"/></svg>',
  );

  test.each([{ width: 256 }, { width: 8 }, { width: 64, height: 64 }])('is drawn at %j, as in sharp', async (size) => {
    const { data } = await image(svg).resize(size).toPixels();
    expect((await sharp(svg).resize(size).raw().toBuffer()).equals(data)).toBe(true);
  });

  test('is not drawn past the limit', async () => {
    await expect(image(svg).resize(100_000).toPixels()).rejects.toMatchObject({ code: 'limit' });
  });
});
