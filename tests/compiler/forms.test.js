// What Halide cannot vouch for in tests/conformance/cases/forms.

import { compile } from 'ambrotype';
import { interpret } from '../interpreter/index.mjs';
import { errorOf, grey } from './helpers.js';

const HEAD = 'input src: u8[w, h]\noutput out: i32[w, h]\n';

async function expectAsInterpreted(source, args, options = {}) {
  const wanted = interpret(source, args, options).out.toArray();
  for (const schedule of ['auto', 'reference', '']) {
    const pipeline = await compile(source, { ...options, schedule });
    expect(pipeline.runSync(args).out.data).toEqual(wanted);
  }
}

test('the new words are still names', async () => {
  const source = `input src: u8[length, while]; output out: i32[length, while]
    const dot = 2
    def sign(v) = v + dot
    iterate(x, y) = sign(src(x, y))
    out(log2, exp2) = sum(iterate(log2, exp2) * while for smoothstep in 0..while)`;
  await expectAsInterpreted(source, grey(5, 3));
});

describe('a table', () => {
  test('gives a const at constant indices', async () => {
    const source = `${HEAD}const radii = [1, 4, 2,]
      const last = radii(2)
      for j in 0..3 { f[j](x) = sum(x * i for i in 0..radii(j)) }
      out(x, y) = f[1](x) + f[last](y)`;
    const { out } = (await compile(source)).runSync(grey(3, 2));
    expect([...out.data]).toEqual([0, 6, 12, 1, 7, 13]);
  });

  test('may stand in a module, and have three dimensions or 64 bits', async () => {
    const modules = { m: 'const k = [[[1, 2], [3, 4]], [[5, 6], [i64(7), 5000000000]]]\ndef at(a, b, c) = k(a, b, c)' };
    const source = `import "m"\n${HEAD}out(x, y) = at(x & 1, y & 1, src(x, y) & 1) % 1001`;
    await expectAsInterpreted(source, grey(19, 5), { modules });
  });

  test('bounds an index by its entries', async () => {
    await expectAsInterpreted(`${HEAD}const at = [4, 0, 2]\nout(x, y) = src(at(x % 3), y)`, grey(5, 3));
  });

  test('cannot be overridden', async () => {
    const error = await errorOf(`${HEAD}const k = [1]\nout(x, y) = k(0)`, { constants: { k: 2 } });
    expect(error).toMatchObject({ code: 'argument', message: expect.stringContaining("'k' is a table") });
  });
});

test("a def's default may use the arguments before it", async () => {
  const source = `${HEAD}def area(a, b = a) = a * b\nout(x, y) = area(x) + area(y, 100) + dimensions(src)`;
  await expectAsInterpreted(source, grey(5, 3));
});

test('is_byte_input holds for an input of u8, and for no stage made from one', async () => {
  const source = `${HEAD}copy(x, y): u8 = src(x, y)
    out(x, y) = (is_byte_input(src) ? 1 : 0) + (is_byte_input(copy) ? 2 : 0)`;
  await expectAsInterpreted(source, grey(1, 1));
  expect((await (await compile(source)).run(grey(1, 1))).out.data[0]).toBe(1);
});

test.each([
  ['f32', Float32Array, -149, 127],
  ['f64', Float64Array, -1074, 1023],
])('exp2 and log2 are exact at every power of two of %s', async (type, Numbers, least, most) => {
  const powers = Numbers.from({ length: most - least + 1 }, (_, k) => least + k);
  const pipeline = await compile(`input p: ${type}[n]; output up: ${type}[n]; output down: ${type}[n]
    up(i) = exp2(p(i)); down(i) = log2(up(i))`);
  const { up, down } = pipeline.runSync({ p: powers });
  expect(up.data).toEqual(powers.map((power) => 2 ** power));
  expect(down.data).toEqual(powers);
});

test('sign keeps NaN and the sign of a zero', async () => {
  const v = Float32Array.of(-Infinity, -1e-40, -0, 0, 0.25, 7, NaN);
  const pipeline = await compile('input v: f32[n]; output out: f32[n]; out(i) = sign(v(i))');
  expect([...pipeline.runSync({ v }).out.data]).toEqual([...v].map(Math.sign));
});

