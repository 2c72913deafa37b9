// The encoders' options, against sharp with the same ones.

import { readFileSync, statSync } from 'node:fs';
import { image } from 'ambrotype/image';
import sharp from 'sharp';
import { ENCODER_RULES } from '../../dist/codecs/write/encoder-options.js';
import { PHOTO } from '../image/helpers.js';
import { expectError } from '../wrapper/helpers.js';
import { cameraJpeg, tagsOf } from './camera.js';
import { animation, drawn, patches, scratchFolder } from './files.js';
import { svgOf } from './structures.js';

const scratch = scratchFolder();
const SMALL = await sharp(PHOTO).resize(120).png().toBuffer();
const FADING = await sharp(SMALL)
  .joinChannel(
    await drawn(120, 80, (x, y) => [40 + x + y])
      .toColourspace('b-w')
      .png()
      .toBuffer(),
  )
  .png()
  .toBuffer();
const GREY = await sharp(SMALL).toColourspace('b-w').png().toBuffer();
const MOVING = await sharp(await sharp(PHOTO).resize(48, 144).raw().toBuffer(), {
  raw: { width: 48, height: 144, channels: 3, pageHeight: 48 },
})
  .webp({ lossless: true, delay: [100, 100, 100] })
  .toBuffer();
const pixelsOf = (file) =>
  sharp(file, { animated: /^(GIF|RIFF)/.test(file.toString('latin1', 0, 4)) })
    .raw()
    .toBuffer();

/** With no step, the encoder gets the very pixels that sharp's does. */
const CASES = [
  ['jpeg', {}],
  ['jpeg', { quality: 95 }],
  ['jpeg', { progressive: true, chromaSubsampling: '4:4:4' }],
  ['jpeg', { mozjpeg: true, quality: 75 }],
  ['jpeg', { optimiseCoding: false, trellisQuantisation: false, quantisationTable: 2 }],
  ['jpeg', { optimizeCoding: true, trellisQuantization: true, quantizationTable: 5 }],
  ['jpeg', { overshootDeringing: true, optimiseScans: true }],
  ['jpeg', { optimizeScans: true }, GREY],
  ['png', { adaptiveFiltering: false, compressionLevel: 0 }],
  ['png', { adaptiveFiltering: true, compressionLevel: 9, progressive: true }],
  ['png', { quality: 75 }],
  ['png', { palette: true }, FADING],
  ['png', { palette: true }, GREY],
  ['png', { colours: 16, dither: 0, effort: 1 }],
  ['png', { colors: 4 }],
  ['png', { palette: false, quality: 10, adaptiveFiltering: false }],
  ['webp', {}],
  ['webp', { quality: 40, effort: 6, preset: 'photo', smartSubsample: true, smartDeblock: true }],
  ['webp', { alphaQuality: 10 }, FADING],
  ['webp', { lossless: true, exact: true }, FADING],
  ['webp', { nearLossless: true, quality: 40 }],
  ['webp', { minSize: true, mixed: true, loop: 2, delay: [50, 60, 70] }, MOVING],
  ['avif', { quality: 30, effort: 1, chromaSubsampling: '4:2:0', tune: 'psnr' }],
  ['avif', { lossless: true, effort: 0 }],
  ['avif', { bitdepth: 10, effort: 0 }],
  ['gif', { quality: 50 }],
  ['gif', { colours: 8, dither: 0.5, effort: 2, progressive: true, reuse: false }],
  ['gif', { colors: 32, interFrameMaxError: 8, interPaletteMaxError: 20, keepDuplicateFrames: true }, MOVING],
  ['gif', { loop: 3, delay: 40 }, MOVING],
  ['tiff', { compression: 'jpeg', quality: 60 }],
  ['tiff', { compression: 'deflate', predictor: 'none' }],
  ['tiff', { compression: 'none', tile: true, tileWidth: 32, tileHeight: 16 }],
  ['tiff', { compression: 'lzw', bitdepth: 2, predictor: 'none' }, GREY],
  ['tiff', { compression: 'ccittfax4', bitdepth: 1, miniswhite: true }, GREY],
  ['tiff', { compression: 'lzw', pyramid: true, tile: true, tileWidth: 16, tileHeight: 16 }],
  ['tiff', { compression: 'lzw', bigtiff: true, xres: 10, yres: 10 }],
  ['tiff', { compression: 'packbits', xres: 12, yres: 12, resolutionUnit: 'cm' }],
].map(([format, options, source = SMALL]) => ({ format, options, source }));

test.each(CASES)(
  "$format with $options has the pixels and the size of sharp's",
  async ({ format, options, source }) => {
    const ours = await image(source).toBuffer({ format, [format]: options });
    const reference = sharp(source, { animated: true }).toColourspace(source === GREY ? 'b-w' : 'srgb');
    const theirs = await reference.toFormat(format, options).toBuffer();
    expect(Math.abs(ours.length / theirs.length - 1)).toBeLessThanOrEqual(0.05);
    const factsOf = async (file) => {
      const { isProgressive, isPalette, bitsPerSample, chromaSubsampling, pages, delay, loop, ...rest } =
        await sharp(file).metadata();
      const resolution = options.xres && [rest.density, rest.resolutionUnit];
      return { isProgressive, isPalette, bitsPerSample, chromaSubsampling, pages, delay, loop, resolution };
    };
    expect(await factsOf(ours)).toEqual(await factsOf(theirs));
    expect((await pixelsOf(ours)).equals(await pixelsOf(theirs))).toBe(true);
  },
);

