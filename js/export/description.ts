// What the loader is told of its program. The two are written together, so this may change in any release.

import type { CheckReport } from '../compiler/binding.js';

/** How one kernel takes one buffer. */
export interface Arrangement {
  readonly isInterleaved: boolean;
  /** The third extent, if the kernel is made for only one. */
  readonly channels?: number;
}

export interface Description extends Pick<CheckReport, 'inputs' | 'outputs' | 'params' | 'checks'> {
  /** The module exports the same number. */
  readonly fingerprint: number;
  /** For each kernel but the fallback: the inputs' arrangements and then the outputs'. */
  readonly arrangements: readonly (readonly Arrangement[])[];
}
