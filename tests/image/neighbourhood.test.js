import { image } from 'ambrotype/image';
import {
  PHOTO,
  bytesOf,
  convert,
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
  viaOpenCv,
  viaSharp,
} from './helpers.js';

const { abs, ceil, exp, max, min, sign } = Math;
const cv = await (await import('@techstark/opencv-js')).default;
const source = noise(23, 17, 3);
const at = reader(source);
const picture = await photo();

function meanRound(radius, weightAt, valueAt) {
  let [total, weights] = [0, 0];
  for (let j = -radius; j <= radius; j++) {
    for (let i = -radius; i <= radius; i++) {
      const weight = weightAt(i, j);
      total += weight * valueAt(i, j);
      weights += weight;
    }
  }
  return total / weights;
}

const gaussian = (sigma, valueAt) =>
  meanRound(ceil(5 * sigma), (i, j) => exp(-(i * i + j * j) / (2 * sigma ** 2)), valueAt);

describe('blur', () => {
  test.each([0.5, 1.7, 5])('%d averages light', async (sigma) => {
    const light = reader(paint(23, 17, 3, (x, y, c) => toLinear(at(x, y, c) / 255), 'f32'));
    const exact = (x, y, c) => 255 * toSrgb(gaussian(sigma, (i, j) => light(x + i, y + j, c)));
    await expectLevels(source, (chain) => chain.blur(sigma), exact, { worst: 0.5 });
  });

  test.each([1, 4.4, 4.5, 6.1, 13, 60])('%d of encoded values is as in OpenCV', async (sigma) => {
    const side = 2 * ceil(4 * sigma) + 1;
    const wanted = viaOpenCv(cv, picture, (from, to) => {
      from.convertTo(to, cv.CV_32F);
      cv.GaussianBlur(to, to, new cv.Size(side, side), sigma, sigma, cv.BORDER_REPLICATE);
      to.convertTo(to, cv.CV_8U);
    });
    await expectNear(image(picture).blur({ sigma, linear: false }), wanted, 1, { mean: 0.1 });
  });

  test('spreads alpha, but not the colour of what is transparent', async () => {
    const got = await bytesOf(
      image(
        row([
          [255, 0, 0, 255],
          [0, 255, 0, 0],
        ]),
      ).blur(1),
    );
    expect(got).toEqual([255, 0, 0, 178, 255, 0, 0, 77]);
  });
});

test('sharpen() is as in sharp', async () => {
  const kernel = { width: 3, height: 3, kernel: [-1, -1, -1, -1, 32, -1, -1, -1, -1] };
  await expectNear(
    image(picture).sharpen(),
    viaSharp(picture, (theirs) => theirs.convolve(kernel)),
    1,
  );
  await expectNear(
    image(picture).sharpen(),
    viaSharp(picture, (theirs) => theirs.sharpen()),
    1,
  );
});

test("sharpen with a sigma puts luma's detail through sharp's curve", async () => {
  const level = (x, y) => luma([0, 1, 2].map((c) => at(x, y, c))) / 2.55;
  const exact = (x, y, c) => {
    const detail = level(x, y) - gaussian(1.2, (i, j) => level(x + i, y + j));
    const change = abs(detail) < 5 ? 0.5 * detail : sign(detail) * (2.5 + 2 * (abs(detail) - 5));
    return at(x, y, c) + 2.55 * min(max(change, -20), 10);
  };
  await expectLevels(source, (chain) => chain.sharpen({ sigma: 1.2, m1: 0.5, x1: 5 }), exact, { worst: 0.05 });
});

test.each([1, 3, 5, 9, 15, 23, 45])('median(%d) is as in OpenCV', async (size) => {
  const wanted = viaOpenCv(cv, source, (from, to) => cv.medianBlur(from, to, size));
  await expectNear(image(source).median(size), wanted, 0);
});

test.each([2, 4, 6, 10, 12, 22])("median(%d), whose square has no centre, is sharp's", async (size) => {
  const wide = noise(31, 26, 3);
  const wanted = await viaSharp(wide, (instance) => instance.median(size));
  await expectNear(image(wide).median(size), wanted, 0);
  for (const type of size === 4 || size === 12 ? ['u16', 'f32'] : []) {
    const deep = await image(convert(wide, type)).median(size).toPixels({ type: 'u8' });
    expect(difference(deep, wanted).worst).toBe(0);
  }
});

test.each([
  ['erode', 1],
  ['dilate', 1],
  ['erode', 4],
  ['dilate', 30],
])('%s(%d) is as in OpenCV', async (name, radius) => {
  const square = cv.Mat.ones(2 * radius + 1, 2 * radius + 1, cv.CV_8U);
  await expectNear(
    image(picture)[name](radius),
    viaOpenCv(cv, picture, (from, to) => cv[name](from, to, square)),
    0,
  );
  square.delete();
});

test.each([
  { width: 3, height: 3, kernel: [-1, 0, 1, -2, 0, 2, -1, 0, 1], offset: 128 },
  { width: 5, height: 3, kernel: [1, 2, 3, 4, 5, 0, 0, 9, 0, 0, 0, 1, 0, 0, 7] },
  { width: 4, height: 3, kernel: [1, 2, 3, 4, 0, 9, 0, 0, 1, 0, 0, 7], scale: 40, offset: 10 },
])('convolve(%j) is as in sharp', async (kernel) => {
  await expectNear(
    image(picture).convolve(kernel),
    viaSharp(picture, (theirs) => theirs.convolve(kernel)),
    1,
  );
});

