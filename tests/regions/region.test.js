import { allocate, compile } from 'ambrotype';
import { expectError, paint, seededRandom, valuesOf } from '../wrapper/helpers.js';
import { blurOf, blurredNoise, boxOf, generate, noise, whole } from './helpers.js';

const BLUR = blurOf();
const src = generate(whole([70, 40, 4]), noise);
const RECTANGLE = { left: 9, top: 11, width: 37, height: 6 };

function randomRegion(random, extents) {
  const origin = extents.map((extent) => random(extent));
  return { origin, shape: extents.map((extent, dimension) => 1 + random(extent - origin[dimension])) };
}

/** The arguments with each input cut to just what the region needs. */
function tightWindows(pipeline, args, region) {
  const needs = pipeline.regions(args, { region });
  const windows = pipeline.signature.inputs.map(({ name }) => {
    const { origin } = needs[name];
    return [name, { pixels: generate(needs[name], noise), origin, shape: args[name].shape }];
  });
  return { ...args, ...Object.fromEntries(windows) };
}

describe('a region has the bits of the whole', () => {
  const SCAN = `input src: u8[w, h]; output out: i32[w, h]
    out(x, y) = src(x, y); out(x, k) += out(x, k - 1) for k in 1..h`;
  const SEVERAL = `input src: u8[w, h]; output a: u8[w, h]; output b: i32[w - 1, h div 2]; output bins: i32[256]
    a(x, y) = src(x, y) / 2; b(x, y) = a(x + 1, 2 * y) - a(x, 2 * y + 1); bins(v) = 0
    bins(a(i, j)) += 1 for i in 0..w, j in 0..h`;
  const SIX = `input src: u8[a, b, c, d, e, f]; output out: u8[a, b, c, d, e, f]
    out(i, j, k, l, m, n) = src(i, b - 1 - j, k, l, e - 1 - m, n) + n`;
  const FIXED = 'input src: u8[9]; output out: i32[8]; f(x) = src(x) * 3; out(x) = f(8 - x) - f(x)';
  const SLIDING = `out.split(y, yo, yi, 8).reorder(c, x, yi, yo).parallel(yo).vectorize(c).vectorize(x, 4)
    rows.store_at(out, yo).compute_at(out, yi).vectorize(x, 8)`;

  test.each([
    ['a blur', BLUR, 'auto', [70, 40, 4]],
    ['a sliding blur', BLUR, SLIDING, [70, 40, 3]],
    ['a mirrored blur', blurOf('mirror_image(src)'), 'edge.compute_at(out, y)', [7, 9, 2]],
    ['a blur of a thin mirror', blurOf('mirror_interior(src)'), 'edge.compute_root()', [2, 9, 6]],
    ['a scan', SCAN, 'auto', [40, 20]],
    ['outputs that read one another', SEVERAL, 'auto', [40, 20]],
    ['six dimensions', SIX, 'auto', [9, 3, 2, 3, 4, 2]],
    ['loops vectorized whole', FIXED, 'out.vectorize(x); f.compute_root().unroll(x)', [9]],
  ])('in %s', async (_, source, schedule, shape) => {
    const pipeline = await compile(source, { schedule });
    const args = { src: generate(whole(shape), noise) };
    const wholes = Object.entries(pipeline.runSync(args));
    const random = seededRandom(1);
    for (let round = 0; round < 6; round++) {
      const region = Object.fromEntries(wholes.map(([name, output]) => [name, randomRegion(random, output.shape)]));
      const parts = await pipeline.run(round % 2 ? args : tightWindows(pipeline, args, region), { region });
      for (const [name, output] of wholes) {
        expect(parts[name].shape).toEqual(region[name].shape);
        expect(valuesOf(parts[name])).toEqual(valuesOf(boxOf(output, region[name])));
      }
    }
  });

  test('in a supplied output, and over its own input', async () => {
    const blur = await compile(BLUR);
    const wanted = valuesOf(blur.runSync({ src }).out.crop(RECTANGLE));
    const image = paint(await allocate('u8', src.shape), noise);
    blur.runSync({ src: image, out: image.crop(RECTANGLE) }, { region: RECTANGLE });
    expect(valuesOf(image.crop(RECTANGLE))).toEqual(wanted);
    expect(valuesOf(image.crop(0, 0, 70, 11))).toEqual(valuesOf(boxOf(src, whole([70, 11, 4]))));
    image.dispose();
  });

  test('in a stack', async () => {
    const blur = await compile(BLUR);
    const layers = Array.from({ length: 7 }, (_, c) => generate(whole([20, 9]), (x, y) => noise(x, y, c)));
    const region = { origin: [3, 2, 4], shape: [9, 5, 2] };
    const { out } = blur.runSync({ src: layers }, { region });
    expect(valuesOf(out)).toEqual(valuesOf(generate(region, blurredNoise([20, 9]))));
  });

  test.each([
    [
      [2 ** 30 - 9, 2 ** 30 - 9],
      [2 ** 30 - 49, 2 ** 30 - 14],
    ],
    [
      [40_000, 2 ** 29],
      [0, Math.floor(2 ** 31 / 168)],
    ],
    [
      [40_000, 2 ** 29],
      [0, Math.floor(2 ** 32 / 168)],
    ],
    [
      [2 ** 30 - 9, 50],
      [2 ** 29 - 20, 0],
    ],
  ])('where addresses wrap, in %j at %j', async (size, corner) => {
    const blur = await compile(BLUR);
    const region = { origin: [...corner, 0], shape: [40, 5, 4] };
    const { out } = blur.runSync(tightWindows(blur, { src: { shape: [...size, 4] } }, region), { region });
    expect(valuesOf(out)).toEqual(valuesOf(generate(region, blurredNoise(size))));
  });
});

