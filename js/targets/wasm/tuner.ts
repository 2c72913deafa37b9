// Searches the automatic planner's candidates by measuring. A challenger is always timed in turns with the
// champion, so that a busy machine slows both, and only least times count.

import { areEqual } from '../../buffers/geometry.js';
import type { Call } from './call.js';
import type { Decision, Tweak } from '../../compiler/binding.js';
import { AmbrotypeError } from '../../errors.js';
import { now } from '../../host.js';
import { Kernel, type KernelRequest } from './kernel.js';
import { Crew } from './crew.js';
import { aliasesOf } from '../../buffers/overlap.js';
import type { RunOptions } from '../../run/options.js';
import { type Steps, finishInSlices } from '../../run/steps.js';
import { finishInTurn, inTurn } from '../../run/turns.js';
import type { WasmTarget } from './target.js';

/** A smaller gain may be noise. */
const WINNING_RATIO = 0.97;
/** New code is slow until the engine has optimized it, so a duel lasts this long after the last improvement. */
const SETTLING_MS = 30;
const LEAST_ROUNDS = 2;
/** A run is cut off once it has taken this many times as long as the best in its duel, and the allowance besides. */
const HOPELESS_RATIO = 3;
const WARM_UP_ALLOWANCE_MS = 50;
/** Shorter runs are repeated, since some clocks are coarse. */
const LEAST_SAMPLE_MS = 1;
/** The rest of the budget is for the last duel. */
const SEARCH_SHARE = 0.9;

class OutOfTime extends Error {}

/** The dearest stages and the planner's next choices come first, since the budget may not reach the rest. */
function inOrderOfPromise(decisions: readonly Decision[]): Tweak[] {
  const trials = decisions.flatMap(({ stage, kind, candidates, cycles }) =>
    Array.from({ length: candidates }, (_, rank) => ({
      tweak: [stage, kind, rank] as const,
      promise: cycles / (rank + 1),
    })),
  );
  return trials.sort((a, b) => b.promise - a.promise).map(({ tweak }) => tweak);
}

export class Tuner {
  readonly #start = now();
  readonly #searchEnd: number;
  readonly #modulesSeen: Uint8Array[] = [];
  /** Over all duels. It only sets the cut-offs. */
  readonly #leastMs = new Map<Kernel, number>();

  constructor(
    readonly target: WasmTarget,
    readonly call: Call,
    readonly options: RunOptions,
    readonly deadline: number,
  ) {
    this.#searchEnd = this.#start + (deadline - this.#start) * SEARCH_SHARE;
  }

  /** Gives the original, unless another kernel has beaten it. */
  async improveOn(original: Kernel): Promise<Kernel> {
    const { target, call, options } = this;
    const { program } = target;
    call.divertOutputs();
    call.place(original);
    const uses = { reads: aliasesOf(call.admission.views), writes: [] };
    await inTurn(uses, options.signal, () => finishInSlices(call.copy('in', options.signal)));
    this.#modulesSeen.push(program.compiler.generate(original.request).bytes);

    const automatic = { ...original.request, schedule: 'auto' };
    const start = this.#build(automatic) ?? original;
    const best = await this.#descend(start, automatic, original);
    // By now both have been optimized, so this duel is the fairest.
    const isBetter = best !== original && (await this.#beats(best, original, this.deadline));
    options.onProgress?.(1);
    return isBetter ? best : original;
  }

  /** Tries the other candidates of each decision in turn, until none pays. */
  async #descend(start: Kernel, automatic: KernelRequest, original: Kernel): Promise<Kernel> {
    // The original runs now so that the engine can optimize it in the meantime.
    if (start !== original) await this.#beats(start, original, this.#searchEnd);
    let champion = start;
    let tweaks = automatic.tweaks ?? [];
    for (let before: Kernel | undefined; before !== champion;) {
      before = champion;
      const { decisions } = this.target.program.compiler.generate({ ...automatic, tweaks, explain: true }).report;
      for (const [stage, kind, rank] of inOrderOfPromise(decisions)) {
        if (now() >= this.#searchEnd) return champion;
        const others = tweaks.filter((tweak) => tweak[0] !== stage || tweak[1] !== kind);
        const trial: Tweak[] = [...others, [stage, kind, rank]];
        const challenger = this.#build({ ...automatic, tweaks: trial });
        if (challenger && (await this.#beatsTwice(challenger, champion))) [champion, tweaks] = [challenger, trial];
      }
    }
    return champion;
  }

  /** Gives nothing if the code has been seen before, or is past a limit. */
  #build(request: KernelRequest): Kernel | undefined {
    try {
      const result = this.target.program.compiler.generate(request);
      if (this.#modulesSeen.some((bytes) => areEqual(bytes, result.bytes))) return undefined;
      this.#modulesSeen.push(result.bytes);
      return new Kernel(this.target.program.compiler, request, result);
    } catch (error) {
      if (error instanceof AmbrotypeError && error.code === 'limit') return undefined;
      throw error;
    }
  }

  async #beatsTwice(challenger: Kernel, champion: Kernel): Promise<boolean> {
    const duel = (): Promise<boolean> => this.#beats(challenger, champion, this.#searchEnd);
    return (await duel()) && duel();
  }

  /** The challenger goes first, since the original schedule may be too slow to wait for. */
  async #beats(challenger: Kernel, champion: Kernel, end: number): Promise<boolean> {
    const kernels = [challenger, champion];
    const least = [Infinity, Infinity];
    let settledAt = now() + SETTLING_MS;
    for (let round = 0; round === 0 || (now() < end && (round < LEAST_ROUNDS || now() < settledAt)); round++) {
      for (const [side, kernel] of kernels.entries()) {
        const queue = this.target.queueFor(this.call.admission);
        const ms = await finishInTurn(queue, this.#time(kernel, this.#limitFor(kernels)), this.options.signal);
        this.#leastMs.set(kernel, Math.min(this.#leastMs.get(kernel) ?? Infinity, ms));
        if (ms < least[side] * WINNING_RATIO) settledAt = now() + SETTLING_MS;
        least[side] = Math.min(least[side], ms);
      }
      this.options.onProgress?.(Math.min((now() - this.#start) / Math.max(this.deadline - this.#start, 1), 0.99));
    }
    return least[0] < least[1] * WINNING_RATIO;
  }

  #limitFor(rivals: readonly Kernel[]): number {
    const best = Math.min(...rivals.map((kernel) => this.#leastMs.get(kernel) ?? Infinity));
    return WARM_UP_ALLOWANCE_MS + (Number.isFinite(best) ? best * HOPELESS_RATIO : Math.max(this.deadline - now(), 0));
  }

  /** The time of one run, which is infinite if it takes over `limitMs` or does not fit in memory. */
  *#time(kernel: Kernel, limitMs: number): Steps<number> {
    const start = now();
    const onProgress = (): void => {
      if (now() - start > limitMs) throw new OutOfTime();
    };
    const { pool, manner } = this.target;
    const { address, operations, rows } = this.call;
    const workload = { address, operations, rows, hasSchedule: false };
    let runs = 0;
    try {
      for (; now() - start < LEAST_SAMPLE_MS || runs === 0; runs++) {
        yield* new Crew(pool, manner, { signal: this.options.signal, onProgress }, kernel, workload).finish(
          kernel,
          workload,
        );
      }
    } catch (error) {
      if (error instanceof OutOfTime || (error instanceof AmbrotypeError && error.code === 'memory')) return Infinity;
      throw error;
    }
    return (now() - start) / runs;
  }
}
