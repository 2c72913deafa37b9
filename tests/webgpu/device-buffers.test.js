import { compile } from 'ambrotype';
import { expectError, inOwnProcess } from '../wrapper/helpers.js';
import { newDevice } from './devices.mjs';

const ROTATE = 'input v: u8[n]; param by: i32 = 1; output out: u8[n]; out(x) = v((x + 1) % n) + by';
const DOUBLE = 'input v: u8[n]; output out: u16[n]; output half: u16[n]; out(x) = 2 * v(x); half(x) = v(x) div 2';
const onGpu = (source, device) => compile(source, { target: 'webgpu', device });
const v = Uint8Array.of(10, 20, 30);

describe('buffers on the device', () => {
  test('pass from one pipeline to another', async () => {
    const { out } = await (await onGpu(ROTATE)).runOnDevice({ v });
    expect([out.type, out.shape, out.width]).toEqual(['u8', [3], 3]);
    expect((await (await onGpu(DOUBLE)).run({ v: out })).out.data).toEqual(Uint16Array.of(42, 62, 22));
  });

  test('are read as of the runs started before, awaited or not', async () => {
    const pipeline = await onGpu(ROTATE);
    const state = await pipeline.upload('v', v);
    const step = () => pipeline.runOnDevice({ v: state, out: state });
    const [, first, { out }, second] = await Promise.all([step(), state.read(), step(), state.read(), step()]);
    expect(out).toBe(state);
    expect([[...first.data], [...second.data]]).toEqual([
      [21, 31, 11],
      [32, 12, 22],
    ]);
  });

  test('last for the runs started before they were disposed', async () => {
    const pipeline = await onGpu(ROTATE);
    const input = await pipeline.upload('v', v);
    const running = pipeline.run({ v: input });
    input.dispose();
    expect([...(await running).out.data]).toEqual([21, 31, 11]);
    await expectError(() => pipeline.run({ v: input }), 'argument', /'v' has been disposed/);
    await expectError(() => input.read(), 'argument', /has been disposed/);
  });

  test('are refused clearly where they do not belong', async () => {
    const [rotate, double] = [await onGpu(ROTATE), await onGpu(DOUBLE)];
    const { out: wide } = await double.runOnDevice({ v });
    const bytes = await rotate.upload('v', v);
    const other = await newDevice();
    const elsewhere = await onGpu(ROTATE, other);
    await expectError(() => rotate.run({ v: wide }), 'argument', /'v' must be u8\[n\], but is u16\[3\]/);
    await expectError(() => rotate.run({ v, out: bytes }), 'argument', /use runOnDevice/);
    await expectError(() => rotate.runOnDevice({ v, out: new Uint8Array(3) }), 'argument', /not on the GPU/);
    await expectError(() => rotate.runOnDevice({ v: v.slice(1), out: bytes }), 'argument', /shape of 'out'/);
    await expectError(() => double.runOnDevice({ v, out: wide, half: wide }), 'argument', /'out' and 'half' overlap/);
    await expectError(() => elsewhere.run({ v: bytes }), 'argument', /another GPU device/);
    await expectError(() => rotate.upload('w', v), 'argument', /no input 'w'/);
    await expectError(async () => (await compile(ROTATE)).run({ v: bytes }), 'argument', /'v' is on the GPU.*read\(\)/);
    await expectError(() => bytes.draw({}), 'argument', /draw needs u8\[w, h\]/);
    expect([...(await bytes.read()).data]).toEqual([10, 20, 30]);
    other.destroy();
  });
});

test('a change of size or param compiles nothing', async () => {
  const pipeline = await onGpu(`${ROTATE} // timed`);
  await pipeline.run({ v });
  expect(pipeline.timings.compile).toBeGreaterThan(0);
  await pipeline.run({ v: new Uint8Array(1001), by: 9 });
  expect(pipeline.timings.compile).toBe(0);
});

describe('what the target cannot do', () => {
  test.each([
    ['input v: f64[n]; output out: f32[n]; out(x) = f32(v(x))', /'v' uses f64/],
    ['input v: i32[n]; output out: i32[]\nout() = sum(i64(v(i)) * v(i) for i in 0..n)', /2:1.*'out' uses i64/],
    ['param p: u64; output out: u32[]; out() = p', /'p' uses u64/],
  ])('%s is unsupported', async (source, message) => {
    await expectError(() => onGpu(source), 'unsupported', message);
  });

  test('runSync, trace and tune are unsupported', async () => {
    const pipeline = await onGpu(ROTATE);
    for (const method of ['runSync', 'trace', 'tune']) {
      await expectError(() => pipeline[method]({ v }), 'unsupported', new RegExp(`has no ${method}`));
    }
  });

  test('a run is refused in the same words as on wasm', async () => {
    const source =
      'input v: u8[n]; param k: i32 in 0..9; output out: u8[n]\nrequire(n > 2, "too short")\nout(x) = v(x + k)';
    const pipelines = [await compile(source), await onGpu(source)];
    for (const args of [{ v, k: 1 }, { v, k: 9 }, { v: v.slice(1), k: 0 }, { k: 0 }]) {
      const [wanted, got] = await Promise.all(pipelines.map((pipeline) => pipeline.run(args).catch((error) => error)));
      expect([got.code, got.message]).toEqual([wanted.code, wanted.message]);
      expect(got.code).toMatch(/bounds|argument|require/);
    }
  });

  test('a lost device is a clear error, and wasm goes on', async () => {
    const device = await newDevice();
    const pipeline = await onGpu(ROTATE, device);
    const { out } = await pipeline.runOnDevice({ v });
    const running = expectError(() => pipeline.run({ v }), 'unsupported', /GPU device .* lost/);
    device.destroy();
    await running;
    await expectError(() => out.read(), 'unsupported', /GPU device .* lost/);
    await expectError(() => onGpu(ROTATE, device), 'unsupported', /GPU device .* lost/);
    expect([...(await (await compile(ROTATE)).run({ v })).out.data]).toEqual([21, 31, 11]);
  });

  test('with no adapter there is a clear error, and wasm goes on', async () => {
    const prelude =
      "Object.defineProperty(globalThis, 'navigator', { value: { gpu: { requestAdapter: async () => null } } })";
    const scenario = async ({ compile }, source) => {
      const error = await compile(source, { target: 'webgpu' }).catch((thrown) => thrown);
      return [error.code, error.message, [...(await compile(source)).runSync({ v: Uint8Array.of(1) }).out.data]];
    };
    expect(await inOwnProcess(scenario, [ROTATE], { prelude })).toEqual([
      'unsupported',
      expect.stringMatching(/WebGPU is not available \(no adapter was found\)/),
      [2],
    ]);
  });

  test('the shared device is replaced once it is lost, and keeps no process alive', async () => {
    const scenario = async ({ compile }, source) => {
      const pipeline = await compile(source, { target: 'webgpu' });
      const { out } = await pipeline.runOnDevice({ v: Uint8Array.of(1) });
      out.device.gpu.destroy();
      const error = await out.read().catch((thrown) => thrown);
      return [error.code, [...(await pipeline.run({ v: Uint8Array.of(4) })).out.data]];
    };
    expect(await inOwnProcess(scenario, [ROTATE])).toEqual(['unsupported', [5]]);
  });
});
