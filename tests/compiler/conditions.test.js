// Which reads a condition makes legal, and which it does not. Values come from the interpreter, which is lazy.

import { compile } from 'ambrotype';
import { interpret } from '../interpreter/index.mjs';
import { valuesOf } from '../wrapper/helpers.js';
import { noise } from './helpers.js';

const HEAD = `
  input s: u8[w]
  input d: i32[n]
  param p: i32 = 3
  param on: bool = false
  output out: i32[n]
`;
const programOf = (body) => HEAD + (body.includes('out(') ? body : `out(x) = ${body}`);
const KEYS = [0, 5, -1, 36, 37, 2 ** 31 - 1, 1, -(2 ** 31), 900_000_000, 2, 38];

function argumentsOf({ w = 37, n = w, ...params }) {
  return { s: noise('u8', [w]), d: Int32Array.from({ length: n }, (_, at) => KEYS[at % KEYS.length]), ...params };
}

const SAME_LENGTHS = [{}, { w: 1 }, { w: 2 }, { w: 0 }];
const ANY_LENGTHS = [{}, { n: 70 }, { w: 1, n: 20 }, { w: 0, n: 20 }];
const OFFSETS = [3, -5, 36, -37, 69, 70, 100_000_000, -100_000_000].map((p) => ({ n: 70, p }));

