import { image } from 'ambrotype/image';
import sharp from 'sharp';
import { filled, iCCP, pngOf } from '../codecs/structures.js';
import { PHONE_PROFILE, SAMPLED_PROFILE, VIVID, gap, p3InFile, srgbInP3 } from '../codecs/wide-files.js';
import { wideFiles, withProfile } from '../codecs/wide-files.js';
import { expectError } from '../wrapper/helpers.js';
import { framesOf } from './animations.js';
import { PHOTO, difference, paint, photo, reader } from './helpers.js';

const P3 = { colourspace: 'display-p3' };
const SAME = { colourspace: 'same' };
const vivid = pngOf(VIVID, iCCP(PHONE_PROFILE));
const flat = (colour, colorSpace) => ({ ...paint(8, 8, colour.length, (x, y, c) => colour[c]), colorSpace });

test.each(await wideFiles())(
  '%s keeps its colour through steps, and by default is clipped',
  async (_, file, colour) => {
    const chain = image(file).resize(4).blur(1).exposure(1).exposure(-1);
    for (const options of [P3, SAME]) {
      const { data, colorSpace } = await chain.toImageData(options);
      expect(colorSpace).toBe('display-p3');
      expect(gap(data, colour)).toBeLessThanOrEqual(1.5);
    }
    const [clipped, wide] = await Promise.all([chain.toImageData(), chain.toImageData(P3)]);
    expect([clipped.data[0], clipped.colorSpace]).toEqual([0, undefined]);
    expect(gap(wide.data, colour)).toBeLessThanOrEqual(1.5);
  },
);

test("a printer's cyan is kept as far as Display P3 reaches", async () => {
  const cmyk = await filled([0, 160, 230]).withIccProfile('cmyk').toColourspace('cmyk').jpeg().toBuffer();
  const [narrow, wide] = [await image(cmyk).toPixels(), await image(cmyk).toPixels(P3)];
  expect(gap(wide.data.subarray(1), srgbInP3([...narrow.data.subarray(0, 3)]).slice(1))).toBeLessThan(4);
});

test.each(['jpeg', 'png', 'webp', 'avif', 'tiff'])('a %s is tagged, so that sharp finds the colour', async (format) => {
  const file = await image(vivid).toBuffer({ format, quality: 100, ...SAME });
  expect(gap(await p3InFile(file), VIVID)).toBeLessThanOrEqual(2);
  expect(gap((await image(file).toPixels(SAME)).data, VIVID)).toBeLessThanOrEqual(2);
  expect((await sharp(await image(vivid).toBuffer({ format })).metadata()).hasProfile).toBe(false);
});

test('deep, grey and animated results are tagged too', async () => {
  const floats = { ...paint(2, 2, 3, (x, y, c) => VIVID[c] / 255, 'f32'), colorSpace: 'display-p3' };
  for (const format of ['png', 'tiff']) {
    const file = await image(floats).toBuffer({ format, ...SAME });
    expect(gap((await image(file).toImageData(SAME)).data, VIVID)).toBe(0);
  }
  expect(gap(await p3InFile(await image(pngOf([90, 255])).toBuffer(P3)), [90, 90, 90])).toBeLessThanOrEqual(1);

  const frames = sharp([pngOf(VIVID), pngOf([200, 0, 0])], { join: { animated: true } });
  const moving = await frames.withIccProfile('p3').webp({ lossless: true }).toBuffer();
  const file = await image(moving).toBuffer({ format: 'webp', quality: 100, ...SAME });
  expect((await sharp(file).metadata()).hasProfile).toBe(true);
  expect(gap((await framesOf(file))[1].data, [200, 0, 0])).toBeLessThanOrEqual(3);
});

test("'same' leaves sRGB exactly as the default does, and gives a GIF sRGB", async () => {
  const tagged = await sharp(PHOTO).resize(60).withIccProfile('srgb').jpeg().toBuffer();
  for (const source of [tagged, await photo(60, 40)]) {
    const chain = image(source).resize(30);
    expect(await chain.toBuffer(SAME)).toEqual(await chain.toBuffer());
  }
  expect(await image(vivid).toBuffer({ format: 'gif', ...SAME })).toEqual(
    await image(vivid).toBuffer({ format: 'gif' }),
  );
  await expectError(
    () => image(vivid).toBuffer({ format: 'gif', ...P3 }),
    'unsupported',
    /GIF cannot be in Display P3/,
  );
  await expectError(() => image(vivid).toPixels({ colourspace: 'p3' }), 'argument', /'srgb' or 'display-p3' or 'same'/);
});

