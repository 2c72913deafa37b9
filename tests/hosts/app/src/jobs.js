import { compile } from 'ambrotype';
import { image } from 'ambrotype/image';
import { SIDE, hear, turnBothWays } from './threaded-jobs.js';

globalThis.Worker = class extends Worker {
  constructor(...args) {
    super(...args);
    this.addEventListener('message', ({ data }) => hear(data));
  }
};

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
  const { pipeline, results } = await turnBothWays(src, { hasWorkers: crossOriginIsolated });
  return { ...results, onDemand: await useLaterParts(pipeline, src) };
}
