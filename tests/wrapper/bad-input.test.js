import { allocate, compile } from 'ambrotype';
import { MARK, expectError, interleaved, marked, picture, valuesOf } from './helpers.js';

const mark = await compile(MARK);
const good = () => interleaved(6, 4, 3);
const bytes = (length) => new Uint8Array(length);

// Whatever was refused, the next call works.
afterEach(async () => {
  expect(valuesOf((await mark.run({ src: good() })).out)).toEqual(marked([6, 4, 3], picture));
  expect(valuesOf(mark.runSync({ src: good() }).out)).toEqual(marked([6, 4, 3], picture));
});

function detached(data) {
  structuredClone(data.buffer, { transfer: [data.buffer] });
  return data;
}

const BAD_BUFFERS = [
  ['null', null, /must be a buffer/],
  ['a number', 3, /must be a buffer.*is 3/],
  ['a path', 'photo.png', /must be a buffer.*"photo.png"/],
  ['an ArrayBuffer', new ArrayBuffer(72), /is an ArrayBuffer/],
  ['a DataView', new DataView(new ArrayBuffer(72)), /is a DataView/],
  ['an empty object', {}, /must be a buffer/],
  ['a list of numbers', [1, 2, 3], /Uint8Array.*\[1, 2, 3\]/],
  ['a bare array for three dimensions', bytes(72), /\[w, h, ch\].*\[72\]/],
  ['no data', { width: 6, height: 4 }, /data.*undefined/],
  ['data that is a list', { ...good(), data: Array(72).fill(0) }, /u8.*an Array/],
  ['the wrong element type', { ...good(), data: new Int8Array(72) }, /u8.*an Int8Array/],
  ['a short image', { data: bytes(71), width: 6, height: 4, channels: 3 }, /needs 72.*has 71/],
  ['a long image', { data: bytes(96), width: 6, height: 4, channels: 3 }, /needs 72.*has 96/],
  ['a length that no channel count gives', { data: bytes(70), width: 6, height: 4 }, /multiple of 24.*has 70/],
  ['a detached image', { data: detached(bytes(72)), width: 6, height: 4 }, /detached/],
  ['a negative width', { data: bytes(72), width: -6, height: -4 }, /shape.*whole numbers/],
  ['a fractional width', { data: bytes(72), width: 4.5, height: 4 }, /shape.*4\.5/],
  ['a width as text', { data: bytes(72), width: '6', height: 4 }, /shape.*"6"/],
  ['no height', { data: bytes(72), width: 6 }, /shape.*undefined/],
  ["sharp's info with short data", { data: bytes(7), info: { width: 6, height: 4, channels: 3 } }, /needs 72/],
  ['too few dimensions', { data: bytes(72), shape: [18, 4], stride: [1, 18] }, /\[w, h, ch\].*\[18, 4\]/],
  ['a NaN extent', { ...good(), shape: [NaN, 4, 3] }, /shape.*NaN/],
  ['an extent past 32 bits', { ...good(), shape: [2 ** 32 + 6, 4, 3], stride: [0, 0, 0] }, /shape.*2147483647/],
  ['a shape with holes', { ...good(), shape: Array(3) }, /shape/],
  ['no strides', { data: bytes(72), shape: [6, 4, 3] }, /stride.*undefined/],
  ['too few strides', { ...good(), stride: [3, 18] }, /stride.*3 integers/],
  ['a fractional stride', { ...good(), stride: [2.5, 18, 1] }, /stride.*2\.5/],
  ['strides that pass the end', { ...good(), stride: [3, 19, 1] }, /0 to 74.*has 72/],
  ['strides that pass the start', { ...good(), stride: [3, -18, 1] }, /-54 to/],
  ['strides that wrap at 32 bits', { ...good(), stride: [3, 2 ** 32 + 18, 1] }, /has 72/],
  ['an offset that passes the end', { ...good(), offset: 1 }, /1 to 72/],
  ['a negative offset', { ...good(), offset: -1 }, /-1 to 70/],
  ['a fractional offset', { ...good(), offset: 0.5 }, /offset.*0\.5/],
  [
    'a ragged stack',
    [6, 6, 5].map((width) => ({ data: bytes(width * 4), width, height: 4 })),
    /\[2\].*\[6, 4\].*\[5, 4\]/,
  ],
  ['a stack with a hole', Array(3), /\[0\] must be a buffer/],
];

