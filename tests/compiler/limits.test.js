// Absurd programs and schedules compile, or are refused in their own terms. None may fill a stack.

import { compile } from 'ambrotype';
import { valuesOf } from '../wrapper/helpers.js';
import { errorOf, expectSameAsReference, grey } from './helpers.js';
import { COPY, HEAD, chain, defining, times } from './limit-cases.mjs';

const STENCILS = {
  'plain sums': `(${times(9, (k) => `f[j - 1](x + ${(k % 3) - 1}, y + ${Math.floor(k / 3) - 1})`).join(' + ')}) div 9`,
  sum: 'sum(f[j - 1](x + u, y + v) for u in -1..=1, v in -1..=1) div 9',
};

function expectLimit(error, message) {
  expect({ code: error?.code, message: error?.message }).toEqual({
    code: 'limit',
    message: expect.stringMatching(message),
  });
  // The wrapper reports a full stack as a limit too, with the engine's error as its cause.
  expect(error.cause).toBeUndefined();
}

async function expectRightOrLimit(source, schedule, message) {
  const args = grey(19, 3);
  const error = await errorOf(source, { schedule }, args);
  if (error) expectLimit(error, message);
  else await expectSameAsReference(await compile(source, { schedule }), source, [args]);
}

test.each([
  ['out.unroll(x, 5000)', /loop 'x' of 'out'/],
  ['out.unroll(x, 1000000000)', /loop 'x' of 'out'/],
  ['out.tile(x, y, xi, yi, 100, 100).unroll(xi).unroll(yi)', /loop '[xy]i' of 'out'/],
  ['out.vectorize(x, 5000)', /'out\.x.*lanes|loop 'x' of 'out'/],
  ['out.vectorize(x, 1000000000)', /'out\.x.*lanes|loop 'x' of 'out'/],
  ['out.vectorize(x, 64).vectorize(y, 64)', /'out\.[xy].*lanes/],
])('%s is refused', async (schedule, message) => {
  expectLimit(await errorOf(COPY, { schedule }, grey(19, 3)), message);
});

test.each([
  'out.unroll(x, 1024)',
  'out.vectorize(x, 1024)',
  'out.vectorize(x, 1024).unroll(y, 1024)',
  'out.split(x, x, xi, 1073741823).split(y, y, yi, 1073741823).parallel(y)',
])('%s, at the limits, is right or is refused', (schedule) => expectRightOrLimit(COPY, schedule, /'out/));

describe.each(Object.entries(STENCILS))('3x3 stencils written as %s', (_, stencil) => {
  test.each(['out.unroll(x, 1)', 'out.vectorize(x, 16)'])('ten, all inlined under %s', (schedule) =>
    expectRightOrLimit(chain(10, stencil), schedule, /'(f\[\d+\]|out)'/),
  );

  test('forty, all inlined', () => expectRightOrLimit(chain(40, stencil), 'out.unroll(x, 1)', /'(f\[\d+\]|out)'/));

  test("two hundred compile under 'auto'", async () => {
    const source = chain(200, stencil);
    await expectSameAsReference(await compile(source), source, [grey(5, 3)]);
  });
});

describe('a thousand pointwise stages', () => {
  const source = chain(1000, '(f[j - 1](x, y) * 5 + j) % 251');

  test.each(['auto', 'reference'])("are right under '%s'", async (schedule) => {
    const args = grey(19, 3);
    const wanted = valuesOf(args.src).map((byte) =>
      times(1000, (k) => k + 1).reduce((v, j) => (v * 5 + j) % 251, byte),
    );
    expect(valuesOf((await compile(source, { schedule })).runSync(args).out)).toEqual(wanted);
  });

  test.each([
    ['inlined', 'out.vectorize(x, 8)'],
    ['each inside the next', 'f[1000].compute_at(out, x); for j in 1..1000 { f[j].compute_at(f[j + 1], x) }'],
    ['all in one loop', 'for j in 1..=1000 { f[j].compute_at(out, y) }'],
  ])('%s are right or are refused', (_, schedule) => expectRightOrLimit(source, schedule, /'(f\[\d+\]|out)'/));
});

const DEEP = 20_000;
const nestedTuples = (depth, rest) => `let t[0] = (1, 2); for j in 1..=${depth} { let t[j] = (t[j - 1], ${rest}) }`;

test.each([
  ['a def that is given itself', `def f(g) = g(g)\n${defining('f(f)')}`, /at 1:.*too deeply/],
  [
    'defs that double',
    `def f0(v) = v + 1\n${times(40, (k) => `def f${k + 1}(v) = f${k}(f${k}(v))\n`).join('')}${defining('f40(1)')}`,
    /'def' and 'for' takes too long/,
  ],
  ['a long for', `for j in 0..1000000000000 { }\n${COPY}`, /at 1:.*'for'/],
  ['nested fors', `for i in 0..9999 { for j in 0..9999 { for k in 0..9999 { } } }\n${COPY}`, /at 1:.*'for'/],
  ['a long for in a schedule', `${COPY}\nschedule { for j in 0..1000000000 { out.reorder(x, y) } }`, /at 3:.*'for'/],
  ['brackets', defining(`${'('.repeat(DEEP)}x${')'.repeat(DEEP)}`), /nested over 200 deep/],
  ['blocks', defining(`${'{'.repeat(DEEP)}x${'}'.repeat(DEEP)}`), /nested over 200 deep/],
  ['calls', defining(`${'abs('.repeat(DEEP)}x${')'.repeat(DEEP)}`), /nested over 200 deep/],
  ['signs', defining(`${'-'.repeat(DEEP)}x`), /nested over 200 deep/],
  ['choices', defining(`${'x < 3 ? y : '.repeat(DEEP)}x`), /nested over 200 deep/],
  ['if statements', `${'if true { '.repeat(DEEP)}${'}'.repeat(DEEP)}\n${COPY}`, /nested over 200 deep/],
  ['else if', `${'if false { } else '.repeat(DEEP)}{ }\n${COPY}`, /nested over 200 deep/],
  ['a result of tuples that double', `${nestedTuples(60, 't[j - 1]')}; def f() = t[60]; let a = f()`, /takes too long/],
  ['a choice of tuples that double', `${nestedTuples(60, 't[j - 1]')}; let a = true ? t[60] : t[60]`, /takes too long/],
  ['a result of deep tuples', `${nestedTuples(DEEP, 1)}; def f() = t[${DEEP}]; let a = f()`, /too deeply/],
  ['a choice of deep tuples', `${nestedTuples(DEEP, 1)}; let a = true ? t[${DEEP}] : t[${DEEP}]`, /too deeply/],
])('%s: refused', async (_, source, message) => {
  expectLimit(await errorOf(source, {}, grey(3, 3)), message);
});

describe('long expressions', () => {
  const sum = (count, term) => defining(`(${times(count, term).join(' + ')}) % 256`);

  test("a sum of 900 reads compiles under 'auto'", async () => {
    const source = sum(900, (k) => `edge(x + ${k % 30}, y + ${Math.floor(k / 30)})`);
    await expectSameAsReference(await compile(source), source, [grey(19, 3)]);
  });

  test.each([
    ['a sum of 20,000 reads', sum(DEEP, (k) => `edge(x + ${k}, y)`)],
    ['a sum of 100,000 coordinates', sum(100_000, () => 'x')],
    ['a sum of 900 floats', sum(900, (k) => `src(x, y) * ${k}.5`)],
    [
      '20,000 lets',
      `${HEAD}out(x, y) = { let v[0] = src(x, y); for j in 1..${DEEP} { let v[j] = v[j - 1] * x + j }; v[${DEEP - 1}] }`,
    ],
    ['an index of 450 products', defining(`edge(${times(450, (k) => `(x + ${k}) * y`).join(' ^ ')}, y)`)],
    ['reads 150 deep', defining(`${'edge('.repeat(150)}x${', y)'.repeat(150)}`)],
    ['reductions 60 deep', defining(`${'sum('.repeat(60)}src(x, y)${' for i in 0..1)'.repeat(60)}`)],
    ['20,000 directives', `${COPY}\nschedule { out${'.reorder(x, y)'.repeat(DEEP)} }`],
    ['500 updates', `${HEAD}f(x, y) = 0\nfor j in 0..500 { f(x, y) += src(x, y) ^ j }\nout(x, y) = f(x, y) % 256`],
  ])('%s: right or refused', (_, source) => expectRightOrLimit(source, undefined, /'f'|'out'|at \d+:\d+/));
});
