import { image } from 'ambrotype/image';
import { bytesOf, expectLevels, noise, reader, row } from './helpers.js';
import { STEPS } from './steps.js';

const stepOf = (body, args = '') => `def step(src, w, h${args}) = {\n  result(x, y, c) = ${body}\n  result\n}`;
const failure = (chain) => chain.toPixels().catch((error) => error);

test('a step reads the picture so far, whose edges repeat', async () => {
  const source = noise(9, 7, 3);
  const at = reader(source);
  const edit = (chain) => STEPS.apply(chain.brightness(0.5), 2).negate();
  await expectLevels(source, edit, (x, y, c) => 255 - 0.5 * at(x, y, c) - at(x + 1, y + 1, c) + at(x - 1, y - 1, c));
});

test('a step sees RGBA in 0..1 whatever the source had, and the size', async () => {
  const step = stepOf('mux(c, src(x, y, 2), src(x, y, 3) / 5, (10 * w + h) / 255)');
  expect(
    await bytesOf(
      image(row([[65535], [0]], 'u16'))
        .brightness(2)
        .apply(step)
        .brightness(1 / 257),
    ),
  ).toEqual([255, 51, 21, 0, 51, 21]);
});

test('alpha passes through unless the step is to set it', async () => {
  const step = stepOf('src(x, y, c) * 0.2');
  expect(await bytesOf(image(row([[50, 100, 150, 200]])).apply(step))).toEqual([10, 20, 30, 200]);
  expect(await bytesOf(image(row([[50, 100, 150]])).apply(step, {}, { alpha: true }))).toEqual([10, 20, 30, 51]);
});

test('arguments come by name, and buffers are stages', async () => {
  const step = stepOf('(gain * table(c) + other(x, y, 0) + lift) / 255', ', table, gain, lift, other');
  const args = { lift: 1, other: row([[100]]), gain: 0.5, table: Float32Array.of(2, 4) };
  expect(await bytesOf(image(row([[0], [0]])).apply(step, args))).toEqual([102, 103, 103, 102, 103, 103]);
});

test("two steps' names stay apart, from each other and from the library's", async () => {
  const step = (gain) => `import "colour"\ndef scaled(v) = ${gain} * v\n${stepOf('scaled(luma_at(src, x, y))')}`;
  expect(
    await bytesOf(
      image(row([[10]]))
        .apply(step(2))
        .apply(step(3))
        .apply(step(2)),
    ),
  ).toEqual([120, 120, 120]);
});

test.each([
  [stepOf('src(x, y, c) + oops'), 'name', 2, 36],
  [stepOf('src(x / 2, y, c)'), 'type', 2, 25],
  [stepOf('src(x, y, c) +* 2'), 'syntax', 2, 35],
])("an error points into the step's own text: %j", async (step, code, line, column) => {
  expect(
    await failure(
      image(row([[1]]))
        .exposure(1)
        .apply(step),
    ),
  ).toMatchObject({ code, line, column });
});

test.each([
  ['def other(src) = src', {}, 'name', "needs a 'def step(src, w, h, ...)'"],
  [stepOf('depth', ', depth'), {}, 'argument', "'depth' is missing"],
  [stepOf('depth', ', depth'), { depth: 1, dpeth: 2 }, 'argument', "no argument 'dpeth'"],
  [stepOf('depth', ', depth'), { depth: {} }, 'argument', "'depth' must be a buffer"],
  ['def step(src, w, h) = 1', {}, 'type', 'must return a stage'],
  ['def step(src, w, h) = { grey(x, y) = 0.5; grey }', {}, 'type', 'must return a stage'],
])('%j with %j is refused', async (step, args, code, message) => {
  const error = await failure(image(row([[1]])).apply(step, args));
  expect([error.code, error.message]).toEqual([code, expect.stringContaining(message)]);
});

test.each([
  ['src(x / 2, y, c)', "of your step: an index of 'src'"],
  ['table(x / 2)', "of your step: an index of 'table'"],
  ['1 +* 2', 'of your step: expected a value'],
  ['w_1', "of your step: 'w_1' is not defined"],
])("the error of %s has the step's own names", async (body, message) => {
  const chain = image(row([[1]])).apply(stepOf(body, ', table'), { table: Float32Array.of(1) });
  expect((await failure(chain)).message).toContain(message);
});
