// What the wasm codec writes, as sharp reads it.

import { image } from 'ambrotype/image';
import { codec } from 'ambrotype/wasm-codec';
import sharp from 'sharp';
import { COLOURS, P3_AS_SRGB, P3_COLOUR, UPRIGHT, drawn, patches, patchesIn, taggedPng } from '../codecs/files.js';

const FORMATS = ['jpeg', 'png', 'webp', 'avif'];
const photo = await image('examples/photos/coffee.png').resize(150).toPixels();
const write = (source, options) => image(source, { codec }).toBuffer(options);
const quickly = (format) => (format === 'avif' ? { format, effort: 0 } : { format });

async function pixelsOf(encoder) {
  const { data, info } = await encoder.raw().toBuffer({ resolveWithObject: true });
  return { data, width: info.width, height: info.height, channels: info.channels };
}

test.each(FORMATS)('a %s holds the picture, and no metadata', async (format) => {
  const source = await patches()
    .withMetadata({ density: 300 })
    .withExifMerge({ IFD0: { Artist: 'A' } })
    .png()
    .toBuffer();
  const { data, info } = await write(source, { ...quickly(format), resolveWithObject: true });
  expect(patchesIn(await image(data).toPixels(), 8)).toEqual(UPRIGHT[1]);
  const { exif, xmp, icc, density, channels } = await image(data).metadata();
  expect({ exif, xmp, icc, density, channels }).toEqual({ channels: 3 });
  expect(info).toMatchObject({ format, width: 96, height: 64, channels: 3, size: data.length });
});

test.each([1, 2, 3, 4].flatMap((channels) => [Uint8Array, Uint16Array].map((array) => [channels, array])))(
  'a PNG of %i channels in a %p is exact, under any alpha',
  async (channels, Elements) => {
    const [width, height] = [37, 11];
    const data = Elements.from({ length: width * height * channels }, (_, at) => (at * 7919) | 1);
    const source = { data, width, height, channels };
    const file = await write(source, { format: 'png' });
    expect(await sharp(file).metadata()).toMatchObject({ channels, bitsPerSample: 8 * data.BYTES_PER_ELEMENT });
    const bySharp = await image(source).toBuffer({ format: 'png' });
    expect((await image(file).toPixels()).data).toEqual((await image(bySharp).toPixels()).data);
  },
);

test.each(['webp', 'avif'])('a lossless %s is exact, but for hidden colour', async (format) => {
  const source = await pixelsOf(drawn(32, 32, (x, y) => [8 * x, 8 * y, 99, x]));
  const { data } = await pixelsOf(sharp(await write(source, { format, lossless: true, effort: 0 })));
  expect(data).toEqual(source.data.map((value, at) => (source.data[at | 3] === 0 ? 0 : value)));
});

test('a grey JPEG has one channel, and one with alpha lies over black', async () => {
  const grey = await image(photo, { codec }).greyscale().toBuffer({ format: 'jpeg' });
  expect((await sharp(grey).metadata()).channels).toBe((await image(photo).greyscale().toPixels()).channels);
  const faint = await write(await pixelsOf(drawn(8, 8, () => [200, 200, 200, 51])), { format: 'jpeg' });
  expect([...(await pixelsOf(sharp(faint))).data.subarray(0, 3)]).toEqual([40, 40, 40]);
});

