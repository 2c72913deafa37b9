// A chain's results that are no files: each checks its options, drafts the recipe and runs it.

import type { BufferArgument } from '../buffers/forms.js';
import type { ImageDataLike } from '../buffers/image-data.js';
import type { PixelBuffer } from '../buffers/pixel-buffer.js';
import { checkOptions, oneOf } from '../options.js';
import { RUN_RULES, type RunOptions } from '../run/options.js';
import type { Manner } from './draft.js';
import type { PixelType } from './planes.js';
import { check } from './quantity.js';
import * as results from './results.js';
import { type Drafted, PIXEL_TYPES, type Recipe, checkIsSrgb, formOf, withDrafted } from './source.js';

export interface PixelOptions extends RunOptions {
  /** By default that of `out`, or else of the source. */
  readonly type?: PixelType;
  /** A buffer of the result's shape, to be written in place. */
  readonly out?: BufferArgument;
}

const PIXEL_TYPE = oneOf('u8', 'u16', 'f32');
const PIXEL_RULES = {
  ...RUN_RULES,
  type: PIXEL_TYPE,
  out: { wanted: 'a buffer', accepts: (value: unknown) => typeof value === 'object' && value !== null },
};

function typeOfResult({ type, out }: PixelOptions, { sourceType }: Drafted): PixelType {
  const chosen = type ?? (out ? formOf("the option 'out'", out, PIXEL_TYPES).type : sourceType);
  check("the type of 'out'", chosen, PIXEL_TYPE);
  return chosen as PixelType;
}

export async function toPixels(recipe: Recipe, manner: Manner, options: PixelOptions): Promise<PixelBuffer> {
  checkOptions(options, PIXEL_RULES);
  checkIsSrgb("the option 'out'", options.out);
  return withDrafted(recipe, manner, options.signal, (drafted) =>
    results.toPixels(drafted.picture, typeOfResult(options, drafted), options),
  );
}

export async function toImageData(recipe: Recipe, manner: Manner, options: RunOptions): Promise<ImageDataLike> {
  checkOptions(options, RUN_RULES);
  return withDrafted(recipe, manner, options.signal, async ({ picture }) => {
    return (await results.toPixels(picture.asRgb().ensuringAlpha(), 'u8', options)).toImageData();
  });
}

export async function histogram(recipe: Recipe, manner: Manner, options: RunOptions): Promise<Uint32Array[]> {
  checkOptions(options, RUN_RULES);
  return withDrafted(recipe, manner, options.signal, ({ picture }) => results.histogram(picture, options));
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
  return withDrafted(recipe, manner, options.signal, (drafted) =>
    results.explain(drafted.picture, typeOfResult(options, drafted), options.out),
  );
}