test("the cases try every option, and the options are all that sharp's types have", () => {
  const types = readFileSync(new URL('../../node_modules/sharp/dist/index.d.mts', import.meta.url), 'utf8');
  for (const [format, rules] of Object.entries(ENCODER_RULES)) {
    const tried = CASES.filter((each) => each.format === format).flatMap(({ options }) => Object.keys(options));
    expect(new Set(tried)).toEqual(new Set(Object.keys(rules)));
    const [, fields] = new RegExp(`interface ${format}Options [^{]*\\{(.*?)^\\s*\\}`, 'ims').exec(types);
    const names = Array.from(fields.matchAll(/^\s*(\w+)\?:/gm), ([, name]) => name);
    expect(Object.keys(rules)).toEqual(expect.arrayContaining(names));
  }
});

describe('at the settings of services that use sharp', () => {
  const SETTINGS = [
    ['Next.js', 'jpeg', { quality: 75, mozjpeg: true }],
    ['Next.js', 'png', { quality: 75 }],
    ['Next.js', 'webp', { quality: 75 }],
    ['Next.js', 'avif', { quality: 47, effort: 3 }],
    ['Astro', 'jpeg', { quality: 100 }],
    ['Astro', 'webp', { quality: 25, loop: 0 }],
    ['Astro and ipx', 'gif', { quality: 80 }],
    ['Eleventy and Payload', 'jpeg', {}],
    ['Eleventy and Payload', 'webp', {}],
    ['Gatsby', 'jpeg', { quality: 50, mozjpeg: false, progressive: true }],
    ['Gatsby', 'png', { quality: 50, compressionLevel: 9, adaptiveFiltering: false }],
  ];

  test.each(SETTINGS)("%s's %s of a resized photo is within 5%% of sharp's", async (_, format, options) => {
    const ours = await image(PHOTO)
      .resize(300)
      .toBuffer({ format, [format]: options });
    const theirs = await sharp(PHOTO).resize(300).toFormat(format, options).toBuffer();
    expect(Math.abs(ours.length / theirs.length - 1)).toBeLessThanOrEqual(0.05);
  });

  test('a plain PNG is lossless, and no larger', async () => {
    const [ours, theirs] = [
      await image(SMALL).toBuffer({ compressionLevel: 9 }),
      await sharp(SMALL).png({ compressionLevel: 9 }).toBuffer(),
    ];
    expect([ours.length <= theirs.length, (await pixelsOf(ours)).equals(await pixelsOf(SMALL))]).toEqual([true, true]);
  });
});

test('only exact keeps the colour of what is transparent', async () => {
  const hidden = image({ data: Uint8Array.of(200, 100, 50, 0, 1, 2, 3, 255), width: 2, height: 1 });
  const firstOf = async (exact) => [
    ...(await pixelsOf(await hidden.toBuffer({ format: 'webp', lossless: true, exact }))).subarray(0, 4),
  ];
  expect([await firstOf(true), await firstOf(undefined)]).toEqual([
    [200, 100, 50, 0],
    [0, 0, 0, 0],
  ]);
});

test('deep pixels reach an AVIF of 12 bits, and are scaled for a palette or a lossy TIFF', async () => {
  const deep = image({ data: new Uint16Array(16 * 16 * 3).fill(100 * 257 + 80), width: 16, height: 16 });
  for (const colourspace of ['srgb', 'display-p3']) {
    const file = await deep.toBuffer({ format: 'avif', bitdepth: 12, lossless: true, effort: 0, colourspace });
    expect(Math.abs((await image(file).toPixels({ colourspace })).data[0] - (100 * 257 + 80))).toBeLessThan(32);
  }
  for (const options of [{ palette: true }, { format: 'tiff', compression: 'jpeg' }]) {
    expect((await pixelsOf(await deep.toBuffer(options)))[0]).toBe(100);
  }
});

test('a TIFF of JPEG gets the picture over black', async () => {
  const faint = image({ data: new Uint8Array(16 * 16 * 4).fill(128), width: 16, height: 16 });
  expect([...(await pixelsOf(await faint.toBuffer({ format: 'tiff', compression: 'jpeg' }))).subarray(0, 4)]).toEqual([
    64, 64, 64, 64,
  ]);
});