describe('encoder options', () => {
  test.each([
    {},
    { quality: 40, effort: 6 },
    { preset: 'photo' },
    { preset: 'text', smartSubsample: true },
    { smartDeblock: true },
    { lossless: true },
    { nearLossless: true, quality: 40 },
  ])("a WebP with %j is within 3% of sharp's in size", async (options) => {
    const files = [image(photo, { codec }), image(photo)].map((each) => each.toBuffer({ format: 'webp', ...options }));
    const [ours, theirs] = await Promise.all(files);
    expect(Math.abs(ours.length / theirs.length - 1)).toBeLessThan(0.03);
  });

  test.each([
    [{}, { isProgressive: false, chromaSubsampling: '4:2:0' }],
    [{ quality: 1 }, { isProgressive: false }],
    [{ progressive: true }, { isProgressive: true }],
    [{ mozjpeg: true }, { isProgressive: true }],
    [{ chromaSubsampling: '4:4:4' }, { chromaSubsampling: '4:4:4' }],
  ])('a JPEG with %j is %j', async (options, wanted) => {
    expect(await sharp(await write(photo, { format: 'jpeg', ...options })).metadata()).toMatchObject(wanted);
  });

  test.each(['jpeg', 'avif'])('a %s grows with its quality', async (format) => {
    const [low, high] = await Promise.all([20, 90].map((quality) => write(photo, { ...quickly(format), quality })));
    expect(high.length).toBeGreaterThan(2 * low.length);
  });

  test.each([
    [{ format: 'png', palette: true }, "the wasm codec cannot honour the option 'palette' as true"],
    [{ format: 'png', compressionLevel: 9 }, "cannot honour the option 'compressionLevel' as 9"],
    [{ format: 'jpeg', trellisQuantisation: false }, "cannot honour the option 'trellisQuantisation' as false"],
    [{ format: 'avif', bitdepth: 10 }, "cannot honour the option 'bitdepth' as 10"],
    [{ format: 'gif' }, 'the wasm codec cannot write gif'],
    [{ format: 'tiff' }, 'the wasm codec cannot write tiff'],
  ])('%j is refused before the source is read', async (options, message) => {
    const refusal = { code: 'unsupported', message: expect.stringContaining(message) };
    await expect(write('no such file.png', options)).rejects.toMatchObject(refusal);
  });

  test('a picture that the format cannot hold is refused, and the next is written', async () => {
    const wide = { data: new Uint8Array(16384), width: 16384, height: 1, channels: 1 };
    await expect(write(wide, { format: 'webp' })).rejects.toThrow(/cannot encode 16384 x 1 pixels as webp.*over 16383/);
    expect((await sharp(await write(wide, { format: 'jpeg' })).metadata()).width).toBe(16384);
  });
});

describe.each(FORMATS)('a %s', (format) => {
  test('keeps EXIF, XMP and the resolution when asked, beside its alpha', async () => {
    const xmp = `<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
      <rdf:Description xmlns:dc="http://purl.org/dc/elements/1.1/" dc:rights="Herschel"/></rdf:RDF></x:xmpmeta>`;
    const tagged = patches().ensureAlpha(0.99).withMetadata({ density: 300, orientation: 6 }).withXmp(xmp);
    const source = await tagged
      .withExifMerge({ IFD0: { Artist: 'Anna Atkins' } })
      .png()
      .toBuffer();
    const file = await write(source, { ...quickly(format), keepMetadata: true });
    const found = await sharp(file).metadata();
    expect(String(found.exif)).toContain('Anna Atkins');
    expect(String(found.xmp)).toContain('Herschel');
    expect(found).toMatchObject({ hasAlpha: format !== 'jpeg', autoOrient: { width: 64, height: 96 } });
    expect((await image(file).metadata()).density).toBe(300);
    for (const chain of [image(file), image(file, { codec })]) {
      expect(patchesIn(await chain.toPixels(), 10)).toEqual(UPRIGHT[6]);
    }
  });

  test('is tagged as Display P3', async () => {
    const chain = image(await taggedPng('p3', 8, P3_COLOUR), { codec }).resize(16, 16);
    const file = await chain.toBuffer({ ...quickly(format), colourspace: 'same' });
    for (const [ignoreIcc, wanted] of [
      [true, P3_COLOUR],
      [false, P3_AS_SRGB],
    ]) {
      const { data } = await pixelsOf(sharp(file, { ignoreIcc }));
      expect(wanted.filter((level, channel) => Math.abs(level - data[channel]) > 4)).toEqual([]);
    }
  });
});

test("format: 'same' keeps the source's, and a layer is read by the same codec", async () => {
  const base = await patches().webp().toBuffer();
  const layer = await drawn(96, 64, () => COLOURS[2])
    .png()
    .toBuffer();
  const file = await image(base, { codec })
    .composite([{ input: layer }])
    .toBuffer({ format: 'same' });
  expect((await sharp(file).metadata()).format).toBe('webp');
  expect(patchesIn(await image(file).toPixels())).toEqual(['222', '222']);
  const withGif = image(base, { codec }).composite([{ input: await patches().gif().toBuffer() }]);
  await expect(withGif.toPixels()).rejects.toThrow('GIF format, which the wasm codec cannot read');
});
