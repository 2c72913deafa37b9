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
