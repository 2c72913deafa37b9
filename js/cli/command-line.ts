// The commands, their options and the help text.

import { parseArgs } from 'node:util';
import type { Rule } from '../options.js';
import { ENCODER_FLAGS, ENCODER_HELP } from './encoder-flags.js';

export const HELP = `usage: ambrotype COMMAND PROGRAM [FILE...] [OPTION...]

commands:
  run       Runs the program on each file.
  check     Reports the errors and warnings of one or more programs.
  explain   Prints the schedule and the loops, and with --wasm the code.
  bench     Times compiling and running, apart.
  tune      Searches for a fast schedule, and prints it.
  build     Exports the program as a .wasm, a loader, types and a C header.
  types     Writes TypeScript declarations beside one or more programs.

options:
  -s, --set NAME=VALUE    a param
  -i, --input NAME=FILE   a further input: an image or a .cube table
      --const NAME=VALUE  a top-level const
      --module FILE       a module to import, under its file's name
      --schedule WHICH    auto, reference, or a file that holds a schedule
      --threads COUNT     the most threads to use
      --frame INDEX       which frame of an animation to read, from 0
      --fail-on LEVEL     what damage to refuse: none, truncated, error, warning
  -h, --help              this text
  -v, --version           the version

options of run:
  -o, --output PATH       a file or, for several inputs, a folder
      --format FORMAT     jpeg, png, webp, avif, tiff, gif, json or same
  -q, --quality 1..100    for a lossy format
      --pick NAME         which of several outputs to write
      --colourspace WHICH srgb, display-p3, or same as the input
      --limit-frames N    the most frames that an animation may have
      --keep-metadata     keeps EXIF, XMP, IPTC and the resolution
      --overwrite         lets the results in a folder replace files there

options of run's encoders, as in sharp (--no-palette turns a switch off):
${ENCODER_HELP}

options of build:
  -o, --output PATH       a folder
      --layouts LIST      which of rgba,rgb,grey,planar get fast kernels
      --overwrite         replaces files that no build made

options of types:         --overwrite
options of explain:       --wasm  --passes
options of bench, tune:   --seconds SECONDS

example:
  ambrotype run unsharp.ambro in.jpg -o out.png --set amount=2`;

const TEXT = { type: 'string' } as const;
const TEXTS = { type: 'string', multiple: true } as const;
const FLAG = { type: 'boolean' } as const;

const OPTIONS = {
  set: { ...TEXTS, short: 's' },
  input: { ...TEXTS, short: 'i' },
  const: TEXTS,
  module: TEXTS,
  schedule: TEXT,
  threads: TEXT,
  frame: TEXT,
  'fail-on': TEXT,
  help: { ...FLAG, short: 'h' },
  version: { ...FLAG, short: 'v' },
  output: { ...TEXT, short: 'o' },
  format: TEXT,
  quality: { ...TEXT, short: 'q' },
  pick: TEXT,
  colourspace: TEXT,
  'limit-frames': TEXT,
  'keep-metadata': FLAG,
  overwrite: FLAG,
  wasm: FLAG,
  passes: FLAG,
  seconds: TEXT,
  layouts: TEXT,
} as const;

const COMPILING = ['const', 'module', 'schedule'];
const RUNNING = [...COMPILING, 'set', 'input', 'threads', 'frame', 'fail-on'];
const OPTIONS_BY_COMMAND = {
  run: [
    ...RUNNING,
    'output',
    'format',
    'pick',
    'colourspace',
    'limit-frames',
    'keep-metadata',
    'overwrite',
    ...Object.keys(ENCODER_FLAGS),
  ],
  check: COMPILING,
  explain: [...RUNNING, 'wasm', 'passes'],
  bench: [...RUNNING, 'seconds'],
  tune: [...RUNNING, 'seconds'],
  build: [...COMPILING, 'output', 'layouts', 'overwrite'],
  types: [...COMPILING, 'overwrite'],
};

export type Command = keyof typeof OPTIONS_BY_COMMAND;
type Parsed = ReturnType<typeof parseArgs<{ options: typeof OPTIONS; allowPositionals: true }>>;
export type Options = Parsed['values'];

export interface Invocation {
  readonly command: Command;
  readonly program: string;
  readonly files: readonly string[];
  readonly options: Options;
  readonly signal: AbortSignal;
}

/** The command line itself is wrong, so nothing has been written. */
export class UsageError extends Error {}

/** For a check of the library's that is applied to the command line. */
export function asUsage<Result>(read: () => Result): Result {
  try {
    return read();
  } catch (error) {
    throw new UsageError((error as Error).message);
  }
}

export function readCommandLine(args: string[], signal: AbortSignal): Invocation | 'help' | 'version' {
  const all: typeof OPTIONS = { ...ENCODER_FLAGS, ...OPTIONS };
  const { values: options, positionals } = asUsage(() => parseArgs({ args, options: all, allowPositionals: true }));
  if (options.help) return 'help';
  if (options.version) return 'version';
  const [word = '', program, ...files] = positionals;
  if (!Object.hasOwn(OPTIONS_BY_COMMAND, word)) {
    const problem = word ? `there is no command '${word}'` : 'a command is missing';
    throw new UsageError(`${problem}; the commands are: ${Object.keys(OPTIONS_BY_COMMAND).join(', ')}`);
  }
  const command = word as Command;
  const stranger = Object.keys(options).find((name) => !OPTIONS_BY_COMMAND[command].includes(name));
  if (stranger) throw new UsageError(`${command} has no option --${stranger}`);
  if (!program) throw new UsageError(`${command} needs a program`);
  return { command, program, files, options, signal };
}

/** Splits each NAME=VALUE of an option. */
export function pairs(option: string, texts: readonly string[] = []): [name: string, value: string][] {
  return texts.map((text) => {
    const at = text.indexOf('=');
    if (at < 1) throw new UsageError(`--${option} takes NAME=VALUE, but got '${text}'`);
    return [text.slice(0, at), text.slice(at + 1)];
  });
}

/** Refuses two files for one name, since one of them would go unread. */
export function filesByName(option: string, named: readonly [name: string, file: string][]): Map<string, string> {
  const files = new Map<string, string>();
  for (const [name, file] of named) {
    const rival = files.get(name) ?? file;
    if (rival !== file) throw new UsageError(`--${option} gives both ${rival} and ${file} for '${name}'`);
    files.set(name, file);
  }
  return files;
}

export function wholeNumber(option: string, text: string | undefined, least: number, most: number): number | undefined {
  if (text === undefined) return undefined;
  if (/^\d+$/.test(text) && Number(text) >= least && Number(text) <= most) return Number(text);
  throw new UsageError(`--${option} takes a whole number from ${least} to ${most}, but got '${text}'`);
}

export function chosen(option: string, text: string | undefined, { accepts, wanted }: Rule): string | undefined {
  if (text === undefined || accepts(text)) return text;
  throw new UsageError(`--${option} takes ${wanted}, but got '${text}'`);
}
