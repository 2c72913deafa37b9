// Opens image files, and fits their pictures to the inputs that a program declares.

import type { BufferArgument } from '../buffers/forms.js';
import { CHANNEL } from '../buffers/geometry.js';
import type { PixelBuffer } from '../buffers/pixel-buffer.js';
import { type OpenImage, type OpenOptions, type Origin, open, originOf } from '../codecs/index.js';
import type { Frames } from '../codecs/read/frames.js';
import { type Depth, FRAME_OPTION } from '../codecs/read/opened.js';
import type { BufferDeclaration } from '../compiler/binding.js';
import { AmbrotypeError } from '../errors.js';
import type { Gamut } from '../image/gamut.js';
import type { Size } from '../image/picture.js';
import { pixelsOf } from '../image/source.js';
import type { Arguments } from '../run/arguments.js';
import { UsageError } from './command-line.js';
import { PICTURE, convert, describe, isPicture } from './convert.js';

const STACK_RANK = 4;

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

export interface Opened {
  readonly input: BufferDeclaration;
  readonly images: readonly OpenImage[];
}

export function isStack({ fixed }: BufferDeclaration): boolean {
  return fixed.length === STACK_RANK;
}

export function takesPictures(input: BufferDeclaration): boolean {
  return isPicture(input.type, isStack(input) ? input.fixed.slice(0, -1) : input.fixed);
}

/** A program that leaves the channels open gets RGB or RGBA. */
export async function adapt(pictures: readonly PixelBuffer[], input: BufferDeclaration): Promise<BufferArgument> {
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

export async function openPictures(
  files: readonly string[],
  input: BufferDeclaration,
  reading: OpenOptions,
): Promise<Opened> {
  if (!takesPictures(input)) {
    throw new UsageError(
      `'${input.name}' is ${describe(input.type, input.extents)}, but an image file gives ${PICTURE}`,
    );
  }
  const images = [];
  for (const file of files) images.push(await open(file, reading).catch(namingTheFlag));
  return { input, images };
}

export async function readPictures({ input, images }: Opened, gamut: Gamut): Promise<Loaded> {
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
export function merged(first: Loaded, second: Loaded): Loaded {
  const args = { ...second.args, ...first.args };
  return { ...first, args, depth: deepest(first.depth, second.depth), origin: first.origin ?? second.origin };
}

export function animationOf({ input, images: [image] }: Opened, frames: Frames, common: Loaded): Loaded {
  const argsWith = async (frame: PixelBuffer): Promise<Arguments> => {
    const picture = await adapt([await pixelsOf(image, frame, common.gamut)], input);
    return { ...common.args, [input.name]: picture };
  };
  return { ...common, origin: sizedOrigin(image), animation: { frames, argsWith } };
}
