// The path of a run on any target: its admission, its turn, its timings and its release.

import { aliasesOf } from '../buffers/overlap.js';
import type { Program } from '../compiler/program.js';
import { now } from '../host.js';
import { checkOptions } from '../options.js';
import { unlessAborted } from './abort.js';
import { Admission } from './admission.js';
import { DrawnInputs } from './drawn-inputs.js';
import { PART_RULES, type RunOptions } from './options.js';
import type { RegionOptions } from './region.js';
import { type Steps, finishNow } from './steps.js';
import type { Run, Target } from './target.js';
import { finishInTurn, inTurn } from './turns.js';

/** In milliseconds. */
export interface Timings {
  /** All compiling since the run before, the engine's included. */
  readonly compile: number;
  readonly copy: number;
  readonly run: number;
}

type Options = RunOptions & RegionOptions;

export class Runner {
  timings: Timings = { compile: 0, copy: 0, run: 0 };
  #compileMs: number;

  constructor(
    readonly program: Program,
    readonly target: Target,
    compileMs: number,
  ) {
    this.#compileMs = compileMs;
  }

  /** `close` must follow. */
  open(args: unknown, { region, signal, onProgress }: Options, isPlan = false, drawn?: DrawnInputs): Run {
    const readers = isPlan ? undefined : this.target.readersFor?.(args);
    const admission = Admission.of(this.program, args, { region, isPlan, readers, drawn });
    this.#compileMs += admission.compileMs;
    return { admission, signal, onProgress, compileMs: 0, runMs: 0 };
  }

  close({ admission, compileMs }: Run): void {
    this.#compileMs += compileMs;
    admission.release();
  }

  /** Admits the arguments for as long as the action takes. */
  with<Result>(args: unknown, options: Options, action: (run: Run) => Result, isPlan = false): Result {
    const run = this.open(args, options, isPlan);
    try {
      return action(run);
    } finally {
      this.close(run);
    }
  }

  /** A run that must wait for a buffer joins its queue only then, so that it holds up no other. */
  async run<Result>(args: unknown, options: Options, stepsOf: (run: Run) => Steps<Result>): Promise<Result> {
    checkOptions(options, PART_RULES);
    options.signal?.throwIfAborted();
    const drawn = new DrawnInputs();
    let run: Run | undefined;
    try {
      run = this.open(args, options, false, drawn);
      return await this.#inTurn(run, drawn, stepsOf(run));
    } finally {
      if (run) this.close(run);
      drawn.release();
    }
  }

  #inTurn<Result>(run: Run, drawn: DrawnInputs, steps: Steps<Result>): Promise<Result> {
    const { admission, signal } = run;
    const queue = this.target.queueFor(admission);
    const uses = {
      reads: aliasesOf(admission.views),
      writes: aliasesOf(admission.written).concat(this.target.writes),
    };
    const finish = (readMs = 0): Promise<Result> => finishInTurn(queue, this.#timed(run, steps, readMs), signal);
    if (drawn.isEmpty) return inTurn(uses, signal, finish);
    return inTurn(uses, signal, async () => {
      const start = now();
      await unlessAborted(drawn.fill(this.target.manner?.threads, signal), signal);
      return finish(now() - start);
    });
  }

  runSync<Result>(args: unknown, options: Options, stepsOf: (run: Run) => Steps<Result>): Result {
    checkOptions(options, PART_RULES);
    options.signal?.throwIfAborted();
    return this.with(args, options, (run) => finishNow(this.#timed(run, stepsOf(run))));
  }

  *#timed<Result>(run: Run, steps: Steps<Result>, readMs = 0): Steps<Result> {
    const start = now() - readMs;
    const result = yield* steps;
    const copy = Math.max(now() - start - run.compileMs - run.runMs, 0);
    this.timings = { compile: this.#compileMs + run.compileMs, copy, run: run.runMs };
    this.#compileMs = run.compileMs = 0;
    run.onProgress?.(1);
    return result;
  }
}
