// How an iteration runs. tests/conformance/cases/forms has what it computes.

import { compile } from 'ambrotype';
import { interpret } from '../interpreter/index.mjs';
import { valuesOf } from '../wrapper/helpers.js';
import { errorOf, grey } from './helpers.js';
import { ENDLESS, SPREAD, repeating } from './iterations.js';

test('a huge count of turns ends once nothing changes', async () => {
  const args = grey(300, 70);
  const most = Math.max(...args.src.data);
  for (const threads of [1, 2]) {
    const { out } = await (await compile(SPREAD, { threads })).run(args);
    expect(new Set(out.data)).toEqual(new Set([most]));
  }
});

test.each([
  ['NaN', 'f(x, y) * (0.0 / 0.0)'],
  ['a step that ignores the state', 'x + y'],
])('%s settles', async (_, value) => {
  const source = repeating(value, '1 << 60');
  const args = grey(9, 4);
  expect((await compile(source)).runSync(args).out.data).toEqual(interpret(source, args).out.toArray());
});

test('a change of sign in a zero is a change', async () => {
  const source = `param turns: i32; output out: f32[]
    def step(f) = { g() = -f(); g }
    zero() = 0.0
    let out = iterate(step, zero, turns)`;
  const pipeline = await compile(source);
  expect([10, 11].map((turns) => pipeline.runSync({ turns }).out.get())).toEqual([0, -0]);
});

test('a state that starts as a constant is not taken for one', async () => {
  const source = `output out: i32[3]
    def step(f) = { g(x) = x + sum(f(i) for i in 0..3); g }
    one(x) = 1
    let out = iterate(step, one, 2, 3)`;
  expect([...(await compile(source)).runSync({}).out.data]).toEqual([12, 13, 14]);
});

test.each([
  [1, 1, 1],
  [1, 600, 400],
  [2, 1, 1],
  [2, 600, 400],
])('one that never settles can be aborted: %d threads, %d x %d', async (threads, width, height) => {
  const pipeline = await compile(ENDLESS, { threads });
  const run = pipeline.run({ ...grey(width, height), turns: 2 ** 31 - 1 }, { signal: AbortSignal.timeout(30) });
  await expect(run).rejects.toMatchObject({ name: 'TimeoutError' });
  const { out } = await pipeline.run({ src: { data: Uint8Array.of(5), width: 1, height: 1 }, turns: 3 });
  expect(out.get(0, 0)).toBe(8);
});

test('regions and streams give parts of the whole, and need all of the input', async () => {
  const pipeline = await compile(repeating('(f(x - 1, y + 1) + f(x + 2, y)) div 2', 5));
  const args = grey(20, 9);
  const { out } = pipeline.runSync(args);
  const region = { left: 3, top: 4, width: 2, height: 1 };
  expect([...pipeline.runSync(args, { region }).out.data]).toEqual([out.get(3, 4), out.get(4, 4)]);
  expect(pipeline.regions(args, { region }).src.shape).toEqual([20, 9]);
  const streamed = [];
  for await (const { outputs } of pipeline.stream(args, { rows: 4 })) streamed.push(...valuesOf(outputs.out));
  expect(streamed).toEqual(valuesOf(out));
});

test('its state is as narrow as the step keeps it, and what no turn changes is made once', async () => {
  const source = repeating('max(f(x, y), f(x - 1, y)) & mask(x, y)', 5, 'mask(x, y) = src(x, y) | 3');
  const { loops } = (await compile(source, { schedule: 'mask.compute_root()' })).explain(grey(9, 4));
  expect(loops).toMatch(/store mask[^]*store turned.state: u8\[w, h\][^]*iterate turned, up to 5 times/);
});

test('a dimension with no extent is refused if each turn reads further along it', async () => {
  const source = `output out: i32[4, 4]
    def step(f) = { g(x, y) = f(x, y + 1); g }
    start(x, y) = y
    let out = iterate(step, start, 3, 4)`;
  expect(await errorOf(source)).toMatchObject({ code: 'bounds', message: expect.stringContaining('that extent too') });
});

test('a step that reads outside an input is refused only if it has turns to take', async () => {
  const pipeline = await compile(repeating('f(x, y) ^ src(x + 1, y)', 'turns', 'param turns: i32'));
  expect(() => pipeline.runSync({ ...grey(4, 3), turns: 1 })).toThrow(expect.objectContaining({ code: 'bounds' }));
  expect([...pipeline.runSync({ ...grey(4, 3), turns: 0 }).out.data]).toEqual([...grey(4, 3).src.data]);
});

test('its buffers cannot be moved from the root', async () => {
  const error = await errorOf(SPREAD, { schedule: 'turned.next.compute_at(out, y)' });
  expect(error).toMatchObject({ code: 'schedule', message: expect.stringContaining('kept between turns') });
});

test('a trace shows each turn that is taken', async () => {
  const { stages } = (await compile(SPREAD)).trace({ src: { data: Uint8Array.of(9, 0, 0, 0), width: 4, height: 1 } });
  expect(stages.find(({ name }) => name === 'turned.next')).toMatchObject({ points: 4, computes: 4 * 4 });
});
