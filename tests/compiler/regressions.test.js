// Programs that the seeded C tests found, as a user would write them.

import { compile } from 'ambrotype';
import { interpret } from '../interpreter/index.mjs';
import { valuesOf } from '../wrapper/helpers.js';
import { errorOf, noise } from './helpers.js';

const programOf = (from, to, body) => `input a: ${from}[n]; output out: ${to}[n]\n${body}`;

describe.each(['auto', 'reference'])("under '%s'", (schedule) => {
  test.each([
    ['u32', 'lut(i32(a(x) * 2654435761))'],
    ['i64', 'lut(i32(a(x) * 256))'],
    ['i64', 'lut(i32(i64(1000) % min(a(x), 3)))'],
  ])('an index made from any %s, as in %s, is refused', async (type, read) => {
    const source = programOf(type, 'u8', `input lut: u8[256]; out(x) = ${read}`);
    const error = await errorOf(source, { schedule }, { a: noise(type, [40]), lut: new Uint8Array(256) });
    expect(error?.code).toBe('bounds');
  });

  test.each([
    ['u32', 'u8', 'input lut: u8[256]; out(x) = lut(i32((a(x) * 2654435761) >> 24))'],
    ['u8', 'i32', 'f(x) = a(x) * 2; out(x) = argmin(f(x + q) for q in 0..0)[0] + a(x)'],
    ['u8', 'f32', 'out(x) = { let least = min(f32(a(x)), -0.0); least * least }'],
  ])('%s to %s: %s', async (from, to, body) => {
    const source = programOf(from, to, body);
    const args = { a: noise(from, [40]), ...(body.includes('lut') && { lut: noise('u8', [256]) }) };
    const { out } = (await compile(source, { schedule })).runSync(args);
    expect(valuesOf(out)).toEqual([...interpret(source, args).out.toArray()]);
  });
});

test('a table is read at an index that comes from a deep pyramid', async () => {
  const source = `
    input a: u8[w, h]; param gain: f32 = 1; output out: u8[w, h]
    def halved(f) = {
      across(x, y) = (f(2 * x - 1, y) + 3 * f(2 * x, y) + 3 * f(2 * x + 1, y) + f(2 * x + 2, y)) / 8
      down(x, y) = (across(x, 2 * y - 1) + 3 * across(x, 2 * y) + 3 * across(x, 2 * y + 1) + across(x, 2 * y + 2)) / 8
      down
    }
    let edge = repeat_edge(a)
    fine(x, y) = f32(edge(x, y)) * gain + f32(x * y) / 64
    let coarse = halved(halved(halved(halved(halved(halved(fine))))))
    curve(i) = u8(sqrt(f32(i)) * 16)
    out(x, y) = curve(i32(clamp(coarse(x div 64, y div 64), 0, 255)))`;
  const args = { a: noise('u8', [9, 5]) };
  const { out } = (await compile(source)).runSync(args);
  expect(valuesOf(out)).toEqual([...interpret(source, args).out.toArray()]);
});

test('a wrapper does not hide the range of an index that comes down a long chain', async () => {
  const links = Array.from({ length: 11 }, (_, i) => `at${i + 1}(x) = at${i}(x) + ${i % 2 ? 1 : -1}`);
  const source = programOf('u8', 'u8', `at0(x) = x + 1; ${links.join('; ')}; f(x) = a(x) ^ 5; out(x) = f(at11(x))`);
  const roots = Array.from({ length: 12 }, (_, i) => `at${i}.compute_root()`);
  const schedule = `${roots.join('; ')}; f.compute_root(); at11.wrap(out, held); held.compute_root()`;
  const args = { a: noise('u8', [40]) };
  const { out } = (await compile(source, { schedule })).runSync(args);
  expect(valuesOf(out)).toEqual([...interpret(source, args).out.toArray()]);
});

// Else its storage would belong to one thread, while any thread may carry the loop on.
test('a short parallel loop that leaves the threads to an inner one is an ordinary loop', async () => {
  const source = `
    input a: u8[w, h]; param reach: i32 = 1 in 0..=3; output out: i32[w, h]
    let edge = repeat_edge(a)
    f(x, y) = edge(x, y) + 1
    g(x, y) = x - f(1, y)
    k(x, y) = sum(g(x, y + j) for j in -reach..=reach)
    out(x, y) = k(x, y)`;
  const schedule = 'g.compute_at(k, x).store_at(k, y); f.compute_at(k, x).parallel(y); k.compute_at(out, x)';
  const moduleOf = async (text) => (await compile(source, { schedule: text })).explain({ a: noise('u8', [9, 5]) }).wasm;
  expect(await moduleOf(`${schedule}.parallel(y)`)).toEqual(await moduleOf(schedule));
});

