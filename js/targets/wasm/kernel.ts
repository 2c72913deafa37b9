import {
  type Compiler,
  type GenerateReport,
  type Request,
  type Result,
  compileModule,
} from '../../compiler/binding.js';
import { AmbrotypeError } from '../../errors.js';

export type KernelRequest = Request & { readonly layouts: Int32Array };

/** A guess at vector code, until the kernel has run. */
const FIRST_MS_PER_OPERATION = 2e-7;
const LEAST_MS_PER_OPERATION = 1e-9;
/** A shorter run may have spent its time on the engine's compiling, or off the core. */
const TRUSTED_MS = 10;
const MOST_UNTRUSTED_RISE = 1.5;

let lastId = 0;

/** On one thread, whatever the code. */
export function guessMs(operations: number): number {
  return operations * FIRST_MS_PER_OPERATION;
}

/** The code for one program, schedule and set of layouts. */
export class Kernel {
  readonly id = ++lastId;
  readonly module: WebAssembly.Module;
  readonly frameBytes: number;
  readonly localBytes: number;
  readonly steps: number;
  #msPerOperation = FIRST_MS_PER_OPERATION;
  #mostOperations = 0;
  #pausingModule: WebAssembly.Module | null | undefined;

  constructor(
    readonly compiler: Compiler,
    readonly request: KernelRequest,
    { report, bytes }: Result<GenerateReport>,
  ) {
    this.module = compileModule(bytes);
    this.frameBytes = report.frameBytes;
    this.localBytes = report.localBytes;
    this.steps = report.steps;
  }

  /** The same code in a form that can pause, made at first need. It is larger, and null if that passes a limit. */
  get pausingModule(): WebAssembly.Module | null {
    if (this.#pausingModule === undefined) this.#pausingModule = this.#compileWithPauses();
    return this.#pausingModule;
  }

  #compileWithPauses(): WebAssembly.Module | null {
    try {
      return compileModule(this.compiler.generate({ ...this.request, pauses: true }).bytes);
    } catch (error) {
      if (error instanceof AmbrotypeError && error.code === 'limit') return null;
      throw error;
    }
  }

  /** On one thread. */
  expectedMs(operations: number): number {
    return operations * this.#msPerOperation;
  }

  /** Whether it has been timed on at least half as much. */
  hasRunAbout(operations: number): boolean {
    return operations <= 2 * this.#mostOperations;
  }

  learn(operations: number, busyMs: number): void {
    this.#mostOperations = Math.max(this.#mostOperations, operations);
    const most = busyMs > TRUSTED_MS ? Infinity : this.#msPerOperation * MOST_UNTRUSTED_RISE;
    this.#msPerOperation = Math.max(Math.min(busyMs / operations, most), LEAST_MS_PER_OPERATION);
  }
}
