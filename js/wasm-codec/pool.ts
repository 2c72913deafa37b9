// The codec's workers. A part cannot pause, its memory never shrinks, and a failure leaves it in the middle of its
// work. Ending its worker answers all three.

import type * as NodeThreads from 'node:worker_threads';
import { causedBy } from '../errors.js';
import { afterwards, importFromNode, isNode, lazily } from '../host.js';
import { unlessAborted } from '../run/abort.js';
import { scriptUrl } from '../variants/embedding.js';
import { WORKER_TEXT } from './worker-text.js';
import type { Answer, Job } from './worker.js';

interface CodecWorker {
  ask(job: Job, transfer: ArrayBuffer[]): Promise<Answer>;
  stop(): void;
}

/** As many as the chain has turns for files. */
const MOST_WORKERS = 4;
const LONGEST_IDLE_MS = 5000;

const workerUrl = lazily(() => Promise.resolve(scriptUrl(WORKER_TEXT)));
/** An entry stands for one spell of idleness. The last is the warmest. */
const idle: { worker: CodecWorker }[] = [];
const waiting = new Set<() => void>();
let busy = 0;

async function startInNode(): Promise<CodecWorker> {
  const { Worker } = await importFromNode<typeof NodeThreads>('worker_threads');
  // Flags such as --input-type would stop it from loading.
  const worker = new Worker(await workerUrl(), { execArgv: [] });
  let pending: { resolve(answer: Answer): void; reject(error: unknown): void } | undefined;
  worker.on('message', (answer: Answer) => {
    worker.unref();
    pending?.resolve(answer);
  });
  worker.on('error', (error) => pending?.reject(causedBy('internal', "the wasm codec's worker died", error)));
  return {
    ask: (job, transfer) =>
      new Promise((resolve, reject) => {
        pending = { resolve, reject };
        worker.ref();
        worker.postMessage(job, transfer);
      }),
    stop: () => void worker.terminate(),
  };
}

async function startInBrowser(): Promise<CodecWorker> {
  const worker = new Worker(await workerUrl(), { type: 'module' });
  return {
    ask: (job, transfer) =>
      new Promise((resolve, reject) => {
        worker.onmessage = ({ data }: MessageEvent<Answer>) => {
          resolve(data);
        };
        worker.onerror = (event) => {
          event.preventDefault();
          const needs = "a Content Security Policy must allow 'worker-src blob:'";
          reject(causedBy('unsupported', `the wasm codec's worker cannot run: ${needs}`, event.message || 'refused'));
        };
        worker.postMessage(job, transfer);
      }),
    stop() {
      worker.terminate();
    },
  };
}

async function takeWorker(): Promise<CodecWorker> {
  const warm = idle.pop();
  if (warm) return warm.worker;
  return (isNode ? startInNode() : startInBrowser()).catch((error: unknown) => {
    throw causedBy('unsupported', 'the wasm codec needs a worker, and cannot start one here', error);
  });
}

function keep(worker: CodecWorker): void {
  const entry = { worker };
  idle.push(entry);
  afterwards(LONGEST_IDLE_MS, () => {
    if (!idle.includes(entry)) return;
    idle.splice(idle.indexOf(entry), 1);
    worker.stop();
  });
}

function endTurn(): void {
  const [next] = waiting;
  if (waiting.delete(next)) next();
  else busy--;
}

async function takeTurn(signal: AbortSignal | undefined): Promise<void> {
  if (busy < MOST_WORKERS) {
    busy++;
    return;
  }
  let begin!: () => void;
  const turn = new Promise<void>((resolve) => waiting.add((begin = resolve)));
  await unlessAborted(turn, signal).catch((error: unknown) => {
    // The turn may have come just as it was given up.
    if (!waiting.delete(begin)) endTurn();
    throw error;
  });
}

/** The job's first argument is `input`, of which the worker gets a copy once one is free. An abort stops the worker. */
export async function inWorker(job: Job, input: Uint8Array, signal: AbortSignal | undefined): Promise<Answer> {
  await takeTurn(signal);
  let worker: CodecWorker | undefined;
  let answer: Answer | undefined;
  try {
    signal?.throwIfAborted();
    worker = await takeWorker();
    const copy = new Uint8Array(input);
    answer = await unlessAborted(worker.ask({ ...job, args: [copy, ...job.args] }, [copy.buffer]), signal);
    return answer;
  } finally {
    if (worker && answer && 'result' in answer) keep(worker);
    else worker?.stop();
    endTurn();
  }
}
