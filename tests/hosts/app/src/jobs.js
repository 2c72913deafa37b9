import { compile } from 'ambrotype';
import { image } from 'ambrotype/image';

const SIDE = 512;
const MANNER = { threads: 2, offload: 'always' };

// A worker says 'finished' only when it has itself carried a kernel to its end.
let jobsEnded = 0;
globalThis.Worker = class extends Worker {
  constructor(...args) {
    super(...args);
    this.addEventListener('message', ({ data }) => (jobsEnded += data === 'finished'));
  }
};

/** The calling thread does the work while the workers are slow to start, so this may take a few tries. */
async function observe(job) {
  const deadline = Date.now() + 30_000;
  for (;;) {
    const before = jobsEnded;
    const pixels = await job();
    await new Promise((resolve) => setTimeout(resolve, 20));
    const usedWorkers = jobsEnded > before;
    if (usedWorkers || !crossOriginIsolated || Date.now() > deadline) {
      return { usedWorkers, corner: [0, 1, 2].map((channel) => pixels.get(SIDE - 1, SIDE - 1, channel)) };
    }
  }
}

/** This target has a chunk and a .wasm of its own, which load only now. */
export async function runOnGpu() {
  const invert = await compile('input src: u8[n]; output out: u8[n]; out(i) = 255 - src(i)', { target: 'webgpu' });
  const { out } = await invert.run({ src: Uint8Array.of(0, 55, 255) });
  return [...out.data];
}

/** Two pixels side by side, with EXIF that says to turn them a quarter. */
async function turnedJpeg() {
  const plain = await image(new ImageData(2, 1)).toBuffer({ format: 'jpeg' });
  const tiff = [0x4d, 0x4d, 0, 42, 0, 0, 0, 8, 0, 1, 1, 0x12, 0, 3, 0, 0, 0, 1, 0, 6, 0, 0, 0, 0, 0, 0];
  const header = Uint8Array.of(0xff, 0xd8, 0xff, 0xe1, 0, 8 + tiff.length);
  return new Blob([header, 'Exif\0\0', Uint8Array.from(tiff), plain.subarray(2)]);
}

/** Each of these loads a script of its own, and the last a library as well. */
async function useLaterParts(pipeline, src) {
  let streamed = 0;
  for await (const { outputs } of pipeline.stream({ src }, { rows: 200 })) streamed += outputs.out.height;
  const schedule = await pipeline.tune({ src }, { budgetMs: 1 });
  const { width, height } = await image(await turnedJpeg()).toPixels();
  return { streamed, isTuned: schedule.includes('out'), upright: [width, height] };
}

export async function runJobs() {
  const src = new ImageData(SIDE, SIDE);
  src.data.fill(255).set([10, 20, 30]);
  const source = 'input src: u8[w, h, 4]; output out: u8[w, h, 4]; out(x, y, c) = src(w - 1 - x, h - 1 - y, c) + 1';
  const turn = await compile(source, MANNER);
  const png = await image(src).toBuffer({ format: 'png' });
  return {
    program: await observe(async () => (await turn.run({ src })).out),
    chain: await observe(() => image(png, MANNER).rotate(180).negate().toPixels()),
    onDemand: await useLaterParts(turn, src),
  };
}
