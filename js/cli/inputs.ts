// Binds files to a program's inputs.

import type { BufferArgument } from '../buffers/forms.js';
import { CHANNEL } from '../buffers/geometry.js';
import type { PixelBuffer } from '../buffers/pixel-buffer.js';
import type { Arguments } from '../run/arguments.js';
import type { BufferDeclaration } from '../compiler/binding.js';
import { AmbrotypeError } from '../errors.js';
import { type Depth, FRAME_OPTION, interleaved } from '../codecs/read/opened.js';
import type { Frames } from '../codecs/read/frames.js';
import { holdsFrames } from '../codecs/write/animation.js';
import {
  FAIL_ON,
  type Format,
  type OpenImage,
  type OpenOptions,
  type Origin,
  colourspaceIn,
  open,
  originOf,
} from '../codecs/index.js';
import { isWide } from '../image/colour-spaces.js';
import { parseCube } from '../image/cube.js';
import { COLOUR_RULES, type Gamut, gamutFor } from '../image/gamut.js';
import type { Size } from '../image/picture.js';
import { pixelsOf } from '../image/source.js';
import type { Rule } from '../options.js';
import type { Pipeline } from '../pipeline.js';
import { type Invocation, type Options, UsageError, filesByName, pairs, wholeNumber } from './command-line.js';
import { PICTURE, convert, describe, isPicture } from './convert.js';
import { readText } from './program-file.js';
import { readParams } from './program.js';

const STACK_RANK = 4;
const STAND_IN = [1024, 768, 4];

export interface Loaded {
  readonly args: Arguments;
  /** Of the deepest picture. */
  readonly depth: Depth;
  /** Of the first plain file, or else of the first picture that `--input` names. */
  readonly origin?: Origin & Size;
  /** That of all the pictures, and so of the result. */
  readonly gamut: Gamut;
  /** If the plain file is to be run frame by frame. `args` then lacks it. */
  readonly animation?: LoadedAnimation;
}

export interface LoadedAnimation {
  readonly frames: Frames;
  readonly argsWith: (frame: PixelBuffer) => Promise<Arguments>;
}

interface Opened {
  readonly input: BufferDeclaration;
  readonly images: readonly OpenImage[];
}

/** What a run's result is written as, if at all. */
type Written = Format | 'json' | undefined;

export interface Binding {
  /** The files of each run: one apiece, all of them for a stack, or none. */
  readonly groups: readonly (readonly string[])[];
  load(files: readonly string[], format?: Written): Promise<Loaded>;
}

function isStack({ fixed }: BufferDeclaration): boolean {
  return fixed.length === STACK_RANK;
}

function takesPictures(input: BufferDeclaration): boolean {
  return isPicture(input.type, isStack(input) ? input.fixed.slice(0, -1) : input.fixed);
}

/** A program that leaves the channels open gets RGB or RGBA. */
async function adapt(pictures: readonly PixelBuffer[], input: BufferDeclaration): Promise<BufferArgument> {
  const hasAlpha = pictures.some(({ channels }) => channels % 2 === 0);
  const channels = input.fixed.length === CHANNEL ? 1 : (input.fixed[CHANNEL] ?? (hasAlpha ? 4 : 3));
  const converted = await Promise.all(pictures.map((picture) => convert(picture, input.type, channels)));
  const images = converted.map(({ data, width, height }) => ({ data, width, height }));
  return isStack(input) ? images : images[0];
}

function deepest(...types: readonly string[]): Depth {
  return (['f32', 'u16'] as const).find((type) => types.includes(type)) ?? 'u8';
}

function namingTheFlag(error: unknown): never {
  if (!(error instanceof AmbrotypeError && error.message.endsWith(FRAME_OPTION))) throw error;
  throw new AmbrotypeError(error.code, error.message.replace(FRAME_OPTION, '--frame, as in --frame 0'));
}

async function openPictures(files: readonly string[], input: BufferDeclaration, reading: OpenOptions): Promise<Opened> {
  if (!takesPictures(input)) {
    throw new UsageError(
      `'${input.name}' is ${describe(input.type, input.extents)}, but an image file gives ${PICTURE}`,
    );
  }
  const images = [];
  for (const file of files) images.push(await open(file, reading).catch(namingTheFlag));
  return { input, images };
}

async function readPictures({ input, images }: Opened, gamut: Gamut): Promise<Loaded> {
  const pictures = await Promise.all(
    images.map(async (image) => pixelsOf(image, await image.decode().catch(namingTheFlag), gamut)),
  );
  const depth = deepest(...pictures.map(({ type }) => type));
  return { args: { [input.name]: await adapt(pictures, input) }, depth, gamut, origin: sizedOrigin(images[0]) };
}

function sizedOrigin(image: OpenImage): Origin & Size {
  return { ...originOf(image), width: image.width, height: image.height };
}

/** `first` names the origin, if it has one. */
function merged(first: Loaded, second: Loaded): Loaded {
  const args = { ...second.args, ...first.args };
  return { ...first, args, depth: deepest(first.depth, second.depth), origin: first.origin ?? second.origin };
}

function animationOf({ input, images: [image] }: Opened, frames: Frames, common: Loaded): Loaded {
  const argsWith = async (frame: PixelBuffer): Promise<Arguments> => {
    const picture = await adapt([await pixelsOf(image, frame, common.gamut)], input);
    return { ...common.args, [input.name]: picture };
  };
  return { ...common, origin: sizedOrigin(image), animation: { frames, argsWith } };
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

function chosen(flag: string, given: string | undefined, { accepts, wanted }: Rule): string | undefined {
  if (given === undefined || accepts(given)) return given;
  throw new UsageError(`--${flag} takes ${wanted}, but got '${given}'`);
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
function gamutOf(options: Options, format: Written, pictures: readonly Opened[]): Gamut {
  const wanted = format && format !== 'json' ? colourspaceIn(format, colourspaceOf(options)) : colourspaceOf(options);
  const spaces = pictures.flatMap(({ images }) => images.map(({ colourSpace }) => colourSpace));
  return gamutFor(
    wanted,
    spaces.find((space) => space && isWide(space)),
  );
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
  const commonIn = async (gamut: Gamut): Promise<Loaded> =>
    (common[gamut] ??= [
      { args: fixed, depth: 'u8', gamut } as const,
      ...(await Promise.all(pictures.map((picture) => readPictures(picture, gamut)))),
    ].reduce(merged));
  // A fault in these is told once, and not for each file.
  await commonIn(gamutOf(options, undefined, pictures));

  if (!main) return { groups: [[]], load: (_, format) => commonIn(gamutOf(options, format, pictures)) };
  return {
    groups: isStack(main) ? [files] : files.map((file) => [file]),
    async load(group, format) {
      const opened = await openPictures(group, main, reading);
      const gamut = gamutOf(options, format, [opened]);
      const { frames } = opened.images[0];
      if (frames && !isStack(main) && format && format !== 'json' && holdsFrames(format)) {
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
