import { compile } from 'ambrotype';
import { FORMATS, FUNCTIONS, differences, evaluate, faults } from './functions.js';

function specialValues({ least, leastNormal }) {
  const positive = [0, least, 1000 * least, 3 * leastNormal, 0.5, 1, 2, 2.5, 3, 1000, 2 ** 23 + 1, 2 ** 100, Infinity];
  return [NaN, ...positive, ...positive.map((value) => -value)];
}

test.each(FUNCTIONS)("$name of $type answers special values as JavaScript's Math does", async (spec) => {
  const isHugeAngle = (value) => ['sin', 'cos', 'tan'].includes(spec.name) && Math.abs(value) > 1e4 && isFinite(value);
  const values = specialValues(spec.format).filter((value) => !isHugeAngle(value));
  const lists = values.flatMap((a) => (spec.exact.length === 1 ? [[a]] : values.map((b) => [a, b])));
  expect(faults(spec, lists, await spec.evaluate(lists))).toEqual([]);
});

test.each([
  ['exp(a(i))', 0, 1],
  ['fast_exp(a(i))', 0, 1],
  ['fast_log(a(i))', 1, 0],
  ['cos(a(i))', 0, 1],
  ['cos(a(i))', Math.PI, -1],
  ['sin(a(i))', Math.PI / 2, 1],
  ['pow(a(i), 2)', -13, 169],
  ['pow(2, a(i))', 10, 1024],
  ['pow(2, a(i))', 1024, Infinity],
  ['cbrt(a(i))', -27, -3],
  ['hypot(a(i), 4)', 3, 5],
])('%s at %d is exactly %d', async (expression, argument, expected) => {
  for (const type of Object.keys(FORMATS)) expect((await evaluate(type, expression, [[argument]]))[0]).toBe(expected);
});

const REACH_THE_TOP = FUNCTIONS.filter(({ name, type }) => /exp|fast_pow|pow f64/.test(`${name} ${type}`));

test.each(REACH_THE_TOP)('$name of $type is finite up to the largest float', async (spec) => {
  const { most, round } = spec.format;
  const gaps = Array.from({ length: 200 }, (_, k) => 2 ** (-10 - k / 4));
  const bases = [2, 0.5, 8, 1.0001, 1.4, 0.71, 10, 12345.678, 1e-30, most].map(round);
  const unit = spec.name === 'exp2' ? Math.LN2 : 1;
  const lists = gaps.flatMap((gap) => {
    const logarithm = Math.log(most) - gap;
    if (spec.exact.length === 1) return [[round(logarithm / unit)]];
    return [[round(most * (1 - gap)), 1], ...bases.map((base) => [base, round(logarithm / Math.log(base))])];
  });
  const finite = lists.filter((list) => spec.exact(...list) <= most);
  expect(faults(spec, finite, await spec.evaluate(finite))).toEqual([]);
  const beyond = spec.exact.length === 1 ? [Math.log(most) / unit + 0.001] : [10, Math.log10(most) + 0.001];
  expect([...(await spec.evaluate([beyond]))]).toEqual([Infinity]);
});

test('fast_exp falls straight from normal numbers to 0', async () => {
  const lists = Array.from({ length: 4000 }, (_, i) => [-86 - i / 100]).concat([[-1e5], [-3e38]]);
  const results = await evaluate('f32', 'fast_exp(a(i))', lists);
  expect([...results.filter((result) => result !== 0 && !(result >= FORMATS.f32.leastNormal))]).toEqual([]);
  expect([...new Set(results.slice(200))]).toEqual([0]);
});

describe('what the compiler knows of an argument changes no result', () => {
  const values = specialValues(FORMATS.f32).concat([0.3, -1.7, 41]);

  test.each([0, 1, 2, 3, -1, -2, 0.5, 2.2, -0.4])('a constant exponent of %d', async (exponent) => {
    const lists = values.map((base) => [base, exponent]);
    for (const name of ['pow', 'fast_pow']) {
      const known = await evaluate('f32', `${name}(a(i), ${exponent})`, lists);
      expect(differences(lists, known, await evaluate('f32', `${name}(a(i), b(i))`, lists))).toEqual([]);
    }
  });

  test.each(FUNCTIONS.filter(({ type }) => type === 'f32'))('a narrow range, for $name', async (spec) => {
    const lists = values.map((value, index) => [value, values.at(index - 4)]);
    for (const [low, high] of [
      [0, 1],
      [-200, 0],
      [1, 255],
    ]) {
      const operands = ['a(i)', 'b(i)'].slice(0, spec.exact.length).map((read) => `clamp(${read}, ${low}, ${high})`);
      const known = await evaluate('f32', `${spec.name}(${operands.join(', ')})`, lists);
      const clamped = lists.map((list) => list.map((value) => (value >= high ? high : value > low ? value : low)));
      expect(differences(clamped, known, await spec.evaluate(clamped))).toEqual([]);
    }
  });
});

test('a bounded function can index a table', async () => {
  const pipeline = await compile(`input a: f32[n]; input table: u8[5]; output out: u8[n]
    out(i) = table(i32(2 + 2 * sin(a(i))))`);
  const a = Float32Array.of(0, Math.PI / 2, -Math.PI / 2, NaN, Infinity);
  const { out } = await pipeline.run({ a, table: Uint8Array.of(10, 11, 12, 13, 14) });
  expect([...out.data]).toEqual([12, 14, 10, 10, 10]);
});
