// Lets the calling thread leave a kernel in the middle of a task, where it has no worker to leave the task to.

import { PAUSED } from '../../compiler/abi.js';
import type { KernelExports } from './instance.js';
import { SLICE_MS } from '../../run/steps.js';

export interface PausingExports extends KernelExports {
  /** In instructions. A call returns once it is negative, and the next goes on from there. */
  readonly fuel: { value: number };
}

/** A few milliseconds of scalar code that the engine has yet to optimize. */
const FUEL_PER_CALL = 1 << 22;

/** For one run. The two forms of a kernel share their frame, and the plain one does all tasks that must be short. */
export class PausingKernel implements KernelExports {
  readonly #pausing: PausingExports;
  #mayTasksBeLong = false;

  /** `instance` is a new one, since that of an aborted run is still paused. */
  constructor(
    readonly plain: KernelExports,
    instance: unknown,
    readonly expectedMs: number,
  ) {
    this.#pausing = instance as PausingExports;
  }

  advance(frame: number, local: number): number {
    const { fuel } = this.#pausing;
    fuel.value = FUEL_PER_CALL;
    const count = this.#pausing.advance(frame, local);
    this.#mayTasksBeLong = this.expectedMs / count > SLICE_MS;
    return fuel.value < 0 ? PAUSED : count;
  }

  tasks(frame: number, local: number, first: number, end: number): boolean {
    const { fuel } = this.#pausing;
    fuel.value = FUEL_PER_CALL;
    (this.#mayTasksBeLong ? this.#pausing : this.plain).tasks(frame, local, first, end);
    return fuel.value < 0;
  }
}
