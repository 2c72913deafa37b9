// WGSL has no narrow storage, and its own ideas of division, shifts and casts.

import { compile } from 'ambrotype';
import { MARK, coordinates, interleaved, marked, paint, picture, valuesOf } from '../wrapper/helpers.js';
import { expectSameAsWasm } from './helpers.js';

const I32_EDGES = [0, 1, -1, 2, -2, 7, -7, 31, 32, 33, 255, -256, 2 ** 31 - 1, -(2 ** 31), 1 - 2 ** 31];

test.each([1, 2, 3, 4, 5])('rows of %i bytes a pixel are whole at every width', async (channels) => {
  const pipeline = await compile(MARK, { target: 'webgpu' });
  for (const width of [1, 2, 3, 4, 5, 7, 17, 66]) {
    const { out } = await pipeline.run({ src: interleaved(width, 3, channels) });
    expect(valuesOf(out)).toEqual(marked([width, 3, channels], picture));
  }
});

test('signed and 16-bit elements keep their sign, at lengths that fill no word', async () => {
  const source = `
    input bytes: i8[n]; input shorts: i16[n]; input levels: u16[n, 1, 3]
    output a: i16[n]; output b: i8[n]; output c: u16[n, 1, 3]; output d: i8[]
    a(x) = bytes(x) * 300
    b(x) = shorts(x) >> 7
    c(x, y, k) = levels(x, y, 2 - k) + bytes(x)
    d() = bytes(n - 1)`;
  for (const n of [1, 2, 3, 5]) {
    const bytes = Int8Array.from([-128, 127, -1, 3, -77].slice(0, n));
    const shorts = Int16Array.from([-32768, 32767, -1, 300, -9000].slice(0, n));
    const levels = { data: Uint16Array.from({ length: 3 * n }, (_, at) => 65535 - 9001 * at), width: n, height: 1 };
    await expectSameAsWasm(source, { bytes, shorts, levels });
  }
});

test('a supplied output is written between its gaps and nowhere else', async () => {
  const pipeline = await compile(MARK, { target: 'webgpu' });
  const out = { data: new Uint8Array(100).fill(9), shape: [5, 3, 3], stride: [4, -23, 1], offset: 51 };
  const wanted = { ...out, data: out.data.slice() };
  const values = marked(out.shape, picture);
  const order = coordinates(out.shape).map(String);
  paint(wanted, (...point) => values[order.indexOf(String(point))]);
  await pipeline.run({ src: interleaved(5, 3, 3), out });
  expect(out.data).toEqual(wanted.data);
});

test('division is Euclidean, and shifts wrap their counts', async () => {
  const operations = ['a div b', 'a % b', 'a div 8', 'a % 8', 'a div -3', 'a % 0', 'a << b', 'a >> b', 'a >> 33'];
  const unsigned = ['p div q', 'p % q', 'p >> b', 'absd(p, q)', 'u32(a)', 'leading_zeros(p)', 'trailing_zeros(p)'];
  const source = `
    input v: i32[n]
    output signed: i32[n, n, ${operations.length + 2}]; output unsigned: u32[n, n, ${unsigned.length}]
    signed(x, y, k) = { let (a, b) = (v(x), v(y)); mux(k, ${operations}, absd(a, b), i32(as_u32(a))) }
    unsigned(x, y, k) = {
      let (a, b, p, q) = (v(x), v(y), as_u32(v(x)), as_u32(v(y)))
      mux(k, ${unsigned.map((text) => `u32(${text})`)})
    }`;
  await expectSameAsWasm(source, { v: Int32Array.from(I32_EDGES) });
});

test('casts saturate, and stores round ties to even', async () => {
  const source = `
    input v: f32[n]
    output a: i32[n]; output b: u32[n]; output c: u8[n]; output d: i16[n]; output e: i32[n]
    a(x) = i32(v(x)); b(x) = u32(v(x)); c(x) = v(x); d(x) = i16(v(x)); e(x) = v(x)`;
  const values = [
    0.5,
    1.5,
    2.5,
    -0.5,
    -1.5,
    254.5,
    255.5,
    -0.99,
    40000,
    -40000,
    2 ** 31,
    -(2 ** 31),
    2 ** 32,
    -3e38,
    3e38,
  ];
  await expectSameAsWasm(source, { v: Float32Array.from(values) });
});