const ORANGE = '#ff8010';
const scene = await photo(24, 16);
const LOOKING_ALIKE = {
  'no step': (chain) => chain,
  extend: (chain) => chain.extend({ top: 3, background: ORANGE }),
  contain: (chain) => chain.resize(24, 24, { fit: 'contain', background: ORANGE }),
  rotate: (chain) => chain.rotate(30, { background: ORANGE, interpolator: 'nearest' }),
  flatten: (chain) => chain.ensureAlpha(0).flatten({ background: ORANGE }),
  tint: (chain) => chain.tint(ORANGE),
  'tint of floats': (chain) => chain.saturation(1).tint('blue'),
  greyscale: (chain) => chain.greyscale().extend({ top: 1, background: 'red' }),
  'a layer in sRGB': (chain) => chain.composite([{ input: flat([255, 0, 0]) }]),
  'a layer in Display P3': (chain) => chain.composite([{ input: pngOf([200, 100, 50], iCCP(PHONE_PROFILE)) }]),
  'many layers': (chain) => chain.composite(Array(5).fill({ input: image(flat([0, 0, 255])).flip() })),
};

test.each(Object.entries(LOOKING_ALIKE))('%s looks the same in either space', async (_, edit) => {
  const narrow = await edit(image(scene)).toPixels({ type: 'f32' });
  const at = reader(narrow);
  const levelsAt = (x, y) => [0, 1, 2].map((c) => 255 * Math.min(Math.max(at(x, y, c), 0), 1));
  const wanted = paint(narrow.width, narrow.height, 3, (x, y, c) => srgbInP3(levelsAt(x, y))[c], 'f32');
  expect(difference(await edit(image(scene)).toPixels(P3), wanted).worst).toBeLessThan(1.1);
  const inP3 = await image(scene).toPixels({ type: 'u16', ...P3 });
  expect(difference(await edit(image(inP3)).toPixels({ type: 'u8', ...P3 }), wanted).worst).toBeLessThan(1.1);
});

test.each([
  ['terms', PHONE_PROFILE],
  ['a table', SAMPLED_PROFILE],
])('a P3 photo whose curve is %s runs the very program of an sRGB one', async (_, profile) => {
  const plain = await sharp(PHOTO).removeAlpha().jpeg().toBuffer();
  const edit = (file) => image(file).resize(200).sharpen();
  const wide = edit(withProfile(plain, profile));
  expect((await wide.explain(SAME)).source).toBe((await edit(plain).explain()).source);
  expect((await wide.toPixels(SAME)).data).toEqual((await edit(plain).toPixels()).data);
});

test('pixels in Display P3 say so, as their views do, and an ImageData as `out` gets its own space', async () => {
  const pixels = await image(vivid).toPixels(SAME);
  expect(pixels.crop(1, 1, 2, 2).toImageData().colorSpace).toBe('display-p3');
  expect((await image(pixels).toPixels()).data[0]).toBe(0);
  expect((await image(pixels).histogram(SAME))[0][VIVID[0]]).toBe(64);

  const out = flat([0, 0, 0], 'display-p3');
  await image(vivid).toPixels({ out });
  expect(gap(out.data, VIVID)).toBe(0);
  await expectError(() => image(vivid).toPixels({ out: flat([0, 0, 0], 'srgb'), ...P3 }), 'argument', /colorSpace/);
});

test('kept EXIF does not call Display P3 sRGB', async () => {
  const source = await filled(VIVID)
    .withExif({ IFD2: { FNumber: '2/1' } })
    .jpeg()
    .toBuffer();
  const colourSpaceTag = async (options) => {
    const { exif } = await sharp(
      await image(source).toBuffer({ format: 'jpeg', keepMetadata: true, ...options }),
    ).metadata();
    return exif.readUInt16LE(exif.indexOf(Buffer.of(0x01, 0xa0, 3, 0)) + 8);
  };
  expect([await colourSpaceTag(), await colourSpaceTag(P3)]).toEqual([1, 0xffff]);
});