describe('the forms of a region', () => {
  const THREE = `input src: u8[w, h]; output left: u8[w, h]; output top: i32[w]; output count: i32[]
    left(x, y) = src(x, y); top(x) = x; count() = w * h`;
  const shapesFor = async (region) => {
    const outputs = (await compile(THREE)).runSync({ src: generate(whole([8, 6]), noise) }, { region });
    expect(outputs.count.get()).toBe(48);
    return [outputs.left.shape, outputs.top.shape];
  };

  test.each([
    [{ left: 1, top: 2, width: 3, height: 4 }, [3, 4], [8]],
    [{ top: 5 }, [8, 1], [8]],
    [{ left: 6 }, [2, 6], [2]],
    [{ origin: [1], shape: [2, 3] }, [2, 3], [8]],
    [{ left: { height: 1 } }, [8, 1], [8]],
    [{ left: { left: 8 }, top: { shape: [0] } }, [0, 6], [0]],
    [{}, [8, 6], [8]],
  ])('%j', async (region, ...shapes) => {
    expect(await shapesFor(region)).toEqual(shapes);
  });

  test.each([
    [[1, 2], /option 'region' must be an object/],
    [{ x: 1 }, /no region field 'x'.*left, top, width, height/],
    [{ origin: [1], top: 1 }, /no region field 'top'/],
    [{ origin: 1 }, /must be lists/],
    [{ left: -1 }, /origin\[0\] of the region of 'left', in \[8, 6\], must be a whole number from 0 to 8, but is -1/],
    [{ top: 2, height: 5 }, /shape\[1\] .* from 0 to 4, but is 5/],
    [{ width: 1.5 }, /whole number/],
    [{ shape: [1, 1, 1] }, /too many dimensions/],
    [{ right: { top: 1 } }, /no output 'right'/],
    [{ left: { top: 1 }, top: 1 }, /a region must be an object/],
  ])('%j is refused', (region, message) => expectError(() => shapesFor(region), 'argument', message));
});

describe('what a region needs', () => {
  const huge = { src: { shape: [40_000, 40_000, 4] } };

  test('comes from shapes alone', async () => {
    const { src: need, out } = (await compile(BLUR)).regions(huge, { region: { left: 1, top: 30_000, height: 10 } });
    expect(need).toEqual({ origin: [0, 29_998, 0], shape: [40_000, 14, 4] });
    expect([out.left, out.top, out.width, out.height]).toEqual([1, 30_000, 39_999, 10]);
  });

  test.each([
    ['repeat_edge(src)', 12],
    ['constant_exterior(src, 0)', 12],
    ['mirror_image(src)', 12],
    ['mirror_interior(src)', 12],
    ['repeat_image(src)', 40_000],
  ])('at the ends of %s is %i rows', async (boundary, rows) => {
    const blur = await compile(blurOf(boundary));
    const heights = [{ height: 10 }, { top: 39_990 }].map((region) => blur.regions(huge, { region }).src.height);
    expect(heights).toEqual([rows, rows]);
  });

  test('is nothing for an empty region', async () => {
    expect((await compile(BLUR)).regions(huge, { region: { height: 0 } }).src.shape).toEqual([0, 0, 0]);
  });

  test('is all that is computed', async () => {
    const blur = await compile(BLUR, { schedule: 'rows.compute_root()' });
    const { stages } = blur.trace({ src }, { region: { left: 9, top: 11, width: 3, height: 2 } });
    const computes = Object.fromEntries(stages.map(({ name, computes }) => [name, computes]));
    expect(computes).toMatchObject({ out: 3 * 2 * 4, rows: 3 * 6 * 4 });
  });

  test('is all that is copied', async () => {
    const data = new Uint8Array(src.data);
    const starts = [];
    data.subarray = (begin, end) => (starts.push(begin, end), src.data.subarray(begin, end));
    (await compile(BLUR)).runSync({ src: { ...src, data } }, { region: { top: 11, height: 6 } });
    expect(starts).toEqual([9 * 280, 19 * 280]);
  });
});

