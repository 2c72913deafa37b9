// What `explain` says can be pasted back, and names stages as a schedule does.

import { compile } from 'ambrotype';
import { EXAMPLES, argumentsFor, sourceOf } from '../examples/arguments.js';
import { expectSameAsReference, grey, noise, sameBytes } from './helpers.js';

const isImage = (value) => value.channels > 1;
const relaid = (args, change) =>
  Object.fromEntries(Object.entries(args).map(([name, value]) => [name, isImage(value) ? change(value) : value]));
const planar = ({ width, height, channels }) => noise('u8', [width, height, channels]);
const transposed = ({ width, height, channels }) => noise('u8', [width, height, channels], { order: [2, 1, 0] });

const LAYOUTS = {
  RGBA: (name) => argumentsFor(name, 40, 32, 4),
  RGB: (name) => argumentsFor(name, 40, 32, 3),
  planar: (name) => relaid(argumentsFor(name, 40, 32, 3), planar),
  transposed: (name) => relaid(argumentsFor(name, 40, 32, 4), transposed),
};

describe.each(EXAMPLES)('the schedule of %s, pasted into it, gives the same module', (name) => {
  test.each(Object.keys(LAYOUTS))('for %s', async (layout) => {
    const args = LAYOUTS[layout](name);
    const source = sourceOf(name).replace(/^schedule \{[^]*/m, '');
    const chosen = (await compile(source)).explain(args);
    const pasted = (await compile(`${source}\nschedule {\n${chosen.schedule}}`)).explain(args);
    expect(pasted.loops).toBe(chosen.loops);
    expect(sameBytes(pasted.wasm, chosen.wasm)).toBe(true);
  });
});

describe('stages that come from defs', () => {
  const source = `
    input src: u8[w, h]
    output out: i32[w div 4, h div 4]
    def halve(f) = {
      rows(x, y) = f(2 * x, y) + f(2 * x + 1, y)
      both(x, y) = rows(x, 2 * y) + rows(x, 2 * y + 1)
      both
    }
    level[0](x, y) = src(x, y)
    for j in 1..3 { let level[j] = halve(level[j - 1]) }
    out(x, y) = level[2](x, y) - halve(halve(src))(x, y) div 2`;
  const stored = (loops) => [...loops.matchAll(/store (\S+):/g)].map(([, name]) => name).sort();

  test('are named after what they are bound to, or else after the def', async () => {
    const { loops } = (await compile(source, { schedule: 'reference' })).explain(grey(16, 16));
    expect(stored(loops)).toEqual([
      ...['halve_1', 'halve_1.rows', 'halve_2', 'halve_2.rows'],
      ...['level[0]', 'level[1]', 'level[1].rows', 'level[2]', 'level[2].rows'],
    ]);
  });

  test('can be scheduled by those names', async () => {
    const schedule = `
      for j in 1..3 { level[j].compute_root() }
      level[2].rows.compute_at(level[2], y)
      halve_1.compute_at(out, y).vectorize(x, 4)`;
    const pipeline = await compile(source, { schedule });
    expect(stored(pipeline.explain(grey(16, 16)).loops)).toEqual(['halve_1', 'level[1]', 'level[2]', 'level[2].rows']);
    await expectSameAsReference(pipeline, source, [grey(37, 21)]);
  });
});

test('other sizes and params compile nothing, and another layout does', async () => {
  const pipeline = await compile(`
    input src: u8[w, h, ch]
    param radius: i32 in 0..=9
    output out: u8[w, h, ch]
    let edge = mirror_image(src)
    out(x, y, c) = maximum(edge(x + i, y - i, c) for i in -radius..=radius)`);
  const image = (width, height, channels = 4) => noise('u8', [width, height, channels], { order: [2, 0, 1] });
  const compiles = (src, radius) => {
    pipeline.runSync({ src, radius });
    return pipeline.timings.compile > 0;
  };
  expect(compiles(image(40, 30), 1)).toBe(true);
  const { wasm } = pipeline.explain({ src: image(40, 30), radius: 1 });
  for (const [width, height, radius] of [
    [40, 30, 9],
    [301, 7, 0],
    [3, 200, 2],
    [1, 1, 3],
    [0, 5, 1],
  ]) {
    expect(compiles(image(width, height), radius)).toBe(false);
    expect(sameBytes(pipeline.explain({ src: image(width, height), radius }).wasm, wasm)).toBe(true);
  }
  expect(compiles(image(40, 30, 3), 1)).toBe(true);
});
