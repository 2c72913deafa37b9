// A JPEG that is decoded smaller must give the picture that all of its pixels would.

import { image } from 'ambrotype/image';
import sharp from 'sharp';
import { ENGINES, openPage } from '../browser/engines.js';
import { expectError } from '../wrapper/helpers.js';
import { drawn } from './files.js';

const jpegOf = (width, height, level, orientation = 1) =>
  drawn(width, height, (x, y) => Array(3).fill(level(x, y)))
    .withMetadata({ orientation })
    .jpeg({ quality: 100 })
    .toBuffer();
const fineLines = (x) => 255 * (x % 2);
/** Steep enough that a shift of a pixel shows, with no line along an edge, and too faint for light to differ. */
const waves = (x, y) => Math.round(150 + 50 * Math.sin(x / 11) * Math.sin(y / 9));

const decodedWidth = async (chain) => Object.values((await chain.explain()).args)[0].width;

/** The results of the steps on the file, and on all of its pixels. */
async function bothWays(file, steps) {
  const whole = await image(file).toPixels();
  const [got, wanted] = [await steps(image(file)).toPixels(), await steps(image(whole)).toPixels()];
  expect(got.shape).toEqual(wanted.shape);
  return [got, wanted];
}

/** Within `rim` pixels of an edge, the filters repeat pixels of different sizes. */
function worstDifference([got, wanted], rim = 0) {
  const { width, height, channels } = got;
  let worst = 0;
  for (let y = rim; y < height - rim; y++) {
    for (let at = channels * (y * width + rim); at < channels * ((y + 1) * width - rim); at++) {
      worst = Math.max(worst, Math.abs(got.data[at] - wanted.data[at]));
    }
  }
  return worst;
}

test('linear: true averages the light of a JPEG at any size', async () => {
  const lines = image(await jpegOf(160, 160, fineLines));
  for (const width of [41, 40, 20, 10]) {
    const { data } = await lines.resize({ width, linear: true }).toPixels();
    expect(Math.abs(data[3 * (width >> 1)] - 188)).toBeLessThanOrEqual(2);
  }
});

test.each([
  ['no step', (chain) => chain, 45],
  ['turns', (chain) => chain.rotate(90).flip().orient(5).flop(), 45],
  ['a crop', (chain) => chain.extract({ left: 3, top: 9, width: 390, height: 300 }), 45],
  ['idle steps', (chain) => chain.rotate().extend(0).exposure(0).median(1).flatten().flip(false), 45],
  ['a step that changes colours', (chain) => chain.gamma(2), 401],
])('after %s, an odd JPEG is decoded as wide as its thumbnail needs', async (_, steps, width) => {
  expect(await decodedWidth(steps(image(await jpegOf(401, 337, waves))).resize(12, 12))).toBe(width);
});

test.each([
  [167, 167],
  [160, 163],
  [162, 166],
  [160, 160],
  [164, 172],
])('the frame of a %i x %i JPEG stays symmetric', async (width, height) => {
  const file = await jpegOf(width, height, (x, y) => (Math.min(x, y, width - 1 - x, height - 1 - y) < 7 ? 255 : 0));
  for (const side of [10, 20]) {
    const { data } = await image(file).resize(side, side, { fit: 'fill' }).toPixels();
    const at = (x, y) => data[3 * (side * y + x)];
    const [middle, last] = [side / 2, side - 1];
    expect(Math.abs(at(0, middle) - at(last, middle))).toBeLessThanOrEqual(2);
    expect(Math.abs(at(middle, 0) - at(middle, last))).toBeLessThanOrEqual(2);
  }
});

test.each([1, 2, 3, 4, 5, 6, 7, 8])('an odd JPEG of orientation %i keeps every part in its place', async (tag) => {
  const file = await jpegOf(401, 337, waves, tag);
  for (const width of [20, 40, 70]) {
    expect(await decodedWidth(image(file).resize(width))).toBeLessThan(140);
    expect(worstDifference(await bothWays(file, (chain) => chain.resize(width)), 1)).toBeLessThanOrEqual(3);
  }
});

