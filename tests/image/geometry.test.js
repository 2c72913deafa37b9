import { image } from 'ambrotype/image';
import sharp from 'sharp';
import {
  bytesOf,
  difference,
  expectLevels,
  expectNear,
  noise,
  paint,
  photo,
  reader,
  row,
  toLinear,
  toSrgb,
  viaSharp,
} from './helpers.js';

const { abs, ceil, floor, max, sin, PI } = Math;
const source = noise(13, 7, 3);
const sinc = (t) => (t === 0 ? 1 : sin(PI * t) / (PI * t));
const KERNELS = {
  lanczos3: (t) => (t < 3 ? sinc(t) * sinc(t / 3) : 0),
  lanczos2: (t) => (t < 2 ? sinc(t) * sinc(t / 2) : 0),
  cubic: (t) => (t < 1 ? 1.5 * t ** 3 - 2.5 * t ** 2 + 1 : t < 2 ? -0.5 * t ** 3 + 2.5 * t ** 2 - 4 * t + 2 : 0),
  linear: (t) => max(1 - t, 0),
};

function resampled(kernel, step, index, at) {
  const [centre, widening] = [(index + 0.5) * step - 0.5, max(step, 1)];
  let [total, weights] = [0, 0];
  for (let pixel = floor(centre - 3 * widening); pixel <= ceil(centre + 3 * widening); pixel++) {
    const weight = KERNELS[kernel](abs(pixel - centre) / widening);
    total += weight * at(pixel);
    weights += weight;
  }
  return total / weights;
}

function resized(kernel, from, width, height, at) {
  return (x, y, c) =>
    resampled(kernel, from.height / height, y, (j) => resampled(kernel, from.width / width, x, (i) => at(i, j, c)));
}