test('adding a convolve step reads each weight only a few times', () => {
  let reads = 0;
  const kernel = new Proxy(Array(41 * 41).fill(1), {
    get(weights, key) {
      reads++;
      return weights[key];
    },
  });
  image(source).convolve({ width: 41, height: 41, kernel });
  expect(reads).toBeLessThan(20 * 41 * 41);
});

test('a kernel that sums to 0 leaves alpha, and finds no edge where a flat colour fades', async () => {
  const fading = row([
    [90, 255],
    [90, 100],
    [7, 0],
  ]);
  const got = await bytesOf(image(fading).convolve({ width: 3, height: 1, kernel: [-1, 0, 1], offset: 128 }));
  expect(got).toEqual([128, 255, 128, 100, 128, 0]);
});

describe('bilateral', () => {
  function byDefinition(pixels, { sigmaSpace, sigmaColour }) {
    const level = reader(pixels);
    return (x, y, c) => {
      const apart = (i, j) => [0, 1, 2].reduce((sum, k) => sum + (level(x + i, y + j, k) - level(x, y, k)) ** 2, 0) / 3;
      const weight = (i, j) => exp(-(i * i + j * j) / (2 * sigmaSpace ** 2) - apart(i, j) / (2 * sigmaColour ** 2));
      return meanRound(ceil(2 * sigmaSpace), weight, (i, j) => level(x + i, y + j, c));
    };
  }

  test('weighs by distance and by colour', async () => {
    const options = { sigmaSpace: 1.5, sigmaColour: 40 };
    await expectLevels(source, (chain) => chain.bilateral(options), byDefinition(source, options), { worst: 0.05 });
  });

  test.each([2.1, 5])('at a sigma of %d is on average within a level of that', async (sigmaSpace) => {
    const options = { sigmaSpace, sigmaColour: 25 };
    const part = await image(PHOTO).extract({ left: 200, top: 100, width: 45, height: 31 }).toPixels();
    const wanted = paint(45, 31, 3, byDefinition(part, options), 'f32');
    const got = await image(part).bilateral(options).toPixels({ type: 'f32' });
    expect(difference(got, wanted, { scale: 255 }).mean).toBeLessThan(1);
  });

  test.each([3, 7.3, 20])('at a sigma of %d keeps a speck, and an edge of colour alone', async (sigmaSpace) => {
    const [red, green, white] = [
      [200, 30, 30],
      [30, 200, 30],
      [255, 255, 255],
    ];
    const poster = paint(61, 47, 3, (x, y, c) => (x === 9 && y === 30 ? white : 2 * x > y + 30 ? red : green)[c]);
    await expectNear(image(poster).bilateral({ sigmaSpace, sigmaColour: 10 }), poster, 0);
  });

  test('with a wide sigma leaves no steps in a ramp', async () => {
    const ramp = paint(120, 50, 1, (x, y) => x + 2 * y);
    await expectNear(image(ramp).bilateral({ sigmaSpace: 8 }), ramp, 0, { margin: 16 });
  });

  test('with a wide sigma takes no colour from what is transparent', async () => {
    const speckled = paint(23, 17, 4, (x, y, c) => (at(x, y, 0) < 128 ? [110, 110, 110, 0] : [100, 90, 80, 200])[c]);
    const got = reader(await image(speckled).bilateral({ sigmaSpace: 4 }).toPixels());
    const visible = (pixels) => paint(23, 17, 3, (x, y, c) => pixels(x, y, c) * sign(pixels(x, y, 3)));
    expect(visible(got)).toEqual(visible(reader(speckled)));
  });
});

describe('denoise', () => {
  const speckle = reader(noise(24, 12, 1));
  const clean = paint(24, 12, 1, (x) => (x < 12 ? 60 : 180));
  const noisy = paint(24, 12, 1, (x, y) => reader(clean)(x, y, 0) + (speckle(x, y, 0) >> 3) - 15);

  test('weighs by the likeness of patches', async () => {
    const grey = reader(noisy);
    const exact = (x, y) => {
      const apart = (dx, dy) =>
        meanRound(
          1,
          () => 1,
          (i, j) => (grey(x + i, y + j, 0) - grey(x + dx + i, y + dy + j, 0)) ** 2,
        );
      return meanRound(
        3,
        (dx, dy) => exp(-apart(dx, dy) / (2 * 15 ** 2)),
        (dx, dy) => grey(x + dx, y + dy, 0),
      );
    };
    await expectLevels(noisy, (chain) => chain.denoise(0.5), exact, { worst: 0.05 });
  });

  test('removes most of the noise and keeps the edge, or at 0 does nothing', async () => {
    const { mean } = difference(await image(noisy).denoise(0.5).toPixels(), clean);
    expect(mean).toBeLessThan(difference(noisy, clean).mean / 3);
    await expectNear(image(convert(noisy, 'u16')).denoise(0), convert(noisy, 'u16'), 0);
  });
});
