// Decides where each run's result goes, and refuses a plan that would lose a file.

import { type Stats, statSync } from 'node:fs';
import { mkdir } from 'node:fs/promises';
import path from 'node:path';
import { causedBy } from '../errors.js';
import { type Format, formatLike, formatNamed, formatOfPath, isSameFormat, readMetadata } from '../codecs/index.js';
import { type Options, UsageError, asUsage } from './command-line.js';
import { checkEncoderFlags } from './encoder-flags.js';

export interface Target {
  readonly file: string;
  readonly format: Format | 'json';
  /** A long batch must spare a file that appears after it was planned. */
  readonly mustBeNew?: boolean;
}

function namesJson(file: string, name: string | undefined): boolean {
  return (name ?? path.extname(file).slice(1)).toLowerCase() === 'json';
}

/** An input that cannot be read is left for its run to report. */
async function formatOfContent(input: string): Promise<Format> {
  return formatLike((await readMetadata(input).catch(() => undefined))?.format);
}

function formatOf(file: string, name: string | undefined): Target['format'] {
  if (namesJson(file, name)) return 'json';
  return asUsage(() => (name === undefined ? formatOfPath(file) : formatNamed(name)));
}

function statOf(file: string): Stats | undefined {
  try {
    return statSync(file);
  } catch {
    return undefined; // Writing it will say why.
  }
}

async function targetIn(folder: string, input: string, options: Options): Promise<Target> {
  if (!isSameFormat(options.format)) return namedTarget(folder, input, options.format);
  const format = await formatOfContent(input);
  const bySuffix = namedTarget(folder, input, undefined);
  return bySuffix.format === format ? bySuffix : namedTarget(folder, input, format);
}

/** An input keeps its name and, if that format can be written, its suffix. */
function namedTarget(folder: string, input: string, format: string | undefined): Target {
  const { name, base } = path.parse(input);
  const file = path.join(folder, format === undefined ? base : `${name}.${format}`);
  if (format !== undefined) return { file, format: formatOf(file, format) };
  try {
    return { file, format: formatOfPath(file) };
  } catch {
    return { file: `${file}.png`, format: 'png' };
  }
}

function checkNothingIsLost(targets: readonly Target[], inputs: readonly string[], options: Options): void {
  const writers = new Map<string, string>();
  for (const [index, { file }] of targets.entries()) {
    // Many file systems do not tell the cases of letters apart.
    const rival = writers.get(file.toLowerCase());
    if (rival !== undefined) throw new UsageError(`${rival} and ${inputs[index]} would both be written to ${file}`);
    writers.set(file.toLowerCase(), inputs[index]);
    if (!options.overwrite && statOf(file)) {
      throw new UsageError(`${file} would be replaced: name another folder, or add --overwrite`);
    }
  }
}

function checkFlags(targets: readonly Target[], options: Options): void {
  const formats = targets.map(({ format }) => format);
  asUsage(() => {
    checkEncoderFlags(options, formats);
  });
}

/** `inputs` holds a file for each run, to name its result after. */
export async function planTargets(output: string, inputs: readonly string[], options: Options): Promise<Target[]> {
  if (options['keep-metadata'] && namesJson(output, options.format)) {
    throw new UsageError('JSON holds no metadata: leave out --keep-metadata');
  }
  const isFolder = output.endsWith('/') || output.endsWith(path.sep) || statOf(output)?.isDirectory();
  if (!isFolder && inputs.length === 1) {
    const format = isSameFormat(options.format) ? await formatOfContent(inputs[0]) : formatOf(output, options.format);
    const target = { file: output, format };
    checkFlags([target], options);
    return [target];
  }
  if (!isFolder && path.extname(output) !== '') {
    throw new UsageError(`several inputs need a folder: if ${output} is meant as one, end it with a slash`);
  }
  const targets: Target[] = [];
  const mustBeNew = !options.overwrite;
  for (const input of inputs) targets.push({ ...(await targetIn(output, input, options)), mustBeNew });
  checkFlags(targets, options);
  checkNothingIsLost(targets, inputs, options);
  await mkdir(output, { recursive: true }).catch((error: unknown) => {
    throw causedBy('io', `cannot make the folder ${output}`, error);
  });
  return targets;
}
