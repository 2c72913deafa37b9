// A case for the WebGPU target: a program of its own for each seed, with only 32-bit integers in it.

import { printProgram } from '../print.mjs';
import { CASES_PER_PROGRAM, generateCase } from './case.mjs';

const INEXACT_OR_WIDE = /f32|[fiu]64|\/|\d\.\d|\de[-+]?\d|\b(random|sqrt|lerp|round|floor|ceil|trunc|fract)\(/;
/** Over a third of all programs will do, so a seed all but never runs into the next one's. */
const PROGRAMS_PER_SEED = 32;
const MOST_PROGRAMS = 2 ** 29;

export function generateGpuCase(seed, focus) {
  for (let number = seed * PROGRAMS_PER_SEED; ; number++) {
    const found = generateCase((number % MOST_PROGRAMS) * CASES_PER_PROGRAM, focus);
    if (INEXACT_OR_WIDE.test(printProgram(found.program))) continue;
    return {
      ...found,
      schedule: 'auto',
      tweaks: undefined,
      isSync: false,
      part: found.part && { ...found.part, isFar: false },
    };
  }
}
