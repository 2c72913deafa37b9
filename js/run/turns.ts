// Drives a run, which is written once as a generator, either to its end or in slices between other tasks.

import { breathe, now } from '../host.js';

/** A run yields nothing where it could pause, and a promise where it must wait. */
export type Steps<Result> = Generator<Promise<void> | undefined, Result, undefined>;

/** How long `run` keeps the calling thread before it lets other tasks have it. */
export const SLICE_MS = 8;

/** Counted across runs, since a loop that awaits short ones would otherwise never leave its microtasks. */
let blockedMs = 0;

export function finishNow<Result>(steps: Steps<Result>): Result {
  for (;;) {
    const step = steps.next();
    if (step.done) return step.value;
  }
}

async function finishInSlices<Result>(steps: Steps<Result>): Promise<Result> {
  let wait: Promise<void> | undefined;
  for (;;) {
    if (wait ?? blockedMs >= SLICE_MS) {
      await (wait ?? breathe());
      blockedMs = 0;
    }
    const start = now();
    const step = steps.next();
    blockedMs += now() - start;
    if (step.done) return step.value;
    wait = step.value;
  }
}

/** The first is the run in progress. A set keeps its order, and lets an aborted run leave from the middle. */
const queue = new Set<() => void>();

/** Finishes the steps after all those queued before them. An abort takes them out of the queue at once. */
export async function finishInTurn<Result>(steps: Steps<Result>, signal: AbortSignal | undefined): Promise<Result> {
  signal?.throwIfAborted();
  let begin = (): void => undefined;
  const turn = new Promise<void>((resolve) => (begin = resolve));
  queue.add(begin);
  if (queue.size === 1) begin();
  signal?.addEventListener('abort', begin);
  try {
    await turn;
    signal?.throwIfAborted();
    return await finishInSlices(steps);
  } finally {
    signal?.removeEventListener('abort', begin);
    queue.delete(begin);
    queue.values().next().value?.();
  }
}
