// The commands that time a program.

import { now } from '../host.js';
import type { Timings } from '../run/runner.js';
import { type Invocation, UsageError } from './command-line.js';
import { onlyArguments } from './inputs.js';
import { loadProgram, reportWarnings } from './program.js';
import { hideProgress, showProgress } from './report.js';

const LEAST_RUNS = 3;
const MOST_SECONDS = 3600;

function budgetMs(seconds: string): number {
  if (Number(seconds) > 0 && Number(seconds) <= MOST_SECONDS) return 1000 * Number(seconds);
  throw new UsageError(`--seconds takes a number above 0 and up to ${MOST_SECONDS}, but got '${seconds}'`);
}

function line(label: string, ms: number, remark: string): string {
  return `${label.padEnd(10)}${ms.toFixed(3).padStart(10)} ms  ${remark}`;
}

export async function bench(invocation: Invocation): Promise<boolean> {
  const { program, options, signal } = invocation;
  const budget = budgetMs(options.seconds ?? '1');
  const pipeline = await loadProgram(program, options);
  const args = await onlyArguments(pipeline, invocation);
  const outputs = await pipeline.run(args, { signal });
  const first = pipeline.timings;
  const runs: Timings[] = [];
  for (const end = now() + budget; runs.length < LEAST_RUNS || now() < end;) {
    await pipeline.run({ ...args, ...outputs }, { signal });
    runs.push(pipeline.timings);
  }

  const steady = (label: keyof Timings): string => {
    const times = Float64Array.from(runs, (timings) => timings[label]).sort();
    return line(label, times[0], `the least of ${times.length}; the median is ${times[times.length >> 1].toFixed(3)}`);
  };
  reportWarnings(pipeline, program);
  console.log(line('compile', first.compile, "once, the engine's part included"));
  console.log(line('first run', first.run, 'before the engine has optimized the code'));
  console.log(steady('run'));
  console.log(steady('copy'));
  return true;
}

export async function tune(invocation: Invocation): Promise<boolean> {
  const { program, options, signal } = invocation;
  const budget = budgetMs(options.seconds ?? '5');
  const pipeline = await loadProgram(program, options);
  const args = await onlyArguments(pipeline, invocation);
  const onProgress = (fraction: number): void => {
    showProgress(fraction, 'tuning');
  };
  const schedule = await pipeline.tune(args, { budgetMs: budget, signal, onProgress }).finally(hideProgress);
  reportWarnings(pipeline, program);
  console.log(schedule.trimEnd());
  return true;
}
