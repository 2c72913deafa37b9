// A chain's results that are no files: each checks its options, drafts the recipe and runs it.

import type { BufferArgument } from '../buffers/forms.js';
import type { ImageDataLike } from '../buffers/image-data.js';
import type { PixelBuffer } from '../buffers/pixel-buffer.js';
import { badArgument } from '../errors.js';
import { checkOptions, oneOf } from '../options.js';
import { RUN_RULES, type RunOptions } from '../run/options.js';
import type { Manner } from './draft.js';
import { COLOUR_RULES, type ColourOptions, type Gamut } from './gamut.js';
import { withDrafted } from './job.js';
import type { Picture } from './picture.js';
import type { PixelType } from './planes.js';
import { check } from './quantity.js';
import * as results from './results.js';
import { type Drafted, PIXEL_TYPES, type Recipe, colorSpaceOf, formOf } from './source.js';

export interface ResultOptions extends RunOptions, ColourOptions {}

export interface PixelOptions extends ResultOptions {
  /** By default that of `out`, or else of the source. */
  readonly type?: PixelType;
  /** A buffer of the result's shape, to be written in place. */
  readonly out?: BufferArgument;
}

const PIXEL_TYPE = oneOf('u8', 'u16', 'f32');
const RESULT_RULES = { ...RUN_RULES, ...COLOUR_RULES };
const PIXEL_RULES = {
  ...RESULT_RULES,
  type: PIXEL_TYPE,
  out: { wanted: 'a buffer', accepts: (value: unknown) => typeof value === 'object' && value !== null },
};

function typeOfResult({ type, out }: PixelOptions, { sourceType }: Drafted): PixelType {
  const chosen = type ?? (out ? formOf("the option 'out'", out, PIXEL_TYPES).type : sourceType);
  check("the type of 'out'", chosen, PIXEL_TYPE);
  return chosen as PixelType;
}

/** An `ImageData` given as `out` says what it is to hold, unless the option does. */
function wishesOf({ out, colourspace }: PixelOptions): ColourOptions {
  return { colourspace: colourspace ?? (colorSpaceOf(out) === 'display-p3' ? 'display-p3' : 'srgb') };
}

/** A result must not land in an `ImageData` that would show it as another colour. */
function checkColorSpace(out: unknown, gamut: Gamut): void {
  const given = colorSpaceOf(out) ?? gamut;
  if (given !== gamut) throw badArgument("the colorSpace of the option 'out'", `'${gamut}'`, given);
}

/** Pixels of Display P3 say so, as an `ImageData` does. */
async function taggedPixels(picture: Picture, type: PixelType, options: PixelOptions): Promise<PixelBuffer> {
  const { gamut } = picture.draft;
  checkColorSpace(options.out, gamut);
  const pixels = await results.toPixels(picture, type, options);
  return gamut === 'srgb' ? pixels : Object.assign(pixels, { colorSpace: gamut });
}

export async function toPixels(recipe: Recipe, manner: Manner, options: PixelOptions): Promise<PixelBuffer> {
  checkOptions(options, PIXEL_RULES);
  const use = (drafted: Drafted): Promise<PixelBuffer> =>
    taggedPixels(drafted.picture, typeOfResult(options, drafted), options);
  return withDrafted(recipe, manner, options.signal, use, wishesOf(options));
}

export async function toImageData(recipe: Recipe, manner: Manner, options: ResultOptions): Promise<ImageDataLike> {
  checkOptions(options, RESULT_RULES);
  const use = async ({ picture }: Drafted): Promise<ImageDataLike> =>
    (await taggedPixels(picture.asRgb().ensuringAlpha(), 'u8', options)).toImageData();
  return withDrafted(recipe, manner, options.signal, use, options);
}

export async function histogram(recipe: Recipe, manner: Manner, options: ResultOptions): Promise<Uint32Array[]> {
  checkOptions(options, RESULT_RULES);
  return withDrafted(recipe, manner, options.signal, ({ picture }) => results.histogram(picture, options), options);
}

export async function stats(recipe: Recipe, manner: Manner, options: RunOptions): Promise<results.Stats> {
  checkOptions(options, RUN_RULES);
  return withDrafted(recipe, manner, options.signal, ({ picture, sourceType }) =>
    results.stats(picture, sourceType, options),
  );
}

export async function explain(
  recipe: Recipe,
  manner: Manner,
  options: PixelOptions,
): Promise<results.ChainExplanation> {
  checkOptions(options, PIXEL_RULES);
  const use = (drafted: Drafted): Promise<results.ChainExplanation> =>
    results.explain(drafted.picture, typeOfResult(options, drafted), options.out);
  return withDrafted(recipe, manner, options.signal, use, wishesOf(options));
}