test('loops that follow one another are not taken for nested ones', async () => {
  const body = 'let edge = constant_exterior(a, 255); out(x) = minimum(edge(i) for i in -2..2, j in 0..12)';
  const args = { a: Uint8Array.of(9, 4, 1) };
  expect(valuesOf((await compile(programOf('u8', 'i32', body))).runSync(args).out)).toEqual([4, 4, 4]);
});

test.each([
  'out() = sum(sum(a(i, j) * a(i, j) for i in 0..w) for j in 0..h)',
  'row(j) = sum(a(i, j) * a(i, j) for i in 0..w); out() = sum(row(j) for j in 0..h)',
])('a sum of long sums is refused where it could wrap, and only there: %s', async (body) => {
  const source = `input a: u8[w, h]; output out: i32[]; ${body}`;
  const white = (side) => ({ a: { data: new Uint8Array(side * side).fill(255), width: side, height: side } });
  expect(valuesOf((await compile(source)).runSync(white(181)).out)).toEqual([181 * 181 * 255 * 255]);
  expect((await errorOf(source, {}, white(182)))?.message).toMatch(/^limit error.*could outgrow i32/);
});

test.each([
  ['max', Int16Array.of(-3, -2, -9, -4)],
  ['min', Int16Array.of(300, 256, 257, 999)],
])('a running %s keeps its first value against terms that its type cannot hold', async (extreme, a) => {
  const term = extreme === 'max' ? 'min(a(r), 99)' : 'max(a(r), 0)';
  const source = programOf('i16', 'u8', `out(x) = 7; out(x) = ${extreme}(out(x), ${term}) for r in 0..4`);
  expect(valuesOf((await compile(source, { schedule: '' })).runSync({ a }).out)).toEqual([7, 7, 7, 7]);
});

test('a reduction that gives its own index can be traced', async () => {
  const source = `input a: u8[n]; output out: i32[]
    g(x) = sum(a(x + r) for r in 0..2)
    out() = g(g(0) % 2)`;
  const pipeline = await compile(source, { schedule: '' });
  const { events } = await pipeline.trace({ a: Uint8Array.of(1, 2, 4) });
  const loaded = events.filter(({ kind }) => kind === 'load').map(({ point }) => point[0]);
  expect([...new Set(loaded)]).toEqual([0, 1, 2]);
});

test.each(['reference', 'auto', ''])("a boundary condition can be an output itself, under '%s'", async (schedule) => {
  const source = `input a: u8[n]; output out: i32[n + 3]; output copy: u8[n]
    let out = mirror_interior(a)
    copy(x) = a(x)`;
  const { out } = (await compile(source, { schedule })).runSync({ a: Uint8Array.of(1, 2, 3) });
  expect(valuesOf(out)).toEqual([1, 2, 3, 2, 1, 2]);
});

test('a filtered update in vectors reads all that the definition before it computed', async () => {
  const source = `input src: u8[w, h]; output out: i32[w, h]
    g(x, y) = 0
    g(i, 1) = max(g(i, j), src(src(i, j) & 7, 1)) for i in 0..2, j in 1..5 if (src(i, j) & 7) >= 1
    out(x, y) = g(0, 1) - g(1, 1)`;
  const args = { src: noise('u8', [8, 5], { seed: 3 }) };
  const { out } = (await compile(source, { schedule: 'g.update(0).vectorize(i, 2)' })).runSync(args);
  expect(valuesOf(out)).toEqual([...interpret(source, args).out.toArray()]);
});

test('a short sum with a tangled filter makes little code', async () => {
  const source = `input src: u8[w, h]; param left: i32 = 1; param on: bool = true; output out: f64[w - 4, h]
    out(x, y) = sum(src(x + i, y) - 0.5 for i in 0..5, j in 0..3
      if (src(x, y) > 9 && !(j != left && x == 3)) || (on && !(i != left && src(x, 0) == 7)))`;
  const args = { src: noise('u8', [40, 3]) };
  const pipeline = await compile(source);
  expect(valuesOf(pipeline.runSync(args).out)).toEqual([...interpret(source, args).out.toArray()]);
  expect(pipeline.explain(args).wasm.length).toBeLessThan(100_000);
});

