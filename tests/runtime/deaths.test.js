// Workers that die, dawdle or never come. Each scenario has a process of its own, which must end by itself.

import { once } from 'node:events';
import { setTimeout } from 'node:timers/promises';
import { Worker } from 'node:worker_threads';
import { withPage, ISOLATED } from '../browser/chromium.js';
import { SLOW, inOwnProcess, slowAt, stillbornWorkers } from '../wrapper/helpers.js';
import { instantiate } from './instantiate.js';

const FAULT = 3;
const WATCH_WORKERS = "globalThis.workers = []; process.on('worker', (worker) => workers.push(worker))";
const CORNER = slowAt(255, 255, 100);

async function killAll({ compile }, source, moment) {
  const { workers } = globalThis;
  const slow = await compile(source, { threads: 2, offload: 'always' });
  const kill = () => Promise.all(workers.map((worker) => worker.terminate()));
  const corner = async () => (await slow.run({ rounds: 100 })).out.get(255, 255);
  const outcomeOf = (action) => (async () => action())().catch((error) => error.code);
  const killOnProgress = { onProgress: (fraction) => fraction > 0 && kill() };
  const ENDLESS = { rounds: 30_000, side: 4096 };
  const moments = {
    starting: corner,
    idle: () => kill().then(corner),
    run: () => slow.run(ENDLESS, killOnProgress),
    runSync: () => slow.runSync(ENDLESS, killOnProgress),
  };
  const living = () => workers.filter((worker) => worker.performance.eventLoopUtilization().active > 0).length;
  const fillPool = async () => {
    do await corner();
    while (living() < 2);
  };

  if (moment !== 'starting') await fillPool();
  const outcome = await outcomeOf(moments[moment]);
  // A run that hears of a death fails, so all of them must be over.
  if (moment.startsWith('run')) await kill();
  await fillPool();
  return { outcome, started: workers.length, next: await corner() };
}

test.each([
  ['starting', CORNER],
  ['idle', CORNER],
  ['run', 'internal'],
  ['runSync', 'internal'],
])('all workers die at once (%s), and the pool fills again', async (moment, outcome) => {
  const prelude = `${WATCH_WORKERS}; ${stillbornWorkers(moment === 'starting' ? 2 : 0)}`;
  expect(await inOwnProcess(killAll, [SLOW, moment], { prelude })).toEqual({ outcome, started: 4, next: CORNER });
});

/** Serves a kernel of endless tiny batches, so that most of its time goes between them. */
async function serveTinyBatches() {
  const { parentPort, workerData } = require('node:worker_threads');
  const { Runtime } = await import(workerData.url);
  const { module, memory, stackTop, seat, stopIn } = workerData;
  const runtime = new Runtime(module, memory, stackTop);
  let calls = 0;
  const step = (name) => {
    if (++calls === 1) parentPort.postMessage('at work');
    while (name === stopIn);
  };
  runtime.ownKernel = {
    advance(frame) {
      new Uint32Array(memory.buffer, frame)[2] = 1;
      if (stopIn !== 'tasks') step('advance');
      return 2;
    },
    tasks: () => step('tasks'),
  };
  runtime.exports.worker_serve(seat, 0);
}

/** Starts a job for two workers, and gives it once the one in `seat` is at work. The other never comes. */
async function startJob({ exports, module, memory }, stackTop, seat, stopIn) {
  const url = new URL('../../dist/targets/wasm/instance.js', import.meta.url).href;
  const job = exports.job_start(1, 0, 100, 10, 2, true);
  const workerData = { url, module, memory, stackTop, seat, stopIn };
  const worker = new Worker(`(${serveTinyBatches})()`, { eval: true, workerData });
  await once(worker, 'message');
  return { job, worker };
}

const newStack = ({ exports }) => exports.heap_allocate(4096) + 4096;

