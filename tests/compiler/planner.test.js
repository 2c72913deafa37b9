// What the automatic planner decides for the same work in other shapes, and what it tells.

import { compile } from 'ambrotype';
import { expectSameAsReference, grey, noise } from './helpers.js';

const GREY = 'input src: u8[w, h]; output out: u8[w, h]; let edge = repeat_edge(src)\n';

async function scheduleOf(source, args) {
  const pipeline = await compile(source);
  await expectSameAsReference(pipeline, source, [args]);
  return pipeline.explain(args).schedule;
}

test.each([
  ['x', [0, 1, 2]],
  ['f', [2, 0, 1]],
])('the vectors of a layer run along %s when memory does', async (axis, order) => {
  const source = `input features: f32[w, h, depth]; input weights: f32[filters, depth]
    output out: f32[w, h, filters]
    out(x, y, f) = sum(weights(f, k) * features(x, y, k) for k in 0..depth)`;
  const args = { features: noise('f32', [21, 9, 6], { order }), weights: noise('f32', [19, 6]) };
  const out = noise('f32', [21, 9, 19], { order });
  const pipeline = await compile(source);
  await expectSameAsReference(pipeline, source, [{ ...args, out }]);
  expect(pipeline.explain({ ...args, out }).schedule).toContain(`vectorize(${axis}, `);
});

test('a batch of products has panels', async () => {
  const source = `input a: f32[n, h, count]; input b: f32[w, n, count]; output out: f32[w, h, count]
    out(x, y, m) = sum(a(k, y, m) * b(x, k, m) for k in 0..n)`;
  expect(await scheduleOf(source, { a: noise('f32', [7, 9, 5]), b: noise('f32', [37, 7, 5]) })).toContain('out.panel');
});

test.each(['i in 0..w, j in 0..h', 'j in 0..h, i in 0..w'])('a total over %s is shared out by rows', async (ranges) => {
  const source = `input src: u8[w, h]; output out: i64[]; out() = sum(i64(src(i, j)) for ${ranges})`;
  expect(await scheduleOf(source, grey(50, 70))).toMatch(/rfactor\(j, [^]*parallel/);
});

test('every definition of a host has the loop that its guest is computed at', async () => {
  const source = `${GREY}rows(x, y) = sum(edge(x + i, y) for i in 0..9)
    total(x, y) = rows(x, y)
    total(x, y) -= rows(x, y + j) for j in -2..3
    output more: i32[w, h]; let more = total; out(x, y) = 0`;
  expect(await scheduleOf(source, grey(40, 40))).toContain('compute_at(');
});

test('a boundary condition is not stored where a param spreads its reads', async () => {
  const source = `${GREY}param step: i32 = 1
    out(x, y) = sum(f32(edge(x + i * step, y + j * step)) for i in -2..=2, j in -2..=2) / 25`;
  expect(await scheduleOf(source, { ...grey(8, 8), step: 20000 })).not.toContain('compute_');
});

describe('a blur that is read where nothing bounds it', () => {
  const warp = (read) => `${GREY}param shear: f32 = 0.1
    rows(x, y) = sum(edge(x + i, y) for i in -4..=4)
    soft(x, y) = sum(rows(x, y + j) for j in -4..=4) / 81
    let picture = ${read}
    out(x, y) = picture(clamp(i32(shear * src(x, y) * 1e9), -100000000, 100000000), y)`;

  async function warningsOf(source) {
    const pipeline = await compile(source);
    pipeline.explain(grey(8, 8));
    return pipeline.warnings.map(({ message }) => message);
  }

  test('is named once, with the mend', async () => {
    expect(await warningsOf(warp('soft'))).toEqual([
      expect.stringMatching(/'soft' is computed again[^]*repeat_edge\(soft/),
    ]);
  });

  test('is stored once it is mended, as a running sum', async () => {
    expect(await warningsOf(warp('repeat_edge(soft, w, h)'))).toEqual([]);
    expect(await scheduleOf(warp('repeat_edge(soft, w, h)'), grey(8, 8))).toContain('soft.run.store_at');
  });
});

test('`without` turns a technique off', async () => {
  const source = `${GREY}out(x, y) = 255 * pow(src(x, y) / 255, 0.45)`;
  const loopsOf = async (schedule) => (await compile(source, { schedule })).explain(grey(8, 8)).loops;
  expect(await loopsOf('')).toContain('table_1');
  expect(await loopsOf('out.without(tables)')).not.toContain('table_1');
  await expect(loopsOf('out.without(table)')).rejects.toThrow(/'table' is not a technique[^]*tables/);
});

test('`explain` gives each pass when asked', async () => {
  const pipeline = await compile(`${GREY}out(x, y) = edge(x - 1, y)`);
  const { passes, schedule } = pipeline.explain(grey(8, 8), { passes: true });
  const results = Object.fromEntries(passes.map(({ name, result }) => [name, result]));
  expect(results.plan).toBe(schedule);
  expect(results.inline).toContain('edge(');
  expect(results.partition).toContain('src(start + lane - 1');
  expect(passes.filter(({ ms }) => !(ms >= 0))).toEqual([]);
  expect(pipeline.explain(grey(8, 8))).not.toHaveProperty('passes');
});
