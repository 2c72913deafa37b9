// Which algorithms the compiler finds, and what stops each. The fuzzer tries many more of these shapes.

import { readFileSync } from 'node:fs';
import { compile } from 'ambrotype';
import { errorOf, expectSameAsReference, grey, noise, sameBytes } from './helpers.js';

const programOf = (body, from = 'u8', to = 'i32') => `
  input src: ${from}[w, h]; param r: i32 = 9; output out: ${to}[w, h]
  let edge = repeat_edge(src)
  ${body}`;
const namesOf = ({ rewrites }) => [...new Set(rewrites.map(({ name }) => name))].sort().join(' ');
const BILINEAR = `
  def blend(f, place) = lerp(f(i32(floor(place))), f(i32(floor(place)) + 1), fract(place))
  out(x, y) = {
    def row(j) = { def at(i) = f32(edge(i, j)); blend(at, (x + 0.5) * 0.3 - 0.5) }
    blend(row, (y + 0.5) * 0.3 - 0.5)
  }`;
const runsOf = (type) => [
  { src: noise(type, [70, 45]) },
  { src: noise(type, [3, 2]), r: 0 },
  { src: noise(type, [19, 5]), r: -1 },
];

test.each([
  ['running', 'out(x, y) = sum(edge(x, y - j) for j in -3..r)'],
  ['running scan separate', 'out(x, y) = sum(edge(x + i, y + j) for i in -r..=r, j in -r..=r)'],
  ['running', 'out(x, y) = 0; out(x, y) = out(x, y) | edge(x, y + j) for j in -r..=r'],
  ['ladder', 'out(x, y) = minimum(edge(x + i, y) for i in -r..=r)'],
  ['ladder', 'out(x, y) = minimum(edge(x + i, y) for i in -r..=r)', 'f32', 'f32'],
  ['separate', 'out(x, y) = sum((i + 9) * (j + 9) * edge(x + i, y + j) for i in -8..=8, j in -8..=8)'],
  ['column_tables share_taps', BILINEAR],
  [
    'rfactor vector_reductions',
    'm() = argmax(src(i, j) for i in 0..w, j in 0..h); out(x, y) = m()[0] + 1000 * m()[1]',
    'f32',
  ],
  ['scan share_pass', 'out(x, y) = src(x, y); out(i, y) += out(i - 1, y) for i in 1..w'],
  ['', 'out(x, y) = sum(edge(x + i, y) for i in -r..=r)', 'f32', 'f32'],
  ['', 'out(x, y) = minimum(edge(x - i, y) for i in -r..=r)', 'f32', 'f32'],
  ['', 'out(x, y) = sum(absd(edge(x + i, y), edge(x, y)) for i in -r..=r)'],
  ['', 'out(x, y) = sum(edge(2 * x + i, y) for i in -r..=r)'],
  ['', 'out(x, y) = sum(edge(x + i, y) for i in -r..=r while edge(x + i, y) > 9)'],
  ['', 'out(x, y) = x + r < w ? sum(edge(x + r, y + j) for j in -r..=r) : 0'],
  ['running', 'out(x, y) = x > 4 && x < w ? sum(edge(x, y + j) for j in -r..=r) : 0'],
  ['running scan separate', 'out(x, y) = sum(1 for j in -r..=r if y + j >= 0 && y + j < h)'],
  [
    'running separate',
    'out(x, y) = minimum(sum(absd(edge(x, y + j), edge(x + d, y + j)) for j in -r..=r) for d in 0..r)',
  ],
  ['', 'out(x, y) = sum(edge(x + i, y) for i in -1..=1)'],
])("'%s' is found in %s", async (...row) => {
  const [names, body, from = 'u8', to] = row;
  const source = programOf(body, from, to);
  const pipeline = await compile(source);
  const runs = runsOf(from);
  const chosen = pipeline.explain(runs[0]);
  expect(namesOf(chosen)).toBe(names);
  await expectSameAsReference(pipeline, source, runs);
  const pasted = await compile(source, { schedule: chosen.schedule });
  expect(sameBytes(pasted.explain(runs[0]).wasm, chosen.wasm)).toBe(true);
});

