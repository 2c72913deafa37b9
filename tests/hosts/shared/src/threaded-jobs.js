// Jobs that tell whether workers did them, for servers and pages alike.

import { compile } from 'ambrotype';
import { image } from 'ambrotype/image';

export const SIDE = 512;
const MANNER = { threads: 2, offload: 'always' };
const TURN = 'input src: u8[w, h, 4]; output out: u8[w, h, 4]; out(x, y, c) = src(w - 1 - x, h - 1 - y, c) + 1';

let jobsEnded = 0;

/** Takes each message from a worker. One says 'finished' only when it has itself carried a kernel to its end. */
export function hear(message) {
  jobsEnded += message === 'finished';
}

/** The calling thread does the work while the workers are slow to start, so this may take a few tries. */
async function observe(job, hasWorkers) {
  const deadline = Date.now() + 30_000;
  for (;;) {
    const before = jobsEnded;
    const pixels = await job();
    await new Promise((resolve) => setTimeout(resolve, 20));
    const usedWorkers = jobsEnded > before;
    if (usedWorkers || !hasWorkers || Date.now() > deadline) {
      return { usedWorkers, corner: [0, 1, 2].map((channel) => pixels.get(SIDE - 1, SIDE - 1, channel)) };
    }
  }
}

/** Paints `src`, and turns it by a program and by the chain. */
export async function turnBothWays(src, { withFiles = true, hasWorkers = true }) {
  src.data.fill(255).set([10, 20, 30]);
  const pipeline = await compile(TURN, MANNER);
  const picture = withFiles ? await image(src).toBuffer({ format: 'png' }) : src;
  const program = await observe(async () => (await pipeline.run({ src })).out, hasWorkers);
  const chain = await observe(() => image(picture, MANNER).rotate(180).negate().toPixels(), hasWorkers);
  return { pipeline, results: { program, chain } };
}
