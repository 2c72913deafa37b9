// Brings the next garbage collection forward.

import { afterwards } from '../host.js';
import { type TypedArray, createArray } from './element-types.js';

export const BALLAST_BYTES = 64 << 20;
const NUDGES = 4;
const NUDGE_INTERVAL_MS = 200;

/**
 * The collector cannot see what a dropped buffer costs, so it would never hurry to finalize one. This array is never
 * touched, and so takes no real memory, but the collector counts it. A host with no room for it has just collected.
 */
export function createBallast(): TypedArray | undefined {
  try {
    return createArray('u8', BALLAST_BYTES, 'the ballast');
  } catch {
    return undefined;
  }
}

/** For a process that has gone idle. The collector starts at one nudge, and others drive it on. */
export function nudgeCollector(ballast: readonly unknown[] = []): void {
  if (ballast.length === NUDGES) return;
  afterwards(NUDGE_INTERVAL_MS, () => {
    nudgeCollector([...ballast, createBallast()]);
  });
}