describe.each(['src', 'out'])('%s is refused if it is', (name) => {
  test.each(BAD_BUFFERS)('%s', async (_, buffer, message) => {
    const args = { src: good(), [name]: buffer };
    const error = await expectError(() => mark.run(args), 'argument', message);
    expect(error.message).toContain(`'${name}'`);
    await expectError(() => mark.runSync(args), 'argument', message);
    await expectError(() => mark.explain(args), 'argument', message);
    await expectError(() => mark.tune(args), 'argument', message);
  });

  test('disposed, even once its memory has a new owner', async () => {
    const buffer = await allocate('u8', [6, 4, 3]);
    const forms = [buffer, buffer.flip(), { ...buffer }, { ...buffer, data: buffer.data.subarray(0) }];
    buffer.dispose();
    const heir = await allocate('u8', [6, 4, 3]);
    for (const form of forms) {
      await expectError(() => mark.run({ src: good(), [name]: form }), 'argument', /has been disposed/);
    }
    expect(Math.max(...heir.data)).toBe(0);
  });

  test('an array that reaches past its allocation', async () => {
    const { data } = await allocate('u8', [8]);
    const overlong = { ...good(), data: new Uint8Array(data.buffer, data.byteOffset, 72) };
    await expectError(() => mark.run({ src: good(), [name]: overlong }), 'argument', /outside/);
  });

  test('detached while its run waits', async () => {
    const args = { src: good(), out: good() };
    const running = mark.run(args);
    detached(args[name].data);
    await expectError(() => running, 'argument', /detached/);
  });
});

test.each([
  ['no object', 7, /arguments must be an object/],
  ['a list', [good()], /arguments must be an object/],
  ['a missing input', {}, /input 'src' \(u8\[w, h, ch\]\) is missing/],
  ['an unknown name', { src: good(), source: good() }, /no argument 'source'.*src, out/],
  ['an output of the wrong shape', { src: good(), out: interleaved(4, 6, 3) }, /\[6, 4, 3\].*\[4, 6, 3\]/],
  ['an output with a stride of 0', { src: good(), out: { ...good(), stride: [3, 0, 1] } }, /overlaps itself/],
  ['an output whose rows overlap', { src: good(), out: { ...good(), stride: [3, 17, 1] } }, /overlaps itself/],
])('a run is refused for %s', async (_, args, message) => {
  await expectError(() => mark.run(args), 'argument', message);
});

test('outputs may not overlap each other', async () => {
  const pair = await compile('output a: u8[4]; output b: u16[2]; a(x) = 1; b(x) = 2');
  const a = bytes(8);
  await expectError(
    () => pair.run({ a: a.subarray(1, 5), b: new Uint16Array(a.buffer, 4) }),
    'argument',
    /'a' and 'b'/,
  );
  expect(Math.max(...a)).toBe(0);
});

describe('params', () => {
  const SOURCE = `param gain: f32 = 0.1 in 0..=0.1; param part: f32 = 0 in 0..1; param level: u8 = 3
    param count: i32 = 0; param wide: u64 = 0; param on: bool = true
    output out: f64[]; out() = on ? f64(gain) + f64(part) + f64(level + count) + f64(wide) : 0`;

  test.each([
    [{ gain: 0.2 }, /'gain' must be in 0\.\.=0\.1.*0\.2/],
    [{ gain: NaN }, /'gain'.*NaN/],
    [{ gain: '0' }, /'gain' must be a number.*"0"/],
    [{ gain: null }, /'gain'.*null/],
    [{ part: 1 }, /in 0\.\.1,/],
    [{ part: 1 - 1e-12 }, /in 0\.\.1,/],
    [{ level: 256 }, /'level'.*0 to 255/],
    [{ level: -1 }, /'level'.*0 to 255/],
    [{ count: 1.5 }, /'count'.*integer/],
    [{ count: 2 ** 31 }, /'count'.*2147483647/],
    [{ wide: 2 ** 60 }, /'wide'.*bigint/],
    [{ wide: 2n ** 64n }, /'wide'/],
    [{ on: 'false' }, /true or false/],
  ])('%p is refused', async (args, message) => {
    await expectError(async () => (await compile(SOURCE)).run(args), 'argument', message);
  });

  test('the end of a range is allowed though f32 rounds it up, and undefined is the default', async () => {
    const { out } = await (await compile(SOURCE)).run({ gain: 0.1, level: undefined, wide: 5 });
    expect(out.get()).toBe(Math.fround(0.1) + 3 + 5);
  });

  test("a name that every object inherits is not taken for the caller's", async () => {
    const pipeline = await compile('param valueOf: i32 = 4; output __proto__: i32[]; __proto__() = valueOf');
    expect(Object.entries(await pipeline.run({})).map(([name, out]) => [name, out.get()])).toEqual([['__proto__', 4]]);
  });
});