/** Each is a definition of `out`, and the runs that must be accepted. */
const LEGAL = [
  // Uniform conditions
  ['on ? s(x + 1000) : x', ANY_LENGTHS],
  ['!on ? x : s(x + 100000000)', ANY_LENGTHS],
  ['w >= n ? s(x) : -1', ANY_LENGTHS],
  ['p >= 0 && p < w ? s(p) + x : x', OFFSETS],
  ['i32(w > 5 && s(5) > 100) + i32(w <= 5 || s(5) > x)', ANY_LENGTHS],
  ['mux(p, s(x + 1000), s(x - 1000), s(x))', [{ p: 2 }, { p: -1 }]],
  ['sum(s(x + i) for i in 0..9 if on)', ANY_LENGTHS],
  ['t(x) = s(x); t(k) += t(k - 1) for k in 1..n; out(x) = on ? t(x) : x', ANY_LENGTHS],
  // A variable
  ['x > 0 ? s(x - 1) : s(x)', SAME_LENGTHS],
  ['1 <= x ? s(x - 1) : 0', SAME_LENGTHS],
  ['x >= w - 1 ? 0 : s(x + 1)', SAME_LENGTHS],
  ['x != 0 ? s(x - 1) : 0', SAME_LENGTHS],
  ['x >= 1 && x != 1 && x != 2 ? s(x - 3) : 0', SAME_LENGTHS],
  ['x < w && x != w - 1 ? s(x + 1) : 0', ANY_LENGTHS],
  ['x == 1 && !(x == 1) ? s(1000) : x', ANY_LENGTHS],
  ['x == w - 1 ? 0 : s(x + 1)', SAME_LENGTHS],
  [
    'x == 20 ? s(x - 20) : 0',
    [
      { w: 1, n: 40 },
      { w: 0, n: 20 },
    ],
  ],
  ['x < w ? s(x) : -1', ANY_LENGTHS],
  ['2 * x + 1 < w ? s(2 * x + 1) : -1', ANY_LENGTHS],
  ['w - 3 * x > 0 ? s(3 * x) : -1', ANY_LENGTHS],
  ['x < 2 * w ? s(x div 2) : -1', ANY_LENGTHS],
  ['x < w / 2 ? s(2 * x) : -1', ANY_LENGTHS],
  ['x < w ? s(i32(f32(x) * 0.75)) : -1', ANY_LENGTHS],
  ['x < w ? d(s(x) % n) : -1', ANY_LENGTHS],
  ['x >= p && x < p + w ? s(x - p) : -1', OFFSETS],
  ['x - p < 0 || x - p >= w ? -1 : s(x - p)', OFFSETS],
  ['!(x < p) ? (x - p < w ? s(x - p) : -2) : -1', OFFSETS],
  ['on || x > 0 ? s(x - 1) : 0', SAME_LENGTHS],
  ['!on && x != 1 ? 1 : x <= 0 ? s(1000) : 1', SAME_LENGTHS],
  ['(on ? s(x - 1) : 1) * (x > 0 ? s(x - 1) : 0)', SAME_LENGTHS],
  ['sum(x < 0 || i > 0 ? s(i - 1) : x for i in 0..w)', SAME_LENGTHS],
  ['{ let k = d(x); on || (k >= 0 && k < w) ? s(k) : -1 }', ANY_LENGTHS],
  ['x == 3 || (x > 9 && x < 20) ? s(x - 3) : -1', [{ w: 17, n: 70 }]],
  ['x < w && d(x) > 0 ? s(x) : -1', ANY_LENGTHS],
  ['x >= w || d(x) > 0 || s(x) > 100 ? -1 : s(x)', ANY_LENGTHS],
  ['(x < w && d(x) > 0) || (x < w - 1 && s(x + 1) > 100) ? s(x) : -1', ANY_LENGTHS],
  ['i32(x < w && s(x) > 100)', ANY_LENGTHS],
  ['i32(x >= w || s(x) > 100)', ANY_LENGTHS],
  ['x < 5 && x > 7 ? s(x + 100000000) : x', ANY_LENGTHS],
  ['x < 0 ? s(1000) : x', ANY_LENGTHS],
  ['mux(x, s(x), s(x - 1), s(x - 2))', [{}, { w: 1, n: 3 }]],
  ['x + 1 < w ? { let (a, b) = (s(x), s(x + 1)); a - b } : 0', ANY_LENGTHS],
  ['out(x) = { let next = s(x + 1); x + 1 < w ? next : 0 }', ANY_LENGTHS],
  ['def either(c, a, b) = c ? a : b; out(x) = either(x < w, s(x), 0)', ANY_LENGTHS],
  ['t(x) = x < w ? s(x) : 9; out(x) = x > 0 ? t(x - 1) : t(x)', ANY_LENGTHS],
  ['t(x) = s(x) * 3; out(x) = x >= p && x - p < w ? t(x - p) : -1', OFFSETS],
  ['sum(s(i) * x for i in -3..50 if i >= 0 && i < w)', ANY_LENGTHS],
  ['out(x) = 1; out(k) += s(k - 2) for k in 0..n if k >= 2 && k - 2 < w', ANY_LENGTHS],
  ['out(x) = 1; out(x) += s(x) * k for k in 0..3 if x < w', ANY_LENGTHS],
  ['t(x) = s(x); t(k) += k > 0 ? t(k - 1) : 0 for k in 0..w; out(x) = t(x)', SAME_LENGTHS],
  // The index itself
  ['sum(s(x + i) for i in 0..2 if x + i < w)', ANY_LENGTHS],
  ['argmin(s(x + i) for i in 0..16 if x + i < w)[0]', ANY_LENGTHS],
  ['maximum(s(x + i) for i in -p..=p if x + i >= 0 && x + i < w)', [...ANY_LENGTHS, { p: 60 }]],
  ['out(x) = 0; out(x) += s(x - i) for i in 0..4 if !(x - i < 0 || x - i >= w)', ANY_LENGTHS],
  ['{ let k = d(x); k >= 0 && k < w ? s(k) : -1 }', ANY_LENGTHS],
  ['{ let k = d(x); k > 0 && k <= w ? s(k - 1) + s(w - k) : -1 }', ANY_LENGTHS],
  ['d(x) == 36 ? s(d(x)) : -1', [{}]],
  ['t(x) = s(x) * 3; out(x) = d(x) < 0 || d(x) >= w ? -1 : t(d(x))', ANY_LENGTHS],
  ['x * x < w ? s(x * x) : -1', ANY_LENGTHS],
];