test('a filtered argmax over a window makes little code', async () => {
  const source = `input src: u8[w, h, 3]; output out: i32[w, h, 3]
    out(x, y, c) = argmax(src(x, 1, c) for i in -1..17, j in -2..=2 if x < 1)[0]`;
  const args = { src: noise('u8', [9, 3, 3]) };
  const pipeline = await compile(source);
  expect(pipeline.runSync(args).out.shape).toEqual([9, 3, 3]);
  expect(pipeline.explain(args).wasm.length).toBeLessThan(100_000);
});

test('a table is not looked up with a read that its condition rules out', async () => {
  const source = `input src: u8[w, h]; param far: bool = false; output out: i32[w, h]
    out(x, y) = far ? i32(255 * pow(src(x + 1000000000, y) / 255, 0.45)) : 7`;
  const { out } = (await compile(source)).runSync({ src: noise('u8', [2, 1]) });
  expect(valuesOf(out)).toEqual([7, 7]);
});

test('the code of two sums under one filter grows in step with their length', async () => {
  const filter = 'x < w * 2 / 2 && y - top >= 0';
  const sourceOf = (length) => `input src: i16[w, h]; param top: i32 in -99..=99; output out: i32[w, h]
    let e = constant_exterior(src, -5)
    g(x, y) = sum(e(y - top - r, x) for r in 0..${length} if ${filter}) + sum(e(x, r) for r in 0..${length} if ${filter})
    out(x, y) = g(x div 2, 1) + g(1, 0)`;
  const schedule = 'g.compute_root().reorder_storage(y, x).reorder(y, x).vectorize(y)';
  const args = { src: noise('i16', [21, 9]), top: 1 };
  const [short, long] = await Promise.all([6, 12].map((length) => compile(sourceOf(length), { schedule })));
  expect(long.explain(args).wasm.length).toBeLessThan(2.5 * short.explain(args).wasm.length);
  expect(valuesOf((await long.run(args)).out)).toEqual([...interpret(sourceOf(12), args).out.toArray()]);
});

test('an update that stops, and has no steps, keeps no stage from its other reader', async () => {
  const source = `input src: u8[w, h]; output out: i32[w, h]
    shared(x, y) = x >= 1 || x <= 0 ? 1 : src(1, 1)
    reader(x, y) = 1 - shared(1, 1)
    out(x, y) = reader(1, 1)
    out(x, y) += shared(1, 1) for i in 2..=1 while 0 < 1`;
  const { out } = (await compile(source)).runSync({ src: noise('u8', [2, 2]) });
  expect(valuesOf(out)).toEqual([0, 0, 0, 0]);
});

test.each([
  'sum(fract(src(x div 2, y, c)) for i in -radius..=radius)',
  'sum(src(x div 2, y, c) * src(x div 3, y, c) + i for i in 0..radius)',
  'sum(src(x div 2 + 100000000, y, c) * src(x div 3, y, c) for i in 1..radius)',
])('the gathers of %s stay inside its loop', async (value) => {
  const source = `input src: f32[w, h, 3]; param radius: i32 = 1 in 0..=3; output out: f32[w, h, 3]
    out(x, y, c) = ${value}`;
  const schedule = 'out.reorder(c, x, y).unroll(c).tile(x, y, x, yo, xi, yi, 2, 2).vectorize(xi)';
  const args = { src: noise('f32', [6, 4, 3], { order: [2, 0, 1] }) };
  const { out } = (await compile(source, { schedule })).runSync(args);
  expect(valuesOf(out)).toEqual([...interpret(source, args).out.toArray()]);
});