test.each([2, 4, 33, 34])('a nest of products whose rows have %d steps counts each once', async (steps) => {
  const source = programOf(`out(x, y) = sum(edge(x + i, y + j) * edge(i, j) for i in 0..${steps}, j in 0..3)`);
  const schedule = 'out.vectorize(x, 8).without(unrolled_reductions)';
  await expectSameAsReference(await compile(source, { schedule }), source, [grey(40, 5)]);
});

test('a written schedule gets only the rewrites that it names', async () => {
  const source = programOf('out(x, y) = sum(edge(x + i, y + j) for i in -r..=r, j in -r..=r)');
  const rewritesUnder = async (schedule) => (await compile(source, { schedule })).explain(grey(9, 9)).rewrites;
  expect(await rewritesUnder('reference')).toEqual([]);
  expect(await rewritesUnder('out.vectorize(x, 8)')).toEqual([]);
  expect(
    await rewritesUnder('out.separate(j, rows).without(vector_reductions)\nrows.without(vector_reductions)'),
  ).toEqual([{ name: 'separate', stage: 'out', description: 'shares the terms of a window between neighbours' }]);
});

test.each(['sum(edge(x, y + j)', 'maximum(edge(x + j, y)'])('%s is right past the longest window', async (start) => {
  const source = programOf(`out(x, y) = ${start} for j in 0..r)`);
  const runs = [2 ** 20, 2 ** 20 + 1].map((r) => ({ ...grey(2, 2), r }));
  await expectSameAsReference(await compile(source), source, runs);
});

test.each([
  ['along rows', 'sum(level(x + i, y)', 'out.split(x, xo, xi, 4)', 'xo', 'xi'],
  ['down columns', 'sum(level(x, y + i)', 'out.split(y, yo, yi, 4)', 'yo', 'yi'],
])('a running sum %s starts afresh where its terms are computed afresh', async (_, start, split, outer, inner) => {
  const source = programOf(`level(x, y) = 3 * edge(x, y); out(x, y) = ${start} for i in -r..=r)`);
  const schedule = `
    ${split}.running(i, sums)
    level.compute_at(out, ${outer})
    sums.store_at(out, ${outer}).compute_at(out, ${inner})`;
  await expectSameAsReference(await compile(source, { schedule }), source, runsOf('u8'));
});

test.each([
  ['out.running(i, sums)', 'out(x, y) = sum(i * edge(x + i, y) for i in 0..r)', /no window over 'i'.*\n[^]*no weights/],
  ['out.ladder(i, rungs)', 'out(x, y) = sum(edge(x + i, y) for i in 0..r)', /must be an extreme/],
  ['out.scan(x, 4)', 'out(x, y) = src(x, y)', /'x' is not the range of a scan/],
  ['out.share_pass(1, y, 8)', 'out(x, y) = src(x, y); out(x, j) += out(x, j + 1) for j in 0..h - 1', /cannot share/],
])('%s is refused for %s', async (schedule, body, message) => {
  const error = await errorOf(programOf(body), { schedule }, grey(9, 9));
  expect(error).toMatchObject({ code: 'schedule', message: expect.stringMatching(message) });
});