/** Each is a definition of `out`, and a run that must be refused. */
const REFUSED = [
  // A read outside does happen.
  ['x >= 0 ? s(x - 1) : 0', {}],
  ['x <= w ? s(x) : 0', { n: 38 }],
  ['x > 0 ? 0 : s(x - 1)', {}],
  ['x != 1 ? s(x - 1) : 0', {}],
  ['2 * x < w ? s(2 * x + 1) : 0', {}],
  ['x <= w / 2 ? s(2 * x) : 0', { w: 36 }],
  ['x > 0 || d(x) == 0 ? s(x - 1) : 0', {}],
  ['x > 0 && x < 9 ? 0 : s(x - 1)', {}],
  ['x == 3 || x == 20 ? s(x - 3) : 0', { w: 17, n: 70 }],
  ['i32(s(x - 1) > 0 && x > 0)', {}],
  ['s(x - 1) > 0 && x > 0 ? s(x) : 0', {}],
  ['i32(s(x + 1) > 0 && on && d(x) > 0)', {}],
  ['mux(x, s(x), s(x - 2))', {}],
  ['on ? s(x + 1) : 0', { on: true }],
  ['on || x > 0 ? s(x - 1) : 0', { on: true }],
  ['(x > 0 ? s(x - 1) : 0) + s(x - 1)', {}],
  ['sum(s(x + i) for i in 0..2 if x + i <= w)', {}],
  ['{ let k = d(x); k >= 0 && k <= w ? s(k) : 0 }', {}],
  ['{ let k = d(x); k < w ? s(k) : 0 }', {}],
  ['x + 2147483640 < 0 ? s(x + 1) : 0', {}],
  ['x * 1073741824 < 5 ? s(x + 1) : 0', {}],
  ['!(x >= sqrt(f32(p))) ? s(x + 1) : 0', { p: -1 }],
  // None does, but these conditions narrow nothing.
  ['d(x) == 12345 ? s(x + 1) : 0', {}],
  ['x < i32(s(0) > 0) ? s(x + 1) : 0', {}],
  ['x * x < w ? s(x + 1) : 0', {}],
  ['x % 64 == 3 ? s(x + 1) : 0', {}],
  ['x < sum(i for i in 0..p) ? s(x + 1) : 0', {}],
  ['sum(s(x + 1) for i in 1..3 if x + i < w)', {}],
];

const schedulesFor = (body) => {
  const stored = /\bt\(x\) =/.test(body) ? 't.compute_root().vectorize(x, 4)' : '';
  return ['reference', 'auto', `out.vectorize(x, 16)\n${stored}`];
};
const TARGETS = [
  ['wasm', (body) => schedulesFor(body).map((schedule) => ({ schedule }))],
  ['webgpu', () => [{ target: 'webgpu' }]],
];

async function expectInterpretersValues(source, options, runs) {
  const pipeline = await compile(source, options);
  for (const run of runs) {
    const args = argumentsOf(run);
    const values = valuesOf((await pipeline.run(args)).out);
    expect({ options, run, values }).toEqual({ options, run, values: [...interpret(source, args).out.toArray()] });
  }
}

describe.each(TARGETS)('on %s', (_, optionsFor) => {
  test.each(LEGAL)('%s is legal', async (body, runs) => {
    for (const options of optionsFor(body)) await expectInterpretersValues(programOf(body), options, runs);
  });

  test.each(REFUSED)('%s is refused', async (body, run) => {
    for (const options of optionsFor(body)) {
      const attempt = compile(programOf(body), options).then((pipeline) => pipeline.run(argumentsOf(run)));
      await expect(attempt).rejects.toMatchObject({ code: 'bounds' });
    }
  });

  test('a stage that only an untaken arm reads takes no memory', async () => {
    const body = `t(x, y) = x ^ y
      t(k, k) += 1 for k in 0..p
      out(x) = on ? t(x, x) : x`;
    for (const options of optionsFor(body))
      await expectInterpretersValues(programOf(body), options, [{ p: 1_000_000 }, { p: 9, on: true }]);
  });
});

test('an i64 limit narrows, however large it is', async () => {
  const source = programOf('x < i64(w) && x > i64(p) * 4294967296 ? s(x) : -1');
  for (const schedule of schedulesFor(''))
    await expectInterpretersValues(source, { schedule }, [
      { n: 70, p: -1 },
      { n: 70, p: 0 },
      { w: 0, n: 9, p: 1 },
    ]);
});

test('a region needs only the part of an overlay that it shows', async () => {
  const pipeline = await compile(programOf('x >= p && x < p + w ? s(x - p) : d(x)'));
  const neededFor = (first, length) => {
    const region = { out: { origin: [first], shape: [length] } };
    return pipeline.regions({ s: { shape: [30] }, d: { shape: [1000] }, p: 100 }, { region }).s;
  };
  expect(neededFor(90, 20)).toMatchObject({ origin: [0], shape: [10] });
  expect(neededFor(125, 500)).toMatchObject({ origin: [25], shape: [5] });
  expect(neededFor(130, 500).shape).toEqual([0]);
});

test("a shader keeps a filtered window's steps in a loop, with one branch", async () => {
  const pipeline = await compile(programOf('sum(s(x + i) for i in 0..16 if x + i < w)'), { target: 'webgpu' });
  const { wgsl } = pipeline.explain(argumentsOf({}));
  expect(wgsl.match(/\belse\b/g)).toHaveLength(1);
});