describe.each(['auto', 's.update(0).vectorize(x, 4)'])(
  "a guard on a loop's state protects each lane under %s",
  (schedule) => {
    const INSIDE = 's(x)[0] >= 0 && s(x)[0] < m';
    test.each([
      `(next(s(x)[0]), s(x)[1] + 1) for i in 0..9 while ${INSIDE}`,
      `(next(s(x)[0]), s(x)[1] + 1) for i in 0..9 if ${INSIDE}`,
      `(${INSIDE} ? next(s(x)[0]) : 2, s(x)[1] + s(x)[0] % 9) for i in 0..40`,
      `(s(x)[0] * 3, s(x)[1] + (${INSIDE} ? next(s(x)[0]) & 7 : 2)) for i in 0..40 while f32(s(x)[0]) * 0.5 < 40`,
    ])('%s', async (update) => {
      const source = `input next: i32[m]; output out: i32[m]
      s(x) = (x, 0)
      s(x) = ${update}
      out(x) = s(x)[1]`;
      const args = { next: Int32Array.from({ length: 64 }, (_, x) => (x % 5 ? (x * 7) % 64 : 500_000_000)) };
      const { out } = (await compile(source, { schedule })).runSync(args);
      expect(valuesOf(out)).toEqual([...interpret(source, args).out.toArray()]);
    });
  },
);

test('a filtered sum under nested guards compiles', async () => {
  const source = `input src: u8[w, h]; input logo: u8[m, n]; param shift: i32 in -99..=99; output out: u8[w, h]
    let edge = constant_exterior(src, 300)
    def row(y) = (y - 3) div 2
    total(x, y) = sum(logo(clamp((x + 1) div 3 + j, 0, m - 1), row(y)) for i in 1..12, j in 0..3
      if row(y) < n && row(y) >= 0) + edge((x + 1) div 3 - 1, y)
    near(x, y) = x < 0 || x >= m || y < 0 || y >= n ? total(x - 2, y + (total(x - 2, y + 1) & 7) + 1) : logo(x, y)
    def far(x, y) = y + near(x, y) % 7
    out(x, y) = far(x, y) < -shift || far(x, y) >= h - shift ? near(x - 1, y + 1) : src(x, far(x, y) + shift)`;
  const args = { src: noise('u8', [9, 8]), logo: noise('u8', [4, 3]), shift: -1 };
  const pipeline = await compile(source, { schedule: 'out.tile(x, y, xi, yi, 2, 2).vectorize(xi)' });
  expect(valuesOf(pipeline.runSync(args).out)).toEqual([...interpret(source, args).out.toArray()]);
});

test.each(['!(s(x) > 5 || s(x) < 0)', '!(s(x) > 5) && !(s(x) < 0)'])(
  '`while %s` narrows the stage that it guards',
  async (test) => {
    const source = `output out: i32[8]
    square(x) = x * x
    s(x) = x - 1
    s(x) += square(s(x)) for i in 0..2 while ${test}
    out(x) = s(x)`;
    const pipeline = await compile(source, { schedule: 'reference' });
    expect(pipeline.explain({}).loops).toMatch('store square: i32[6]');
    expect(valuesOf(pipeline.runSync({}).out)).toEqual([-1, 0, 6, 6, 12, 20, 30, 6]);
  },
);

test('an index needs no bound under a filter that a const turns off', async () => {
  const source = `input at: i32[n]; output out: i32[n]; const follows = false
    out(x) = 7
    out(x) += at(at(x)) for i in 0..2 if follows && at(x) >= 0 && at(x) < n`;
  expect(valuesOf((await compile(source)).runSync({ at: Int32Array.of(5, -1) }).out)).toEqual([7, 7]);
});

test('a `while` narrows by a cast of its state, which could be simplified', async () => {
  const source = `input at: u32[n]; input lut: i32[m]; output out: i32[n]
    g(x) = lut(x * 1000)
    g(x) += 1
    s(x) = at(x)
    s(x) = u32(g(i32(s(x) % 100000))) for i in 0..2 while f32(i32(s(x) % 100000)) < 8.5
    out(x) = s(x)`;
  const args = { at: Uint32Array.of(1, 2, 500), lut: new Int32Array(8001).fill(6) };
  const pipeline = await compile(source);
  expect(pipeline.explain(args).loops).toMatch('store g: i32[9]');
  expect(valuesOf(pipeline.runSync(args).out)).toEqual([7, 7, 500]);
});

test.each([
  ['i32', '0 * d(x)'],
  ['u8', 'd(x) - d(x)'],
])('a guard narrows an index in which reads of %s cancel, as in %s', async (type, nothing) => {
  const source = `input d: ${type}[n]; output out: ${type}[n]
    def to(x) = x + 1 + ${nothing}
    out(x) = to(x) >= 0 && to(x) < n ? d(to(x)) : 0`;
  const args = { d: noise(type, [9]) };
  expect(valuesOf((await compile(source)).runSync(args).out)).toEqual([...args.d.data.subarray(1), 0]);
});