describe('resize', () => {
  test.each(Object.keys(KERNELS))('%s resamples encoded values by its formula', async (kernel) => {
    const at = reader(source);
    const to = (width, height) => (chain) => chain.resize({ width, height, fit: 'fill', kernel, linear: false });
    for (const size of [
      { width: 30, height: 9 },
      { width: 5, height: 3 },
      { width: 30, height: 3 },
    ]) {
      await expectLevels(
        source,
        to(size.width, size.height),
        resized(kernel, source, size.width, size.height, at),
        size,
      );
    }
  });

  test('by default, shrinks light and enlarges encoded values', async () => {
    const at = reader(source);
    const to = (width, height) => (chain) => chain.resize({ width, height, fit: 'fill', kernel: 'linear' });
    await expectLevels(source, to(30, 9), resized('linear', source, 30, 9, at), { width: 30, height: 9 });
    const light = resized('linear', source, 5, 3, (x, y, c) => toLinear(at(x, y, c) / 255));
    await expectLevels(source, to(5, 3), (x, y, c) => 255 * toSrgb(light(x, y, c)), { width: 5, height: 3 });
  });

  test.each([0.9, 0.5, 0.3])("at %d of its size, a photo keeps the detail of Lanczos's light", async (scale) => {
    const large = await photo();
    const [width, height, at] = [150 * scale, 100 * scale, reader(large)];
    const light = reader(paint(150, 100, 3, (x, y, c) => toLinear(at(x, y, c) / 255), 'f32'));
    const exactly = (kernel) => {
      const shrunk = resized(kernel, large, width, height, light);
      return paint(width, height, 3, (x, y, c) => 255 * toSrgb(max(shrunk(x, y, c), 0)), 'f32');
    };
    const [got, wanted] = [await image(large).resize(width).toPixels({ type: 'f32' }), exactly('lanczos3')];
    expect(difference(got, wanted, { scale: 255 }).mean).toBeLessThan(0.6 * difference(exactly('linear'), wanted).mean);
  });

  test.each([
    [120, 80],
    [61, 43],
    [200, 20],
  ])('the boxes of a shrink to %d x %d do not show', async (width, height) => {
    const large = await photo(601, 401);
    const exact = resized('lanczos3', large, width, height, reader(large));
    const got = await image(large).resize({ width, height, fit: 'fill', linear: false }).toPixels({ type: 'f32' });
    const found = difference(got, paint(width, height, 3, exact, 'f32'), { scale: 255 });
    expect(found.mean).toBeLessThan(0.35);
    expect(found.worst).toBeLessThan(6);
  });

  test.each([
    [407, 401],
    [400, 409],
    [83, 87],
    [30, 401],
  ])('a frame round %d x %d pixels is as bright on opposite sides of a thumbnail', async (width, height) => {
    for (const thickness of [1, 2, 5]) {
      const isFrame = (x, y) => Math.min(x, y, width - 1 - x, height - 1 - y) < thickness;
      const framed = paint(width, height, 3, (x, y) => (isFrame(x, y) ? 255 : 128));
      for (const linear of [true, false]) {
        const small = image(framed).resize(10, 10, { fit: 'fill', linear });
        for (const type of ['u8', 'f32']) {
          const turned = await small.rotate(180).toPixels({ type });
          const { worst } = difference(await small.toPixels({ type }), turned);
          expect(type === 'u8' ? worst : 255 * worst).toBeLessThanOrEqual(3);
        }
      }
    }
  });

  test('agrees with sharp on a photo', async () => {
    const large = await photo(600, 400);
    const wanted = await viaSharp(large, (theirs) => theirs.resize(240));
    const got = await image(large).resize({ width: 240, linear: false }).toPixels();
    // Only on average: sharp keeps bytes between its two passes, which clips the overshoot at highlights.
    expect(difference(got, wanted).mean).toBeLessThan(0.25);
  });

  test('nearest takes the pixel under each centre', async () => {
    const at = reader(source);
    const wanted = paint(5, 20, 3, (x, y, c) => at(floor(((x + 0.5) * 13) / 5), floor(((y + 0.5) * 7) / 20), c));
    await expectNear(image(source).resize(5, 20, { fit: 'fill', kernel: 'nearest' }), wanted, 0);
  });

  test.each(['cover', 'contain', 'fill', 'inside', 'outside'])('%s gives the sizes that sharp does', async (fit) => {
    for (const size of [{ width: 6, height: 6 }, { width: 40, height: 5 }, { width: 30, height: 30 }, { height: 3 }]) {
      for (const withoutEnlargement of [false, true]) {
        const options = { ...size, fit, withoutEnlargement };
        const { width, height } = await viaSharp(source, (theirs) => theirs.resize(options));
        expect([options, (await image(source).resize(options).toPixels()).shape]).toEqual([
          options,
          [width, height, 3],
        ]);
      }
    }
  });

  test.each(['centre', 'left top', 'southeast', 'right', 'north'])(
    'cuts and pads at %s as sharp does',
    async (position) => {
      for (const options of [
        { width: 4, height: 7 },
        { width: 13, height: 2 },
        { width: 13, height: 10, fit: 'contain' },
        { width: 18, height: 7, fit: 'contain', background: '#1080f0' },
      ]) {
        const all = { ...options, position };
        await expectNear(
          image(source).resize(all),
          viaSharp(source, (theirs) => theirs.resize(all)),
          0,
        );
      }
    },
  );

  test.each([
    [1000, 328, 111],
    [1001, 333, 112],
  ])('a JPEG of %d x %d is decoded %d wide, and gives what the whole would', async (width, height, decoded) => {
    const { data, ...raw } = await photo(width, height);
    const file = await sharp(data, { raw }).jpeg({ quality: 95 }).toBuffer();
    const chain = image(file).resize({ width: 50, linear: false });
    expect(Object.values((await chain.explain()).args)[0].width).toBe(decoded);
    const whole = await image(await image(file).toPixels())
      .resize({ width: 50, linear: false })
      .toPixels();
    await expectNear(chain, whole, 24, { mean: 2.5 });
  });
});

