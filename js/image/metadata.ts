// What a chain's source is, before any step.

import { type EncodedSource, type ImageMetadata, isFile, readMetadata } from '../codecs/index.js';
import { checkOptions } from '../options.js';
import { unlessAborted } from '../run/abort.js';
import { RUN_RULES, type RunOptions } from '../run/options.js';
import type { Manner } from './draft.js';
import { withDrafted } from './job.js';
import type { Recipe } from './source.js';

export type MetadataOptions = Pick<RunOptions, 'signal'>;

const BITS = { u8: 8, u16: 16, f32: 32 };

export async function metadata(recipe: Recipe, manner: Manner, options: MetadataOptions): Promise<ImageMetadata> {
  checkOptions(options, { signal: RUN_RULES.signal });
  const { signal } = options;
  signal?.throwIfAborted();
  if (isFile(recipe.source)) return unlessAborted(readMetadata(recipe.source as EncodedSource, recipe.options), signal);
  // A draft knows every kind of pixels, and this one is never compiled.
  return withDrafted({ ...recipe, steps: [] }, manner, signal, async ({ picture, sourceType }) => {
    const { describePicture } = await import('../codecs/read/openers.js');
    const { frame, hasAlpha, colours } = picture;
    const model = colours === 1 ? 'grey' : 'rgb';
    return describePicture(frame, { model, hasAlpha, bits: BITS[sourceType], isFloat: sourceType === 'f32' });
  });
}
