import { image } from 'ambrotype/image';
import sharp from 'sharp';
import { expectError } from '../wrapper/helpers.js';
import { noise, paint, reader, row } from './helpers.js';

const RGB = noise(21, 13, 3);
const MEAN = [0.485, 0.456, 0.406];
const STD = [0.229, 0.224, 0.225];

describe.each(['wasm', 'webgpu'])('on %s', (target) => {
  test.each([
    ['chw', [3, 13, 21], (x, y, c) => (c * 13 + y) * 21 + x],
    ['hwc', [13, 21, 3], (x, y, c) => (y * 21 + x) * 3 + c],
  ])('%s holds (value - mean) / std', async (layout, shape, indexOf) => {
    const tensor = await image(RGB, { target }).toTensor({ layout, mean: MEAN, std: STD });
    expect(tensor).toMatchObject({ shape, scale: [1, 1], offset: [0, 0] });
    expect(tensor.data).toHaveLength(RGB.data.length);
    const at = reader(RGB);
    const errors = paint(
      21,
      13,
      3,
      (x, y, c) => tensor.data[indexOf(x, y, c)] - (at(x, y, c) / 255 - MEAN[c]) / STD[c],
      'f32',
    );
    expect(Math.max(...errors.data.map(Math.abs))).toBeLessThan(1e-5);
  });
});

test('its channels go by the chain and the options, and never by the file', async () => {
  const valuesOf = async (chain, options) => [...(await chain.toTensor(options)).data].map((v) => Math.round(255 * v));
  const [grey, rgba] = [image(row([[51]])), image(row([[255, 255, 255, 51]]))];
  expect(await valuesOf(grey)).toEqual([51, 51, 51]);
  expect(await valuesOf(rgba)).toEqual([51, 51, 51]);
  expect(await valuesOf(grey.greyscale())).toEqual([51]);
  expect(await valuesOf(rgba.extractChannel('alpha'))).toEqual([51]);
  expect(await valuesOf(rgba, { mean: [0] })).toEqual([51]);
  expect(await valuesOf(grey, { channels: 4, std: 2 / 3 + 1 })).toEqual([31, 31, 31, 153]);
});

test("a filter's overshoot is clipped, unless the source holds floats", async () => {
  const highest = async (source) => Math.max(...(await image(source).brightness(3).toTensor()).data);
  expect(await highest(row([[200]]))).toBe(1);
  expect(await highest(row([[0.5]], 'f32'))).toBe(1.5);
});

test('bad options are refused', async () => {
  await expectError(() => image(RGB).toTensor({ layout: 'nchw' }), 'argument', /'layout'/);
  await expectError(() => image(RGB).toTensor({ std: [1, 0, 1] }), 'argument', /'std'/);
  await expectError(() => image(RGB).toTensor({ mean: MEAN, channels: 1 }), 'argument', /must agree/);
});

describe('the way back to the source', () => {
  const [WIDTH, HEIGHT] = [803, 605];
  const SPOT = [430, 250];
  const spotted = paint(WIDTH, HEIGHT, 1, (x, y) => 255 * (Math.hypot(x + 0.5 - SPOT[0], y + 0.5 - SPOT[1]) < 30));
  const raw = () => sharp(spotted.data, { raw: { width: WIDTH, height: HEIGHT, channels: 1 } });

  function middleOf({ data, shape: [, height, width] }) {
    let [total, across, down] = [0, 0, 0];
    for (let index = 0; index < width * height; index++) {
      total += data[index];
      across += data[index] * ((index % width) + 0.5);
      down += data[index] * (Math.floor(index / width) + 0.5);
    }
    return [across / total, down / total];
  }

  async function expectSpotFound(chain, isUpright = true) {
    const tensor = await chain.toTensor({ channels: 1 });
    const [x, y] = middleOf(tensor);
    const [u, v, depth] = tensor.matrix.map(([across, down, shift]) => across * x + down * y + shift);
    expect(Math.hypot(u / depth - SPOT[0], v / depth - SPOT[1])).toBeLessThan(0.6);
    const { scale, offset } = tensor;
    if (isUpright) expect([x * scale[0] + offset[0], y * scale[1] + offset[1]]).toEqual([u, v]);
    else expect([scale, offset]).toEqual([undefined, undefined]);
  }

  const AREA = { left: 101, top: 53, width: 600, height: 500 };
  const TO = [
    [10, 0],
    [700, 40],
    [720, 600],
    [0, 640],
  ];
  const layers = Array.from({ length: 33 }, () => ({ input: row([[0]]), left: 0, top: 0 }));

  test.each([
    ['a letterbox', (chain) => chain.resize(224, 224, { fit: 'contain' })],
    ['a crop', (chain) => chain.extract(AREA).resize(160, 90, { position: 'north' }).extend({ left: 7 })],
    ['mirrors and a trim', (chain) => chain.flop().trim({ margin: 9 }).flip()],
    ['several passes', (chain) => chain.extract(AREA).composite(layers).flip()],
    ['a quarter turn', (chain) => chain.rotate(90), false],
    ['a slant', (chain) => chain.affine([0.5, 0.1, -0.1, 0.4], { idx: 20 }), false],
    ['perspective', (chain) => chain.perspective({ to: TO }), false],
  ])('goes through %s', (_, edit, isUpright = true) => expectSpotFound(edit(image(spotted)), isUpright));

  test.each([1, 6])(
    'goes to the upright JPEG of orientation %d, though that is decoded smaller',
    async (orientation) => {
      const stored = raw().rotate(orientation === 6 ? 270 : 0);
      const jpeg = await stored.withMetadata({ orientation }).jpeg({ quality: 95 }).toBuffer();
      await expectSpotFound(image(jpeg));
      await expectSpotFound(image(jpeg).resize(120));
      await expectSpotFound(image(jpeg).flop().extract(AREA).resize(64, 64));
    },
  );

  test('goes to the size that an SVG declares', () => {
    const circle = `<circle cx="${SPOT[0]}" cy="${SPOT[1]}" r="30" fill="#fff"/>`;
    const svg = `<svg xmlns="http://www.w3.org/2000/svg" width="800" height="600">${circle}</svg>`;
    return expectSpotFound(image(Buffer.from(svg)).resize(200));
  });
});