test.each([
  ['turns', (chain) => chain.rotate(270).flop().resize(40, 30)],
  [
    'a crop',
    (chain) => chain.extract({ left: 13, top: 0, width: 388, height: 302 }).resize({ width: 36, linear: false }),
  ],
  [
    'crops among turns',
    (chain) =>
      chain
        .extract({ left: 7, top: 11, width: 380, height: 320 })
        .rotate(90)
        .extract({ left: 20, top: 2, width: 291, height: 371 })
        .flip()
        .resize({ width: 28 }),
  ],
])('so it does after %s', async (_, steps) => {
  const file = await jpegOf(401, 337, waves);
  expect(await decodedWidth(steps(image(file)))).toBeLessThan(140);
  expect(worstDifference(await bothWays(file, steps), 2)).toBeLessThanOrEqual(2);
});

test('what a crop cuts away does not show, and a crop that reaches outside is refused in its own numbers', async () => {
  for (let margin = 16; margin < 25; margin++) {
    const isInside = (x, y) => Math.min(x, y, 400 - x, 400 - y) >= margin;
    const file = await jpegOf(401, 401, (x, y) => (isInside(x, y) ? 40 : 255));
    const rectangle = { left: margin, top: margin, width: 401 - 2 * margin, height: 401 - 2 * margin };
    for (const width of [12, 20, 36]) {
      const both = await bothWays(file, (chain) => chain.extract(rectangle).resize(width));
      expect(worstDifference(both)).toBeLessThanOrEqual(3);
    }
  }
  const outside = image(await jpegOf(160, 160, waves)).extract({ left: 1, top: 0, width: 160, height: 160 });
  await expectError(() => outside.resize(8).toPixels(), 'argument', /160 x 160 pixels at \(1, 0\) from 160 x 160/);
});

test.each([
  ['progressive', (encoder) => encoder.jpeg({ quality: 100, progressive: true })],
  ['full in colour', (encoder) => encoder.jpeg({ quality: 100, chromaSubsampling: '4:4:4' })],
  ['grey', (encoder) => encoder.toColourspace('b-w').jpeg({ quality: 100 })],
  ['CMYK', (encoder) => encoder.toColourspace('cmyk').jpeg({ quality: 100 })],
])("an odd JPEG that is %s is decoded smaller, and the caller's bytes are left alone", async (_, encode) => {
  const file = await encode(sharp(await jpegOf(401, 337, waves))).toBuffer();
  const before = Buffer.from(file);
  expect(worstDifference(await bothWays(file, (chain) => chain.resize(20)), 1)).toBeLessThanOrEqual(2);
  expect(await decodedWidth(image(file).resize(20))).toBe(45);
  expect(file.equals(before)).toBe(true);
});

test('blocks that are filled with black, as in a JPEG with a gain map, draw no line at its edge', async () => {
  const file = await sharp(await jpegOf(401, 337, waves))
    .withGainMap()
    .jpeg({ quality: 100 })
    .toBuffer();
  expect(worstDifference(await bothWays(file, (chain) => chain.resize(20)))).toBeLessThanOrEqual(2);
});

test.each(ENGINES)('%s decodes an odd JPEG smaller too, in any orientation and colour space', async (engine) => {
  const inPage = async (base64, width) => {
    const { image } = await import('/dist/image/index.js');
    const photo = image(Uint8Array.fromBase64(base64));
    const { data, height, channels } = await photo.resize(width).toPixels();
    const wanted = await image(await photo.toPixels())
      .resize(width)
      .toPixels();
    const [{ width: decoded }] = Object.values((await photo.resize(width).explain()).args);
    return { decoded, both: [{ data: [...data], width, height, channels }, { data: [...wanted.data] }] };
  };
  const coloured = drawn(401, 337, (x, y) => [waves(x, y), 100 + y / 4, 60 + x / 4]).withIccProfile('p3');
  const { page, close } = await openPage(engine);
  try {
    for (const orientation of [1, 2, 3, 5, 6, 8]) {
      const file = await coloured.withMetadata({ orientation, icc: 'p3' }).jpeg({ quality: 100 }).toBuffer();
      const width = [30, 60, 120][orientation % 3];
      const { decoded, both } = await page.evaluate(`(${inPage})('${file.toString('base64')}', ${width})`);
      expect(decoded).toBeLessThan(2 * width);
      expect(worstDifference(both, 1)).toBeLessThanOrEqual(4);
    }
  } finally {
    await close();
  }
});