test.each([
  [{ format: 'png', mozjpeg: true }, 'argument', /'mozjpeg' is for jpeg, but the format is png/],
  [{ format: 'webp', effort: 7 }, 'argument', /'effort' must be a whole number from 0 to 6/],
  [{ format: 'jpeg', mozjepg: true }, 'argument', /no option 'mozjepg'/],
  [{ format: 'jpeg', chromaSubsampling: '4:2:2' }, 'argument', /'4:2:0' or '4:4:4'/],
  [{ format: 'jpeg', webp: { effort: 7 } }, 'argument', /from 0 to 6/],
  [{ format: 'jpeg', jpeg: { format: 'png' } }, 'argument', /no option 'format'/],
  [{ format: 'same', lossless: true }, 'argument', /'lossless' is for webp and avif, but the format is png/],
  [{ format: 'gif', reuse: true }, 'unsupported', /cannot honour the option 'reuse'/],
  [{ format: 'tiff', compression: 'jp2k' }, 'unsupported', /as tiff/],
  [{ format: 'tiff', bitdepth: 1 }, 'unsupported', /'bitdepth'/],
  [{ format: 'tiff', compression: 'ccittfax4' }, 'unsupported', /'compression'/],
  [{ format: 'tiff', predictor: 'float' }, 'unsupported', /'predictor'/],
  [{ resolveWithObject: 1 }, 'argument', /true or false/],
])('%j is refused', (options, code, message) => expectError(() => image(SMALL).toBuffer(options), code, message));

test('what a kind of TIFF cannot take is refused', async () => {
  const floats = image({ data: new Float32Array(3), width: 1, height: 1 });
  await expectError(
    () => floats.toBuffer({ format: 'tiff', tile: true }),
    'unsupported',
    /floats cannot honour the option 'tile'/,
  );
  const camera = image(await cameraJpeg());
  await expectError(
    () => camera.toBuffer({ format: 'tiff', bigtiff: true, keepMetadata: true }),
    'unsupported',
    /metadata.*'bigtiff'/,
  );
  expect(tagsOf(await camera.toBuffer({ format: 'tiff', tile: true, keepMetadata: true })).Artist).toBe(
    'The photographer',
  );
});

describe("format: 'same'", () => {
  test.each(['jpeg', 'png', 'webp', 'avif', 'tiff', 'gif'])('keeps %s', async (format) => {
    const source = image(await patches().toFormat(format, { effort: 1 }).toBuffer()).resize(8);
    const { data, info } = await source.toBuffer({ format: 'same', resolveWithObject: true });
    expect([info.format, (await sharp(data).metadata()).mediaType]).toEqual([format, `image/${format}`]);
    expect((await source.toBlob({ format: 'same' })).type).toBe(`image/${format}`);
  });

  test('is PNG for pixels and for an SVG, and goes by the content and not by a suffix', async () => {
    for (const source of [{ data: new Uint8Array(1), width: 1, height: 1 }, Buffer.from(svgOf(''))]) {
      expect((await image(source).toBlob({ format: 'same' })).type).toBe('image/png');
    }
    await patches().jpeg().toFile(scratch('a.png'));
    expect((await image(scratch('a.png')).toFile(scratch('b.webp'), { format: 'same' })).format).toBe('jpeg');
  });

  test('takes the options under the name of the format that it turns out to be', async () => {
    const options = { format: 'same', quality: 30, jpeg: { progressive: true, quality: 60 }, png: { palette: false } };
    const jpeg = await sharp(SMALL).jpeg().toBuffer();
    expect(await image(jpeg).toBuffer(options)).toEqual(
      await image(jpeg).toBuffer({ format: 'jpeg', progressive: true, quality: 60 }),
    );
    expect(await image(SMALL).toBuffer(options)).toEqual(await image(SMALL).toBuffer());
  });

  test('keeps an animation', async () => {
    const { info } = await image(await animation('gif'))
      .resize(4)
      .toBuffer({ format: 'same', resolveWithObject: true });
    expect(info).toMatchObject({ format: 'gif', width: 4, height: 4, pages: 3 });
  });
});

test("resolveWithObject and toFile tell of the file what sharp's do", async () => {
  for (const format of ['jpeg', 'png']) {
    const { data, info } = await image(FADING).resize(30).toBuffer({ format, resolveWithObject: true });
    const { width, height, channels, hasAlpha } = (
      await sharp(FADING).resize(30).toFormat(format).toBuffer({ resolveWithObject: true })
    ).info;
    expect(info).toEqual({ format, width, height, channels, hasAlpha, size: data.length });
    expect(
      await image(FADING)
        .resize(30)
        .toFile(scratch(`a.${format}`)),
    ).toEqual(info);
    expect(statSync(scratch(`a.${format}`)).size).toBe(info.size);
  }
  const { data, info } = await image(FADING).toBlob({ resolveWithObject: true });
  expect([data.type, data.size]).toEqual(['image/png', info.size]);
});

test("another format's switch may be given as off, as ipx gives progressive", async () => {
  const chain = image(FADING).resize(16);
  expect(await chain.toBuffer({ format: 'webp', quality: 70, progressive: false })).toEqual(
    await chain.toBuffer({ format: 'webp', quality: 70 }),
  );
  await expect(chain.toBuffer({ format: 'webp', progressive: true })).rejects.toThrow(/'progressive' is for jpeg/);
});
