import { Worker } from 'node:worker_threads';
import { compile } from 'ambrotype';
import { image } from 'ambrotype/image';

const SIDE = 512;
const MANNER = { threads: 2, offload: 'always' };

// A worker says 'finished' only when it has itself carried a kernel to its end.
let jobsEnded = 0;
const { emit } = Worker.prototype;
Worker.prototype.emit = function (event, message) {
  jobsEnded += event === 'message' && message === 'finished';
  return emit.call(this, event, message);
};

/** The calling thread does the work while the workers are slow to start, so this may take a few tries. */
async function observe(job) {
  const deadline = Date.now() + 30_000;
  for (;;) {
    const before = jobsEnded;
    const pixels = await job();
    await new Promise((resolve) => setTimeout(resolve, 20));
    const usedWorkers = jobsEnded > before;
    if (usedWorkers || Date.now() > deadline) {
      return { usedWorkers, corner: [0, 1, 2].map((channel) => pixels.get(SIDE - 1, SIDE - 1, channel)) };
    }
  }
}

export async function runJobs({ withFiles = true } = {}) {
  const src = { data: new Uint8Array(4 * SIDE * SIDE).fill(255), width: SIDE, height: SIDE };
  src.data.set([10, 20, 30]);
  const source = 'input src: u8[w, h, 4]; output out: u8[w, h, 4]; out(x, y, c) = src(w - 1 - x, h - 1 - y, c) + 1';
  const turn = await compile(source, MANNER);
  const picture = withFiles ? await image(src).toBuffer({ format: 'png' }) : src;
  return {
    program: await observe(async () => (await turn.run({ src })).out),
    chain: await observe(() => image(picture, MANNER).rotate(180).negate().toPixels()),
  };
}
