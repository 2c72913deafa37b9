import { image } from 'ambrotype/image';
import { race } from '../clock.mjs';
import { difference } from '../jobs.mjs';
import { inNewProcess, withFile } from '../processes.mjs';
import { alike, picture, sharp, toSharp, watermark } from '../sharp-steps.mjs';
import { SIX_MEGAPIXELS, tableAgainstSharp } from '../sharp-table.mjs';

const QUALITY = 80;
const IN_FLIGHT = 8;
const LOADED_MS = 1200;
const COLD_STARTS = 7;
/** In levels, on average. The two shrink by different filters, and then lose different detail to the encoder. */
const MOST_ERROR = 6;

const halved = ([width]) => alike((chain) => chain.resize(Math.round(width / 2)).sharpen());
const JOBS = {
  'JPEG to 400': { from: 'jpeg', to: 'jpeg', steps: () => alike((chain) => chain.resize(400)) },
  'JPEG to half, sharpened': { from: 'jpeg', to: 'jpeg', steps: halved },
  'JPEG to WebP 640': { from: 'jpeg', to: 'webp', steps: () => alike((chain) => chain.resize(640, 640)) },
  'JPEG, watermarked': { from: 'jpeg', to: 'jpeg', steps: watermark },
  'P3 JPEG to half, in P3': {
    from: 'p3',
    to: 'jpeg',
    options: { colourspace: 'same' },
    steps: ([width]) => [(chain) => chain.resize(width >> 1), (chain) => chain.resize(width >> 1).keepIccProfile()],
  },
  'PNG to 400': { from: 'png', to: 'jpeg', steps: () => alike((chain) => chain.resize(400)) },
};
const LOADED = ` x${IN_FLIGHT}`;
const COLD = 'cold start';
export const NAMES = [...Object.keys(JOBS).flatMap((name) => [name, name + LOADED]), COLD];

async function msUnderLoad(job) {
  const start = performance.now();
  let done = 0;
  const client = async () => {
    for (; performance.now() - start < LOADED_MS; done++) await job();
  };
  await Promise.all(Array.from({ length: IN_FLIGHT }, client));
  return (performance.now() - start) / done;
}

async function checkAgreement(runs) {
  const [ours, theirs] = await Promise.all(runs.map(async (run) => image(await run()).toPixels()));
  if (ours.shape.join() !== theirs.shape.join()) throw new Error('the sizes differ');
  const { mean } = difference(theirs.data, ours);
  if (!(mean <= MOST_ERROR)) throw new Error(`the pictures differ by ${mean.toPrecision(2)} on average`);
}

async function raceJob(name, files, size) {
  const { from, to: format, steps, options } = JOBS[name.replace(LOADED, '')];
  const [ours, theirs] = steps(size);
  const runs = [
    () => ours(image(files[from])).toBuffer({ format, quality: QUALITY, ...options }),
    () => theirs(sharp(files[from])).toFormat(format, { quality: QUALITY }).toBuffer(),
  ];
  await checkAgreement(runs);
  if (!name.endsWith(LOADED)) return race(runs, 800);
  return { best: [await msUnderLoad(runs[0]), await msUnderLoad(runs[1])] };
}

async function ourThumbnail(file) {
  await (await import('ambrotype/image')).image(file).resize(400).sharpen().toBuffer({ format: 'jpeg' });
}

async function theirThumbnail(file) {
  await (await import('sharp')).default(file).resize(400).sharpen().jpeg().toBuffer();
}

function raceColdStart(file) {
  const best = [Infinity, Infinity];
  for (let round = 0; round < COLD_STARTS; round++) {
    for (const [side, job] of [ourThumbnail, theirThumbnail].entries()) {
      best[side] = Math.min(best[side], inNewProcess(job, file).ms);
    }
  }
  return { best };
}

export async function measure({ kernels: names, size = SIX_MEGAPIXELS }) {
  const pixels = picture(size, 3);
  const files = {
    jpeg: await toSharp(pixels).jpeg({ quality: 90 }).toBuffer(),
    p3: await toSharp(pixels).withIccProfile('p3').jpeg({ quality: 90 }).toBuffer(),
    png: await toSharp(pixels)
      .resize(Math.round(size[0] / 2))
      .png()
      .toBuffer(),
  };
  const raceOne = async (name) => (name === COLD ? withFile(files.jpeg, raceColdStart) : raceJob(name, files, size));
  return tableAgainstSharp(
    `Whole jobs on ${size.join(' x ')}: ms from a file's bytes to a file's bytes.`,
    names,
    raceOne,
  );
}
