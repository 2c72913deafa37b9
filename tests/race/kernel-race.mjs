// One kernel against Halide's, on buffers in each side's own memory. This runs in browsers too.

import { compile } from 'ambrotype';
import { race, timed } from './clock.mjs';
import { loadHalide } from './halide/load.mjs';
import { makeJob, memcpy, mustMatch } from './jobs.mjs';
import { withResident } from './resident.mjs';

async function contest(job, halide, source, options, own) {
  const expected = halide.output();
  const check = async (run) => {
    own.out.data.fill(85);
    await run();
    mustMatch(own.out.data, expected, job.tolerance);
  };

  let one;
  const coldMs = await timed(async () => {
    one = await compile(source, { ...options, threads: 1 });
    one.runSync(own);
  });
  const { compile: compileMs, run: firstRunMs } = one.timings;
  mustMatch(own.out.data, expected, job.tolerance);

  const runOne = () => one.runSync(own);
  const { best, busy } = await race([halide.run, runOne, memcpy(job, expected, false)], 1000);
  const [halideMs, ambrotypeMs, memcpyMs] = best;
  await check(runOne);

  // Apart from the rest, since threads that are still spinning would slow an opponent.
  const two = await compile(source, { ...options, threads: 2 });
  const runTwo = () => two.run(own);
  const [twoThreadsMs] = (await race([runTwo], 400)).best;
  await check(runTwo);
  const ratios = { ratio: halideMs / ambrotypeMs, twoThreads: ambrotypeMs / twoThreadsMs };
  return { memcpyMs, halideMs, ambrotypeMs, ...ratios, compileMs, firstRunMs, coldMs, busy };
}

/** Gives the job, and Halide's pipeline after one run of it. */
export async function prepare({ name, tile, halideBytes, packed }) {
  const job = makeJob(name, tile);
  const halide = await loadHalide(halideBytes, packed, job, job.args);
  halide.run();
  return { job, halide };
}

export async function raceKernel(heat) {
  const { job, halide } = await prepare(heat);
  const attempt = withResident(job, (own) => contest(job, halide, heat.source, heat.options, own));
  return attempt.catch((error) => ({ void: error.message }));
}
