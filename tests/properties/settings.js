// For a longer search: PROPERTY_SCALE=100 PROPERTY_SEED=2 npm run jest -- tests/properties

import { AmbrotypeError } from 'ambrotype';

const { PROPERTY_SCALE = '1', PROPERTY_SEED = '1' } = process.env;

export const cases = (count) => ({ numRuns: count * Number(PROPERTY_SCALE), seed: Number(PROPERTY_SEED) });
export const TIMEOUT_MS = 60_000 * Number(PROPERTY_SCALE);

/** Gives `{ value }` or the library's own `{ error }`. Any other exception is thrown on. */
export async function outcomeOf(action) {
  try {
    return { value: await action() };
  } catch (error) {
    if (error instanceof AmbrotypeError) return { error };
    throw error;
  }
}
