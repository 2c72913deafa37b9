// The wasm codec reads files as sharp and browsers do, or refuses them by name.

import { image } from 'ambrotype/image';
import { codec } from 'ambrotype/wasm-codec';
import sharp from 'sharp';
import { ENGINES, openPage } from '../browser/engines.js';
import {
  COLOURS,
  P3_AS_SRGB,
  P3_COLOUR,
  UPRIGHT,
  animatedPng,
  animation,
  drawn,
  heic,
  hugePng,
} from '../codecs/files.js';
import { patches, patchesIn, truncated } from '../codecs/files.js';
import { faultIn, faultsIn, outcomeOf, readingCases } from '../codecs/reading-cases.js';
import * as make from '../codecs/structures.js';

const PHOTO = 'examples/photos/coffee.png';
const FORMATS = ['jpeg', 'png', 'webp', 'avif'];
const read = (file, options) => image(file, { codec, ...options });

const cases = (await readingCases())
  .filter(([name]) => !/GIF|SVG|picture/.test(name))
  .concat([
    ['a GIF', await patches().gif().toBuffer(), /^format: the image is in the GIF format, which the wasm codec cannot/],
    ['an SVG with a link', make.svgOf(make.svgPicture('beside.png')), /^format: .*SVG format, which the wasm codec/],
    ['a HEIC', await heic(), /^format: .*HEIC format, which the wasm codec/],
    ['text', Buffer.from('not a picture'), /^format: the image is not an image/],
    ['nothing', Buffer.alloc(0), /^format: the image is empty/],
    ['a huge PNG', hugePng(), /^limit: .*50000 x 50000/],
    ['a JPEG in CMYK', await patches().toColourspace('cmyk').jpeg().toBuffer(), /^format: .*JPEG in CMYK/],
    [
      'a profile of tables',
      make.pngOf(P3_COLOUR, make.iCCP(tablesProfile())),
      /^format: .*ICC profile of tables, which the wasm codec/,
    ],
    ['an animated WebP', await animation('webp'), /^unsupported: .*animated.*only its first frame/],
    ['frame 0 of an animated WebP', await animation('webp'), COLOURS[0], { frame: 0 }],
    ['frame 1 of an animated WebP', await animation('webp'), /^unsupported: .*only its first frame/, { frame: 1 }],
    ['frame 0 of an APNG', animatedPng(), COLOURS[0], { frame: 0 }],
  ]);

function tablesProfile() {
  const profile = make.profileOf(make.gammaCurve(1), make.P3_COLORANTS);
  profile.write('A2B0', profile.indexOf('rTRC'));
  return profile;
}

test('Node reads every case', async () => {
  expect(await faultsIn(cases, (file, options) => outcomeOf(read, file, options))).toEqual({});
});

test.each(ENGINES)('%s reads every case', async (engine) => {
  const { page, close } = await openPage(engine);
  try {
    await page.evaluate(`(async () => {
      const { image } = await import('/dist/image/index.js');
      const codec = (await import('/dist/wasm-codec/index.js')).createCodec({ packages: '/node_modules' });
      globalThis.outcome = (file, { usesBrowser, ...options }) =>
        (${outcomeOf})(image, file, usesBrowser ? options : { codec, ...options });
    })()`);
    const inPage = async (base64, options) =>
      JSON.stringify(await globalThis.outcome(Uint8Array.fromBase64(base64), options));
    const outcome = async (file, options = {}) =>
      JSON.parse(await page.evaluate(inPage, file.toString('base64'), options));
    expect(await faultsIn(cases, outcome)).toEqual({});
    // The browser's own decoder is stricter than sharp about an AVIF's boxes.
    const p3 = await make
      .filled([...P3_AS_SRGB, 255])
      .withIccProfile('p3')
      .withExif({ IFD0: { Artist: 'A' } })
      .png()
      .toBuffer();
    const avif = await read(p3).toBuffer({ format: 'avif', lossless: true, colourspace: 'same', keepMetadata: true });
    expect(await faultIn(['', avif, P3_AS_SRGB], (file) => outcome(file, { usesBrowser: true }))).toBeUndefined();
  } finally {
    await close();
  }
});

async function largestDifference(file, options) {
  const [ours, theirs] = await Promise.all([read(file).toPixels(options), image(file).toPixels(options)]);
  expect([ours.type, ours.shape]).toEqual([theirs.type, theirs.shape]);
  return ours.data.reduce((most, value, at) => Math.max(most, Math.abs(value - theirs.data[at])), 0);
}

