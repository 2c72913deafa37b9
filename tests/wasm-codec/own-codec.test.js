// The option `codec` with codecs of a user's own.

import { image } from 'ambrotype/image';
import { codec as wasmCodec } from 'ambrotype/wasm-codec';
import sharp from 'sharp';
import { P3_AS_SRGB, P3_COLOUR, UPRIGHT, heic, patches, patchesIn, taggedPng } from '../codecs/files.js';

/** It neither turns pictures nor converts them, and writes no metadata. */
const plain = {
  name: 'the plain codec',
  reads: ['jpeg', 'png'],
  writes: ['jpeg'],
  async decode(bytes) {
    const decoder = sharp(bytes, { ignoreIcc: true }).ensureAlpha().raw();
    const { data, info } = await decoder.toBuffer({ resolveWithObject: true });
    return { data, width: info.width, height: info.height };
  },
  encode: ({ data, width, height }, { options }) =>
    sharp(data, { raw: { width, height, channels: 4 } })
      .jpeg(options)
      .toBuffer(),
};
const RED = { data: Uint8Array.of(255, 0, 0, 255), width: 1, height: 1 };
const tagged = await patches()
  .withMetadata({ orientation: 6 })
  .withExifMerge({ IFD0: { Artist: 'Talbot' } })
  .jpeg()
  .toBuffer();

test('the chain turns, converts and labels for it', async () => {
  const file = await image(tagged, { codec: plain }).toBuffer({ format: 'jpeg', quality: 95, keepMetadata: true });
  expect(patchesIn(await image(file).toPixels(), 6)).toEqual(UPRIGHT[6]);
  expect(String((await sharp(file).metadata()).exif)).toContain('Talbot');
  const { data } = await image(await taggedPng('p3', 8, P3_COLOUR), { codec: plain }).toPixels();
  // The profile rounds the primaries.
  expect(P3_AS_SRGB.filter((level, channel) => Math.abs(level - data[channel]) > 1)).toEqual([]);
});

test('it is not asked for a picture over the limit, or for what it does not offer', async () => {
  const never = () => Promise.reject(new Error('it was asked'));
  const codec = { ...plain, decode: never, encode: never };
  await expect(image(tagged, { codec, limitPixels: 99 }).toPixels()).rejects.toMatchObject({ code: 'limit' });
  await expect(image(await patches().webp().toBuffer(), { codec }).toPixels()).rejects.toThrow(
    'the image is in the WebP format, which the plain codec cannot read',
  );
  await expect(image(RED, { codec }).toBuffer()).rejects.toThrow('the plain codec cannot write png');
  await expect(image(RED, { codec }).toBuffer({ format: 'jpeg', progressive: true })).rejects.toThrow(
    "the plain codec cannot honour the option 'progressive' as true",
  );
});

test('it may add formats to the wasm codec, whose size is checked afterwards', async () => {
  const formats = [];
  const codec = {
    ...wasmCodec,
    reads: [...wasmCodec.reads, 'heic', 'unknown'],
    decode(bytes, request) {
      if (wasmCodec.reads.includes(request.format)) return wasmCodec.decode(bytes, request);
      formats.push(request.format);
      return { data: Uint8ClampedArray.of(1, 2, 3, 4, 5, 6, 7, 8), width: 2, height: 1 };
    },
  };
  for (const source of [await heic(), Buffer.from('qoif')]) {
    const png = await image(source, { codec }).flop().toBuffer();
    expect([...(await image(png, { codec }).toPixels()).data]).toEqual([5, 6, 7, 8, 1, 2, 3, 4]);
  }
  expect(formats).toEqual(['heic', 'unknown']);
  await expect(image(Buffer.from('qoif'), { codec, limitPixels: 1 }).toPixels()).rejects.toThrow(/2 x 1.*limit/);
});

test('what it throws is the cause of the error', async () => {
  const cause = new Error('no');
  const refuse = () => Promise.reject(cause);
  const codec = { ...plain, decode: refuse, encode: refuse };
  await expect(image(tagged, { codec }).toPixels()).rejects.toMatchObject({ code: 'format', cause });
  await expect(image(RED, { codec }).toBuffer({ format: 'jpeg' })).rejects.toMatchObject({
    code: 'unsupported',
    cause,
  });
});

test.each([
  [undefined, 'what the plain codec decodes must be { data, width, height }'],
  [{ data: new Uint8Array(96 * 64 * 3), width: 96, height: 64 }, 'with RGBA in 8 or 16 bits'],
  [
    { data: new Uint8Array(96 * 64 * 4), width: 64, height: 96 },
    'gave 64 x 96 pixels for the image, which holds 96 x 64',
  ],
])('wrong pixels from it are refused (%#)', async (pixels, message) => {
  await expect(image(tagged, { codec: { ...plain, decode: () => pixels } }).toPixels()).rejects.toThrow(message);
});

test("another encoder's AVIF takes metadata too", async () => {
  const encode = ({ data, width, height }) =>
    sharp(data, { raw: { width, height, channels: 4 } })
      .avif({ effort: 0 })
      .toBuffer();
  const chain = image(tagged, { codec: { ...plain, writes: ['avif'], encode } });
  const file = await chain.toBuffer({ format: 'avif', keepMetadata: true });
  expect(patchesIn(await image(file).toPixels(), 8)).toEqual(UPRIGHT[6]);
  expect(String((await sharp(file).metadata()).exif)).toContain('Talbot');
});

test('a file from it must be bytes', async () => {
  const chain = image(RED, { codec: { ...plain, encode: () => new ArrayBuffer(9) } });
  await expect(chain.toBuffer({ format: 'jpeg' })).rejects.toThrow('what the plain codec encodes must be a Uint8Array');
});

test.each(['wasm', {}, { codec: wasmCodec }, { name: 'half', reads: ['png'] }])('%j is no codec', (codec) => {
  expect(() => image(RED, { codec })).toThrow("the option 'codec' must be a codec");
});
