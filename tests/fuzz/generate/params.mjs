// Params that have a role. A run mostly gives one a `usual` value, and now and then any within its `reach`.
// What it declares is another matter: a plan must hold however far a value is from the default.

import { named } from '../expressions.mjs';

/** A load this far from a buffer is likely to trap. */
export const FAR = 100_000_000;

export const ROLES = {
  shift: { usual: [-3, 3] },
  radius: { usual: [0, 3] },
  narrow: { usual: [-1, 7] },
  wide: { usual: [-1, 24] },
  amount: { usual: [-255, 255] },
  quarters: { usual: [1, 9] },
  left: { usual: [-20, 45], reach: [-FAR, FAR] },
  top: { usual: [-4, 4], reach: [-FAR, FAR] },
  pace: { usual: [-2, 40], reach: [-100_000, 100_000] },
};

export function declareParam(random, name) {
  const { usual, reach = usual } = ROLES[name];
  const widest = [reach[0] < 0 ? -FAR : reach[0], FAR];
  const limits = random.pick([reach, reach, widest, undefined]);
  const initial = random.pick([undefined, 1, 1, random.between(...usual), random.pick(limits ?? widest)]);
  return { name, type: 'i32', usual, reach, limits, initial };
}

export const nameParam = (name) => named(name, 'i32', ROLES[name].reach ?? ROLES[name].usual);