describe("the program's own checks", () => {
  test('a read past an input gives both regions, and nothing is written', async () => {
    const shift = await compile('input src: u8[n]\noutput out: u8[n]\nout(x) = src(x + 3)');
    const out = bytes(50).fill(9);
    const error = await expectError(() => shift.run({ src: bytes(50), out }), 'bounds', /src/);
    expect(error.message).toMatch(/5[23]/);
    expect(error.message).not.toMatch(/\{\d+\}/);
    expect(out.every((value) => value === 9)).toBe(true);
  });

  test('a failed require gives its text and its line', async () => {
    const pipeline = await compile('param n: i32\nrequire(n > 1, "needs {0} two")\noutput out: u8[n]\nout(x) = x');
    expect(await expectError(() => pipeline.run({ n: 1 }), 'require', /needs \{0\} two/)).toMatchObject({ line: 2 });
  });
});

describe('running out of memory', () => {
  test.each([
    ['u8', [2 ** 16, 2 ** 16]],
    ['f64', [2 ** 31 - 1, 2 ** 31 - 1, 2 ** 31 - 1]],
  ])('in allocate(%s, %p)', async (type, shape) => {
    await expectError(() => allocate(type, shape), 'memory', /bytes/);
  });

  test('for an output', async () => {
    const pipeline = await compile('param n: i32; output out: f64[n, n]; out(x, y) = x + y');
    await expect(pipeline.run({ n: 30_000 })).rejects.toMatchObject({ code: expect.stringMatching(/memory|limit/) });
    expect((await pipeline.run({ n: 3 })).out.get(2, 2)).toBe(4);
  });

  test.each([1, 2])('for a stage, on %i threads', async (threads) => {
    const source = 'param n: i32; output out: f64[2]; big(x, y) = f64(x) * f64(y); out(x) = big(x * n, x * n)';
    const pipeline = await compile(source, { schedule: 'big.compute_root()', threads, offload: 'always' });
    await expect(pipeline.run({ n: 30_000 })).rejects.toMatchObject({ code: expect.stringMatching(/memory|limit/) });
    expect((await pipeline.run({ n: 3 })).out.get(1)).toBe(9);
  });
});

test.each([
  [() => compile(undefined), /source must be a string/],
  [() => compile(Buffer.from(MARK)), /source must be a string/],
  [() => compile(MARK, null), /options must be an object/],
  [() => compile(MARK, { thread: 2 }), /no option 'thread'.*threads/],
  [() => compile(MARK, { threads: 0 }), /'threads'.*at least 1/],
  [() => compile(MARK, { threads: 1.5 }), /'threads'/],
  [() => compile(MARK, { schedule: 3 }), /'schedule'/],
  [() => compile(MARK, { target: 'gpu' }), /'wasm' or 'webgpu'/],
  [() => compile(MARK, { constants: [1] }), /'constants'/],
  [() => compile(MARK, { constants: { n: '3' } }), /constant 'n'/],
  [() => compile(MARK, { constants: { n: NaN } }), /constant 'n'/],
  [() => mark.run({ src: good() }, { abort: true }), /no option 'abort'/],
  [() => mark.run({ src: good() }, { signal: new AbortController() }), /an AbortSignal/],
  [() => mark.runSync({ src: good() }, { onProgress: true }), /a function/],
  [() => mark.tune({ src: good() }, { budgetMs: -1 }), /'budgetMs'/],
  [() => allocate('uint8', [1]), /type must be one of u8/],
  [() => allocate('u8', 4), /shape/],
  [() => allocate('u8', [-1]), /shape/],
  [() => allocate('u8', Array(7).fill(1)), /at most 6/],
  [() => allocate('u8', [1], { layout: 'tiled' }), /'interleaved' or 'planar'/],
])('a bad call is refused: %#', async (action, message) => {
  await expectError(action, 'argument', message);
});

test('a thousand bad programs in a row are each placed', async () => {
  for (let index = 0; index < 1000; index++) {
    const error = await expectError(() => compile(`output out: u8[${index}]\nout(x) = x +* 1`), 'syntax', /\^/);
    expect([error.name, error.line, error.column]).toEqual(['AmbrotypeError', 2, 13]);
  }
});

test('a program that nests without end is past a limit', async () => {
  await expectError(() => compile(`output out: u8[1]; out(x) = ${'('.repeat(200_000)}x`), 'limit', /./);
});
