// From expressions to the SIMD instructions that they must become.

import { compile } from 'ambrotype';
import binaryen from 'binaryen';
import { interpret } from '../interpreter/index.mjs';
import { valuesOf } from '../wrapper/helpers.js';
import { noise, sameBytes } from './helpers.js';

const LENGTH = 4 * 75;
const TABLES = { small: ['u8', 16], medium: ['u8', 64], bytes: ['u8', 256], shorts: ['u16', 256], words: ['f32', 256] };

/** `a`, `b`, `c` and `d` are inputs of the type `from`; one with no index is read at `x`. */
function programFor(from, to, expression) {
  const inputs = ['a', 'b', 'c', 'd'].map((name) => [name, from, LENGTH]);
  const tables = Object.entries(TABLES).map(([name, table]) => [name, ...table]);
  const used = [...inputs, ...tables].filter(([name]) => new RegExp(`\\b${name}\\b`).test(expression));
  const lines = [
    ...used.map(([name, type, length]) => `input ${name}: ${type}[${name in TABLES ? length : 'n'}]`),
    'param p: i32 = 3 in -40..=40',
    `output out: ${to}[n div 4]`,
    `out(x) = ${expression.replace(/\b[a-d]\b(?!\()/g, '$&(x)')}`,
  ];
  const args = Object.fromEntries(used.map(([name, type, length], seed) => [name, noise(type, [length], { seed })]));
  return { source: lines.join('\n'), args };
}

