import { type GenerateReport, type Request, type Result, compileModule } from './compiler.js';
import type { KernelExports, Runtime } from './runtime/instance.js';

export type KernelRequest = Request & { readonly layouts: Int32Array };

/** A guess at vector code, until the kernel has run. */
const FIRST_MS_PER_OPERATION = 2e-7;
const LEAST_MS_PER_OPERATION = 1e-9;
/** A shorter run may have spent its time on the engine's compiling, or off the core. */
const TRUSTED_MS = 10;
const MOST_UNTRUSTED_RISE = 1.5;

let lastId = 0;

/** The code for one program, schedule and set of layouts. */
export class Kernel {
  readonly id = ++lastId;
  readonly module: WebAssembly.Module;
  readonly exports: KernelExports;
  readonly frameBytes: number;
  readonly localBytes: number;
  readonly steps: number;
  #msPerOperation = FIRST_MS_PER_OPERATION;

  constructor(
    runtime: Runtime,
    readonly request: KernelRequest,
    { report, bytes }: Result<GenerateReport>,
  ) {
    this.module = compileModule(bytes);
    this.exports = runtime.link(this.module) as KernelExports;
    this.frameBytes = report.frameBytes;
    this.localBytes = report.localBytes;
    this.steps = report.steps;
  }

  /** On one thread. */
  expectedMs(operations: number): number {
    return operations * this.#msPerOperation;
  }

  learn(operations: number, busyMs: number): void {
    const most = busyMs > TRUSTED_MS ? Infinity : this.#msPerOperation * MOST_UNTRUSTED_RISE;
    this.#msPerOperation = Math.max(Math.min(busyMs / operations, most), LEAST_MS_PER_OPERATION);
  }
}
