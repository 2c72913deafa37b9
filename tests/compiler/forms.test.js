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
