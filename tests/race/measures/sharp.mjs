import { image } from 'ambrotype/image';
import { race } from '../clock.mjs';
import { STEPS, WHOLE_RUNS, picture, toSharp } from '../sharp-steps.mjs';
import { SIX_MEGAPIXELS, tableAgainstSharp } from '../sharp-table.mjs';

export const NAMES = Object.keys({ ...STEPS, ...WHOLE_RUNS });
/** The two round the box of a slanted picture differently. */
const MOST_SIZE_DIFFERENCE = 2;

async function raceStep(pixels, [ours, theirs]) {
  const runs = [
    () => ours(image(pixels)).toPixels(),
    () => theirs(toSharp(pixels)).raw().toBuffer({ resolveWithObject: true }),
  ];
  const [{ width, height }, { info }] = [await runs[0](), await runs[1]()];
  const difference = Math.abs(width - info.width) + Math.abs(height - info.height);
  if (difference > MOST_SIZE_DIFFERENCE) throw new Error('the sizes differ');
  return race(runs, 300);
}

export function measure({ kernels: names, size = SIX_MEGAPIXELS, channels = 3 }) {
  const pixels = picture(size, channels);
  const title = `Steps on ${size.join(' x ')} x ${channels}: ms from typed array to new typed array, on all cores.`;
  return tableAgainstSharp(title, names, (name) =>
    name in STEPS ? raceStep(pixels, STEPS[name](size)) : race(WHOLE_RUNS[name](pixels), 300),
  );
}
