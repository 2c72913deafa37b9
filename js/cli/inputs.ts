// Binds files to a program's inputs.

import type { BufferArgument } from '../buffers/forms.js';
import { CHANNEL } from '../buffers/geometry.js';
import type { PixelBuffer } from '../buffers/pixel-buffer.js';
import type { Arguments } from '../run/arguments.js';
import type { BufferDeclaration } from '../compiler/binding.js';
import { AmbrotypeError } from '../errors.js';
import { type Depth, FRAME_OPTION, interleaved } from '../codecs/read/opened.js';
import { FAIL_ON, type OpenOptions, type Origin, open, originOf } from '../codecs/index.js';
import { parseCube } from '../image/cube.js';
import type { Size } from '../image/picture.js';
import { pixelsOf } from '../image/source.js';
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
}

export interface Binding {
  /** The files of each run: one apiece, all of them for a stack, or none. */
  readonly groups: readonly (readonly string[])[];
  load(files: readonly string[]): Promise<Loaded>;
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

async function readPictures(files: readonly string[], input: BufferDeclaration, reading: OpenOptions): Promise<Loaded> {
  if (!takesPictures(input)) {
    throw new UsageError(
      `'${input.name}' is ${describe(input.type, input.extents)}, but an image file gives ${PICTURE}`,
    );
  }
  const images = [];
  for (const file of files) images.push(await open(file, reading).catch(namingTheFlag));
  const pictures = await Promise.all(
    images.map(async (image) => pixelsOf(image, await image.decode().catch(namingTheFlag), 'srgb')),
  );
  return {
    args: { [input.name]: await adapt(pictures, input) },
    depth: deepest(...pictures.map(({ type }) => type)),
    origin: { ...originOf(images[0]), width: images[0].width, height: images[0].height },
  };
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

function readingOf({ frame, 'fail-on': failOn }: Options): OpenOptions {
  if (failOn !== undefined && !FAIL_ON.accepts(failOn)) {
    throw new UsageError(`--fail-on takes ${FAIL_ON.wanted}, but got '${failOn}'`);
  }
  return { frame: wholeNumber('frame', frame, 0, 1e6), failOn: failOn as OpenOptions['failOn'] };
}

/** The plain files go to the first input that `--input` does not name. */
export async function bindInputs(pipeline: Pipeline, { command, files, options }: Invocation): Promise<Binding> {
  const { inputs } = pipeline.signature;
  const reading = readingOf(options);
  const named = filesByName('input', pairs('input', options.input));
  const common = { ...readParams(pipeline, options) } as Record<string, Arguments[string]>;
  let depth: Depth = 'u8';
  let origin: Loaded['origin'];
  for (const [name, file] of named) {
    const input = inputs.find((declared) => declared.name === name);
    if (!input) throw new UsageError(`the program has no input '${name}'`);
    if (/\.cube$/i.test(file)) {
      common[name] = await readTable(file);
      continue;
    }
    const picture = await readPictures([file], input, reading);
    common[name] = picture.args[name];
    depth = deepest(depth, picture.depth);
    origin ??= picture.origin;
  }

  const unnamed = inputs.filter(({ name }) => !named.has(name));
  if (files.length > 0 && unnamed.length === 0) throw new UsageError(`the program has no input left for ${files[0]}`);
  const main = files.length > 0 ? unnamed.shift() : undefined;
  if (command === 'explain') Object.assign(common, await standIns(unnamed));
  const missing = unnamed.find(({ name }) => !Object.hasOwn(common, name));
  if (missing) throw new UsageError(`the input '${missing.name}' needs a file, as in --input ${missing.name}=FILE`);

  if (!main) return { groups: [[]], load: () => Promise.resolve({ args: common, depth, origin }) };
  return {
    groups: isStack(main) ? [files] : files.map((file) => [file]),
    async load(group) {
      const loaded = await readPictures(group, main, reading);
      return { ...loaded, args: { ...common, ...loaded.args }, depth: deepest(depth, loaded.depth) };
    },
  };
}

/** For the commands that look at one run. */
export async function onlyArguments(pipeline: Pipeline, invocation: Invocation): Promise<Arguments> {
  const binding = await bindInputs(pipeline, invocation);
  if (binding.groups.length > 1) throw new UsageError(`${invocation.command} takes one file`);
  return (await binding.load(binding.groups[0])).args;
}
