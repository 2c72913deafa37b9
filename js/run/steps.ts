// Drives a run, which is written once as a generator, either to its end or in slices between other tasks.

import { type Copy, PIECE_ELEMENTS } from '../buffers/copy.js';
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

export async function finishInSlices<Result>(steps: Steps<Result>): Promise<Result> {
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

/** `check` comes first and after each pause, and throws if the copies must not go on. */
export function* pacedCopies(copies: readonly Copy[], check: () => void): Steps<void> {
  check();
  let sincePause = 0;
  for (const copy of copies) {
    while (copy.left > 0) {
      sincePause += copy.step();
      if (sincePause < PIECE_ELEMENTS) continue;
      sincePause = 0;
      yield;
      check();
    }
  }
}
