import vm from 'node:vm';
import { allocate, compile } from 'ambrotype';
import { MARK, coordinates, indexOf, interleaved, marked, paint, picture, seededRandom, valuesOf } from './helpers.js';

const mark = await compile(MARK);
const GUARD = 0xa5;

describe('images', () => {
  test.each([1, 2, 3, 4, 5])('%i channels come from the length', async (channels) => {
    const { out } = await mark.run({ src: { data: interleaved(19, 7, channels).data, width: 19, height: 7 } });
    expect(valuesOf(out)).toEqual(marked([19, 7, channels], picture));
    expect(out.stride).toEqual(channels <= 4 ? [channels, 19 * channels, 1] : [1, 19, 19 * 7]);
  });

  test.each([
    ['Uint8ClampedArray', (data) => Uint8ClampedArray.from(data)],
    ['a Buffer at an odd offset', (data) => Buffer.concat([Buffer.alloc(3), data]).subarray(3)],
    ['an array from another realm', (data) => vm.runInNewContext('Uint8ClampedArray').from(data)],
    ['shared memory', (data) => Object.assign(new Uint8Array(new SharedArrayBuffer(data.length)), data)],
  ])('the data may be %s', (_, convert) => {
    const { out } = mark.runSync({ src: { data: convert(interleaved(9, 5, 4).data), width: 9, height: 5 } });
    expect(valuesOf(out)).toEqual(marked([9, 5, 4], picture));
  });

  test('one channel fits two dimensions, as input and as output', async () => {
    const swap = await compile('input src: u8[w, h]; output out: u8[h, w]; out(x, y) = src(y, x)');
    const out = { data: new Uint8Array(6), width: 2, height: 3 };
    await swap.run({ src: { data: Uint8Array.of(1, 2, 3, 4, 5, 6), width: 3, height: 2 }, out });
    expect([...out.data]).toEqual([1, 4, 2, 5, 3, 6]);
  });

  test('an image of no pixels gives an empty result', async () => {
    const { out } = await mark.run({ src: { data: new Uint8Array(), width: 0, height: 5 } });
    expect([out.shape, out.data.length]).toEqual([[0, 5, 4], 0]);
  });
});

test.each([
  ['u8', Uint8Array, [0, 255]],
  ['i8', Int8Array, [-128, 127]],
  ['u16', Uint16Array, [0, 65535]],
  ['i16', Int16Array, [-32768, 32767]],
  ['u32', Uint32Array, [0, 2 ** 32 - 1]],
  ['i32', Int32Array, [-(2 ** 31), 2 ** 31 - 1]],
  ['u64', BigUint64Array, [0n, 2n ** 64n - 1n]],
  ['i64', BigInt64Array, [-(2n ** 63n), 2n ** 63n - 1n]],
  ['f32', Float32Array, [-0, 2 ** 127]],
  ['f64', Float64Array, [-Infinity, 0.1]],
])('%s keeps its extremes in arrays, gapped outputs and params', async (type, Values, [least, most]) => {
  const pipeline =
    await compile(`input src: ${type}[n]; param p: ${type}; output out: ${type}[n]; output same: ${type}[]
    out(x) = src(x); same() = p`);
  const data = Values.of(most, most, most);
  for (const p of [least, most]) {
    const { same } = await pipeline.run({ src: Values.of(least, least), p, out: { data, shape: [2], stride: [2] } });
    expect([...data, same.get()]).toEqual([least, most, least, p]);
  }
});

test('a stride of 0 repeats an input', async () => {
  const { out } = await mark.run({ src: { data: Uint8Array.of(9, 8, 7), shape: [21, 4, 3], stride: [0, 0, 1] } });
  expect(valuesOf(out)).toEqual(marked([21, 4, 3], (x, y, c) => 9 - c));
});

test('a result is the input of the next run, through its views too', async () => {
  const first = (await mark.run({ src: interleaved(20, 9, 3) })).out;
  const view = first.crop(2, 1, 17, 6).flip('x').transpose();
  const { out } = await mark.run({ src: view });
  expect(valuesOf(out)).toEqual(marked([6, 17, 3], (x, y, c) => first.get(18 - y, 1 + x, c)));
});

/** A view with its dimensions in any order and direction, and with gaps, amid guard bytes. */
async function randomView(random, shape) {
  const stride = [];
  let offset = random(9);
  let size = [1, 1, 1, 2, 300][random(5)];
  for (const unplaced = [0, 1, 2]; unplaced.length > 0;) {
    const [dimension] = unplaced.splice(random(unplaced.length), 1);
    const extent = Math.max(shape[dimension], 1);
    stride[dimension] = random(4) === 0 ? -size : size;
    if (stride[dimension] < 0) offset += (extent - 1) * size;
    size = size * extent + [0, 0, 1, 301][random(4)];
  }
  const memory = random(2) === 0 ? await allocate('u8', [size + 20]) : { data: new Uint8Array(size + 20) };
  memory.data.fill(GUARD);
  return { data: memory.data, shape, stride, offset };
}

