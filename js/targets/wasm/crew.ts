// Decides which threads do a run's jobs, and plays the calling thread's part in them.

import { MOST_JOBS } from '../../compiler/abi.js';
import type { RunOptions } from '../../run/options.js';
import { SLICE_MS, type Steps } from '../../run/steps.js';
import type { KernelExports } from './instance.js';
import { Job, type Workload } from './job.js';
import type { Kernel } from './kernel.js';
import { PausingKernel } from './pausing.js';
import type { Pool } from './pool.js';

export interface Manner {
  readonly threads: number;
  /** Whether the calling thread must be left free, and if 'always', even of short work. */
  readonly offload: 'never' | 'auto' | 'always';
}

/** A smaller share would be done before its thread had woken. */
const LEAST_SHARE_MS = 0.1;
/** Waking a worker for a strip, and moving that to its cache and back, costs as much as a kernel of this speed. */
const HANDOVER_MS_PER_BYTE = 2.5e-8;
/** `run` joins in when its share is this short: handing over and back would cost a noticeable part of it. */
const LONGEST_CALLER_SHARE_MS = 6;
/** The calling thread may risk a task that is expected to be shorter than this. */
const LONGEST_RISK_MS = 100;
/** The automatic planner seldom puts more rows in a task. */
const ROWS_PER_TASK = 64;
const PROGRESS_INTERVAL_MS = 16;
/** No worker reports the end of a job that has failed. */
const POLL_INTERVAL_MS = 100;
const ALMOST_DONE = 0.99;

export class Crew {
  /** Those that have started and not ended, oldest first. */
  readonly jobs: Job[] = [];
  /** How many workers it asks for. */
  readonly helpers: number;
  readonly #threads: number;
  /** Whether the calling thread leaves the work to the workers, once there are any. */
  readonly #isLong: boolean;
  /** Whether it joins in all the same while other runs have jobs, whose tasks may keep the workers for long. */
  readonly #mayJoinIn: boolean;

  constructor(
    readonly pool: Pool,
    readonly manner: Manner,
    readonly options: RunOptions,
    kernel: Kernel,
    all: Workload,
    /** What the calling thread will copy while the jobs run. */
    overlappedBytes = 0,
  ) {
    const expectedMs = manner.offload === 'always' ? Infinity : this.#timeOf(kernel, all);
    const shares = expectedMs < overlappedBytes * HANDOVER_MS_PER_BYTE ? 1 : Math.floor(expectedMs / LEAST_SHARE_MS);
    this.#threads = Math.max(Math.min(shares, manner.threads), 1);
    this.#isLong = manner.offload !== 'never' && shares > 1 && expectedMs / this.#threads > LONGEST_CALLER_SHARE_MS;
    this.#mayJoinIn = expectedMs <= LONGEST_RISK_MS;
    this.helpers = pool.start(this.#isLong ? this.#threads : this.#threads - 1);
  }

  /** On one thread. Where that is in doubt, a run that may be aborted is taken to be long. */
  #timeOf(kernel: Kernel, { operations, hasSchedule }: Workload): number {
    const mayAbort = this.options.signal && this.manner.offload !== 'never';
    return mayAbort && hasSchedule && !kernel.hasRunAbout(operations) ? Infinity : kernel.expectedMs(operations);
  }

  /** Whether one task might keep the calling thread for long. An abort must be heard even if there is only one. */
  #isRisky(ownMs: number, { hasSchedule, rows }: Workload): boolean {
    const tasks = this.options.signal || hasSchedule ? 1 : Math.max(rows / ROWS_PER_TASK, 1);
    return this.#isLong && ownMs / tasks > LONGEST_RISK_MS;
  }

  *start(kernel: Kernel, workload: Workload): Steps<Job> {
    const { pool } = this;
    const { signal } = this.options;
    const ownMs = this.#timeOf(kernel, workload);
    const isOnlyForWorkers = this.manner.offload === 'always' || this.#isRisky(ownMs, workload);
    while (isOnlyForWorkers && pool.isStarting) {
      yield pool.news(POLL_INTERVAL_MS, signal);
      signal?.throwIfAborted();
    }
    const wanted = isOnlyForWorkers && !pool.isReady ? Math.min(this.helpers, this.#threads - 1) : this.helpers;
    const helpers = pool.jobs.size < MOST_JOBS ? pool.enlist(kernel, wanted) : 0;

    // With no worker, nobody could tell the kernel of an abort while this thread is inside it.
    const pausing = signal && helpers === 0 && this.#isRisky(ownMs, workload) ? kernel.pausingModule : null;
    const { runtime } = pool.heap;
    const plain = runtime.instanceOf(kernel.module) as KernelExports;
    const code = pausing ? new PausingKernel(plain, runtime.link(pausing), ownMs) : plain;
    const job = new Job(pool, kernel, code, workload, helpers, this.#isLong && helpers > 0 && pool.isReady);
    this.jobs.push(job);
    return job;
  }

  /** Works or waits for a while. This thread takes the newest job, since the workers come to that last. */
  *attend(): Steps<void> {
    const { pool, jobs } = this;
    const { signal, onProgress } = this.options;
    const newest = jobs[jobs.length - 1];
    const joinsIn = !this.#isLong || (this.#mayJoinIn && pool.jobs.size > jobs.length);
    if (!joinsIn && newest.helpers > 0 && pool.isReady) {
      pool.listen();
      if (jobs.some((job) => job.isFinished)) return;
      yield pool.news(onProgress ? PROGRESS_INTERVAL_MS : POLL_INTERVAL_MS, signal);
    } else {
      if (newest.work(this.manner.offload === 'never' && !onProgress ? Infinity : SLICE_MS)) return;
      pool.lookForDeaths();
      yield;
    }
    signal?.throwIfAborted();
  }

  /** Takes how many of the run's jobs have ended, and how many it has in all. */
  report(ended: number, count: number): void {
    const { signal, onProgress } = this.options;
    signal?.throwIfAborted();
    onProgress?.(Math.min(this.jobs.reduce((sum, job) => sum + job.progress, ended) / count, ALMOST_DONE));
    signal?.throwIfAborted();
  }

  /** Frees a finished job, and throws if it failed. */
  end(job: Job): void {
    this.jobs.splice(this.jobs.indexOf(job), 1);
    const failure = job.end();
    if (failure) throw failure;
  }

  /** Returns once no thread is inside a kernel, so that nothing is written after the run has settled. */
  *cancel(): Steps<void> {
    const jobs = this.jobs.splice(0);
    for (const job of jobs) job.cancel();
    for (const job of jobs) {
      while (!job.isFinished) {
        if (this.manner.offload === 'never') job.work(Infinity);
        else yield this.pool.news(1);
      }
      job.end();
    }
  }

  /** Runs one job from its start to its end. */
  *finish(kernel: Kernel, workload: Workload): Steps<void> {
    try {
      const job = yield* this.start(kernel, workload);
      for (yield* this.attend(); !job.isFinished; yield* this.attend()) this.report(0, 1);
      this.end(job);
    } catch (reason) {
      yield* this.cancel();
      throw reason;
    }
  }
}