describe('while', () => {
  const CAP = 2_000_000_000;
  const FORMS = {
    inline: `out(x, y) = sum(1 for i in 0..${CAP} while i * i < src(x, y))`,
    'two ranges': `out(x, y) = maximum(i for i in 0..${CAP}, j in 0..${CAP} while i < src(x, y))`,
    'an update': `out(x, y) = src(x, y)\nout(x, y) = out(x, y) div 2 for i in 0..${CAP} while out(x, y) > 5`,
    'a moving site': `f(x, y, c) = 0
      f(x, y, i & 1) = f(x, y, 1 - (i & 1)) * 2 + 3 for i in 0..${CAP} while f(x, y, 0) < src(x, y)
      out(x, y) = f(x, y, 1)`,
    'a scan of one row': `f(x) = 0\nf(i & 7) = i for i in 0..${CAP} while f(0) < 99\nout(x, y) = f(x & 7)`,
  };

  // Any of these would take hours if it ran to its cap.
  test.each(Object.entries(FORMS))('leaves its loop: %s', async (_, body) => {
    const args = grey(37, 20);
    await expectAsInterpreted(HEAD + body, args);
    const wanted = interpret(HEAD + body, args).out.toArray();
    for (const options of [{ threads: 2 }, { threads: 1 }]) {
      const { out } = await (await compile(HEAD + body, options)).run(args, { signal: new AbortController().signal });
      expect(out.data).toEqual(wanted);
    }
  });

  test('narrows what a step reads, as a filter does', async () => {
    await expectAsInterpreted(`${HEAD}out(x, y) = sum(src(x + i, y) for i in 0..9 while x + i < w)`, grey(37, 3));
    const chase = `${HEAD}out(x, y) = x\nout(x, y) += 1 + src(out(x, y), y) % 3 for i in 0..99 while out(x, y) >= 0 && out(x, y) < w`;
    await expectAsInterpreted(chase, grey(37, 3));
  });

  test('may come before the filter', async () => {
    await expectAsInterpreted(`${HEAD}out(x, y) = sum(i for i in 0..w while src(i, y) > 20 if i > x)`, grey(37, 3));
  });

  test.each([
    ['out(x, y) = sum(src(i, j) for i in 0..w, j in 0..h while src(i, j) > x)', 'out.rfactor(j, v, rows)'],
    ['out(x, y) = 0\nout(x, y) += src(i, y) for i in 0..w while i < x', 'out.update(0).rfactor(i, v, part)'],
  ])('cannot be regrouped: %s', async (body, schedule) => {
    expect(await errorOf(HEAD + body, { schedule })).toMatchObject({ code: 'schedule' });
  });

  test('has a costly stage stored that it reads where its state says', async () => {
    const source = `${HEAD}let edge = repeat_edge(src)
      lowest(x, y) = argmin(edge(x + k, y) for k in -2..=2)[0]
      def way(x, y) = lowest(clamp(x, 0, w - 1), y)
      out(x, y) = x
      out(x, y) += way(out(x, y), y) for i in 0..99 while way(out(x, y), y) != 0`;
    await expectAsInterpreted(source, grey(37, 3));
    expect((await compile(source)).explain(grey(37, 3)).loops).toMatch(/store lowest/);
  });

  test('is traced as far as it runs', async () => {
    const pipeline = await compile(`input src: u8[n]; output out: i32[1]
      out(x) = 0
      out(x) = src(clamp(out(x), 0, n - 1)) for i in 0..${CAP} while out(x) != 3`);
    const { events, stages } = pipeline.trace({ src: Uint8Array.of(2, 3, 1, 3) });
    const loads = events.filter(({ kind, stage }) => kind === 'load' && stages[stage].name === 'src');
    expect(loads.map(({ point }) => point[0]).slice(0, 3)).toEqual([0, 2, 1]);
    expect(loads.length).toBeLessThan(5);
  });
});

describe('a range that reads only earlier steps of an outer one', () => {
  const scan = (read) => `${HEAD}f(x, y) = x * y\nf(i, j) = ${read} + 1 for i in 0..w, j in 0..h\nout(x, y) = f(x, y)`;

  test("is a vector under 'auto'", async () => {
    const pipeline = await compile(scan('f(i + 1, j - 1)'));
    expect(pipeline.explain(grey(99, 9)).loops).toMatch(/update f, vectorized f\.i/);
  });

  test('steps through time in its output, for as long as a param says', async () => {
    const source = `input src: u8[w, h]; param n: i32 = 5; output out: i32[w, n]
      out(x, t) = src(clamp(x, 0, w - 1), 0)
      out(i, j) = out(i - 1, j - 1) + out(i + 1, j - 1) for i in 1..w - 1, j in 1..n`;
    for (const n of [-3, 0, 1, 6]) await expectAsInterpreted(source, { ...grey(37, 1), n });
    expect((await compile(source)).explain(grey(37, 1)).loops).not.toMatch(/store out/);
  });

  test.each([
    ['f(i + 1, j - 1)', 'reorder(j, i)'],
    ['f(i + 1, j - 1)', 'split(i, io, ii, 4).reorder(ii, j, io)'],
    ['f(i + 1, j - 1)', 'fuse(i, j, both).vectorize(both, 4)'],
    ['f(i + 1, j - 1)', 'fuse(j, i, both)'],
    ['f(i + 1, j - 1)', 'parallel(j)'],
    ['f(i - 1, j)', 'vectorize(i, 4)'],
    ['f(i - 1, max(j - 1, 0))', 'vectorize(i, 4)'],
    ['f(i - 1, j - (i & 1))', 'vectorize(i, 4)'],
  ])('%s refuses %s', async (read, directives) => {
    expect(await errorOf(scan(read), { schedule: `f.update(0).${directives}` })).toMatchObject({ code: 'schedule' });
  });
});

test('a trace of a loop that makes no events and never stops is refused', async () => {
  const pipeline = await compile(
    'output out: i32[]; out() = maximum(i ^ j for i in 0..1 << 30, j in 0..99 while i >= 0)',
  );
  expect(() => pipeline.trace({})).toThrow('would take over 2000000000 operations');
});

test('an entry at constant indices is what a const would be', async () => {
  const source = `output out: f64[5]
    const k = [[0.1, 0.2], [0.3, 16777217]]
    const wide = [f64(0.1), 0.2]
    const whole = [100000]
    let one = f64(1)
    out(x) = mux(x, one * k(0, 0), one * k(0, 1), one * k(1, 1), wide(x % 2), one * (whole(0) * whole(0)))`;
  expect([...(await compile(source)).runSync({}).out.data]).toEqual([0.1, 0.3, 16777217, 0.2, 1e10]);
  await expectAsInterpreted(source, {});
});
