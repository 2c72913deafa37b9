// V8 tells a thread nothing of a growth that comes while the memory is on its way there.

import { once } from 'node:events';
import { setTimeout } from 'node:timers/promises';
import { Worker } from 'node:worker_threads';
import { instantiate } from './instantiate.js';

const SEAT = 1;
const STACK_BYTES = 4096;

/** Serves one job when it is told to, and gives what that threw. */
async function serveOneJob() {
  const { once } = require('node:events');
  const { parentPort, workerData } = require('node:worker_threads');
  const { Runtime } = await import(workerData.url);
  parentPort.postMessage('listening');
  const { module, memory, stackTop } = (await once(parentPort, 'message'))[0];
  const runtime = new Runtime(module, memory, stackTop);
  runtime.ownKernel = { advance: () => 0 };
  parentPort.postMessage('ready');
  await once(parentPort, 'message');
  try {
    runtime.exports.worker_serve(workerData.seat, 0);
    parentPort.postMessage('served');
  } catch (trap) {
    parentPort.postMessage(String(trap));
  }
}

test('a worker that has missed a growth still reaches a job in the new pages', async () => {
  const { exports, module, memory } = instantiate();
  const stackTop = exports.heap_allocate(STACK_BYTES) + STACK_BYTES;
  const url = new URL('../../dist/targets/wasm/instance.js', import.meta.url).href;
  const worker = new Worker(`(${serveOneJob})()`, { eval: true, workerData: { url, seat: SEAT } });
  await once(worker, 'message');

  // The worker is still reading the ballast when the memory grows.
  const ballast = Array.from({ length: 500_000 }, (_, index) => ({ index }));
  const ready = once(worker, 'message');
  worker.postMessage({ ballast, module, memory, stackTop });
  await setTimeout(30);
  exports.heap_allocate(4 << 20);
  const job = exports.job_start(0, 0, 1 << 20, 0, SEAT, true);
  await ready;

  exports.job_listen();
  worker.postMessage('start');
  const [outcome] = await once(worker, 'message');
  await worker.terminate();
  expect(outcome).toBe('served');
  expect(exports.job_is_finished(job)).toBe(1);
});
