// Runs a kernel over arguments that are in place, and decides which threads do it.

import type { FreshResult } from '../../buffers/result.js';
import { AmbrotypeError, causedBy, stageOutOfMemory } from '../../errors.js';
import type { Kernel } from './kernel.js';
import type { KernelExports } from './instance.js';
import { PausingKernel } from './pausing.js';
import type { Pool } from './pool.js';
import { SLICE_MS, type Steps } from '../../run/turns.js';

export interface Manner {
  readonly threads: number;
  /** Whether the calling thread must be left free, and if 'always', even of short work. */
  readonly offload: 'never' | 'auto' | 'always';
  readonly signal?: AbortSignal | undefined;
  readonly onProgress?: ((fraction: number) => void) | undefined;
}

export interface Workload {
  /** The address of the slots. */
  readonly address: number;
  /** The guard's estimate. */
  readonly operations: number;
  /** A written schedule may compute stages over and over, of which the estimate knows nothing. */
  readonly hasSchedule?: boolean;
  readonly freshResults: readonly FreshResult[];
}

/** A smaller share would be done before its thread had woken. */
const LEAST_SHARE_MS = 0.1;
/** `run` joins in when its share is this short: handing over and back would cost a noticeable part of it. */
const LONGEST_CALLER_SHARE_MS = 6;
/** Workers take about this long to start, so shorter work does not wait for them. */
const WORKER_START_MS = 40;
/** A run that is shorter than this is not worth the time to compile a kernel that can pause. */
const SHORTEST_PAUSING_MS = 100;
const PROGRESS_INTERVAL_MS = 16;
/** No worker reports the end of a job that has failed. */
const POLL_INTERVAL_MS = 100;

const OUT_OF_MEMORY = 2;
const FAULT = 3;

let maySleep: boolean | undefined;

/** A browser's main thread may not. */
function canSleep({ heap }: Pool): boolean {
  try {
    return heap.isShared && Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 1) === 'not-equal';
  } catch {
    return false;
  }
}

class Job {
  readonly #address: number;
  readonly #frame: number;
  #trap: unknown;
  #progress = 0;