describe('a window', () => {
  const windowAt = (origin, shape) => ({ pixels: boxOf(src, { origin, shape }), origin, shape: src.shape });

  test('that is too small is refused before anything is written', async () => {
    const blur = await compile(BLUR);
    const out = { data: new Uint8Array(37 * 6 * 4).fill(7), width: 37, height: 6 };
    await expectError(
      () => blur.run({ src: windowAt([7, 9, 0], [41, 9, 4]), out }, { region: RECTANGLE }),
      'bounds',
      /'src' .* window\n.* needed is \[7..=47, 9..=18, 0..=3\], .* supplied is \[7..=47, 9..=17, 0..=3\]/,
    );
    await expectError(() => blur.run({ src: windowAt([0, 1, 0], [70, 39, 4]) }), 'bounds', /outside its window/);
    expect(new Set(out.data)).toEqual(new Set([7]));
  });

  test.each([
    [{ origin: [60, 0] }, /shape\[0\] of the window of 'src', in \[70, 40, 4\], .* from 0 to 10, but is 20/],
    [{ origin: undefined }, /the origin of 'src' must be a list/],
    [{ shape: [70, 40] }, /the shape of 'src' must be \[w, h, ch\]/],
    [{ pixels: 5 }, /'src' must be a buffer/],
  ])('with %j is refused', async (change, message) => {
    const args = { src: { ...windowAt([0, 0, 0], [20, 20, 4]), ...change } };
    await expectError(async () => (await compile(BLUR)).run(args, { region: RECTANGLE }), 'argument', message);
  });
});

test('a region is refused whenever the whole would be', async () => {
  const shift = await compile('input src: u8[w]; output out: u8[w]; out(x) = src(x + 1)');
  await expectError(() => shift.run({ src: new Uint8Array(9) }, { region: { width: 2 } }), 'bounds', /its extents/);
});

test('moving or resizing a region compiles nothing, and whole runs keep their code', async () => {
  const blur = await compile(`${BLUR} // unseen`);
  const { wasm } = blur.explain({ src });
  blur.runSync({ src }, { region: RECTANGLE });
  expect(blur.timings.compile).toBeGreaterThan(0);
  const random = seededRandom(2);
  for (let round = 0; round < 30; round++) {
    const region = randomRegion(random, [70, 40]);
    blur.runSync(round % 2 ? { src } : tightWindows(blur, { src }, region), { region });
    expect(blur.timings.compile).toBe(0);
  }
  expect(blur.explain({ src }).wasm).toEqual(wasm);
  expect(blur.explain({ src }, { region: RECTANGLE }).wasm).not.toEqual(wasm);
});

test.each(['out.vectorize(x)', 'out.unroll(y)'])('a part is refused for %s, as the whole is', async (schedule) => {
  const pipeline = await compile('input src: u8[w, h]; output out: u8[w, h]; out(x, y) = src(x, y)', { schedule });
  const args = { src: { data: new Uint8Array(64), width: 8, height: 8 } };
  const refusal = { code: 'schedule', message: expect.stringContaining('no constant bound') };
  await expect(pipeline.run(args, { region: { top: 1, height: 2 } })).rejects.toMatchObject(refusal);
  await expect(pipeline.stream(args).next()).rejects.toMatchObject(refusal);
  await expect(pipeline.run(args)).rejects.toMatchObject(refusal);
});

test.each(['vectorize(c).vectorize(x, 64)', 'unroll(c); first.compute_at(rows, c).unroll(x, 64)'])(
  'a part that loosens the bound of %s is not refused for a limit',
  async (loops) => {
    const source = `input src: u8[w, h, 4]; output out: i32[w, h, 4]
    first(x, y, c) = src(x, y, c)
    rows(x, y, c) = first(x, y, c) + 1
    out(x, y, c) = rows(x, y, c) * 2`;
    const schedule = `out.split(c, c, ci, 16).fuse(ci, c, both)
    rows.compute_at(out, both).store_root().${loops}`;
    const pipeline = await compile(source, { schedule });
    const pixel = { data: Uint8Array.of(1, 2, 3, 4), width: 1, height: 1 };
    expect(valuesOf(pipeline.runSync({ src: pixel }).out)).toEqual([4, 6, 8, 10]);
    const region = { origin: [0, 0, 1], shape: [1, 1, 2] };
    expect(valuesOf(pipeline.runSync({ src: pixel }, { region }).out)).toEqual([6, 8]);
  },
);
