// One run of a kernel over arguments that are in place. wasm-runtime/job.c is the other side.

import { STATUS_FAULT, STATUS_OUT_OF_MEMORY, STATUS_RUNNING } from '../../compiler/abi.js';
import { AmbrotypeError, causedBy, stageOutOfMemory, stateOutOfMemory } from '../../errors.js';
import type { KernelExports } from './instance.js';
import type { Kernel } from './kernel.js';
import type { Pool } from './pool.js';

export interface Workload {
  /** The address of the slots. */
  readonly address: number;
  /** The guard's estimate. */
  readonly operations: number;
  /** A written schedule may compute stages over and over, of which the estimate knows nothing. */
  readonly hasSchedule: boolean;
  /** Of the first output. */
  readonly rows: number;
}

let maySleep: boolean | undefined;

/** A browser's main thread may not. */
function canSleep({ heap }: Pool): boolean {
  try {
    return heap.isShared && Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 1) === 'not-equal';
  } catch {
    return false;
  }
}

export class Job {
  readonly #address: number;
  readonly #frame: number;
  #trap: unknown;
  #progress = 0;

  constructor(
    readonly pool: Pool,
    readonly kernel: Kernel,
    /** What the calling thread runs. */
    readonly code: KernelExports,
    readonly workload: Workload,
    /** The first so many workers may take part. */
    readonly helpers: number,
    isOffloaded: boolean,
  ) {
    const { exports } = pool.heap.runtime;
    const { id, frameBytes, localBytes } = kernel;
    this.#address = exports.job_start(id, workload.address, frameBytes, localBytes, helpers, isOffloaded);
    if (this.#address === 0) throw stateOutOfMemory();
    this.#frame = pool.heap.adopt(exports.job_frame(this.#address), frameBytes, "the pipeline's state");
    if (helpers > 0) pool.jobs.add(this);
  }

  get isFinished(): boolean {
    return this.pool.heap.runtime.exports.job_is_finished(this.#address) !== 0;
  }

  /** From 0 to 1. It never falls. */
  get progress(): number {
    const steps = this.pool.heap.runtime.exports.job_progress(this.#address);
    this.#progress = Math.max(this.#progress, Math.min(steps / Math.max(this.kernel.steps, 1), 1));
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
      this.fail();
    }
    return this.isFinished;
  }

  /** It still has to finish, since other threads may be inside the kernel. The same goes for `fail`. */
  cancel(): void {
    this.pool.heap.runtime.exports.job_cancel(this.#address);
  }

  fail(): void {
    this.pool.heap.runtime.exports.job_fail(this.#address);
  }

  /** Frees the finished job. Gives why it failed, if it did. */
  end(): AmbrotypeError | undefined {
    const { heap, jobs } = this.pool;
    const { exports } = heap.runtime;
    const busyMs = exports.job_busy_ms(this.#address);
    const isOutOfMemory = heap.fields.getInt32(this.#frame, true) === STATUS_OUT_OF_MEMORY;
    const shortage = isOutOfMemory ? stageOutOfMemory(heap.buffer, this.#frame) : undefined;
    const status = exports.job_end(this.#address);
    jobs.delete(this);
    if (status === STATUS_RUNNING) this.kernel.learn(this.workload.operations, busyMs);
    if (status !== STATUS_FAULT) return shortage;
    if (this.#trap) return causedBy('internal', 'the generated code trapped', this.#trap);
    return new AmbrotypeError('internal', 'a worker died, or the generated code trapped on it');
  }
}
