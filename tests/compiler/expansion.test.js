import { compile } from 'ambrotype';
import { interpret } from '../interpreter/index.mjs';
import { valuesOf } from '../wrapper/helpers.js';
import { errorOf } from './helpers.js';

async function expectBothToGive(body, wanted) {
  const source = `output out: f64[2]\n${body}`;
  expect(valuesOf((await compile(source)).runSync().out)).toEqual(wanted);
  expect([...interpret(source).out.toArray()]).toEqual(wanted);
}

test.each([
  'let a = { f_2(x) = x; f_2 }; let b = { f(x) = x; f }; let c = { f(x) = x + 1; f }',
  'let a = { f(x) = x; f }; let b = { f(x) = x; f }; let c = { f_2(x) = x + 1; f_2 }',
  'let a = { g_1(x) = x; g_1 }; def g() = { f(x) = x; f }; b(x) = g()(x); let c = { g_2(x) = x + 1; g_2 }',
  'let a = { sum_1(x) = x; sum_1 }; b(x) = x; c(x) = x + sum(b(i) * 0 for i in 0..99) + 1',
])('names in different blocks do not clash: %s', (blocks) =>
  expectBothToGive(`${blocks}; out(x) = a(x) + b(x) + c(x)`, [1, 4]),
);

describe('a def may call itself under a condition on consts', () => {
  test.each([
    ['def f(n) = n == 0 ? 1 : n * f(n - 1); out(x) = f(4) + x', [24, 25]],
    ['def power(v, n) = n > 0 ? v * power(v, n - 1) : 1; out(x) = power(x + 2, 5)', [32, 243]],
    ['def fib(n) = n < 2 ? n : fib(n - 1) + fib(n - 2); out(x) = fib(12)', [144, 144]],
    [
      'def even(n) = n == 0 ? true : odd(n - 1); def odd(n) = n == 0 ? false : even(n - 1); out(x) = i32(odd(7))',
      [1, 1],
    ],
    ['def all(v, n) = n == 0 || (v < n && all(v, n - 1)); out(x) = i32(all(x, 3))', [1, 0]],
    ['def any(v, n) = n > 0 && (v == n || any(v, n - 1)); out(x) = i32(any(x, 3))', [0, 1]],
    ['def own(g, n) = n == 0 ? 0 : 2 + g(g, n - 1); out(x) = own(own, 3)', [6, 6]],
    [
      `def twice(f) = { g(x) = f(2 * x); g }; def deep(f, n) = n == 0 ? f : deep(twice(f), n - 1)
       ramp(x) = x; let far = deep(ramp, 3); out(x) = far(x)`,
      [0, 8],
    ],
  ])('%s', expectBothToGive);

  test('any other arm that is not taken still gives the result its type', () =>
    expectBothToGive('def f(v, n) = n == 0 ? v : 0.5; out(x) = f(16777217 + x, 0)', [16777216, 16777218]));

  test.each(['def f(n) = n == 0 ? 1 : f(n + 1); out(x) = f(1)', 'def f(n) = n == 0 ? 1 : f(n - 1); out(x) = f(x)'])(
    'one that never ends is refused: %s',
    async (body) => {
      expect((await errorOf(`output out: i32[1]; ${body}`)).message).toMatch(/expands too deeply/);
    },
  );
});

test.each([
  ['import "mine"; import "geometry"; out() = project(3)', 6],
  ['import "geometry"; import "mine"; out() = project(3)', 6],
  ['import "mine"; import "other"; out() = project(3)', 9],
  ['def srgb_to_linear(v) = 7; out() = { import "colour"; srgb_to_linear(1.0) }', 1],
])("a standard module shadows no def of the caller's modules: %s", async (body, value) => {
  const modules = { mine: 'def project(v) = 2 * v', other: 'def project(v) = 3 * v' };
  const { out } = await (await compile(`output out: f32[]; ${body}`, { modules })).run();
  expect(out.get()).toBeCloseTo(value);
});
