// A job that is too large for the device's limits, here made tiny.

import { compile } from 'ambrotype';
import { MARK, expectError, interleaved, marked, picture, valuesOf } from '../wrapper/helpers.js';
import { newDevice, tightened } from './devices.mjs';
import { expectSameAsWasm } from './helpers.js';

const real = await newDevice();
const device = tightened(real, { maxStorageBufferBindingSize: 2048, maxComputeWorkgroupsPerDimension: 2 });
const options = { target: 'webgpu', device };
afterAll(() => real.destroy());

test('an image goes through in pieces, with progress', async () => {
  const fractions = [];
  const pipeline = await compile(MARK, options);
  const { out } = await pipeline.run({ src: interleaved(101, 67, 3) }, { onProgress: (done) => fractions.push(done) });
  expect(valuesOf(out)).toEqual(marked([101, 67, 3], picture));
  expect(fractions.length).toBeGreaterThan(10);
  expect(fractions).toEqual([...fractions.slice(0, -1).sort(), 1]);
});

test('an output may be its own input', async () => {
  const src = interleaved(101, 67, 3);
  await (await compile(MARK, options)).run({ src, out: src });
  expect(valuesOf(src)).toEqual(marked([101, 67, 3], picture));
});

test('buffers that stay on the device may be larger than a binding', async () => {
  const pipeline = await compile(MARK, options);
  const { out } = await pipeline.runOnDevice({ src: await pipeline.upload('src', interleaved(101, 67, 3)) });
  expect(valuesOf(await out.read())).toEqual(marked([101, 67, 3], picture));
});

test('one long row is cut between its words, and several outputs together', async () => {
  const source = `
    input v: u8[n]; output all: u8[n]; output some: i16[n div 3]; output first: u8[]
    all(x) = v(n - 1 - x); some(x) = v(3 * x) - 2 * v(3 * x + 2); first() = v(0)`;
  const v = Uint8Array.from({ length: 9999 }, (_, at) => (at * at) % 251);
  await expectSameAsWasm(source, { v }, { device });
  const pipeline = await compile(source, options);
  const { all } = await pipeline.runOnDevice({ v: await pipeline.upload('v', v) });
  expect((await all.read()).data).toEqual(v.toReversed());
});

test.each([[{ left: 9, top: 5, width: 50, height: 40 }], [{ origin: [1, 2, 1], shape: [7, 3, 2] }]])(
  'the region %j has the same bits',
  async (region) => {
    const args = { src: interleaved(101, 67, 3) };
    const pipeline = await expectSameAsWasm(MARK, args, { device, region });
    const { out } = await pipeline.runOnDevice(args, { region });
    expect(valuesOf(await out.read())).toEqual(valuesOf((await pipeline.run(args, { region })).out));
  },
);

test('a stream runs its strips on the device', async () => {
  const pipeline = await compile(MARK, options);
  const src = interleaved(30, 25, 4);
  const { out } = await (await compile(MARK)).run({ src });
  let rows = 0;
  for await (const { outputs, regions } of pipeline.stream({ src }, { rows: 10 })) {
    expect(valuesOf(outputs.out)).toEqual(valuesOf(out.crop(regions.out)));
    rows += outputs.out.height;
  }
  expect(rows).toBe(25);
});

test('a stream takes an input that is on the device', async () => {
  const pipeline = await compile(MARK, options);
  const src = await pipeline.upload('src', interleaved(6, 5, 1));
  const values = [];
  for await (const { outputs } of pipeline.stream({ src }, { rows: 2 })) values.push(...valuesOf(outputs.out));
  expect(values).toEqual(marked([6, 5, 1], picture));
});

test('a buffer that every piece needs whole is refused by name', async () => {
  const source = `input v: u8[n]; output out: i32[n]; out(x) = v(x) - maximum(v(i) for i in 0..n)`;
  const pipeline = await compile(source, options);
  const out = new Int32Array(5000).fill(7);
  await expectError(() => pipeline.run({ v: new Uint8Array(5000), out }), 'limit', /\[5000\] of 'v'.*at most 2048/);
  expect(new Set(out)).toEqual(new Set([7]));
  expect((await pipeline.run({ v: Uint8Array.of(1, 4) })).out.data).toEqual(Int32Array.of(-3, 0));
});

test('an abort between pieces rejects with its reason, and the next run works', async () => {
  const pipeline = await compile(MARK, options);
  const controller = new AbortController();
  const manner = { signal: controller.signal, onProgress: () => controller.abort('enough') };
  await expect(pipeline.run({ src: interleaved(101, 67, 3) }, manner)).rejects.toBe('enough');
  expect(valuesOf((await pipeline.run({ src: interleaved(5, 4, 3) })).out)).toEqual(marked([5, 4, 3], picture));
});
