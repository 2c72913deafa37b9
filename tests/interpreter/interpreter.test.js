import { execFileSync } from 'node:child_process';
import { readFileSync, readdirSync } from 'node:fs';
import { inflateSync } from 'node:zlib';
import { describeDifference } from '../conformance/lib/compare.mjs';
import { ARRAYS, generate } from '../conformance/lib/inputs.mjs';
import { interpret } from './index.mjs';

const ROOT = new URL('../../', import.meta.url);
const CASES = new URL('tests/conformance/cases/', ROOT);
// These refusals rest on range analysis, which the interpreter does not do: it sees only real reads.
const NEEDS_RANGES = ['filtered_points_are_read', 'sum_outgrows_its_type', 'table_too_short', 'untaken_arm_is_read'];

const read = (file) => readFileSync(new URL(file, CASES), 'utf8');
const cases = readdirSync(CASES, { recursive: true })
  .filter((file) => file.endsWith('.ambro'))
  .map((file) => file.replace('.ambro', ''))
  .map((name) => ({ name, source: read(`${name}.ambro`), spec: JSON.parse(read(`${name}.json`)) }));

function evaluate(source, spec, run) {
  const args = { ...run.params };
  for (const [name, input] of Object.entries({ ...spec.inputs, ...run.inputs })) {
    const grid = input && generate(input, run.sizes);
    if (grid) args[name] = { data: grid.values, shape: grid.shape };
  }
  const outputs = Object.entries(interpret(source, args, { constants: spec.constants }));
  return outputs.map(([name, output]) => ({ ...output, name, values: output.toArray() }));
}

describe("the interpreter gives Halide's results", () => {
  test.each(cases.filter(({ spec }) => !spec.error))('$name', ({ name, source, spec }) => {
    const expected = JSON.parse(read(`${name}.expected.json`));
    spec.runs.forEach((run, index) => {
      if (run.error) return;
      const outputs = evaluate(source, spec, run);
      expect(outputs.map((output) => output.name)).toEqual(Object.keys(expected[index].outputs));
      for (const output of outputs) {
        const { type, shape, data } = expected[index].outputs[output.name];
        const values = new ARRAYS[type](Uint8Array.from(inflateSync(Buffer.from(data, 'base64'))).buffer);
        const tolerance = spec.reassociates ? undefined : spec.tolerance?.[output.name];
        expect([output.type, output.shape]).toEqual([type, shape]);
        expect(
          describeDifference(output.name, output.values, { type, shape, values }, 'Halide', tolerance),
        ).toBeUndefined();
      }
    });
  });
});

describe('the interpreter refuses what the language refuses', () => {
  const refused = cases
    .filter(({ name, spec }) => spec.error?.code !== 'schedule' && !NEEDS_RANGES.some((end) => name.endsWith(end)))
    .flatMap((item) => item.spec.runs.map((run) => ({ ...item, run, error: run.error ?? item.spec.error })))
    .filter(({ error }) => error);

  test.each(refused)('$name', ({ source, spec, run, error }) => {
    expect(() => evaluate(source, spec, run)).toThrow(expect.objectContaining(error));
  });
});

test('a few points of a 12 MP output cost only the reads that they need', () => {
  const [width, height] = [4000, 3000];
  const data = new Uint8ClampedArray(width * height * 4);
  data.set([90, 0, 30, 255], 4 * (1500 * width + 2000));
  const { out } = interpret(
    `input src: u8[w, h, ch]; output out: u8[w, h, ch]
     out(x, y, c) = sum(src(x + i, y + j, c) for i in -1..=1, j in -1..=1) / 9`,
    { src: { data, width, height } },
  );
  // With no boundary condition, evaluating any point of the border would be refused.
  expect([out.get(2001, 1499, 0), out.get(2000, 1500, 2), out.get(2002, 1500, 0)]).toEqual([10, 3, 0]);
  expect(() => out.get(0, 0, 0)).toThrow(expect.objectContaining({ code: 'bounds' }));
});

test('an imported module lends its defs, which the program may shadow', () => {
  const modules = { maths: 'def twice(v) = 2 * v\ndef half(v) = v div 2' };
  const source = 'import "maths"\ndef half(v) = v / 2\noutput out: f32[3]\nout(x) = twice(x) + half(x)';
  expect([...interpret(source, {}, { modules }).out.toArray()]).toEqual([0, 2.5, 5]);
});

test('a value that is used twice is evaluated once', () => {
  const source = `output out: i64[1]
    def double(v) = v + v
    out(x) = { let v[0] = i64(x + 1); for j in 0..60 { let v[j + 1] = double(v[j]) }; v[60] }`;
  expect(interpret(source).out.get(0)).toBe(1n << 60n);
});

test('the example in docs/testing.md prints what it says', () => {
  const [, code] = readFileSync(new URL('docs/testing.md', ROOT), 'utf8').match(/```js\n([^]*?)```/);
  const promised = [...code.matchAll(/console\.log.*\/\/ (.*)/g)].map(([, line]) => line);
  const printed = execFileSync(process.execPath, ['--input-type=module'], { input: code, cwd: ROOT, encoding: 'utf8' });
  expect(printed.trim().split('\n')).toEqual(promised);
});
