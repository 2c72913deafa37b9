import { image } from 'ambrotype/image';
import { race } from '../clock.mjs';
import { difference } from '../jobs.mjs';
import { alike, picture, sharp } from '../sharp-steps.mjs';
import { tableAgainstSharp } from '../sharp-table.mjs';

/** In levels, on average. The two shrink by different filters, and then choose different palettes. */
const MOST_ERROR = 8;
/** Width, height and frames. */
const [STICKER, CLIP, LONG_CLIP] = [
  [64, 64, 200],
  [480, 270, 24],
  [480, 270, 100],
];

const toWidth = (width) => alike((chain) => chain.resize(width));
const JOBS = {
  'GIF to GIF 160': { from: 'gif', to: 'gif', size: CLIP, steps: toWidth(160) },
  'GIF to WebP 240': { from: 'gif', to: 'webp', size: CLIP, steps: toWidth(240) },
  'WebP to WebP 240': { from: 'webp', to: 'webp', size: CLIP, steps: toWidth(240) },
  'normalised GIF to WebP 240': {
    from: 'gif',
    to: 'webp',
    size: CLIP,
    steps: alike((chain) => chain.resize(240).normalise()),
  },
  'small GIF to WebP 32': { from: 'gif', to: 'webp', size: STICKER, steps: toWidth(32) },
  'long GIF to WebP 96': { from: 'gif', to: 'webp', size: LONG_CLIP, steps: toWidth(96) },
  'long WebP to WebP 96': { from: 'webp', to: 'webp', size: LONG_CLIP, steps: toWidth(96) },
};
export const NAMES = Object.keys(JOBS);

/** It pans down a photo, a row a frame. */
function animationOf(format, [width, height, count]) {
  const { data } = picture([width, height + count], 3);
  const rowBytes = 3 * width;
  const frames = Array.from({ length: count }, (_, top) => data.subarray(top * rowBytes, (top + height) * rowBytes));
  const raw = { width, height: height * count, channels: 3, pageHeight: height };
  const quickly = format === 'gif' ? { effort: 1, dither: 0, interPaletteMaxError: 256 } : { effort: 0 };
  return sharp(Buffer.concat(frames), { raw })
    .toFormat(format, { delay: 40, ...quickly })
    .toBuffer();
}

async function lastFrameOf(run) {
  const file = await run();
  const { pages } = await sharp(file).metadata();
  return image(file, { frame: pages - 1 })
    .ensureAlpha()
    .toPixels();
}

async function checkAgreement(runs) {
  const [ours, theirs] = await Promise.all(runs.map(lastFrameOf));
  const { mean } = difference(theirs.data, ours);
  if (!(mean <= MOST_ERROR)) throw new Error(`the last frames differ by ${mean.toPrecision(2)} on average`);
}

async function raceJob(name) {
  const { from, to: format, size, steps } = JOBS[name];
  const [ours, theirs] = steps;
  const file = await animationOf(from, size);
  const runs = [
    () => ours(image(file)).toBuffer({ format }),
    () =>
      theirs(sharp(file, { animated: true }))
        .toFormat(format)
        .toBuffer(),
  ];
  await checkAgreement(runs);
  return race(runs, 800);
}

export function measure({ kernels: names }) {
  return tableAgainstSharp("Animations: ms from a file's bytes to a file's bytes.", names, raceJob);
}