test.each([
  ['extract', { left: 2, top: 1, width: 9, height: 4 }],
  ['extend', 2],
  ['extend', { left: 3, bottom: 1, background: { r: 10, g: 200, b: 30 } }],
  ['extend', { top: 1, background: '#ff000080' }],
  ['extend', { left: 3, top: 9, right: 15, extendWith: 'copy' }],
  ['extend', { left: 3, top: 9, right: 15, extendWith: 'repeat' }],
  ['extend', { left: 3, top: 9, right: 15, extendWith: 'mirror' }],
  ['flip', undefined],
  ['flop', undefined],
  ['flop', false],
  ['rotate', 90],
  ['rotate', -180],
  ['rotate', 630],
])('%s(%j) is as in sharp', async (name, argument) => {
  await expectNear(
    image(source)[name](argument),
    viaSharp(source, (theirs) => theirs[name](argument)),
    0,
  );
});

test.each([1, 2, 3, 4, 5, 6, 7, 8])('orient(%d) is what sharp does to a file with that tag', async (orientation) => {
  const { data, ...raw } = source;
  const file = await sharp(data, { raw }).withMetadata({ orientation }).png().toBuffer();
  const { data: upright, info } = await sharp(file).autoOrient().raw().toBuffer({ resolveWithObject: true });
  await expectNear(image(source).orient(orientation), { ...info, data: upright }, 0);
});

test('rotate turns clockwise about the centre, in the box that sharp gives', async () => {
  const plane = (x, y, c) => 20 + 3 * x + (c + 1) * y;
  const slope = paint(40, 30, 3, plane);
  const got = await image(slope).rotate(30, { background: 'blue' }).toPixels({ type: 'f32' });
  const { width, height } = await viaSharp(slope, (theirs) => theirs.rotate(30));
  expect(got.shape).toEqual([width, height, 3]);
  expect([0, 1, 2].map((c) => got.get(0, 0, c))).toEqual([0, 0, 1]);
  for (const [x, y] of [
    [25, 23],
    [15, 20],
    [30, 30],
  ]) {
    const [dx, dy] = [x + 0.5 - width / 2, y + 0.5 - height / 2];
    const [cosine, sine] = [Math.cos(PI / 6), 0.5];
    expect(255 * got.get(x, y, 1)).toBeCloseTo(
      plane(19.5 + cosine * dx + sine * dy, 14.5 - sine * dx + cosine * dy, 1),
      2,
    );
  }
});

test.each(['nearest', 'bilinear', 'bicubic'])('affine with %s moves whole pixels exactly', async (interpolator) => {
  await expectNear(
    image(source).affine(
      [
        [0, -1],
        [1, 0],
      ],
      { interpolator },
    ),
    viaSharp(source, (theirs) => theirs.rotate(90)),
    0,
  );
  const line = image(row([[10], [20], [30]]));
  expect(await bytesOf(line.affine([1, 0, 0, 1], { interpolator, odx: 1 }))).toEqual([0, 10, 20]);
  expect(await bytesOf(line.affine([1, 0, 0, 1], { interpolator, idx: -1, background: 'white' }))).toEqual([
    20, 30, 255,
  ]);
});

test('an affine map that shrinks sees every pixel', async () => {
  const stripes = image(paint(90, 90, 1, (x) => 255 * (x % 2)));
  for (const matrix of [
    [1 / 3, 0, 0, 1],
    [0.2, -0.1, 0.1, 0.2],
  ]) {
    const got = await stripes.affine(matrix).toPixels();
    for (const step of [-1, 0, 1])
      expect(abs(got.get((got.width >> 1) + step, got.height >> 1, 0) - 188)).toBeLessThan(5);
  }
  const slope = paint(90, 9, 1, (x) => 2 * x);
  const moved = await image(slope)
    .affine([1 / 3, 0, 0, 1], { idx: 6, odx: 1 })
    .toPixels();
  expect(moved.get(13, 4, 0)).toBe(2 * 31);
});

test('a rotation onto transparency has no dark rim', async () => {
  const got = await bytesOf(image(paint(9, 9, 1, () => 200)).rotate(20, { background: 'transparent' }));
  const visible = got.filter((_, index) => index % 2 === 0 && got[index + 1] > 0);
  expect(new Set(visible)).toEqual(new Set([200]));
});
