import { compile } from 'ambrotype';
import { loadHeap } from '../../dist/targets/wasm/heap.js';
import { expectError, valuesOf } from '../wrapper/helpers.js';
import { blurOf, boxOf, generate, noise, whole } from './helpers.js';

const BLUR = blurOf();
const SHAPE = [30, 50, 4];
const ROW_BYTES = 120;

function sourceOf(shape, read = (region) => generate(region, noise)) {
  const asked = [];
  return { shape, asked, read: (region) => (asked.push(region), read(region)) };
}

async function collect(stream) {
  const strips = [];
  for await (const strip of stream) strips.push(strip);
  return strips;
}

/** Gives the strips, once they have covered each output with the bits of a whole run. */
async function expectSameAsWhole(source, src, options, others = {}) {
  const pipeline = await compile(source);
  const strips = await collect(pipeline.stream({ src, ...others }, options));
  const wholes = pipeline.runSync({ src: generate(whole(src.shape), noise), ...others });
  const wanted = pipeline.regions({ src, ...others }, { region: options.region });
  for (const [name, output] of Object.entries(wholes)) {
    const seen = strips.flatMap(({ outputs, regions }) => {
      expect(valuesOf(outputs[name])).toEqual(valuesOf(boxOf(output, regions[name])));
      return valuesOf(outputs[name]);
    });
    expect(seen.sort()).toEqual(valuesOf(boxOf(output, wanted[name])).sort());
  }
  return strips;
}

const spans = (regions, axis = 1) => regions.map(({ origin, shape }) => [origin[axis], origin[axis] + shape[axis]]);

describe('a stream has the bits of a whole run', () => {
  test.each(['repeat_edge(src)', 'mirror_image(src)'])('and reads each row of %s once, in order', async (boundary) => {
    const src = sourceOf(SHAPE);
    const strips = await expectSameAsWhole(blurOf(boundary), src, { rows: 16 });
    expect(spans(strips.map(({ regions }) => regions.out)).join(' ')).toBe('0,16 16,32 32,48 48,50');
    expect(spans(src.asked).join(' ')).toBe('0,18 18,34 34,50');
  });

  test('and asks for whole pixels and rows, though the program skips some', async () => {
    const src = sourceOf(SHAPE);
    const source = `input src: u8[w, h, 4]; output out: u8[w div 2, h]
      out(x, y) = (src(2 * x, y, 0) + src(2 * x, y, 1)) div 2`;
    await expectSameAsWhole(source, src, { rows: 25 });
    expect(src.asked.map(({ shape }) => shape.join())).toEqual(['30,25,4', '30,25,4']);
  });

  test('in strips that fit the budget', async () => {
    const strips = await expectSameAsWhole(BLUR, sourceOf(SHAPE), { budgetBytes: 2 * (10 + 14) * ROW_BYTES });
    expect(strips.map(({ outputs }) => outputs.out.height)).toEqual([11, 10, 10, 10, 9]);
  });

  test('within a region', async () => {
    const src = sourceOf(SHAPE);
    await expectSameAsWhole(BLUR, src, { rows: 1, region: { left: 5, top: 20, width: 9, height: 3 } });
    expect([spans(src.asked).join(' '), spans(src.asked, 0).join(' ')]).toEqual([
      '18,23 23,24 24,25',
      '3,16 3,16 3,16',
    ]);
  });

  test('with a table, a param and outputs of two heights', async () => {
    const source = `input src: u8[w, h]; input lut: u8[256]; param gain: i32
      output full: u8[w, h]; output half: i32[w, h div 2]
      full(x, y) = lut(src(x, y)); half(x, y) = gain * (src(x, 2 * y) + src(x, 2 * y + 1))`;
    const src = sourceOf([20, 23]);
    await expectSameAsWhole(source, src, { rows: 3 }, { lut: generate(whole([256]), noise), gain: 3 });
    expect(src.asked.reduce((rows, { height }) => rows + height, 0)).toBe(23);
  });

  test.each([
    ['flips', '[w, h]', 'src(x, h - 1 - y)', 1, '7,12 2,7 0,2'],
    ['turns', '[h, w]', 'src(y, x)', 0, '0,5 5,9'],
    ['skips rows', '[w, h div 2]', 'src(x, 2 * y)', 1, '0,9 10,11'],
    ['needs everything', '[w, h]', 'src(x, y) - minimum(src(x, j) for j in 0..h)', 1, '0,12'],
  ])('for a program that %s', async (_, extents, value, axis, asked) => {
    const src = sourceOf([9, 12]);
    await expectSameAsWhole(`input src: u8[w, h]; output out: u8${extents}; out(x, y) = ${value}`, src, { rows: 5 });
    expect(spans(src.asked, axis).join(' ')).toBe(asked);
  });

  test('along another dimension, from stacks', async () => {
    const read = ({ origin, shape }) =>
      Array.from({ length: shape[2] }, (_, k) => generate(whole([6, 5]), (x, y) => noise(x, y, origin[2] + k)));
    const src = sourceOf([6, 5, 12], read);
    const source =
      'input src: u8[w, h, n]; output out: i32[w, h, n - 1]; out(x, y, t) = src(x, y, t + 1) - src(x, y, t)';
    await expectSameAsWhole(source, src, { rows: 4, dimension: 2 });
    expect(spans(src.asked, 2).join(' ')).toBe('0,5 5,9 9,12');
  });

  test('in one dimension, from a source that reuses its array', async () => {
    const array = new Uint8Array(40);
    const read = async (region) => (array.set(generate(region, noise).data), array.subarray(0, region.width));
    const source = 'input src: u8[n]; output out: i32[n - 3]; out(x) = src(x) - src(x + 3)';
    expect(await expectSameAsWhole(source, sourceOf([100], read), { rows: 30 })).toHaveLength(4);
  });

  test('which is nothing for an empty image', async () => {
    expect(await expectSameAsWhole(BLUR, sourceOf([30, 0, 4]), {})).toEqual([]);
  });
});