test('0 / 0, as from a transparent pixel, is stored as 0 and known for NaN', async () => {
  const source = `
    input v: f32[n]; output a: i16[n]; output b: u32[n]; output c: u8[n]
    ratio(x) = v(x) / v(n - 1 - x)
    a(x) = ratio(x); b(x) = ratio(x); c(x) = u8(is_nan(ratio(x)))`;
  await expectSameAsWasm(source, { v: Float32Array.of(8, 0, 2) });
});

test('a whole quotient of whole numbers is whole', async () => {
  const divisors = [3, 7, 41, 49, 55, 255, 1000];
  const source = `
    input v: i32[n]; output out: i32[n, ${divisors.length}]
    out(x, k) = mux(k, ${divisors.map((divisor) => `floor(v(x) * ${divisor} / ${divisor})`)})`;
  await expectSameAsWasm(source, { v: Int32Array.from({ length: 2000 }, (_, at) => at - 1000) });
});

test('a byte over a constant, and steps with constants, round as they are written', async () => {
  const steps = ['b / 255', 'b / 9', '(b - 128) / -3', 'f / 7', 'f * 0.1 * 0.7 * 10', 'f + 100000 - 100000'];
  const source = `
    input v: u8[n]; input real: f32[n]; output out: f32[n, ${steps.length}]
    out(x, k) = { let (b, f) = (v(x), real(x)); mux(k, ${steps}) }`;
  const v = Uint8Array.from({ length: 256 }, (_, at) => at);
  await expectSameAsWasm(source, { v, real: Float32Array.from(v, (byte) => byte / 17) });
});

test('a range may end at the greatest i32', async () => {
  const source = `
    param first: i32; param last: i32; output out: i32[3]
    out(x) = sum(1 + ((k + x) & 3) for k in first..=last)`;
  await expectSameAsWasm(source, { first: 2 ** 31 - 5, last: 2 ** 31 - 1 });
  await expectSameAsWasm(source, { first: 5, last: 4 });
});

test("names that mean something in WGSL stay the program's own", async () => {
  const source = `
    input var: u8[fn, loop]; param block: i32; param __x: i32; output main: u8[fn, loop]
    group(local, workgroup) = var(local, workgroup) + sum(words * block for words in 0..__x)
    main(return, v1) = group(return, v1)`;
  await expectSameAsWasm(source, { var: { data: new Uint8Array(10).fill(3), width: 5, height: 2 }, block: 2, __x: 4 });
});

test('the math functions are within 1e-4', async () => {
  const calls = ['exp(t)', 'log(a)', 'pow(a, t)', 'sin(40 * t)', 'cos(40 * t)', 'atan2(t, 1.5)', 'tanh(t)', 'cbrt(t)'];
  const source = `
    input v: f32[n]; output out: f32[n, ${calls.length + 1}]
    out(x, k) = { let t = v(x); let a = abs(t) + 0.01; mux(k, ${calls}, pow(max(t, 0), 2.2)) }`;
  const v = Float32Array.from({ length: 201 }, (_, at) => (at - 100) / 17);
  const { out } = await (await compile(source, { target: 'webgpu' })).run({ v });
  const { exp, log, sin, cos, atan2, tanh, cbrt, abs, max, fround } = Math;
  v.forEach((t, x) => {
    const [a, angle] = [abs(t) + 0.01, fround(40 * t)];
    const wanted = [exp(t), log(a), a ** t, sin(angle), cos(angle), atan2(t, 1.5), tanh(t), cbrt(t), max(t, 0) ** 2.2];
    const errors = wanted.map((value, k) => abs(out.get(x, k) - value) / max(abs(value), 1));
    expect(max(...errors)).toBeLessThan(1e-4);
  });
});
