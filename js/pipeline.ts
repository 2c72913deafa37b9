import { Admission, type Arguments } from './run/admission.js';
import { areEqual, type Numbers } from './buffers/geometry.js';
import { Call, type Outputs } from './targets/wasm/call.js';
import type { Pass, StageDescription } from './compiler/binding.js';
import type { Diagnostic } from './errors.js';
import { now } from './host.js';
import type { Kernel } from './targets/wasm/kernel.js';
import { FLAG, checkOptions, isObject } from './options.js';
import type { Program, Signature } from './compiler/program.js';
import type { Region, RegionOptions } from './run/region.js';
import { type Manner, runKernel } from './targets/wasm/job.js';
import type { Pool } from './targets/wasm/pool.js';
import { type Steps, finishInTurn, finishNow } from './run/turns.js';
import type { Source } from './run/source-window.js';
import type { StreamOptions, Strip } from './run/stream.js';
import { TRACE_RULES, type Trace, type TraceOptions, traceKernel } from './targets/wasm/trace.js';

export interface RunOptions {
  readonly signal?: AbortSignal;
  /** Called now and then with a fraction that never falls, and with 1 at the end. */
  readonly onProgress?: (fraction: number) => void;
}

export interface TuneOptions extends RunOptions, RegionOptions {
  /** About how long to search. The default is 2,000. */
  readonly budgetMs?: number;
}

/** In milliseconds. */
export interface Timings {
  /** All compiling since the run before, the engine's included. */
  readonly compile: number;
  readonly copy: number;
  readonly run: number;
}

export interface Explanation {
  /** The schedule in force, as text that `compile` accepts. */
  readonly schedule: string;
  readonly loops: string;
  readonly stages: readonly StageDescription[];
  readonly wasm: Uint8Array;
  /** Only if they were asked for. */
  readonly passes?: readonly Pass[];
}

export interface ExplainOptions extends RegionOptions {
  /** Whether to give each of the compiler's passes, with its time and what it left. */
  readonly passes?: boolean;
}

export const RUN_RULES = {
  signal: { wanted: 'an AbortSignal', accepts: (value: unknown) => isObject(value) && 'throwIfAborted' in value },
  onProgress: { wanted: 'a function', accepts: (value: unknown) => typeof value === 'function' },
};
export const REGION_RULES = { region: { wanted: 'an object', accepts: isObject } };
const EXPLAIN_RULES = { ...REGION_RULES, passes: FLAG };
export const PART_RULES = { ...RUN_RULES, ...REGION_RULES };
const TUNE_RULES = {
  ...PART_RULES,
  budgetMs: {
    wanted: 'a finite number, at least 0',
    accepts: (value: unknown) => Number.isFinite(value) && (value as number) >= 0,
  },
};
const DEFAULT_BUDGET_MS = 2000;

/** A compiled program. It comes from `compile`. */
export class Pipeline {
  readonly #program: Program;
  readonly #pool: Pool;
  readonly #manner: Manner;
  /** What `tune` chose. It belongs to this pipeline, not to the program that others share. */
  #tuned: readonly Kernel[] = [];
  #compileMs: number;
  #timings: Timings = { compile: 0, copy: 0, run: 0 };

  /** @internal */
  constructor(program: Program, pool: Pool, manner: Manner, compileMs: number) {
    this.#program = program;
    this.#pool = pool;
    this.#manner = manner;
    this.#compileMs = compileMs;
  }

  get signature(): Signature {
    return this.#program.signature;
  }

  /** Those that depend on the layout join the list when its code is made. */
  get warnings(): readonly Diagnostic[] {
    return this.#program.warnings;
  }

  /** Of the last run. */
  get timings(): Timings {
    return this.#timings;
  }