function instructionsIn(wasm) {
  const module = binaryen.readBinary(wasm);
  const names = module.emitText().match(/(?<=\()(v128|[if]\d+x\d+)\.\w+/g);
  module.dispose();
  return [...new Set(names)].sort();
}

async function compiled(from, to, expression, schedule = 'out.vectorize(x, 16)') {
  const { source, args } = programFor(from, to, expression);
  const pipeline = await compile(source, { schedule });
  return { source, args, pipeline, ...pipeline.explain(args) };
}

// Input type, output type, expression, and instructions. '-' marks the start of names that must not be there.
const TABLE = {
  saturating: [
    ['u8', 'u8', 'a + b', 'i8x16.add_sat_u -i16x8 -i32x4'],
    ['u8', 'u8', 'a + 30', 'i8x16.add_sat_u -i16x8 -i32x4'],
    ['u8', 'u8', 'min(a + b, 255)', 'i8x16.add_sat_u -i16x8'],
    ['u8', 'u8', 'a - b', 'i8x16.sub_sat_u -i16x8 -i32x4'],
    ['u8', 'u8', 'a - 30', 'i8x16.sub_sat_u -i16x8'],
    ['u8', 'u8', '200 - a', 'i8x16.sub_sat_u -i16x8'],
    ['u8', 'u8', 'max(a - b, 0)', 'i8x16.sub_sat_u -i16x8'],
    ['u8', 'u8', 'a + p', 'i8x16.add_sat_u i8x16.sub_sat_u -i16x8'],
    ['i8', 'i8', 'a + b', 'i8x16.add_sat_s -i16x8'],
    ['i8', 'i8', 'a - b', 'i8x16.sub_sat_s -i16x8'],
    ['u16', 'u16', 'a + b', 'i16x8.add_sat_u -i32x4'],
    ['u16', 'u16', 'a - b', 'i16x8.sub_sat_u -i32x4'],
    ['i16', 'i16', 'a + b', 'i16x8.add_sat_s -i32x4'],
    ['i16', 'i16', 'clamp(a - b, -32768, 32767)', 'i16x8.sub_sat_s -i32x4'],
  ],
  wrapping: [
    ['u8', 'u8', '(a + b) & 255', 'i8x16.add -i16x8'],
    ['u8', 'u8', '(a - b) & 255', 'i8x16.sub -i16x8'],
    ['u8', 'u8', '255 - a', 'i8x16.sub -i16x8'],
    ['u8', 'u8', '-a & 255', 'i8x16.neg -i16x8'],
    ['u8', 'u16', 'a + b', 'i16x8.add -i32x4'],
    ['u8', 'i16', 'a - b', 'i16x8.sub -i32x4'],
    ['u8', 'i16', '-a', 'i16x8.neg -i32x4'],
    ['u8', 'u16', 'a * b', 'i16x8.mul -i32x4'],
    ['i32', 'i32', 'a * b + c - d', 'i32x4.mul i32x4.add i32x4.sub'],
    ['i32', 'i32', '-a', 'i32x4.neg'],
    ['i64', 'i64', 'a * b + c - d', 'i64x2.mul i64x2.add i64x2.sub'],
    ['i64', 'i64', '-a', 'i64x2.neg'],
  ],
  averages: [
    ['u8', 'u8', '(a + b + 1) >> 1', 'i8x16.avgr_u -i16x8'],
    ['u8', 'u8', '(a + b + 1) div 2', 'i8x16.avgr_u -i16x8'],
    ['u8', 'u8', '(1 + a + b) div 2', 'i8x16.avgr_u -i16x8'],
    ['u16', 'u16', '(a + b + 1) >> 1', 'i16x8.avgr_u -i32x4'],
  ],
  'extremes and differences': [
    ['u8', 'u8', 'max(min(a, b), c)', 'i8x16.min_u i8x16.max_u -i16x8'],
    ['u8', 'u8', 'a < b ? a : b', 'i8x16.min_u -v128.bitselect'],
    ['i8', 'i8', 'max(min(a, b), c)', 'i8x16.min_s i8x16.max_s -i16x8'],
    ['u16', 'u16', 'max(min(a, b), c)', 'i16x8.min_u i16x8.max_u -i32x4'],
    ['i16', 'i16', 'max(min(a, b), c)', 'i16x8.min_s i16x8.max_s -i32x4'],
    ['u32', 'u32', 'max(min(a, b), c)', 'i32x4.min_u i32x4.max_u'],
    ['i32', 'i32', 'max(min(a, b), c)', 'i32x4.min_s i32x4.max_s'],
    ['i64', 'i64', 'min(a, b)', 'v128.bitselect -i64x2.extract_lane'],
    ['i8', 'u8', 'abs(a)', 'i8x16.abs -i16x8'],
    ['i16', 'u16', 'abs(a)', 'i16x8.abs -i32x4'],
    ['i32', 'i32', 'abs(a)', 'i32x4.abs'],
    ['i64', 'i64', 'abs(a)', 'i64x2.abs'],
    ['u8', 'u8', 'absd(a, b)', 'i8x16.min_u i8x16.max_u -i16x8'],
    ['u8', 'u8', 'abs(a - b)', 'i8x16.min_u i8x16.max_u -i16x8'],
    ['u16', 'u16', 'absd(a, b)', 'i16x8.min_u i16x8.max_u -i32x4'],
    ['u8', 'u16', 'absd(a, b) + absd(c, d)', 'i8x16.max_u i16x8.add -i32x4'],
    ['u8', 'u16', 'sum(absd(a(x + i), b(x + i)) for i in 0..8)', 'i8x16.max_u i16x8.add -i32x4'],
    ['u8', 'u16', 'sum(absd(a(x + i), b(x + i)) for i in 0..64)', 'i8x16.max_u i16x8.add -i32x4'],
  ],
  'products and pairs': [
    ['i16', 'i32', 'a * b + c * d', 'i32x4.dot_i16x8_s -i32x4.mul'],
    [
      'i16',
      'i32',
      'a(2 * x) * b(2 * x) + a(2 * x + 1) * b(2 * x + 1)',
      'i32x4.dot_i16x8_s -i8x16.shuffle -i8x16.swizzle',
    ],
    ['u8', 'i32', '(a - b) * (a - b) + (c - d) * (c - d)', 'i32x4.dot_i16x8_s -i32x4.mul'],
    ['u8', 'u8', '(9798 * a + 19235 * b + 3735 * c) >> 15', 'i32x4.dot_i16x8_s -i32x4.mul'],
    ['u8', 'u8', '(77 * a + 150 * b + 29 * c + 128) >> 8', 'i16x8.mul i16x8.shr_u -i32x4'],
    ['u8', 'u16', 'a(2 * x) + a(2 * x + 1)', 'i16x8.extadd_pairwise_i8x16_u -i8x16.shuffle -i8x16.swizzle'],
    ['i8', 'i16', 'a(2 * x) + a(2 * x + 1)', 'i16x8.extadd_pairwise_i8x16_s -i8x16.shuffle -i8x16.swizzle'],
    ['u16', 'i32', 'a(2 * x) + a(2 * x + 1)', 'i32x4.extadd_pairwise_i16x8_u -i8x16.shuffle -i8x16.swizzle'],
    ['i16', 'i32', 'a(2 * x + 1) + a(2 * x)', 'i32x4.extadd_pairwise_i16x8_s -i8x16.shuffle -i8x16.swizzle'],
    ['i16', 'i16', '(a * b + 16384) >> 15', 'i16x8.q15mulr_sat_s -i32x4'],
    ['u8', 'u8', '(a + b + c + d + a(x + 1)) / 5', 'i16x8.q15mulr_sat_s -i32x4 -f32x4'],
    ['u8', 'u8', '(a + b + c) div 3', '-i32x4 -f32x4'],
    ['u8', 'u8', '(a + 2 * b + c) / 4', 'i16x8.shr_u -i32x4 -f32x4'],
    ['i16', 'i32', 'max(a, b) * max(c, d)', 'i32x4.extmul_low_i16x8_s i32x4.extmul_high_i16x8_s'],
    ['u16', 'u32', 'u32(max(a, b)) * u32(max(c, d))', 'i32x4.extmul_low_i16x8_u i32x4.extmul_high_i16x8_u'],
    ['i32', 'i64', 'i64(a) * i64(b)', 'i64x2.extmul_low_i32x4_s i64x2.extmul_high_i32x4_s'],
    ['u32', 'u64', 'u64(a) * u64(b)', 'i64x2.extmul_low_i32x4_u i64x2.extmul_high_i32x4_u'],
  ],
  widening: [
    ['u8', 'u16', 'a', 'v128.load8x8_u'],
    ['i8', 'i16', 'a', 'v128.load8x8_s'],
    ['u16', 'i32', 'a', 'v128.load16x4_u'],
    ['i16', 'i32', 'a', 'v128.load16x4_s'],
    ['u32', 'i64', 'a', 'v128.load32x2_u'],
    ['i32', 'i64', 'a', 'v128.load32x2_s'],
    ['u8', 'u16', 'max(a, b)', 'i16x8.extend_low_i8x16_u i16x8.extend_high_i8x16_u'],
    ['i8', 'i16', 'max(a, b)', 'i16x8.extend_low_i8x16_s i16x8.extend_high_i8x16_s'],
    ['u16', 'i32', 'max(a, b)', 'i32x4.extend_low_i16x8_u i32x4.extend_high_i16x8_u'],
    ['i16', 'i32', 'max(a, b)', 'i32x4.extend_low_i16x8_s i32x4.extend_high_i16x8_s'],
    ['u32', 'i64', 'max(a, b)', 'i64x2.extend_low_i32x4_u i64x2.extend_high_i32x4_u'],
    ['i32', 'i64', 'max(a, b)', 'i64x2.extend_low_i32x4_s i64x2.extend_high_i32x4_s'],
  ],
  narrowing: [
    ['i16', 'u8', 'a', 'i8x16.narrow_i16x8_u -i16x8.min -i16x8.max'],
    ['i16', 'i8', 'a', 'i8x16.narrow_i16x8_s -i16x8.min -i16x8.max'],
    ['i32', 'u16', 'a', 'i16x8.narrow_i32x4_u -i32x4.min -i32x4.max'],
    ['i32', 'i16', 'a', 'i16x8.narrow_i32x4_s -i32x4.min -i32x4.max'],
    ['i32', 'u8', 'a', 'i16x8.narrow_i32x4_s i8x16.narrow_i16x8_u -i32x4.min -i32x4.max'],
    ['u8', 'u8', '5 * a - b - c', 'i8x16.narrow_i16x8_u -i32x4 -i16x8.min'],
    ['f32', 'u8', 'a', 'i8x16.narrow_i16x8_u -i32x4.trunc_sat -f32x4.nearest'],
  ],
  'gathers and tables': [
    ['u8', 'u8', 'small(a & 15)', 'i8x16.swizzle -v128.load8_lane'],
    ['u8', 'u8', 'medium(a >> 2)', 'i8x16.swizzle -v128.load8_lane'],
    ['u8', 'u8', 'bytes(a)', 'v128.load8_lane'],
    ['u8', 'u16', 'shorts(a)', 'v128.load16_lane'],
    ['u8', 'f32', 'words(a)', 'v128.load32_zero v128.load32_lane'],
    ['f64', 'f64', 'a((x * x) % n)', 'v128.load64_zero v128.load64_lane'],
    ['u8', 'u8', 'a(3 * x)', 'v128.load -v128.load8_lane'],
    ['u8', 'u8', 'a(n - 1 - x)', 'v128.load -v128.load8_lane'],
    ['u8', 'u8', 'max(a, b(1))', 'v128.load8_splat'],
    ['u16', 'u16', 'max(a, b(1))', 'v128.load16_splat'],
    ['f32', 'f32', 'a * b(1)', 'v128.load32_splat'],
    ['f64', 'f64', 'a * b(1)', 'v128.load64_splat'],
  ],
  bits: [
    ['u8', 'u8', '(a & b | c) ^ d', 'v128.and v128.or v128.xor -i16x8'],
    ['u8', 'u8', 'a & ~b', 'v128.andnot -i16x8'],
    ['u8', 'u8', 'popcount(a ^ b)', 'i8x16.popcnt -i16x8'],
    ['u32', 'u32', 'popcount(a)', 'i8x16.popcnt i32x4.extadd_pairwise_i16x8_u'],
    ['u8', 'u8', 'a >> 3', 'i16x8.shr_u v128.and -v128.load8x8'],
    ['u8', 'u16', 'a << 3', 'i16x8.shl'],
    ['i16', 'i16', 'a div 8', 'i16x8.shr_s -i32x4'],
    ['i32', 'i32', '(a << p) ^ (b >> p)', 'i32x4.shl i32x4.shr_s'],
    ['u32', 'u32', 'a >> 5', 'i32x4.shr_u'],
    ['i64', 'i64', '(a << p) ^ (b >> p)', 'i64x2.shl i64x2.shr_s'],
    ['u64', 'u64', 'a >> 5', 'i64x2.shr_u'],
  ],
  choices: [
    ['i32', 'i32', 'a < b ? c + 1 : c', 'i32x4.sub -v128.bitselect -v128.and'],
    ['i32', 'i32', 'a < b ? c + d : c', 'i32x4.add v128.and -v128.bitselect'],
    ['i32', 'i32', 'a % 2 == 0 ? c : d', 'i32x4.eq -i8x16 -i16x8'],
    ['u8', 'u8', 'a == b ? c : d', 'i8x16.eq v128.bitselect -i16x8'],
    ['u8', 'u8', 'a > 100 ? 255 : 0', '-i16x8 -v128.bitselect'],
    ['i8', 'i8', 'a < b ? c : d', 'v128.bitselect -i16x8'],
    ['i16', 'i16', 'a != b ? c : d', 'v128.bitselect -i32x4'],
    ['i32', 'i32', 'a == b ? c : d', 'i32x4.eq v128.bitselect'],
    ['i64', 'i64', 'a == b ? c : d', 'i64x2.eq v128.bitselect'],
    ['f32', 'f32', 'a < b || a == c ? c : d', 'f32x4.lt f32x4.eq v128.bitselect'],
    ['f64', 'f64', 'a <= b && a != c ? c : d', 'f64x2.le f64x2.ne v128.bitselect'],
  ],
  floats: [
    ...[
      ['f32', 'f32x4'],
      ['f64', 'f64x2'],
    ].flatMap(([type, lanes]) =>
      [
        ['min(a, b)', 'pmin'],
        ['max(a, b)', 'pmax'],
        ['a < b ? a : b', 'pmin'],
        ['clamp(a, 0, 1)', 'pmin pmax'],
        ['(a + b) * c / d - a', 'add mul div sub'],
        ['-sqrt(abs(a))', 'neg sqrt abs'],
        ['floor(a) + ceil(b) + trunc(c) + round(d)', 'floor ceil trunc nearest'],
      ].map(([expression, names]) => [type, type, expression, names.replace(/\w+/g, `${lanes}.$&`)]),
    ),
    ['f32', 'f32', 'a / 4', 'f32x4.mul -f32x4.div'],
    ['i32', 'f32', 'a', 'f32x4.convert_i32x4_s'],
    ['u8', 'f32', 'a', 'f32x4.convert_i32x4_s'],
    ['u32', 'f32', 'a', 'f32x4.convert_i32x4_u'],
    ['i32', 'f64', 'a', 'f64x2.convert_low_i32x4_s'],
    ['u32', 'f64', 'a', 'f64x2.convert_low_i32x4_u'],
    ['f32', 'f64', 'a', 'f64x2.promote_low_f32x4'],
    ['f64', 'f32', 'a', 'f32x4.demote_f64x2_zero'],
    ['f32', 'i32', 'i32(a)', 'i32x4.trunc_sat_f32x4_s'],
    ['f32', 'u32', 'u32(a)', 'i32x4.trunc_sat_f32x4_u'],
    ['f64', 'i32', 'i32(a)', 'i32x4.trunc_sat_f64x2_s_zero'],
    ['f64', 'u32', 'u32(a)', 'i32x4.trunc_sat_f64x2_u_zero'],
  ],
};

describe.each(Object.entries(TABLE))('%s', (_, rows) => {
  test.each(rows)('%s to %s: %s is %s', async (from, to, expression, wanted) => {
    const { source, args, pipeline, wasm } = await compiled(from, to, expression);
    expect(valuesOf(pipeline.runSync(args).out)).toEqual([...interpret(source, args).out.toArray()]);

    const found = instructionsIn(wasm);
    const isMet = (name) =>
      name.startsWith('-') ? !found.some((other) => other.startsWith(name.slice(1))) : found.includes(name);
    const unmet = wanted.split(' ').filter((name) => !isMet(name));
    expect(unmet.length > 0 ? `${unmet} among ${found}` : 'all met').toBe('all met');
  });
});

test.each([
  ['u8', 'u8', 'a + b - 100', '0', '255'],
  ['i16', 'i16', 'a', '-5', '300'],
  ['i32', 'u8', 'a >> 4', '16', '235'],
  ['u32', 'u32', 'a', '16', '235'],
  ['i64', 'i64', 'a', '-1', '1'],
])('%s to %s: every way to hold %s within %s and %s gives one module', async (from, to, value, lo, hi) => {
  const { wasm } = await compiled(from, to, `clamp(${value}, ${lo}, ${hi})`);
  const others = [
    `min(max(${value}, ${lo}), ${hi})`,
    `max(min(${value}, ${hi}), ${lo})`,
    `min(${hi}, max(${lo}, ${value}))`,
  ];
  for (const other of others)
    expect([other, sameBytes((await compiled(from, to, other)).wasm, wasm)]).toEqual([other, true]);
});

test.each([3, 7, 10, 641, 1000, 65_537, 2 ** 30 + 1, 2 ** 31 - 1])(
  'any i32 is divided by %i with a product',
  async (by) => {
    const most = Math.floor((2 ** 31 - 1) / by) * by;
    const edges = [0, by, -by, most, -most, 2 ** 31].flatMap((edge) => [edge - 1, edge, edge + 1]);
    for (const [to, quotient] of [
      ['i32', 'a div'],
      ['i32', 'a %'],
      ['i64', 'i64(a) div'],
      ['u32', 'u32(a) %'],
      ['u64', 'u64(a) div'],
    ]) {
      const { source, args, pipeline, wasm } = await compiled('i32', to, `${quotient} ${by}`);
      args.a.data.set(edges);
      expect(valuesOf(pipeline.runSync(args).out)).toEqual([...interpret(source, args).out.toArray()]);
      expect(instructionsIn(wasm).filter((name) => name.startsWith('f'))).toEqual([]);
    }
  },
);

describe('a loop that stops', () => {
  const HEAD = 'input src: u8[w, h]; output out: i32[w, h]';
  const args = { src: noise('u8', [70, 3]) };
  const orbit = (result) => `${HEAD}
    s(x, y) = (src(x, y) / 200, 0)
    s(x, y) = (s(x, y)[0] * s(x, y)[0] + 0.26, s(x, y)[1] + 1) for i in 0..99 while s(x, y)[0] < 2
    out(x, y) = ${result}`;

  async function instructionsOf(source) {
    const pipeline = await compile(source);
    expect(valuesOf(pipeline.runSync(args).out)).toEqual([...interpret(source, args).out.toArray()]);
    return instructionsIn(pipeline.explain(args).wasm);
  }

  test('blends only the parts of its state that are read afterwards', async () => {
    expect(await instructionsOf(orbit('s(x, y)[1]'))).not.toContain('v128.bitselect');
    const shrinking = orbit('s(x, y)[1]').replace('[0] < 2', '[0] > 0.6');
    expect(await instructionsOf(shrinking)).toContain('v128.bitselect');
    expect(await instructionsOf(orbit('99 * s(x, y)[0]'))).toContain('v128.bitselect');
  });

  test('keeps its mask as wide as its test', async () => {
    const found = await instructionsOf(orbit('s(x, y)[1]'));
    expect(found).toEqual(expect.arrayContaining(['f32x4.lt', 'v128.any_true']));
    expect(found.filter((name) => name.includes('narrow'))).toEqual([]);
  });

  test('reads plainly while its guard holds for every lane', async () => {
    const source = `${HEAD}\nout(x, y) = sum(1 for i in 0..w while x + i < w && src(x + i, y) > 99)`;
    const pipeline = await compile(source);
    expect(valuesOf(pipeline.runSync(args).out)).toEqual([...interpret(source, args).out.toArray()]);
    const { result } = pipeline.explain(args, { passes: true }).passes.find(({ name }) => name === 'partition');
    expect(result).toMatch(/src\(i \+ start \+ lane, /);
  });
});

describe('a costly function of a byte', () => {
  const GAMMA = '255 * pow(a / 255, 2.2)';

  test.each(['auto', 'out.vectorize(x, 16)', 'out.unroll(x, 2)'])('is a table under %s', async (schedule) => {
    const { args, pipeline, loops } = await compiled('u8', 'u8', GAMMA, schedule);
    expect(loops).toMatch(/store table_1: u8\[256\]/);
    const reference = await compiled('u8', 'u8', GAMMA, 'reference');
    expect(pipeline.runSync(args).out.data).toEqual(reference.pipeline.runSync(args).out.data);
  });

  test("is no table under 'reference'", async () => {
    expect((await compiled('u8', 'u8', GAMMA, 'reference')).loops).not.toMatch(/table/);
  });

  test('is no table if it is cheap, or depends on more', async () => {
    expect((await compiled('u8', 'u8', 'a * 3 + 1')).loops).not.toMatch(/table/);
    expect((await compiled('u16', 'u8', GAMMA)).loops).not.toMatch(/table/);
  });
});
