// A chain's results that are image files.

import type { PixelBuffer } from '../buffers/pixel-buffer.js';
import { PATHS, isOneOf } from '../codecs/classes.js';
import { replaceFile } from '../codecs/files.js';
import {
  type Format,
  colourspaceIn,
  depthIn,
  discard,
  encode,
  formatKeepsAlpha,
  formatNamed,
  formatOfPath,
  mediaTypeOf,
} from '../codecs/index.js';
import { TIMING_RULES, type Timing, type TimingOptions, filmstripOf, holdsFrames } from '../codecs/write/animation.js';
import { AmbrotypeError, badArgument } from '../errors.js';
import { isNode } from '../host.js';
import { checkOptions } from '../options.js';
import { RUN_RULES, type RunOptions } from '../run/options.js';
import type { Animation } from './animation.js';
import type { Manner } from './draft.js';
import { COLOUR_RULES, type ColourOptions } from './gamut.js';
import type { Picture, Size } from './picture.js';
import type { PixelType } from './planes.js';
import { FLAG, whole } from './quantity.js';
import { toFilePixels } from './results.js';
import { type Drafted, type Recipe, withDrafted } from './source.js';
import { onlyMoving } from './step.js';
import { flatten } from './steps/layers.js';

export interface FileOptions extends RunOptions, ColourOptions, TimingOptions {
  readonly format?: Format | 'jpg' | 'tif';
  /** From 1 to 100. Lossless formats pay it no heed. */
  readonly quality?: number;
  /** Keeps the source's resolution, and what its EXIF, XMP and PNG text say that is still true. */
  readonly keepMetadata?: boolean;
}

export interface FileInfo extends Size {
  readonly format: Format;
}

interface Written extends Size {
  readonly bytes: Uint8Array<ArrayBuffer>;
}

const FILE_RULES = {
  ...RUN_RULES,
  ...COLOUR_RULES,
  ...TIMING_RULES,
  format: { wanted: 'a string', accepts: (value: unknown) => typeof value === 'string' },
  quality: whole('quality', 1, 100),
  keepMetadata: FLAG,
};

/** A browser encodes from a canvas, which takes only RGBA. Floats and Display P3 have profiles of RGB. */
function forEncoder(picture: Picture, type: PixelType): Picture {
  if (!isNode) return picture.asRgb().ensuringAlpha();
  return type === 'f32' || picture.draft.gamut !== 'srgb' ? picture.asRgb() : picture;
}

function filePixels({ picture, sourceType }: Drafted, format: Format, options: RunOptions): Promise<PixelBuffer> {
  const type = depthIn(format, sourceType);
  return toFilePixels(forEncoder(picture, type), type, options);
}

/** With `timing`, the pixels are frames, each below the one before. */
async function encodeDrafted(
  { picture, packing, ...metadata }: Drafted,
  pixels: PixelBuffer,
  format: Format,
  { quality, keepMetadata, signal }: FileOptions,
  timing?: Timing,
): Promise<Written> {
  const { draft, frame } = picture;
  const settings = { format, quality, packing, signal, timing, gamut: draft.gamut };
  const bytes = await encode(pixels, { ...settings, ...(keepMetadata && metadata) });
  await discard(pixels);
  return { bytes: bytes as Uint8Array<ArrayBuffer>, width: frame.width, height: frame.height };
}

async function writeFrames(animation: Animation, format: Format, options: FileOptions): Promise<Written> {
  const { frames } = animation;
  const { signal, onProgress } = options;
  let last!: Drafted;
  const { pixels, timing } = await filmstripOf(frames, options, async (frame, index) => {
    last = await animation.draft(frame);
    const edited = await filePixels(last, format, { signal });
    onProgress?.((index + 1) / frames.count);
    return edited;
  });
  return encodeDrafted(last, pixels, format, options, timing);
}

async function write(recipe: Recipe, manner: Manner, format: Format, options: FileOptions): Promise<Written> {
  if (options.keepMetadata && isOneOf(['HTMLImageElement'], recipe.source)) {
    throw new AmbrotypeError('unsupported', "an <img> hides its metadata: to keep that, pass the file's Blob");
  }
  const steps = formatKeepsAlpha(format) ? recipe.steps : [...recipe.steps, onlyMoving(flatten({}))];
  const writeStill = async (drafted: Drafted): Promise<Written> =>
    encodeDrafted(drafted, await filePixels(drafted, format, options), format, options);
  return withDrafted({ ...recipe, steps }, manner, options.signal, writeStill, {
    colourspace: colourspaceIn(format, options.colourspace),
    animate: holdsFrames(format) ? (animation) => writeFrames(animation, format, options) : undefined,
  });
}

export async function toBuffer(recipe: Recipe, manner: Manner, options: FileOptions): Promise<Uint8Array<ArrayBuffer>> {
  checkOptions(options, FILE_RULES);
  return (await write(recipe, manner, formatNamed(options.format ?? 'png'), options)).bytes;
}

export async function toBlob(recipe: Recipe, manner: Manner, options: FileOptions): Promise<Blob> {
  const bytes = await toBuffer(recipe, manner, options);
  return new Blob([bytes], { type: mediaTypeOf(options.format ?? 'png') });
}

export async function toFile(
  recipe: Recipe,
  manner: Manner,
  path: string | URL,
  options: FileOptions,
): Promise<FileInfo> {
  if (!isOneOf(PATHS, path)) throw badArgument('the path', 'a string or a file URL', path);
  checkOptions(options, FILE_RULES);
  const format = options.format === undefined ? formatOfPath(path) : formatNamed(options.format);
  const { bytes, width, height } = await write(recipe, manner, format, options);
  await replaceFile(path, bytes, { signal: options.signal });
  return { format, width, height };
}