test("the manual's schedules make their rewrites, with no warning", async () => {
  const page = readFileSync(new URL('../../docs/scheduling.md', import.meta.url), 'utf8');
  const [section] = page.match(/^## What the compiler finds[^]*?^## /m);
  const found = [];
  for (const [, source] of section.matchAll(/^```ambro\n([^]*?)^```/gm)) {
    const pipeline = await compile(source);
    await expectSameAsReference(pipeline, source, [grey(40, 270), grey(1, 1)]);
    found.push(namesOf(pipeline.explain(grey(9, 9))));
    expect(pipeline.warnings).toEqual([]);
  }
  expect(found).toEqual(['multiplied_means running scan separate vector_reductions', 'scan share_pass']);
});

describe('a schedule that fits only some counts of channels', () => {
  const readingAlso = (rest) => `
    input src: u8[w, h, ch]; input mask: u8[w, h, planes]; output out: i32[w, h]
    let edge = repeat_edge(src)
    rows(x, y) = sum(edge(x + i, y, 0) * edge(x - i, y, 0) for i in 0..9)
    ${rest}
    out(x, y) = rest() + sum(rows(x, y + j) * rows(x, y - j) % 7 for j in 0..3)`;
  const argsOf = (channels, planes) => ({ src: noise('u8', [40, 30, channels]), mask: noise('u8', [40, 30, planes]) });

  test('can be pasted back', async () => {
    const source = readingAlso('rest() = sum(rows(i, 0) % 7 for i in 0..w, k in 2..ch)');
    const args = argsOf(2, 1);
    const { schedule, wasm } = (await compile(source)).explain(args);
    expect((await compile(source, { schedule })).explain(args).wasm).toEqual(wasm);
    expect(await errorOf(source, { schedule }, argsOf(3, 1))).toMatchObject({ code: 'schedule' });
  });

  test.each([
    ['1..ch', 1, 3],
    ['ch..planes + 3', 4, 1],
  ])('runs where %s is empty, and is refused elsewhere', async (range, channels, planes) => {
    const source = readingAlso(`rest() = sum(rows(k, 0) for k in ${range})`);
    const schedule = 'rest.compute_root(); rows.compute_at(out, y)';
    await expectSameAsReference(await compile(source, { schedule }), source, [argsOf(channels, planes)]);
    expect(await errorOf(source, { schedule }, argsOf(4, 2))).toMatchObject({ code: 'schedule' });
  });

  test('is refused at once if it fits none', async () => {
    const schedule = 'rest.compute_root(); rows.compute_at(out, y)';
    await expect(compile(readingAlso('rest() = rows(0, 0)'), { schedule })).rejects.toMatchObject({ code: 'schedule' });
  });
});

test.each([
  ['is always too long', 'edge(x + i, y) for i in 0..2000000'],
  ['reads nothing', '(x + i) * (x + i) % 97 + y for i in -r..=r'],
])('a ladder has no borders to pad if its window %s', async (_, window) => {
  const source = programOf(`out(x, y) = maximum(${window})`);
  await expectSameAsReference(await compile(source), source, [grey(3, 2)]);
});

test.each([
  ['i32', 63],
  ['u8', 255],
])('a mean in %s is exact for large totals, and for counts that cannot be multiplied by', async (type, scale) => {
  const source = programOf(`out(x, y) = round((${scale} * src(x, y) + y % 64) / r)`, 'u16', type);
  const src = noise('u16', [512, 256]);
  const pipeline = await compile(source);
  expect(namesOf(pipeline.explain({ src }))).toContain('multiplied_means');
  const runs = [1, 3, 7, 41, 1001, 16383, 16385, 65535, 4194299, 2, 6, 0, -3].map((r) => ({ src, r }));
  await expectSameAsReference(pipeline, source, runs);
});

test('a stage behind a constant exterior slides, and draws no warning', async () => {
  const source = programOf(`
    size(x, y) = i32(sqrt(f32(edge(x - 1, y) * edge(x + 1, y) + edge(x, y - 1) * edge(x, y + 1))))
    let padded = constant_exterior(size, 0, w, h)
    out(x, y) = padded(x - 1, y - 1) + padded(x, y) + padded(x + 1, y + 1) + padded(x + 1, y - 1)`);
  const pipeline = await compile(source);
  await expectSameAsReference(pipeline, source, runsOf('u8'));
  expect(pipeline.explain(grey(70, 45)).loops).toMatch(/store size: \w+\[.*sliding ring\]/);
  expect(pipeline.warnings).toEqual([]);
});

test('a float that gains a constant under a test keeps its zero where it does not', async () => {
  const source = programOf('out(x, y) = { let v = src(x, y) * 2; v < 0 ? v + 360 : v }', 'f32', 'f32');
  const data = Float32Array.from({ length: 64 }, (_, i) => [-0, 0, -1, 5][i % 4]);
  const { out } = (await compile(source)).runSync({ src: { data, width: 64, height: 1 } });
  expect([...out.data.subarray(0, 4)]).toEqual([-0, 0, 358, 10]);
});

test('a stage with a reduction keeps its own loops at a small tile', async () => {
  const schedule = 'out.vectorize(x, 16)\nnear.compute_at(out, x).vectorize(x, 4)';
  const found = async (value) => {
    const pipeline = await compile(programOf(`near(x, y) = ${value}; out(x, y) = near(x, y) + 1`), { schedule });
    return namesOf(pipeline.explain(grey(40, 3)));
  };
  expect(await found('edge(x, y) * 3')).toBe('registers');
  expect(await found('sum(absd(edge(x + i, y), edge(x, y)) for i in -r..=r)')).not.toContain('registers');
});
