// A chain's results that are image files.

import { PATHS, isOneOf } from '../codecs/classes.js';
import { replaceFile } from '../codecs/files.js';
import {
  type Format,
  depthIn,
  discard,
  encode,
  formatKeepsAlpha,
  formatNamed,
  formatOfPath,
  mediaTypeOf,
} from '../codecs/index.js';
import { AmbrotypeError, badArgument } from '../errors.js';
import { isNode } from '../host.js';
import { checkOptions } from '../options.js';
import { RUN_RULES, type RunOptions } from '../run/options.js';
import type { Manner } from './draft.js';
import type { Picture, Size } from './picture.js';
import type { PixelType } from './planes.js';
import { FLAG, whole } from './quantity.js';
import { toFilePixels } from './results.js';
import { type Recipe, withDrafted } from './source.js';
import { onlyMoving } from './step.js';
import { flatten } from './steps/layers.js';

export interface FileOptions extends RunOptions {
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
  format: { wanted: 'a string', accepts: (value: unknown) => typeof value === 'string' },
  quality: whole('quality', 1, 100),
  keepMetadata: FLAG,
};

/** A browser encodes from a canvas, which takes only RGBA. */
function forEncoder(picture: Picture, type: PixelType): Picture {
  if (!isNode) return picture.asRgb().ensuringAlpha();
  return type === 'f32' ? picture.asRgb() : picture;
}

async function write(recipe: Recipe, manner: Manner, format: Format, options: FileOptions): Promise<Written> {
  const { quality, keepMetadata, signal } = options;
  if (keepMetadata && isOneOf(['HTMLImageElement'], recipe.source)) {
    throw new AmbrotypeError('unsupported', "an <img> hides its metadata: to keep that, pass the file's Blob");
  }
  const steps = formatKeepsAlpha(format) ? recipe.steps : [...recipe.steps, onlyMoving(flatten({}))];
  return withDrafted({ ...recipe, steps }, manner, signal, async ({ picture, sourceType, packing, ...metadata }) => {
    const type = depthIn(format, sourceType);
    const pixels = await toFilePixels(forEncoder(picture, type), type, options);
    const bytes = await encode(pixels, { format, quality, packing, signal, ...(keepMetadata && metadata) });
    await discard(pixels);
    return { bytes: bytes as Uint8Array<ArrayBuffer>, width: pixels.width, height: pixels.height };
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