  /** Runs after those already queued, and leaves the calling thread free of long work. */
  async run(args: Arguments = {}, options?: RunOptions & RegionOptions): Promise<Outputs> {
    const manner = this.#mannerFor(this.#manner.offload, options);
    const call = new Call(this.#admit(args, options));
    try {
      return await finishInTurn(this.#steps(call, manner), manner.signal);
    } finally {
      call.release();
    }
  }

  /** Runs at once, with the calling thread taking a share of the work. */
  runSync(args: Arguments = {}, options?: RunOptions & RegionOptions): Outputs {
    const manner = this.#mannerFor('never', options);
    const call = new Call(this.#admit(args, options));
    try {
      return finishNow(this.#steps(call, manner));
    } finally {
      call.release();
    }
  }

  /** What a run would read of each input and compute of each output. An input may be just a `{ shape }`. */
  regions(args: Arguments<{ readonly shape: Numbers }> = {}, options: RegionOptions = {}): Record<string, Region> {
    checkOptions(options, REGION_RULES);
    const admission = this.#admit(args, options, true);
    admission.release();
    const ports = [...admission.inputs, ...admission.outputs];
    return Object.fromEntries(ports.map(({ declaration, region }) => [declaration.name, region as Region]));
  }

  /** Yields the outputs a strip at a time. An input may be a `{ shape, read }`, which is read as it is needed. */
  async *stream(args: Arguments<Source> = {}, options: StreamOptions = {}): AsyncGenerator<Strip, void, undefined> {
    const { streamStrips } = await import('./run/stream.js');
    yield* streamStrips(this, this.#program, args, options);
  }

  /** The code that a run with these arguments uses. Nothing is run. */
  explain(args: Arguments = {}, options: ExplainOptions = {}): Explanation {
    checkOptions(options, EXPLAIN_RULES);
    const call = new Call(this.#admit(args, options));
    try {
      return this.#explain(this.#kernelFor(call), options.passes);
    } finally {
      call.release();
    }
  }

  /** What a run with these arguments computes, loads and keeps, in order. Writes to none of `args`. */
  trace(args: Arguments = {}, options: TraceOptions & RegionOptions = {}): Trace {
    checkOptions(options, { ...TRACE_RULES, ...REGION_RULES });
    const call = new Call(this.#admit(args, options));
    try {
      return traceKernel(this.#program, this.#kernelFor(call), call, options);
    } finally {
      call.release();
    }
  }

  /**
   * Times schedules on this device, and keeps the fastest for the layouts in `args`. Writes to none of `args`.
   * Gives the schedule as text that `compile` accepts.
   */
  async tune(args: Arguments = {}, options: TuneOptions = {}): Promise<string> {
    checkOptions(options, TUNE_RULES);
    const { budgetMs = DEFAULT_BUDGET_MS, signal, onProgress } = options;
    const deadline = now() + budgetMs;
    const call = new Call(this.#admit(args, options));
    try {
      const original = this.#kernelFor(call);
      const { Tuner } = await import('./targets/wasm/tuner.js');
      const tuner = new Tuner(this.#program, this.#pool, call, { ...this.#manner, signal, onProgress }, deadline);
      const winner = await tuner.improveOn(original);
      const others = this.#tuned.filter(
        ({ request }) => request.region !== winner.request.region || !areEqual(request.layouts, winner.request.layouts),
      );
      this.#tuned = [winner, ...others];
      return this.#explain(winner).schedule;
    } finally {
      call.release();
    }
  }

  #admit(args: unknown, options: RegionOptions | undefined, isPlan?: boolean): Admission {
    const admission = new Admission(this.#program, args, options?.region, isPlan);
    this.#compileMs += admission.compileMs;
    return admission;
  }

  #mannerFor(offload: Manner['offload'], options: (RunOptions & RegionOptions) | undefined): Manner {
    if (options !== undefined) checkOptions(options, PART_RULES);
    options?.signal?.throwIfAborted();
    return { threads: this.#manner.threads, offload, signal: options?.signal, onProgress: options?.onProgress };
  }

  #kernelFor({ placements }: Call): Kernel {
    const found = this.#program.findKernel(placements, this.#tuned);
    if (found) return found;
    const start = now();
    const kernel = this.#program.makeKernel(placements);
    this.#compileMs += now() - start;
    return kernel;
  }

  #explain({ request }: Kernel, passes = false): Explanation {
    const { report, bytes } = this.#program.compiler.generate({ ...request, explain: true, passes });
    const { schedule, loops, stages } = report;
    return { schedule, loops, stages, wasm: bytes, ...(passes && { passes: report.passes }) };
  }

  *#steps(call: Call, manner: Manner): Steps<Outputs> {
    manner.signal?.throwIfAborted();
    const kernel = this.#kernelFor(call);
    const start = now();
    call.place(kernel);
    yield* call.copy('in', manner.signal);
    const kernelStart = now();
    yield* runKernel(this.#pool, kernel, call, manner);
    const run = now() - kernelStart;
    yield* call.copy('out', manner.signal);
    const outputs = call.outputs();
    this.#timings = { compile: this.#compileMs, copy: now() - start - run, run };
    this.#compileMs = 0;
    manner.onProgress?.(1);
    return outputs;
  }
}
