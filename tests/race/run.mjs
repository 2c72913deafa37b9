// Measures Ambrotype against its opponents and against itself. See README.md.

import { spawnSync } from 'node:child_process';
import { cpus } from 'node:os';
import { parseArgs } from 'node:util';
import { Failure, attempt } from '../../scripts/lib/shell.mjs';
import { KERNELS } from './jobs.mjs';
import { formatTable, isVoid } from './table.mjs';

/** Each is a flag, and a file in measures/. With none of them, it is `halide`. */
const MEASURES = [
  'halide',
  'opencv',
  'radius',
  'filters',
  'caps',
  'peers',
  'chain',
  'sharp',
  'files',
  'encoders',
  'wasm-codec',
  'animation',
  'widths',
  'upload',
  'video',
  'unrivalled',
  'small',
  'sharing',
  'idle',
  'scale',
  'variants',
  'shapes',
  'size',
  'schedules',
  'compile',
  'scratch',
  'tune',
  'gpu',
  'editor',
  'demo',
];
const [LEAST_GROWTH, MOST_GROWTH] = [0.001, 25];
const USAGE = `usage: npm run bench -- [--auto] [--browser chromium|firefox] [--growth N] [--budget MS] [--picture WxH] [--channels 3|4] [--json] [measure...] [name...]
measures: ${MEASURES.map((name) => `--${name}`).join(' ')}`;

function pictureOf({ picture, channels }, measures) {
  const isOnly = (...names) => measures.length > 0 && measures.every((name) => names.includes(name));
  if (picture && !isOnly('sharp', 'files', 'encoders', 'wasm-codec', 'widths'))
    throw new Error('Only --sharp, --files, --encoders, --wasm-codec and --widths take --picture.');
  if (picture && !/^[1-9]\d{1,3}x[1-9]\d{1,3}$/.test(picture))
    throw new Error('--picture takes a size from 10x10 to 9999x9999.');
  if (channels && !isOnly('sharp')) throw new Error('Only --sharp takes --channels.');
  if (channels && !['3', '4'].includes(channels)) throw new Error('--channels takes 3 or 4.');
  return { size: picture?.split('x').map(Number), channels: channels && Number(channels) };
}

function readCommandLine() {
  const valued = ['browser', 'growth', 'budget', 'picture', 'channels'].map((name) => [name, { type: 'string' }]);
  const flags = Object.fromEntries([...MEASURES, 'auto', 'json'].map((name) => [name, { type: 'boolean' }]));
  try {
    const { values, positionals } = parseArgs({
      allowPositionals: true,
      options: { ...flags, ...Object.fromEntries(valued) },
    });
    const measures = MEASURES.filter((name) => values[name]);
    if (values.browser && measures.some((name) => !['halide', 'gpu', 'upload'].includes(name)))
      throw new Error('Only --halide, --gpu and --upload run in a browser.');
    const growth = Number(values.growth ?? 1);
    if (values.growth && measures.join() !== 'gpu') throw new Error('Only --gpu takes --growth.');
    if (!(growth >= LEAST_GROWTH && growth <= MOST_GROWTH))
      throw new Error(`--growth takes a number from ${LEAST_GROWTH} to ${MOST_GROWTH}.`);
    const budgetMs = values.budget === undefined ? undefined : Number(values.budget);
    if (budgetMs !== undefined && measures.join() !== 'tune') throw new Error('Only --tune takes --budget.');
    if (budgetMs !== undefined && !(budgetMs > 0 && budgetMs < Infinity))
      throw new Error('--budget takes a number of milliseconds above 0.');
    return { ...values, ...pictureOf(values, measures), measures, growth, budgetMs, names: positionals };
  } catch (error) {
    throw new Failure(`${error.message}\n${USAGE}`);
  }
}

/** The names that were asked for, or else all that the measure knows. */
function choose(names, known) {
  const stranger = names.find((name) => !known.includes(name));
  if (stranger) throw new Failure(`There is no '${stranger}' to measure.\n${USAGE}\nnames: ${known.join(' ')}`);
  return names.length > 0 ? names : known;
}

/** So that none finds code that another has warmed, or memory that another has grown. */
function runEachInOwnProcess(measures) {
  const common = process.argv.slice(2).filter((word) => !measures.includes(word.slice('--'.length)));
  for (const name of measures) {
    const { status } = spawnSync(process.execPath, [process.argv[1], `--${name}`, ...common], { stdio: 'inherit' });
    if (status !== 0) process.exitCode = 1;
  }
}

await attempt(async () => {
  const { measures, names, auto, browser, growth, budgetMs, size, channels, json } = readCommandLine();
  if (measures.length > 1) return runEachInOwnProcess(measures);
  const { measure, NAMES = KERNELS } = await import(`./measures/${measures[0] ?? 'halide'}.mjs`);
  const kernels = choose(names, NAMES);
  const table = await measure({
    kernels,
    browser,
    growth,
    budgetMs,
    size,
    channels,
    options: auto ? { schedule: 'auto' } : {},
  });
  const machine = `${cpus().length} x ${cpus()[0]?.model}, ${table.engine ?? `Node ${process.version}`}`;
  console.log(json ? JSON.stringify({ machine, ...table, columns: undefined }) : `\n${machine}\n${formatTable(table)}`);
  if (isVoid(table)) process.exitCode = 1;
});

// Some peers keep threads alive, so leave by hand once the output is flushed.
process.stdout.write('', () => process.exit());
