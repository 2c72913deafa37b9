// Times pipelines against each other.

import type { Arguments, Pipeline } from 'ambrotype';

export interface Entrant {
  readonly pipeline: Pipeline;
  readonly args: Arguments;
  readonly isOnGpu: boolean;
}

/** Browsers blur the clock, so a short run is timed in a batch that lasts this long. */
const BATCH_MS = 8;

/** The kernel's own time, without copies. */
async function timeBatch({ pipeline, args, isOnGpu }: Entrant): Promise<number> {
  const deadline = performance.now() + BATCH_MS;
  let [total, runs] = [0, 0];
  do {
    if (isOnGpu) await pipeline.run(args);
    else pipeline.runSync(args);
    total += pipeline.timings.run;
    runs++;
  } while (performance.now() < deadline);
  return total / runs;
}

/** The least time of each, taking turns so that all meet the same conditions. */
export async function race(entrants: readonly Entrant[], budgetMs: number): Promise<number[]> {
  const deadline = performance.now() + budgetMs;
  const least = entrants.map(() => Infinity);
  do {
    for (const [place, entrant] of entrants.entries()) {
      least[place] = Math.min(least[place], (await timeBatch(entrant)) || Infinity);
    }
  } while (performance.now() < deadline);
  return least.map((ms) => (Number.isFinite(ms) ? ms : 0));
}
