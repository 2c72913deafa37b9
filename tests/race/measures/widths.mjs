import { TWELVE_MEGAPIXELS } from '../jobs.mjs';
import { inNewProcess, withFile } from '../processes.mjs';
import { picture, toSharp } from '../sharp-steps.mjs';
import { ms, times } from '../table.mjs';

const WIDTHS = [320, 640, 1024, 1600, 2400];
const FORMATS = ['jpeg', 'webp'];
const PROCESSES = 3;

/** Makes the set several times, as a server would. */
async function makeSets(library, file, widths, formats) {
  const [ROUNDS, quality] = [4, 80];
  const { readFileSync } = await import('node:fs');
  const module = await import(library);
  const makers = {
    'ambrotype/image'() {
      const photo = module.image(file);
      return (width, format) => photo.resize(width).toBuffer({ format, quality });
    },
    sharp() {
      const photo = module.default(file);
      return (width, format) => photo.clone().resize(width).toFormat(format, { quality }).toBuffer();
    },
  };
  const rounds = [];
  while (rounds.length < ROUNDS) {
    const [start, used] = [performance.now(), process.cpuUsage()];
    const make = makers[library]();
    await Promise.all(widths.flatMap((width) => formats.map((format) => make(width, format))));
    const { user, system } = process.cpuUsage(used);
    // maxRSS would count what the parent had when it forked.
    const peakMb = /VmHWM:\s*(\d+)/.exec(readFileSync('/proc/self/status', 'utf8'))[1] / 1024;
    rounds.push({ wall: performance.now() - start, cpu: (user + system) / 1000, peakMb });
  }
  return rounds;
}

function summary(processes) {
  const least = (key, from, to) =>
    Math.min(...processes.flatMap((rounds) => rounds.slice(from, to)).map((round) => round[key]));
  return {
    'CPU ms, first set': least('cpu', 0, 1),
    'CPU ms, later sets': least('cpu', 1),
    'ms on the clock, later sets': least('wall', 1),
    'peak MB, first set': least('peakMb', 0, 1),
    'peak MB, all sets': least('peakMb', -1),
  };
}

export async function measure({ size = TWELVE_MEGAPIXELS }) {
  const jpeg = await toSharp(picture(size, 3)).jpeg({ quality: 90 }).toBuffer();
  const figuresOf = (library, file) =>
    summary(Array.from({ length: PROCESSES }, () => inNewProcess(makeSets, library, file, WIDTHS, FORMATS).result));
  const [ours, theirs] = await withFile(jpeg, (file) => [figuresOf('ambrotype/image', file), figuresOf('sharp', file)]);
  const rowOf = (name) => [name, { ambrotype: ours[name], sharp: theirs[name], ratio: theirs[name] / ours[name] }];
  return {
    title: `Widths of ${WIDTHS.join(', ')} as JPEG and WebP, at once, from a JPEG of ${size.join(' x ')}.`,
    columns: { ambrotype: ['ambrotype', ms], sharp: ['native sharp, with clone()', ms], ratio: ['ratio', times] },
    rows: Object.fromEntries(Object.keys(ours).map(rowOf)),
    notes: ['A ratio above 1 means that Ambrotype takes less.'],
  };
}
