// Takes a run's calls through copy in, kernel and copy out. Only this thread can reach the caller's arrays, so it
// copies for some calls while the workers compute others.

import { now } from '../../host.js';
import type { Steps } from '../../run/steps.js';
import type { Run } from '../../run/target.js';
import type { Call } from './call.js';
import type { Crew } from './crew.js';
import type { Job } from './job.js';
import type { Kernel } from './kernel.js';

/** The whole run, or a strip of it. */
export interface Leg {
  readonly call: Call;
  readonly kernel: Kernel;
}

/** Workers share a strip's tasks, so more would only take memory. */
const MOST_UNDER_WAY = 8;

/** The system supplies a new result's pages slowly, so this thread asks for them while the others compute. */
function* touchResults({ freshResults }: Call, job: Job, { signal }: Run): Steps<void> {
  for (const result of freshResults) {
    while (!job.isFinished && !result.touch()) {
      yield;
      signal?.throwIfAborted();
    }
  }
}

export function* relay(crew: Crew, legs: readonly Leg[], run: Run): Steps<void> {
  const start = now();
  // One for each worker, and two that are ready for whoever comes next.
  const depth = crew.helpers > 0 ? Math.min(crew.helpers + 2, MOST_UNDER_WAY) : 1;
  const underWay = new Map<Job, Call>();
  let copyMs = 0;
  let started = 0;
  try {
    while (started < legs.length || underWay.size > 0) {
      const copyStart = now();
      if (started < legs.length && underWay.size < depth) {
        const { call, kernel } = legs[started++];
        call.place(kernel);
        yield* call.copy('in', run.signal);
        copyMs += now() - copyStart;
        const job = yield* crew.start(kernel, call);
        underWay.set(job, call);
        if (job.helpers > 0) yield* touchResults(call, job, run);
        continue;
      }
      const finished = crew.jobs.find((job) => job.isFinished);
      if (finished) {
        const call = underWay.get(finished) as Call;
        underWay.delete(finished);
        crew.end(finished);
        yield* call.copy('out', run.signal);
        call.release();
        copyMs += now() - copyStart;
        if (legs.length > 1) yield;
      } else {
        yield* crew.attend();
      }
      // A whole run has nothing to tell between the end of its kernel and its own.
      if (legs.length > 1 || crew.jobs.some((job) => !job.isFinished))
        crew.report(started - underWay.size, legs.length);
    }
  } catch (reason) {
    yield* crew.cancel();
    throw reason;
  }
  run.runMs = now() - start - copyMs;
}
