// The page's end of a worker: it runs one job at a time, and stops a job by ending the worker.

import type { Failure } from '../../shared/failure.js';
import type { Jobs, Reply } from './worker.js';

export interface JobOptions {
  readonly onProgress?: (fraction: number) => void;
  /** Counted from when the job starts. */
  readonly limitSeconds?: number;
  /** Parts of the arguments that move to the worker, and are not copied. */
  readonly transfer?: Transferable[];
}

type ResultOf<Job extends keyof Jobs> = Awaited<ReturnType<Jobs[Job]>>;

export class JobError extends Error {
  constructor(readonly failure: Failure) {
    super(failure.message);
  }
}

export class Darkroom {
  #worker: Worker | undefined;
  #queue: Promise<unknown> = Promise.resolve();
  #fail: ((error: Error) => void) | undefined;

  run<Job extends keyof Jobs>(job: Job, args: Parameters<Jobs[Job]>, options: JobOptions = {}): Promise<ResultOf<Job>> {
    const result = this.#queue.then(() => this.#start({ job, args }, options));
    this.#queue = result.catch(() => undefined);
    return result as Promise<ResultOf<Job>>;
  }

  /** Frees the worker's memory, and rejects the job in hand. The next job starts another worker. */
  stop(reason = 'it was stopped'): void {
    this.#worker?.terminate();
    this.#worker = undefined;
    this.#fail?.(new JobError({ message: reason }));
  }

  #start(request: unknown, { onProgress, limitSeconds, transfer }: JobOptions): Promise<unknown> {
    const worker = (this.#worker ??= new Worker(new URL('./worker.ts', import.meta.url), { type: 'module' }));
    const giveUp = (): void => {
      this.stop(`it was stopped after ${String(limitSeconds)} seconds`);
    };
    const timer = limitSeconds && setTimeout(giveUp, 1000 * limitSeconds);
    return new Promise((resolve, reject) => {
      this.#fail = reject;
      worker.onmessage = ({ data }: MessageEvent<Reply>) => {
        if ('progress' in data) onProgress?.(data.progress);
        else if ('failure' in data) reject(new JobError(data.failure));
        else resolve(data.result);
      };
      worker.onerror = () => {
        this.stop('the worker that does the pixel work has failed, or could not be loaded');
      };
      worker.postMessage(request, { transfer });
    }).finally(() => {
      clearTimeout(timer);
    });
  }
}
