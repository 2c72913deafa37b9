import { compile } from 'ambrotype';
import { image } from 'ambrotype/image';
import { FILTERS, checkAgreement, picturesFrom } from '../race/filters/index.mjs';
import { dither } from '../race/filters/colours.mjs';
import { bytesOf, convert, expectNear, noise, paint, photo, reader, viaSharp } from './helpers.js';

const rgb = await photo(90, 70);
const pictures = picturesFrom(rgb);
const holes = paint(90, 70, 1, (x, y) => 255 * reader(pictures.holes)(x, y, 0));

const EDITS = {
  clahe: (chain) => chain.clahe({ width: 25, height: 25 }),
  guided: (chain) => chain.guided(),
  inpaint: (chain) => chain.inpaint(holes),
  canny: (chain) => chain.canny(),
  palette: (chain) => chain.palette({ dither: false }),
  palette_dither: (chain) => chain.palette(),
  dither: (chain) => chain.dither(),
  flood: (chain) => chain.select({ left: 0, top: 0, tolerance: 150 }),
};

describe.each(Object.entries(EDITS))('%s', (name, edit) => {
  const filter = FILTERS[name];
  const { src } = filter.args(pictures);

  test('is the usual algorithm', async () => {
    const wanted = filter.plain(pictures).map((level) => (name === 'flood' ? 255 * level : level));
    checkAgreement(filter, await bytesOf(edit(image(src))), wanted);
  });

  test('shows nothing of a hidden colour', async () => {
    const at = reader(rgb);
    const withHidden = (level) =>
      convert(
        paint(90, 70, 4, (x, y, c) => (x > 60 ? (c < 3) * level : c < 3 ? at(x, y, c) : 255)),
        'u16',
      );
    const [dark, light] = await Promise.all([0, 255].map((level) => bytesOf(edit(image(withHidden(level))))));
    checkAgreement({}, dark, light);
  });
});

test.each([
  { width: 3, height: 3 },
  { width: 5, height: 2, maxSlope: 1 },
  { width: 4, height: 5, maxSlope: 0 },
  { width: 6, height: 3 },
  { width: 20, height: 7, maxSlope: 0 },
  { width: 64, height: 41, maxSlope: 17 },
])("clahe(%j) is sharp's", async (options) => {
  await expectNear(
    image(rgb).clahe(options),
    viaSharp(rgb, (edited) => edited.clahe(options)),
    0,
  );
});

test('so is a window of over 255', async () => {
  const [source, options] = [await photo(310, 40), { width: 300, height: 9 }];
  await expectNear(
    image(source).clahe(options),
    viaSharp(source, (edited) => edited.clahe(options)),
    0,
  );
});

test.each([3, 7, 100, 256])('dither leaves %d levels', async (levels) => {
  checkAgreement({}, await bytesOf(image(pictures.grey).dither(levels)), dither(pictures.grey, levels));
});

test('a selection is a mask for other steps', async () => {
  const source = image(paint(40, 30, 3, (x, y, c) => (x > 9 && x < 20 && y > 9 && y < 20 ? 255 : 50 * c)));
  const mended = source.inpaint(source.select({ left: 12, top: 12 }));
  await expectNear(
    mended,
    paint(40, 30, 3, (x, y, c) => 50 * c),
    0,
  );
});

test('bad arguments are refused by name', async () => {
  const chain = image(noise(4, 3, 3));
  expect(() => chain.clahe({ width: 3 })).toThrow("clahe's height must be a whole number");
  expect(() => chain.canny({ low: 90, high: 20 })).toThrow("canny's high must be a whole number from 90");
  expect(() => chain.palette({ colours: 257 })).toThrow("'colours'");
  await expect(chain.select({ left: 4, top: 0 }).toPixels()).rejects.toThrow(
    "select's left must be a whole number from 0 to 3",
  );
  await expect(chain.inpaint(noise(3, 3, 1)).toPixels()).rejects.toThrow('the mask is 3 x 3');
});

describe.each([false, true])('palette with dither: %s', (dither) => {
  test.each([
    ['a thin line', paint(1024, 300, 3, (x, y, c) => (c > 0 && x > 48 && x < 52 ? 0 : 255))],
    ['stripes', paint(512, 8, 3, (x) => 255 * (x % 2))],
    ['one pixel, a level off', paint(600, 300, 3, (x, y, c) => 200 + (x === 301 && y === 7 && c === 2))],
    ['every grey', paint(256, 3, 3, (x) => x)],
    ['256 scattered colours', noise(16, 16, 3)],
  ])('keeps %s', async (_, source) => {
    await expectNear(image(source).palette({ colours: 256, dither }), source, 0);
  });

  test('spends nothing on transparent pixels', async () => {
    const source = paint(40, 40, 4, (x, y, c) => (x < 20 ? 0 : [255, y < 20 ? 0 : 60, y < 20 ? 0 : 60, 255][c]));
    const visible = (bytes) => bytes.filter((_, at) => bytes[at | 3] > 0);
    expect([...visible(await bytesOf(image(source).palette({ colours: 2, dither })))]).toEqual([
      ...visible(source.data),
    ]);
  });

  test('weighs by alpha', async () => {
    const source = paint(
      2,
      1,
      2,
      (x, y, c) =>
        [
          [0, 50],
          [200, 150],
        ][x][c],
    );
    expect([...(await bytesOf(image(source).palette({ colours: 1, dither })))]).toEqual([150, 50, 150, 150]);
  });
});

test.each([2, 4])('canny sees %d channels as they look over black', async (channels) => {
  const source = paint(12, 1, channels, (x, y, c) => (c === channels - 1 ? [0, 1, 255][x >> 2] : 255));
  expect([...(await bytesOf(image(source).canny()))]).toEqual([0, 0, 0, 0, 0, 0, 0, 255, 0, 0, 0, 0]);
});

test('select tells transparent from black', async () => {
  const source = paint(4, 1, 4, (x, y, c) => (c === 3 && x > 1 ? 255 : 0));
  expect([...(await bytesOf(image(source).select({ left: 0, top: 0 })))]).toEqual([255, 255, 0, 0]);
});

test.each([3, 4])('inpainting all of %d channels gives zeros', async (channels) => {
  const mended = image(noise(5, 4, channels)).inpaint(paint(5, 4, 1, () => 255));
  await expectNear(
    mended,
    paint(5, 4, channels, () => 0),
    0,
  );
});

test('a grey result fits an input of two dimensions, and so does a view of it', async () => {
  const copy = await compile('input src: u8[w, h]; output out: u8[w, h]; out(x, y) = src(x, y)');
  const grey = await image(paint(3, 2, 1, (x, y) => x + 10 * y)).toPixels();
  expect([...copy.runSync({ src: grey }).out.data]).toEqual([0, 1, 2, 10, 11, 12]);
  expect([...copy.runSync({ src: grey.crop(1, 0, 2, 2).flip() }).out.data]).toEqual([11, 12, 1, 2]);
  const src = await image(rgb).toPixels();
  expect(() => copy.runSync({ src })).toThrow('must have the dimensions');
});
