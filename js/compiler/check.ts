// Checks a program before any layout is known.

import { CHANNEL, MAX_CHANNELS } from '../buffers/geometry.js';
import { VARIES, createLayouts, extentWord } from '../buffers/layout.js';
import type { AmbrotypeError } from '../errors.js';
import type { CheckReport, Compiler, Request, Result } from './binding.js';

/** Each multiplies the time that a wrong schedule takes to be refused. Further ones share these counts. */
const MOST_CHANNEL_COUNTS = 2;

function fitsSomeChannels(compiler: Compiler, request: Request, { inputs, outputs }: CheckReport): boolean {
  const names = inputs.map(({ extents, fixed }) => (fixed[CHANNEL] === null ? extents[CHANNEL] : ''));
  const open = [...new Set(names.filter(Boolean))];
  const layouts = createLayouts(inputs.length + outputs.length).fill(VARIES);
  for (let choice = 0; choice < MAX_CHANNELS ** Math.min(open.length, MOST_CHANNEL_COUNTS); choice++) {
    for (const [input, name] of names.entries()) {
      const place = MAX_CHANNELS ** (open.indexOf(name) % MOST_CHANNEL_COUNTS);
      if (name) layouts[extentWord(input, CHANNEL)] = 1 + (Math.floor(choice / place) % MAX_CHANNELS);
    }
    try {
      compiler.generate({ ...request, layouts });
      return true;
    } catch {
      // The error that holds for no layout in particular is the one to show.
    }
  }
  return false;
}

/**
 * A count of channels can empty a range and so drop its reads. A schedule that was made for it may then fit no
 * other. Such a schedule is refused only by the runs that it does not fit.
 */
export function checkProgram(compiler: Compiler, request: Request): Result<CheckReport> {
  try {
    return compiler.check(request);
  } catch (error) {
    if ((error as AmbrotypeError).code !== 'schedule') throw error;
    const { report, bytes } = compiler.check({ ...request, schedule: 'auto' });
    if (!fitsSomeChannels(compiler, request, report)) throw error;
    return { report: { ...report, hasSchedule: true }, bytes };
  }
}
