import { image, parseCube } from 'ambrotype/image';
import {
  cubeOf,
  difference,
  expectLevels,
  expectNear,
  luma,
  noise,
  paint,
  photo,
  reader,
  row,
  toLinear,
  toSrgb,
  viaSharp,
} from './helpers.js';

const { abs, floor, max, min, sqrt } = Math;
const source = noise(32, 16, 3);
const at = reader(source);
const rgb = (x, y) => [0, 1, 2].map((c) => at(x, y, c) / 255);
const expectColours = (edit, grade) => expectLevels(source, edit, (x, y, c) => 255 * grade(rgb(x, y), x, y)[c]);

test('vibrance does the less the more vivid a colour is', async () => {
  await expectColours(
    (chain) => chain.vibrance(0.6),
    ([r, g, b]) => {
      const grey = 0.213 * r + 0.715 * g + 0.072 * b;
      return [r, g, b].map((v) => grey + (v - grey) * (1 + 0.6 * (1 - max(r, g, b) + min(r, g, b))));
    },
  );
});

test('greyscale is luminance, as in sharp', async () => {
  const exact = (x, y) => 255 * toSrgb(luma(rgb(x, y).map(toLinear)));
  await expectLevels(source, (chain) => chain.greyscale(), exact, { channels: 1 });
  await expectNear(
    image(source).greyscale(),
    viaSharp(source, (theirs) => theirs.greyscale()),
    1,
  );
});

test('recomb is as in sharp, which rounds down', async () => {
  const sepia = [
    [0.36, 0.7, 0.14],
    [0.3, 0.59, 0.11],
    [0.24, 0.47, -0.09],
  ];
  await expectNear(
    image(source).recomb(sepia),
    viaSharp(source, (theirs) => theirs.recomb(sepia)),
    1,
  );
});

test('tint turns mid-grey into a colour of that lightness, and keeps black and white', async () => {
  // In Oklab, pure red has a lightness of 0.62796, and a grey has the cube root of its light.
  const r = 255 * toSrgb((0.5 / 0.62796) ** 3);
  const greys = row([[0], [toSrgb(0.5 ** 3)], [1]], 'f32');
  await expectNear(
    image(greys).tint({ r }),
    row(
      [
        [0, 0, 0],
        [r / 255, 0, 0],
        [1, 1, 1],
      ],
      'f32',
    ),
    1e-4,
  );
});

test('on a photo, tint is near to that of sharp, which uses CIELAB', async () => {
  const [colour, picture] = [{ r: 200, g: 150, b: 110 }, await photo()];
  const wanted = await viaSharp(picture, (theirs) => theirs.tint(colour));
  expect(difference(await image(picture).tint(colour).toPixels(), wanted).mean).toBeLessThan(5);
});

test('vignette eases from the centre to the corners', async () => {
  await expectColours(
    (chain) => chain.vignette(0.7),
    (colour, x, y) => {
      const t = (((x + 0.5) / 16 - 1) ** 2 + ((y + 0.5) / 8 - 1) ** 2) / 2;
      return colour.map((v) => v * (1 - 0.7 * t * t * (3 - 2 * t)));
    },
  );
});

test('grain is grey, centred, of the stated spread, and set by its seed', async () => {
  const grainy = (seed) => image(paint(200, 200, 3, () => 128)).grain(0.4, { seed });
  const { channels } = await grainy(1).stats();
  expect(channels[1]).toEqual(channels[0]);
  expect(abs(channels[0].mean - 128)).toBeLessThan(0.2);
  expect(abs(channels[0].stdev - 25.5 / sqrt(6))).toBeLessThan(0.2);
  const bytes = async (seed) => Buffer.from((await grainy(seed).toPixels()).data);
  expect((await bytes(1)).equals(await bytes(1))).toBe(true);
  expect((await bytes(1)).equals(await bytes(2))).toBe(false);
});

describe('lut', () => {
  const grade = ([r, g, b]) => [g * b, 1.2 - r * r, r * g * b - 0.1];
  const cube = cubeOf(5, grade);
  const corner = (colour, offsets) => grade(colour.map((v, c) => (min(floor(4 * v), 3) + offsets[c]) / 4));
  const past = (colour) => colour.map((v) => 4 * v - min(floor(4 * v), 3));

  test('blends the corners of a tetrahedron', async () => {
    await expectColours(
      (chain) => chain.lut(cube),
      (colour) => {
        const [shares, offsets] = [past(colour), [0, 0, 0]];
        let total = corner(colour, offsets);
        for (const axis of [0, 1, 2].sort((a, b) => shares[b] - shares[a])) {
          const before = corner(colour, offsets);
          offsets[axis] = 1;
          total = total.map((v, c) => v + shares[axis] * (corner(colour, offsets)[c] - before[c]));
        }
        return total;
      },
    );
  });

  test('trilinear gives back a function that is linear along each axis, at any strength', async () => {
    const products = ([r, g, b]) => [g * b, r * g * b, 1 - r];
    await expectColours(
      (chain) => chain.lut(cubeOf(4, products), { interpolation: 'trilinear', strength: 0.25 }),
      (colour) => products(colour).map((v, c) => 0.25 * v + 0.75 * colour[c]),
    );
  });

  test('reads a shaper, a domain, and both tables together', async () => {
    const shaper = parseCube('LUT_1D_SIZE 3\nDOMAIN_MIN 0 0 0\nDOMAIN_MAX 1 2 0.5\n0 0 1\n0.25 0.5 0.5\n1 1 0\n');
    const shape = ([r, g, b]) => [r < 0.5 ? r / 2 : 1.5 * r - 0.5, g / 2, max(1 - 2 * b, 0)];
    await expectColours((chain) => chain.lut(shaper), shape);
    const volume = { ...cubeOf(2, ([r, g, b]) => [b, r, g]).volume, min: [-1, 0, 0], max: [1, 1, 2] };
    await expectColours(
      (chain) => chain.lut({ ...shaper, volume }),
      (colour) => [shape(colour)[2] / 2, (shape(colour)[0] + 1) / 2, shape(colour)[1]],
    );
  });
});
