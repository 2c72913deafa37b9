// Each scenario has a process of its own, which must end by itself.

import { MARK, SLOW, inOwnProcess, marked, slowAt, stillbornWorkers } from './helpers.js';

const WATCH_WORKERS = "globalThis.workers = []; process.on('worker', (worker) => workers.push(worker))";
const NO_SHARED_MEMORY = 'delete globalThis.SharedArrayBuffer';

async function startWorkers({ compile }, source) {
  const slow = await compile(source, { threads: 2 });
  for (let count = 0; count < 100; count++) await slow.run({ rounds: 1, side: 8 });
  await new Promise(setImmediate);
  const afterSmallRuns = globalThis.workers.length;
  const { out } = await slow.run({ rounds: 20_000 });
  return { afterSmallRuns, afterLongRun: globalThis.workers.length, corner: out.get(255, 254) };
}

test('workers start at first need, keep the process alive during a run, and not after it', async () => {
  const seen = await inOwnProcess(startWorkers, [SLOW], { prelude: WATCH_WORKERS });
  expect(seen).toEqual({ afterSmallRuns: 0, afterLongRun: 2, corner: slowAt(255, 254, 20_000) });
});

async function runWithoutTimers({ compile }, source) {
  const slow = await compile(source, { threads: 2 });
  // A run that waits for news of a worker needs a timer.
  globalThis.setTimeout = () => ({});
  const { out } = await slow.run({ rounds: 100, side: 2048 });
  return { corner: out.get(2047, 2047), workers: globalThis.workers };
}

test('a long run does not wait for workers that are slow to start', async () => {
  const prelude = `
    import threads from 'node:worker_threads';
    import { EventEmitter } from 'node:events';
    import { syncBuiltinESMExports } from 'node:module';
    globalThis.workers = 0;
    threads.Worker = class extends EventEmitter {
      number = ++globalThis.workers;
      performance = { eventLoopUtilization: () => ({}) };
      postMessage() {}
      unref() {}
    };
    syncBuiltinESMExports()`;
  const seen = await inOwnProcess(runWithoutTimers, [SLOW], { prelude });
  expect(seen).toEqual({ corner: slowAt(2047, 2047, 100), workers: 2 });
});

async function killWorker({ compile }, source, victim) {
  const slow = await compile(source, { threads: 2, offload: 'always' });
  await slow.run({ rounds: 20_000 });
  const onProgress = (fraction) => fraction > 0 && globalThis.workers[victim].terminate();
  const error = await slow.run({ rounds: 30_000, side: 4096 }, { onProgress }).catch((thrown) => thrown);
  const { out } = await slow.run({ rounds: 100 });
  return { code: error.code, corner: out.get(255, 254) };
}

test.each([0, 1])('the death of worker %i fails its run, and the pool recovers', async (victim) => {
  const seen = await inOwnProcess(killWorker, [SLOW, victim], { prelude: WATCH_WORKERS });
  expect(seen).toEqual({ code: 'internal', corner: slowAt(255, 254, 100) });
});

async function runAlone({ compile }, source) {
  const slow = await compile(source, { threads: 2 });
  const signal = AbortSignal.timeout(30);
  const error = await slow.run({ rounds: 30_000, side: 4096 }, { signal }).catch((thrown) => thrown);
  const { out } = await slow.run({ rounds: 5000 });
  return { reason: error.name, corner: out.get(255, 254) };
}

test.each([
  ['there is no shared memory', NO_SHARED_MEMORY],
  ['workers die as they start', stillbornWorkers(Infinity)],
])('the calling thread works in slices where %s', async (_, prelude) => {
  expect(await inOwnProcess(runAlone, [SLOW], { prelude })).toEqual({
    reason: 'TimeoutError',
    corner: slowAt(255, 254, 5000),
  });
});

async function growUnderRun({ allocate, compile }, source) {
  const mark = await compile(source);
  const [src, memory] = [await allocate('u8', [5, 4, 3]), await allocate('u8', [100])];
  const stale = src.data.fill(3);
  const out = { data: memory.data.subarray(20), shape: [5, 4, 3], stride: [1, 5, 20] };
  const running = mark.run({ src: { ...src }, out });
  await allocate('u8', [32 << 20]);
  const result = (await running).out;
  const error = await mark.run({ src: { ...src, data: stale } }).catch((thrown) => thrown);
  return { values: [...result.data.subarray(result.offset, result.offset + 60)], message: error.message };
}

test('a memory that is not shared may grow under a queued run', async () => {
  const seen = await inOwnProcess(growUnderRun, [MARK], { prelude: NO_SHARED_MEMORY });
  expect(seen).toEqual({ values: marked([5, 4, 3], () => 3), message: expect.stringContaining('afresh') });
});

async function useHighAddresses({ allocate, compile }, source) {
  const mark = await compile(source, { threads: 2, offload: 'always' });
  const { loadHeap } = await import('./dist/targets/wasm/heap.js');
  const heap = await loadHeap();
  // Taking the addresses, and then every hole below them, touches almost none of the memory.
  heap.allocate(2 ** 31, 'the filler');
  while (heap.allocate(1, 'the filler') < 2 ** 31);
  const src = await allocate('u8', [50, 4, 3]);
  src.data.fill(3);
  const out = [];
  for (const result of [await mark.run({ src }), mark.runSync({ src: { ...src, data: src.data.slice() }, out: src })]) {
    out.push(result.out.get(49, 3, 2));
  }
  return { isHigh: src.data.byteOffset > 2 ** 31, out };
}

test('addresses above 2 GB work', async () => {
  const last = marked([50, 4, 3], () => 3).at(-1);
  expect(await inOwnProcess(useHighAddresses, [MARK])).toEqual({ isHigh: true, out: [last, last] });
});

async function runAtMixedSizes({ allocate, compile }, source) {
  const mark = await compile(source);
  const pass = async () => {
    for (let index = 0; index < 500; index++) {
      const [width, height] = [1 + ((index * 131) % 700), 1 + ((index * 17) % 300)];
      const src = { data: new Uint8Array(width * height * 4), width, height };
      await mark.run(index % 9 === 0 ? { src, out: new Uint8Array(1) } : { src }).catch(() => undefined);
    }
    return (await allocate('u8', [1])).data.buffer.byteLength;
  };
  return [await pass(), await pass()];
}

test('runs and refusals at mixed sizes leave the memory level', async () => {
  const [first, second] = await inOwnProcess(runAtMixedSizes, [MARK]);
  expect(second).toBeLessThanOrEqual(first + (1 << 20));
  expect(second).toBeLessThan(16 << 20);
});
