// What a pipeline asks of the machine that it runs on.

import type { Pass, Reason, Rewrite, StageDescription } from '../compiler/binding.js';
import type { Program } from '../compiler/program.js';
import type { Trace, TraceOptions } from '../targets/wasm/trace.js';
import type { Admission } from './admission.js';
import type { Outputs } from './arguments.js';
import type { RunOptions } from './options.js';
import type { Steps } from './steps.js';

export interface Explanation {
  /** The schedule in force, as text that `compile` accepts. */
  readonly schedule: string;
  readonly loops: string;
  readonly stages: readonly StageDescription[];
  readonly rewrites: readonly Rewrite[];
  /** Empty unless the automatic schedule for wasm is in force. */
  readonly reasons: readonly Reason[];
  readonly wasm: Uint8Array;
  /** Only if they were asked for. */
  readonly passes?: readonly Pass[];
}

/** One call of a pipeline's. The target adds up the time that it spends compiling and in the kernel. */
export interface Run extends RunOptions {
  readonly admission: Admission;
  compileMs: number;
  runMs: number;
}

export interface Target {
  readonly name: string;
  /** The most threads that the caller allows, if the target has any. */
  readonly manner?: { readonly threads: number };
  /** What every run changes, besides its outputs. */
  readonly writes: readonly unknown[];
  /** For a target that takes buffers of its own kind. */
  readersFor?(args: unknown): Program['readers'];
  /** Runs go one at a time in each queue. Any value can name one. */
  queueFor(admission: Admission): unknown;
  run(run: Run): Steps<Outputs>;
  explain(run: Run, passes: boolean): Explanation;
  /** These steps yield no promise. */
  runSync?: (run: Run) => Steps<Outputs>;
  trace?: (run: Run, options: TraceOptions) => Trace;
  /** Gives the schedule that it chose. */
  tune?: (run: Run, deadline: number) => Promise<string>;
}
