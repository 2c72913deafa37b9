// One thread's instance of wasm-runtime/, and its way into the kernels.

import { now } from '../../thread-host.js';

/** Addresses above 2 GB come back negative. */
export interface RuntimeExports {
  readonly __stack_pointer: { value: number };
  heap_allocate(bytes: number): number;
  heap_allocate_zeroed(bytes: number): number;
  heap_free(address: number): void;
  journal_recover(stack: number, stackBytes: number): void;
  job_start(
    kernel: number,
    args: number,
    frameBytes: number,
    localBytes: number,
    helpers: number,
    isOffloaded: boolean,
  ): number;
  job_work(job: number, ms: number, maySleep: boolean): void;
  job_listen(): void;
  job_cancel(job: number): void;
  job_fail(job: number): void;
  job_is_finished(job: number): number;
  job_progress(job: number): number;
  job_busy_ms(job: number): number;
  job_frame(job: number): number;
  job_end(job: number): number;
  job_reserve(job: number, old: number, bytes: number): number;
  worker_serve(seat: number, messagesRead: number): number;
  worker_recover(seat: number): void;
  worker_bury(seat: number): number;
  worker_announce(seat: number, messagesPosted: number): void;
}

export interface KernelExports {
  advance(frame: number, local: number): number;
  /** Gives true if it has paused, and must be called again for the same tasks. */
  tasks(frame: number, local: number, first: number, end: number): boolean | undefined;
}

export class Runtime {
  readonly exports: RuntimeExports;
  /** A worker learns from the job which of these to run. */
  readonly kernels = new Map<number, KernelExports>();
  /** The calling thread knows beforehand. */
  ownKernel: KernelExports | undefined;
  /** Called when this thread has long been waiting for another. */
  onStall: (() => void) | undefined;
  readonly #stackTop: number;
  readonly #instances = new WeakMap<WebAssembly.Module, unknown>();
  #job = 0;

  /** Every thread but the first needs a stack of its own. */
  constructor(
    readonly module: WebAssembly.Module,
    readonly memory: WebAssembly.Memory,
    stackTop?: number,
  ) {
    const env = {
      memory,
      now,
      look_for_deaths: () => this.onStall?.(),
      kernel_advance: (job: number, kernel: number, frame: number, local: number) =>
        this.#enter(job, kernel).advance(frame, local),
      kernel_tasks: (job: number, kernel: number, frame: number, local: number, first: number, end: number) =>
        this.#enter(job, kernel).tasks(frame, local, first, end),
    };
    this.exports = new WebAssembly.Instance(module, { env }).exports as unknown as RuntimeExports;
    this.#stackTop = stackTop ?? this.exports.__stack_pointer.value;
    this.resetStack();
  }

  #enter(job: number, id: number): KernelExports {
    const kernel = this.ownKernel ?? this.kernels.get(id);
    if (!kernel) throw new Error('the kernel did not reach this thread');
    this.#job = job;
    return kernel;
  }

  /** A trap leaves the stack where it was. */
  resetStack(): void {
    this.exports.__stack_pointer.value = this.#stackTop;
  }

  /** The one instance of a guard or a kernel that this thread keeps. */
  instanceOf(module: WebAssembly.Module): unknown {
    const instance = this.#instances.get(module);
    if (instance) return instance;
    this.#instances.set(module, this.link(module));
    return this.#instances.get(module);
  }

  /** Instantiates a guard or a kernel. */
  link(module: WebAssembly.Module): unknown {
    const reserve = (old: number, bytes: number): number => this.exports.job_reserve(this.#job, old, bytes);
    return new WebAssembly.Instance(module, { env: { memory: this.memory, reserve } }).exports;
  }
}