describe('a stream that ends early leaves no memory behind', () => {
  const failure = new Error('the disk is gone');
  const failsLater = (wrong) => sourceOf(SHAPE, (region) => (region.top > 0 ? wrong(region) : generate(region, noise)));
  let blur;
  let firstFree;
  const findFirstFree = async () => {
    const heap = await loadHeap();
    const addresses = [64, 2000, 1 << 20].map((bytes) => heap.allocate(bytes, 'a probe'));
    for (const address of addresses) heap.free(address);
    return addresses;
  };
  beforeEach(async () => {
    blur = await compile(BLUR, { threads: 1 });
    firstFree = await findFirstFree();
  });
  afterEach(async () => expect(await findFirstFree()).toEqual(firstFree));

  test('when its consumer stops', async () => {
    const src = sourceOf(SHAPE);
    const stream = blur.stream({ src }, { rows: 16 });
    await stream.next();
    expect(await findFirstFree()).not.toEqual(firstFree);
    await stream.return();
    expect(src.asked).toHaveLength(1);
  });

  test('when its source fails', async () => {
    const src = failsLater(() => Promise.reject(failure));
    await expect(collect(blur.stream({ src }, { rows: 16 }))).rejects.toBe(failure);
  });

  test.each([
    [
      () => generate(whole([30, 15, 4]), noise),
      /'src' read at \[0, 18, 0\] must be \[30, 16, 4\], but is \[30, 15, 4\]/,
    ],
    [(region) => generate(region, noise, Float32Array), /the data of 'src' must be u8/],
    [() => undefined, /'src' must be a buffer/],
  ])('when its source gives the wrong thing (%#)', (wrong, message) =>
    expectError(() => collect(blur.stream({ src: failsLater(wrong) }, { rows: 16 })), 'argument', message),
  );

  test('when it is aborted while its source has stalled', async () => {
    const controller = new AbortController();
    const src = failsLater(() => new Promise(() => setTimeout(() => controller.abort(failure))));
    await expect(collect(blur.stream({ src }, { rows: 16, signal: controller.signal }))).rejects.toBe(failure);
  });

  test('when each strip needs more than can fit', async () => {
    const src = sourceOf([40_000, 40_000, 4]);
    const wrapped = await compile(blurOf('repeat_image(src)'));
    for (const options of [{}, { rows: 8 }]) {
      await expectError(() => collect(wrapped.stream({ src }, options)), 'memory', /all \[40000, 40000, 4\] of 'src'/);
    }
    expect(src.asked).toEqual([]);
  });

  test.each([
    [{}, { rows: 0 }, /'rows' must be a whole number, at least 1/],
    [{}, { dimension: 3 }, /'dimension' must be less than 3/],
    [{}, { height: 3 }, /no option 'height'/],
    [{ out: new Uint8Array(1) }, {}, /'out' cannot be supplied/],
    [{ src: { shape: SHAPE, read: 1 } }, {}, /'read' of 'src' must be a function/],
    [{ src: { read() {} } }, {}, /the shape of 'src'/],
  ])('when it is given %j and %j', (args, options, message) =>
    expectError(() => collect(blur.stream({ src: sourceOf(SHAPE), ...args }, options)), 'argument', message),
  );
});

test('by default, strips grow with the margins that they need', async () => {
  const source =
    'input src: u8[w, h]; output out: u8[w div 4096, h - 40]; out(x, y) = src(4096 * x, y + 40) - src(0, y)';
  const read = ({ shape }) => ({ data: new Uint8Array(shape[0]), shape, stride: [1, 0] });
  const [{ outputs }] = await collect((await compile(source)).stream({ src: sourceOf([2 ** 19, 50], read) }));
  expect(outputs.out.shape).toEqual([128, 10]);
});

test('progress runs over the whole stream', async () => {
  const fractions = [];
  const onProgress = (fraction) => fractions.push(fraction);
  await collect((await compile(BLUR)).stream({ src: sourceOf(SHAPE) }, { rows: 20, onProgress }));
  expect(fractions).toEqual(fractions.toSorted());
  expect(fractions).toEqual(expect.arrayContaining([0.4, 0.8, 1]));
});