  constructor(
    readonly pool: Pool,
    readonly kernel: Kernel,
    /** What the calling thread runs. */
    readonly code: KernelExports,
    args: number,
    helpers: number,
    readonly isOffloaded: boolean,
  ) {
    const { exports } = pool.heap.runtime;
    this.#address = exports.job_start(kernel.id, args, kernel.frameBytes, kernel.localBytes, helpers, isOffloaded);
    if (this.#address === 0) throw new AmbrotypeError('memory', "out of memory: no room for the pipeline's state");
    this.#frame = pool.heap.adopt(exports.job_frame(this.#address), kernel.frameBytes, "the pipeline's state");
    if (helpers > 0) pool.job = this.#address;
  }

  get isFinished(): boolean {
    return this.pool.heap.runtime.exports.job_is_finished(this.#address) !== 0;
  }

  /** From 0 to 1. It never falls. */
  get progress(): number {
    const steps = this.pool.heap.runtime.exports.job_progress(this.#address);
    this.#progress = Math.max(this.#progress, Math.min(steps / Math.max(this.kernel.steps, 1), 0.99));
    return this.#progress;
  }

  /** Takes part until the end or for about `ms`. Gives whether the job is finished. */
  work(ms: number): boolean {
    const { runtime } = this.pool.heap;
    runtime.ownKernel = this.code;
    try {
      runtime.exports.job_work(this.#address, ms, (maySleep ??= canSleep(this.pool)));
    } catch (trap) {
      this.#trap = trap;
      runtime.resetStack();
      runtime.exports.job_fail(this.#address);
    }
    return this.isFinished;
  }

  /** Returns once no thread is inside the kernel, so that nothing is written after the run has settled. */
  *cancel(isBlocking: boolean): Steps<void> {
    this.pool.heap.runtime.exports.job_cancel(this.#address);
    while (!this.isFinished) {
      if (isBlocking) this.work(Infinity);
      else yield this.pool.news(1);
    }
  }

  /** Frees the finished job. Gives the time that all threads spent in it, or why it failed. */
  end(): number | AmbrotypeError {
    const { heap } = this.pool;
    const { exports } = heap.runtime;
    const busyMs = exports.job_busy_ms(this.#address);
    const isOutOfMemory = heap.fields.getInt32(this.#frame, true) === OUT_OF_MEMORY;
    const shortage = isOutOfMemory ? stageOutOfMemory(heap.buffer, this.#frame) : undefined;
    const status = exports.job_end(this.#address);
    if (this.pool.job === this.#address) this.pool.job = 0;
    if (shortage) return shortage;
    if (status !== FAULT) return busyMs;
    if (this.#trap) return causedBy('internal', 'the generated code trapped', this.#trap);
    return new AmbrotypeError('internal', 'a worker died, or the generated code trapped on it');
  }
}

function* follow(job: Job, { offload, signal, onProgress }: Manner, results: readonly FreshResult[]): Steps<void> {
  // Only this thread can reach the results' pages, so it sees to them while the others compute.
  for (const result of results) {
    while (!job.isFinished && !result.touch()) {
      yield;
      signal?.throwIfAborted();
    }
  }
  while (!job.isFinished) {
    if (job.isOffloaded) {
      yield job.pool.news(onProgress ? PROGRESS_INTERVAL_MS : POLL_INTERVAL_MS, signal);
    } else {
      if (job.work(offload === 'never' && !onProgress ? Infinity : SLICE_MS)) return;
      job.pool.lookForDeaths();
      yield;
    }
    signal?.throwIfAborted();
    onProgress?.(job.progress);
    signal?.throwIfAborted();
  }
}

/** On one thread. Where that is in doubt, a run that may be aborted is taken to be long. */
function timeOf(kernel: Kernel, { operations, hasSchedule }: Workload, { offload, signal }: Manner): number {
  const isInDoubt = signal && offload !== 'never' && hasSchedule && !kernel.hasRunAbout(operations);
  return isInDoubt ? Infinity : kernel.expectedMs(operations);
}

export function* runKernel(pool: Pool, kernel: Kernel, workload: Workload, manner: Manner): Steps<void> {
  const { offload, signal } = manner;
  const ownMs = timeOf(kernel, workload, manner);
  const expectedMs = offload === 'always' ? Infinity : ownMs;
  const threads = Math.max(Math.min(Math.floor(expectedMs / LEAST_SHARE_MS), manner.threads), 1);
  const isLong = offload !== 'never' && expectedMs / threads > LONGEST_CALLER_SHARE_MS;
  if (isLong && expectedMs > WORKER_START_MS && pool.enlist(kernel, threads) > 0) {
    while (pool.isStarting) {
      yield pool.news(POLL_INTERVAL_MS, signal);
      signal?.throwIfAborted();
    }
  }
  // A runSync that comes while the workers serve a run has none of them.
  const workers = pool.job === 0 ? pool.enlist(kernel, isLong ? threads : threads - 1) : 0;
  const isOffloaded = isLong && workers > 0 && pool.isReady;
  const helpers = isOffloaded ? workers : Math.min(workers, threads - 1);

  // With no worker, nobody could tell the kernel of an abort while this thread is inside it.
  const mustPause = signal && isLong && helpers === 0 && ownMs > SHORTEST_PAUSING_MS;
  const pausing = mustPause ? kernel.pausingModule : null;
  const code = pausing ? new PausingKernel(kernel, pool.heap.runtime.link(pausing), ownMs) : kernel.exports;

  const job = new Job(pool, kernel, code, workload.address, helpers, isOffloaded);
  try {
    yield* follow(job, manner, helpers > 0 ? workload.freshResults : []);
  } catch (reason) {
    yield* job.cancel(offload === 'never');
    job.end();
    throw reason;
  }
  const outcome = job.end();
  if (typeof outcome !== 'number') throw outcome;
  kernel.learn(workload.operations, outcome);
}
