// Binds files to a program's inputs.

import type { BufferArgument } from '../buffers/forms.js';
import { FAIL_ON, type Format, type OpenOptions, colourspaceIn } from '../codecs/index.js';
import { interleaved } from '../codecs/read/opened.js';
import { holdsFrames } from '../codecs/write/animation.js';
import type { BufferDeclaration } from '../compiler/binding.js';
import { AmbrotypeError } from '../errors.js';
import { isWide } from '../image/colour-spaces.js';
import { parseCube } from '../image/cube.js';
import { COLOUR_RULES, type Gamut, gamutFor } from '../image/gamut.js';
import type { Pipeline } from '../pipeline.js';
import type { Arguments } from '../run/arguments.js';
import { type Invocation, type Options, UsageError, chosen, filesByName, pairs, wholeNumber } from './command-line.js';
import {
  type Loaded,
  type Opened,
  adapt,
  animationOf,
  isStack,
  merged,
  openPictures,
  readPictures,
  takesPictures,
} from './pictures.js';
import { readText } from './program-file.js';
import { readParams } from './program.js';

const STAND_IN = [1024, 768, 4];

export interface Binding {
  /** The files of each run: one apiece, all of them for a stack, or none. */
  readonly groups: readonly (readonly string[])[];
  /** `format` is that of the image file that the result will be, if it will be one. */
  load(files: readonly string[], format?: Format): Promise<Loaded>;
}

/** Gives f32[3, size, size, size], or f32[3, size] for a 1D table. */
async function readTable(file: string): Promise<BufferArgument> {
  const text = await readText(file);
  try {
    const { shaper, volume } = parseCube(text);
    const table = volume ?? shaper;
    if (!table || (shaper && volume) || table.min.some((min) => min !== 0) || table.max.some((max) => max !== 1)) {
      throw new AmbrotypeError('unsupported', 'an input holds one table over 0..1, and no shaper or other domain');
    }
    const { size, data } = table;
    if (!volume) return { data, shape: [3, size], stride: [1, 3] };
    return { data, shape: [3, size, size, size], stride: [1, 3, 3 * size, 3 * size * size] };
  } catch (error) {
    throw error instanceof AmbrotypeError ? new AmbrotypeError(error.code, `${file}: ${error.message}`) : error;
  }
}

/** A blank picture for each input that takes one, for commands that need only the layout. */
export async function standIns(inputs: readonly BufferDeclaration[]): Promise<Arguments> {
  const [width, height, channels] = STAND_IN;
  const blank = interleaved('u8', new Uint8Array(width * height * channels), STAND_IN);
  const args: Record<string, BufferArgument> = {};
  const takesAnySize = ({ fixed }: BufferDeclaration): boolean => fixed[0] === null && fixed[1] === null;
  for (const input of inputs.filter(takesPictures).filter(takesAnySize)) args[input.name] = await adapt([blank], input);
  return args;
}

function readingOf(options: Options): OpenOptions {
  return {
    frame: wholeNumber('frame', options.frame, 0, 1e6),
    limitFrames: wholeNumber('limit-frames', options['limit-frames'], 1, 1e6),
    failOn: chosen('fail-on', options['fail-on'], FAIL_ON) as OpenOptions['failOn'],
    keepsGamut: colourspaceOf(options) !== 'srgb',
  };
}

function colourspaceOf({ colourspace = 'srgb' }: Options): Gamut | 'same' {
  return chosen('colourspace', colourspace, COLOUR_RULES.colourspace) as Gamut | 'same';
}

/** One for all pictures of a run. 'same' is wide if any of these is. */
function gamutOf(options: Options, format: Format | undefined, pictures: readonly Opened[]): Gamut {
  const wanted = format ? colourspaceIn(format, colourspaceOf(options)) : colourspaceOf(options);
  const spaces = pictures.flatMap(({ images }) => images.map(({ colourSpace }) => colourSpace));
  const wide = spaces.find((space) => space && isWide(space));
  return gamutFor(wanted, wide);
}

/** The plain files go to the first input that `--input` does not name. */
export async function bindInputs(pipeline: Pipeline, { command, files, options }: Invocation): Promise<Binding> {
  const { inputs } = pipeline.signature;
  const reading = readingOf(options);
  const named = filesByName('input', pairs('input', options.input));
  const fixed = { ...readParams(pipeline, options) } as Record<string, Arguments[string]>;
  const pictures: Opened[] = [];
  for (const [name, file] of named) {
    const input = inputs.find((declared) => declared.name === name);
    if (!input) throw new UsageError(`the program has no input '${name}'`);
    if (/\.cube$/i.test(file)) fixed[name] = await readTable(file);
    else pictures.push(await openPictures([file], input, reading));
  }

  const unnamed = inputs.filter(({ name }) => !named.has(name));
  if (files.length > 0 && unnamed.length === 0) throw new UsageError(`the program has no input left for ${files[0]}`);
  const main = files.length > 0 ? unnamed.shift() : undefined;
  if (command === 'explain') Object.assign(fixed, await standIns(unnamed));
  const missing = unnamed.find(({ name }) => !Object.hasOwn(fixed, name));
  if (missing) throw new UsageError(`the input '${missing.name}' needs a file, as in --input ${missing.name}=FILE`);

  const common: Partial<Record<Gamut, Loaded>> = {};
  const commonIn = async (gamut: Gamut): Promise<Loaded> => {
    if (common[gamut]) return common[gamut];
    const loaded = await Promise.all(pictures.map((picture) => readPictures(picture, gamut)));
    return (common[gamut] = loaded.reduce(merged, { args: fixed, depth: 'u8', gamut }));
  };
  // A fault in these is told once, and not for each file.
  await commonIn(gamutOf(options, undefined, pictures));

  if (!main) return { groups: [[]], load: (_, format) => commonIn(gamutOf(options, format, pictures)) };
  return {
    groups: isStack(main) ? [files] : files.map((file) => [file]),
    async load(group, format) {
      const opened = await openPictures(group, main, reading);
      const gamut = gamutOf(options, format, [opened]);
      const { frames } = opened.images[0];
      if (frames && !isStack(main) && format && holdsFrames(format)) {
        return animationOf(opened, frames, await commonIn(gamut));
      }
      return merged(await readPictures(opened, gamut), await commonIn(gamut));
    },
  };
}

/** For the commands that look at one run. */
export async function onlyArguments(pipeline: Pipeline, invocation: Invocation): Promise<Arguments> {
  const binding = await bindInputs(pipeline, invocation);
  if (binding.groups.length > 1) throw new UsageError(`${invocation.command} takes one file`);
  return (await binding.load(binding.groups[0])).args;
}
