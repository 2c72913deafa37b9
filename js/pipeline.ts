import type { Drawable } from './buffers/drawables.js';
import type { Numbers } from './buffers/geometry.js';
import type { Signature } from './compiler/program.js';
import { AmbrotypeError, type Diagnostic } from './errors.js';
import { now } from './host.js';
import { FLAG, checkOptions, isIntegerIn } from './options.js';
import type { ArgumentsOf, Call, OutputsOf, ProgramTypes } from './program-types.js';
import type { Arguments, Outputs } from './run/arguments.js';
import { PART_RULES, REGION_RULES, type RunOptions } from './run/options.js';
import type { Region, RegionOptions } from './run/region.js';
import type { Runner, Timings } from './run/runner.js';
import type { Source } from './run/source-window.js';
import type { StreamOptions, Strip } from './run/stream.js';
import type { Explanation, Target } from './run/target.js';
import type { Trace, TraceOptions } from './targets/wasm/trace.js';

export interface TuneOptions extends RunOptions, RegionOptions {
  /** About how long to search. The default is 2,000. */
  readonly budgetMs?: number;
}

export interface ExplainOptions extends RegionOptions {
  /** Whether to give each of the compiler's passes, with its time and what it left. */
  readonly passes?: boolean;
}

const EXPLAIN_RULES = { ...REGION_RULES, passes: FLAG };
const TRACE_RULES = {
  maxEvents: { wanted: 'a whole number, at most 10,000,000', accepts: (value: unknown) => isIntegerIn(value, 0, 1e7) },
  points: FLAG,
  ...REGION_RULES,
};
const TUNE_RULES = {
  ...PART_RULES,
  budgetMs: {
    wanted: 'a finite number, at least 0',
    accepts: (value: unknown) => Number.isFinite(value) && (value as number) >= 0,
  },
};
const DEFAULT_BUDGET_MS = 2000;

/** What to do on a target that lacks a method. */
const MENDS = {
  runSync: 'it can only be awaited, so use run',
  trace: 'explain shows its dispatches',
  tune: 'its schedule is automatic',
};

/** A compiled program. It comes from `compile`. */
export class Pipeline<Types extends ProgramTypes = ProgramTypes> {
  readonly #runner: Runner;

  /** @internal */
  constructor(runner: Runner) {
    this.#runner = runner;
  }

  get signature(): Signature {
    return this.#runner.program.signature;
  }

  /** Those that depend on the layout join the list when its code is made. */
  get warnings(): readonly Diagnostic[] {
    return this.#runner.program.warnings;
  }

  /** Of the last run. */
  get timings(): Timings {
    return this.#runner.timings;
  }

  /** Runs after any earlier run that it shares a buffer with, and leaves the calling thread free of long work. */
  run(...call: Call<ArgumentsOf<Types, Drawable>, RunOptions & RegionOptions>): Promise<OutputsOf<Types>>;
  run(args: Arguments<Drawable> = {}, options: RunOptions & RegionOptions = {}): Promise<Outputs> {
    return this.#runner.run(args, options, (run) => this.#runner.target.run(run));
  }

  /** Runs at once, with the calling thread taking a share of the work. */
  runSync(...call: Call<ArgumentsOf<Types>, RunOptions & RegionOptions>): OutputsOf<Types>;
  runSync(args: Arguments = {}, options: RunOptions & RegionOptions = {}): Outputs {
    return this.#runner.runSync(args, options, this.#method('runSync'));
  }

  /** What a run would read of each input and compute of each output. An input may be just a `{ shape }`. */
  regions(
    ...call: Call<ArgumentsOf<Types, { readonly shape: Numbers }>, RegionOptions>
  ): Record<keyof Types['inputs'] | keyof Types['outputs'], Region>;
  regions(args: Arguments<{ readonly shape: Numbers }> = {}, options: RegionOptions = {}): Record<string, Region> {
    checkOptions(options, REGION_RULES);
    const { ports } = this.#runner.with(args, options, (run) => run.admission, true);
    return Object.fromEntries(ports.map(({ declaration, region }) => [declaration.name, region as Region]));
  }

  /** Yields the outputs a strip at a time. An input may be a `{ shape, read }`, which is read as it is needed. */
  stream(...call: Call<ArgumentsOf<Types, Source>, StreamOptions>): AsyncGenerator<Strip<Types>, void, undefined>;
  async *stream(args: Arguments<Source> = {}, options: StreamOptions = {}): AsyncGenerator<Strip, void, undefined> {
    const { streamStrips } = await import('./run/stream.js');
    yield* streamStrips(this, this.#runner.program, args, options);
  }

  /** The code for these arguments. Nothing is run. */
  explain(...call: Call<ArgumentsOf<Types>, ExplainOptions>): Explanation;
  explain(args: Arguments = {}, options: ExplainOptions = {}): Explanation {
    checkOptions(options, EXPLAIN_RULES);
    return this.#runner.with(args, options, (run) => this.#runner.target.explain(run, options.passes ?? false));
  }

  /** What a run with these arguments computes, loads and keeps, in order. Writes to none of `args`. */
  trace(...call: Call<ArgumentsOf<Types>, TraceOptions & RegionOptions>): Trace;
  trace(args: Arguments = {}, options: TraceOptions & RegionOptions = {}): Trace {
    const trace = this.#method('trace');
    checkOptions(options, TRACE_RULES);
    return this.#runner.with(args, options, (run) => trace(run, options));
  }

  /**
   * Times schedules on this device, and keeps the fastest for the layouts in `args`. Writes to none of `args`.
   * Gives the schedule as text that `compile` accepts.
   */
  tune(...call: Call<ArgumentsOf<Types>, TuneOptions>): Promise<string>;
  async tune(args: Arguments = {}, options: TuneOptions = {}): Promise<string> {
    const tune = this.#method('tune');
    checkOptions(options, TUNE_RULES);
    const deadline = now() + (options.budgetMs ?? DEFAULT_BUDGET_MS);
    const run = this.#runner.open(args, options);
    try {
      return await tune(run, deadline);
    } finally {
      this.#runner.close(run);
    }
  }

  #method<Name extends keyof typeof MENDS>(name: Name): NonNullable<Target[Name]> {
    const { target } = this.#runner;
    const method = target[name];
    if (method) return method;
    throw new AmbrotypeError('unsupported', `the '${target.name}' target has no ${name}: ${MENDS[name]}`);
  }
}