describe('against sharp', () => {
  const photo = () => sharp(PHOTO).resize(75, 49);
  const faint = () => photo().ensureAlpha(0.3);

  test.each([
    ['a JPEG', () => photo().jpeg(), 0],
    ['a progressive JPEG', () => photo().jpeg({ progressive: true }), 0],
    ['a grey JPEG', () => photo().toColourspace('b-w').jpeg(), 0],
    ['a JPEG with a profile of sRGB', () => photo().withIccProfile('srgb').jpeg(), 1],
    ['a JPEG with a profile of Display P3', () => photo().withIccProfile('p3').jpeg(), 2],
    ['an interlaced PNG with alpha', () => faint().png({ progressive: true }), 0],
    ['a PNG with a palette and alpha', () => faint().png({ colours: 16 }), 0],
    ['a grey PNG with alpha', () => faint().toColourspace('b-w').png(), 0],
    [
      'a PNG of 16 bits',
      () =>
        drawn(9, 7, (x, y) => [x * 7001, y * 9001, 258], Uint16Array)
          .toColourspace('rgb16')
          .png(),
      0,
    ],
    ['a WebP', () => photo().webp(), 0],
    ['a WebP with alpha', () => faint().webp(), 0],
    ['an AVIF', () => photo().avif({ effort: 0 }), 2],
    ['an AVIF with alpha', () => faint().avif({ effort: 0 }), 2],
    ['an AVIF of 10 bits', () => photo().avif({ effort: 0, bitdepth: 10 }), 257],
  ])('%s has the same channels, depth and values', async (_, write, tolerance) => {
    expect(await largestDifference(await write().toBuffer())).toBeLessThanOrEqual(tolerance);
  });

  test('Display P3 is carried to the result', async () => {
    const file = await photo().withIccProfile('p3').png().toBuffer();
    expect(await largestDifference(file, { colourspace: 'display-p3' })).toBe(0);
  });

  test.each(['jpeg', 'avif'])('a %s is turned upright, before it is resized', async (format) => {
    for (const [orientation, wanted] of Object.entries(UPRIGHT)) {
      const tagged = patches().withMetadata({ orientation: Number(orientation) });
      const file = await tagged.toFormat(format, { quality: 95, effort: 0 }).toBuffer();
      const halved = await read(file)
        .resize(16 * wanted[0].length)
        .toPixels();
      expect([orientation, patchesIn(halved, 6, 16)]).toEqual([orientation, wanted]);
    }
  });

  test("an AVIF's clean aperture is kept to", async () => {
    const file = await patches().withMetadata({ orientation: 3 }).avif({ lossless: true, effort: 0 }).toBuffer();
    // The profile's box, which is long enough, becomes a crop of the two patches at the bottom right.
    file.set(make.concat('clap', make.longs(64, 1, 32, 1, 16, 1, 16, 1)), file.indexOf('colrrICC'));
    expect(patchesIn(await read(file).toPixels())).toEqual(['54']);
  });

  test.each(FORMATS)('metadata() says the same of a %s', async (format) => {
    const file = await faint().withMetadata({ orientation: 6 }).toFormat(format, { effort: 1 }).toBuffer();
    expect(await read(file).metadata()).toEqual(await image(file).metadata());
  });
});

describe('damage', () => {
  test.each(FORMATS)('a %s that is spoilt inside is refused, and the next is read', async (format) => {
    const whole = await sharp(PHOTO).resize(150).toFormat(format, { effort: 1 }).toBuffer();
    const start = { jpeg: whole.length >> 1, png: whole.length >> 1, webp: 20, avif: whole.indexOf('mdat') + 4 }[
      format
    ];
    const spoilt = Buffer.from(whole).fill(Buffer.of(0xff, 0xd3), start, start + 6);
    await expect(read(spoilt).toPixels()).rejects.toThrow(/truncated or damaged/);
    expect((await read(whole).toPixels()).shape).toEqual([150, 100, 3]);
  });

  test('failOn takes what there is of a JPEG, or refuses a mere oddity', async () => {
    const part = await truncated('jpeg');
    expect((await read(part, { failOn: 'none' }).toPixels()).shape).toEqual([150, 100, 3]);
    for (const failOn of ['truncated', 'error', 'warning']) {
      await expect(read(part, { failOn }).toPixels()).rejects.toThrow(/truncated or damaged JPEG/);
    }
    const [, odd] = cases.find(([name]) => name === 'a JPEG with bytes between its segments');
    await expect(read(odd, { failOn: 'warning' }).toPixels()).rejects.toThrow(/truncated or damaged JPEG/);
    expect((await read(odd, { failOn: 'error' }).toPixels()).width).toBe(64);
  });

  test.each(['png', 'webp', 'avif'])('part of a %s is refused, whatever failOn says', async (format) => {
    await expect(read(await truncated(format), { failOn: 'none' }).toPixels()).rejects.toThrow(/truncated or damaged/);
  });

  test("the caller's bytes are left as they were", async () => {
    const file = await patches().jpeg().toBuffer();
    const copy = Buffer.from(file);
    await read(file).toPixels();
    expect(file).toEqual(copy);
  });
});