test('any layout works as input and as output, and no gap is written', async () => {
  const random = seededRandom(1);
  for (let trial = 0; trial < 120; trial++) {
    const shape = [[0, 1, 2, 17, 70][random(5)], [1, 2, 5][random(3)], [1, 3, 4, 5][random(4)]];
    const src = paint(await randomView(random, shape));
    const out = await randomView(random, shape);
    const srcBefore = Buffer.from(src.data);
    const expected = Buffer.from(out.data);
    const values = marked(shape, picture);
    coordinates(shape).forEach((point, index) => (expected[indexOf(out, point)] = values[index]));

    const result = trial % 2 === 0 ? await mark.run({ src, out }) : mark.runSync({ src, out });
    const layouts = { shape, src: src.stride, out: out.stride };
    const seen = { isRight: expected.equals(out.data), isInputIntact: srcBefore.equals(src.data), ...layouts };
    expect(seen).toEqual({ isRight: true, isInputIntact: true, ...layouts });
    expect(valuesOf(result.out)).toEqual(values);
  }
});

test('a buffer of many pieces is copied whole, flipped and padded', async () => {
  const copy = await compile('input src: u8[w, h]; output out: u8[w, h]; out(x, y) = src(x, y)');
  const [width, height, pitch] = [1500, 1700, 1903];
  const data = new Uint8Array(pitch * height).map((_, index) => index % 251);
  const view = (array) => ({ data: array, shape: [width, height], stride: [1, -pitch], offset: pitch * (height - 1) });
  const out = view(new Uint8Array(data.length));
  await copy.run({ src: view(data), out });
  expect(
    Buffer.compare(
      out.data,
      data.map((value, index) => (index % pitch < width ? value : 0)),
    ),
  ).toBe(0);
});

describe('stacks', () => {
  const WEIGH = `input frames: u8[w, h, ch, n]; output out: i32[w, h, ch]
    out(x, y, c) = sum((k + 1) * frames(x, y, c, k) for k in 0..n)`;

  test('layers may differ in form and layout', async () => {
    const layer = (k) => (x, y, c) => picture(x + k, y, c);
    const frames = [
      { data: interleaved(40, 3, 3, layer(0)).data, width: 40, height: 3 },
      paint(await allocate('u8', [40, 3, 3], { layout: 'planar' }), layer(1)),
      paint((await allocate('u8', [50, 9, 3])).crop(4, 2, 40, 3).flip(), layer(2)),
      [0, 1, 2].map((c) => ({ data: interleaved(40, 3, 1, (x, y) => layer(3)(x, y, c)).data, width: 40, height: 3 })),
    ];
    const expected = coordinates([40, 3, 3]).map((at) =>
      frames.reduce((sum, _, k) => sum + (k + 1) * layer(k)(...at), 0),
    );
    expect(valuesOf((await (await compile(WEIGH)).run({ frames })).out)).toEqual(expected);
  });

  test('an empty stack has no extent', async () => {
    expect((await (await compile(WEIGH)).run({ frames: [] })).out.shape).toEqual([0, 0, 0]);
  });

  test('an output may be a stack', async () => {
    const planes = [0, 1, 2].map(() => ({ data: new Uint8Array(35), width: 7, height: 5 }));
    const { out } = await mark.run({ src: interleaved(7, 5, 3), out: planes });
    expect(planes.flatMap(({ data }) => [...data])).toEqual(marked([7, 5, 3], picture));
    expect(valuesOf(out)).toEqual(marked([7, 5, 3], picture));
  });
});

describe.each([
  ['ordinary memory', async (length) => new Uint8Array(length)],
  ['allocated memory', async (length) => (await allocate('u8', [length])).data],
])('overlap in %s', (_, makeArray) => {
  test.each([0, 4, -132])('an output may lie %i bytes from its input', async (distance) => {
    const src = paint({ data: await makeArray(2000), shape: [33, 9, 4], stride: [4, 132, 1], offset: 200 });
    const { out } = await mark.run({ src, out: { ...src, offset: 200 + distance } });
    expect(valuesOf(out)).toEqual(marked([33, 9, 4], picture));
  });

  test('two outputs may interleave in one array', async () => {
    const pair = await compile('output even: u8[20]; output odd: u8[20]; even(x) = 2 * x; odd(x) = 2 * x + 1');
    const data = await makeArray(40);
    await pair.run({ even: { data, shape: [20], stride: [2] }, odd: { data, shape: [20], stride: [2], offset: 1 } });
    expect([...data]).toEqual([...data.keys()]);
  });
});
