import { allocate, compile } from 'ambrotype';
import { MARK, expectError, interleaved, marked, paint, picture, valuesOf } from './helpers.js';

test('the signature lists inputs, params and outputs', async () => {
  const { signature } = await compile(`input src: u8[w, h, 3]; param gain: f32 = 1.5 in 0..=4; param seed: u64 = 7
    param on: bool; output out: f32[w, 2]; out(x, y) = gain`);
  expect(signature).toEqual({
    inputs: [{ name: 'src', type: 'u8', extents: ['w', 'h', '3'], fixed: [null, null, 3] }],
    params: [
      { name: 'gain', type: 'f32', default: 1.5, range: { min: 0, max: 4, inclusive: true } },
      { name: 'seed', type: 'u64', default: 7n },
      { name: 'on', type: 'bool' },
    ],
    outputs: [{ name: 'out', type: 'f32', extents: ['w', '2'], fixed: [null, 2] }],
  });
  expect(() => signature.inputs.pop()).toThrow();
});

test('only a new text or a new layout compiles', async () => {
  const source = `${MARK} // for the timings`;
  const compiles = async (pipeline, src) => {
    await pipeline.run({ src });
    expect(Math.min(pipeline.timings.run, pipeline.timings.copy)).toBeGreaterThan(0);
    return pipeline.timings.compile > 0;
  };
  const pipeline = await compile(source);
  expect(await compiles(pipeline, interleaved(9, 9, 4))).toBe(true);
  expect(await compiles(pipeline, interleaved(30, 7, 4))).toBe(false);
  expect(await compiles(pipeline, interleaved(9, 9, 3))).toBe(true);
  expect(await compiles(await compile(source, { threads: 1 }), interleaved(9, 9, 3))).toBe(false);
  expect(await compiles(await compile(source, { schedule: 'reference' }), interleaved(9, 9, 3))).toBe(true);
});

test('the cache forgets the least recently used program, whose pipeline goes on working', async () => {
  const numbered = (number) => compile(`output out: i32[]; out() = ${number}`);
  const first = await numbered(0);
  first.runSync();
  for (let number = 1; number <= 200; number++) await numbered(number);
  const again = await numbered(0);
  expect([first.runSync().out.get(), again.runSync().out.get()]).toEqual([0, 0]);
  expect([first.timings.compile > 0, again.timings.compile > 0]).toEqual([false, true]);
});

test('constants override, and are part of what is cached', async () => {
  const source = 'const n = 1; const on = true; const k = 0.5; output out: f64[]; out() = on ? f64(n * k) : -1';
  const value = async (constants) => (await compile(source, { constants })).runSync().out.get();
  const results = [{}, { n: -6 }, { n: 2n ** 40n }, { k: 1e-7 }, { on: false }, { n: undefined }].map(value);
  expect(await Promise.all(results)).toEqual([0.5, -3, 2 ** 39, 1e-7, -1, 0.5]);
  await expect(value({ m: 1 })).rejects.toThrow(/'m'/);
});

test('a file as editors save it means the same', async () => {
  const pipeline = await compile(`\uFEFF// caf\u00e9 \u{1F4F7}\r\n${MARK.replaceAll('\n', '\r\n\t')}\r\n\r\n`);
  expect(valuesOf(pipeline.runSync({ src: interleaved(5, 4, 3) }).out)).toEqual(marked([5, 4, 3], picture));
});

test('explain gives the schedule, the loops and the module, and runs nothing', async () => {
  const args = { src: paint(await allocate('u8', [40, 9, 4])), out: await allocate('u8', [40, 9, 4]) };
  const { schedule, loops, wasm } = (await compile(MARK)).explain(args);
  expect(loops).toMatch(/out/);
  expect(WebAssembly.validate(wasm)).toBe(true);
  expect(Math.max(...args.out.data)).toBe(0);
  const { out } = await (await compile(MARK, { schedule })).run(args);
  expect(valuesOf(out)).toEqual(marked([40, 9, 4], picture));
});

test('a warning is listed once, with its place', async () => {
  const pipeline = await compile(`input src: u8[n, 4]; output out: u32[n]
    out(x) = u32(src(x, 0) + 256.0 * src(x, 1) + 65536.0 * src(x, 2) + 16777216.0 * src(x, 3))`);
  pipeline.runSync({ src: { data: new Uint8Array(8), shape: [2, 4], stride: [4, 1] } });
  expect(pipeline.warnings).toEqual([expect.objectContaining({ line: 2, message: expect.stringContaining('f32') })]);
  expect((await compile(MARK)).warnings).toEqual([]);
});

test('a bad schedule is refused', async () => {
  const run = async () => (await compile(MARK, { schedule: 'out.vectorize(x)' })).run({ src: interleaved(9, 9, 4) });
  await expectError(run, 'schedule', /x/);
});