test.each([
  ['holds the turn', 'advance', 1],
  ['runs a task', 'tasks', 1],
  ['is anywhere else', undefined, 12],
])('a job ends, and frees all it has, when its worker dies as it %s', async (_, stopIn, rounds) => {
  const runtime = instantiate();
  const { exports } = runtime;
  const stackTop = newStack(runtime);
  const firstFree = exports.heap_allocate(0);
  exports.heap_free(firstFree);
  for (let round = 0; round < rounds; round++) {
    const { job, worker } = await startJob(runtime, stackTop, 1, stopIn);
    await worker.terminate();
    exports.worker_bury(1);
    exports.job_fail(job);
    expect([exports.job_is_finished(job), exports.job_end(job)]).toEqual([1, FAULT]);
  }
  expect(exports.heap_allocate(0)).toBe(firstFree);
});

async function allocateForEver() {
  const { parentPort, workerData } = require('node:worker_threads');
  const { Runtime } = await import(workerData.url);
  const { exports } = new Runtime(workerData.module, workerData.memory, workerData.stackTop);
  const blocks = new Uint32Array(64);
  parentPort.postMessage('at work');
  for (let step = 0; ; step++) {
    const index = (step * step) % 61;
    blocks[index] = exports.job_reserve(workerData.job, blocks[index], (step * 7919) % 5000);
  }
}

test("the heap is whole after a worker dies with the allocator's lock", async () => {
  const runtime = instantiate();
  const { exports, module, memory } = runtime;
  const url = new URL('../../dist/targets/wasm/instance.js', import.meta.url).href;
  const stackTop = newStack(runtime);
  const firstFree = exports.heap_allocate(0);
  exports.heap_free(firstFree);
  let locksBroken = 0;
  runtime.onStall = () => {
    locksBroken++;
    exports.journal_recover(stackTop - 4096, 4096);
  };
  while (locksBroken < 4) {
    const job = exports.job_start(1, 0, 100, 10, 1, true);
    const workerData = { url, module, memory, stackTop, job };
    const worker = new Worker(`(${allocateForEver})()`, { eval: true, workerData });
    await once(worker, 'message');
    await setTimeout(2); // On a busy core, its message would wake this thread before it has begun.
    await worker.terminate();
    exports.job_fail(job);
    exports.job_end(job);
    // Only a heap that has merged into one block has room for this.
    const size = memory.buffer.byteLength;
    const all = exports.heap_allocate(Math.min(size - firstFree - 64, 1 << 20));
    expect([all, memory.buffer.byteLength]).toEqual([firstFree, size]);
    exports.heap_free(all);
  }
});

test('a failed job goes on while a worker is inside it, and a caller that blocks looks for its death', async () => {
  const runtime = instantiate();
  const { exports } = runtime;
  const { job, worker } = await startJob(runtime, newStack(runtime), 2, 'advance');
  exports.job_fail(job);
  const whileInside = exports.job_is_finished(job);
  await worker.terminate();
  runtime.onStall = () => exports.worker_bury(2);
  exports.job_work(job, Infinity, true);
  expect([whileInside, exports.job_is_finished(job)]).toEqual([0, 1]);
});

async function runThrice(source) {
  const { compile } = await import('ambrotype');
  const slow = await compile(source, { threads: 2, offload: 'always' });
  const corners = [];
  while (corners.length < 3) corners.push((await slow.run({ rounds: 100 })).out.get(255, 255));
  return corners;
}

test.each([
  ['never arrives', () => undefined],
  ['is missing', (route) => route.fulfill({ status: 404 })],
  ['says nothing', (route) => route.fulfill({ contentType: 'text/javascript', headers: ISOLATED, body: '' })],
])("in a page, runs go ahead when the workers' script %s", async (_, answer) => {
  let requests = 0;
  const corners = await withPage(ISOLATED, async (page) => {
    await page.context().route('**/worker.js', (route) => {
      requests++;
      return answer(route);
    });
    return page.evaluate(runThrice, SLOW);
  });
  expect(corners).toEqual([CORNER, CORNER, CORNER]);
  expect(requests).toBeGreaterThan(0);
});
