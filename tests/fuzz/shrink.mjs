import { describeCase } from './report.mjs';
import { SIMPLIFIERS } from './simplify.mjs';

/**
 * Simplifies a case for as long as `await stillFails(simpler)` holds, or until `deadline`, a time from
 * `Date.now()`. No case is tried twice, so it ends.
 */
export async function shrink(testCase, stillFails, deadline = Infinity) {
  const tried = new Set([describeCase(testCase)]);
  let smallest = testCase;

  /** Takes the first step that works among those from `position` on, and gives its position. */
  async function step(simplifier, position) {
    let index = -1;
    for (const candidate of simplifier(smallest)) {
      if (++index < position) continue;
      if (Date.now() > deadline) return undefined;
      const text = describeCase(candidate);
      if (tried.has(text)) continue;
      tried.add(text);
      if (await stillFails(candidate)) {
        smallest = candidate;
        return index;
      }
    }
    return undefined;
  }

  for (let before; before !== smallest;) {
    before = smallest;
    for (const simplifier of SIMPLIFIERS) {
      // The steps before one that worked have just failed, so they wait for the next round.
      let position = 0;
      while (position !== undefined) position = await step(simplifier, position);
    }
  }
  return smallest;
}
