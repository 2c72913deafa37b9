import { isObject } from '../options.js';

export interface RunOptions {
  readonly signal?: AbortSignal;
  /** Called now and then with a fraction that never falls, and with 1 at the end. */
  readonly onProgress?: (fraction: number) => void;
}

export const RUN_RULES = {
  signal: { wanted: 'an AbortSignal', accepts: (value: unknown) => isObject(value) && 'throwIfAborted' in value },
  onProgress: { wanted: 'a function', accepts: (value: unknown) => typeof value === 'function' },
};
export const REGION_RULES = { region: { wanted: 'an object', accepts: isObject } };
export const PART_RULES = { ...RUN_RULES, ...REGION_RULES };
