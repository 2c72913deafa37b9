// Decides where each run's result goes, and refuses a plan that would lose a file.

import { statSync } from 'node:fs';
import { mkdir } from 'node:fs/promises';
import path from 'node:path';
import { causedBy } from '../errors.js';
import { type Format, formatNamed, formatOfPath } from '../image/codecs/index.js';
import { type Options, UsageError, asUsage, pairs } from './command-line.js';

export interface Target {
  readonly file: string;
  readonly format: Format | 'json';
}

function formatOf(file: string, name: string | undefined): Target['format'] {
  if ((name ?? path.extname(file).slice(1)).toLowerCase() === 'json') return 'json';
  return asUsage(() => (name === undefined ? formatOfPath(file) : formatNamed(name)));
}

function statOf(file: string): { isFolder: boolean; identity: string } | undefined {
  try {
    const stats = statSync(file, { bigint: true });
    return { isFolder: stats.isDirectory(), identity: `${stats.dev}:${stats.ino}` };
  } catch {
    return undefined; // Reading or writing it will say why.
  }
}

/** An input keeps its name and, if that format can be written, its suffix. */
function targetIn(folder: string, input: string, { format }: Options): Target {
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
  const everyInput = [...inputs, ...pairs('input', options.input).map(([, file]) => file)];
  const originals = new Set(everyInput.flatMap((file) => statOf(file)?.identity ?? []));
  const writers = new Map<string, string>();
  for (const [index, { file }] of targets.entries()) {
    // Many file systems do not tell the cases of letters apart.
    const rival = writers.get(file.toLowerCase());
    if (rival !== undefined) throw new UsageError(`${rival} and ${inputs[index]} would both be written to ${file}`);
    writers.set(file.toLowerCase(), inputs[index]);
    if (!options.overwrite && originals.has(statOf(file)?.identity ?? '')) {
      throw new UsageError(`the input ${file} would be replaced: name another folder, or add --overwrite`);
    }
  }
}

/** `inputs` holds a file for each run, to name its result after. */
export async function planTargets(output: string, inputs: readonly string[], options: Options): Promise<Target[]> {
  const isFolder = output.endsWith('/') || output.endsWith(path.sep) || statOf(output)?.isFolder;
  if (!isFolder && inputs.length === 1) return [{ file: output, format: formatOf(output, options.format) }];
  if (!isFolder && path.extname(output) !== '') {
    throw new UsageError(`several inputs need a folder: if ${output} is meant as one, end it with a slash`);
  }
  const targets = inputs.map((input) => targetIn(output, input, options));
  checkNothingIsLost(targets, inputs, options);
  await mkdir(output, { recursive: true }).catch((error: unknown) => {
    throw causedBy('io', `cannot make the folder ${output}`, error);
  });
  return targets;
}
