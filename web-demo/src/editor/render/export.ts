// Makes the finished file.

import { type Chain, image } from 'ambrotype/image';
import type { Target } from '../../shared/target-switch.js';
import type { Edit } from '../model/edit.js';
import { framedSize, limitedSize, placementOf, turnedSize } from '../model/framing.js';
import { OWN_COLOURS, decodePhoto, readLut } from './files.js';
import { heal } from './healing.js';
import { Masks } from './masks.js';
import { applyLocals, clarify, denoise, grade, sharpen, straightenAndCrop, turn } from './steps.js';

export interface ExportOptions {
  readonly format: 'jpeg' | 'png' | 'webp' | 'avif';
  readonly quality: number;
  /** In pixels. A smaller picture is not enlarged. */
  readonly longestSide: number;
  readonly keepMetadata: boolean;
}

/** Metadata comes only from a chain that starts at the file, so there the healed pixels are laid in the file's place. */
async function healedPhoto({ photo, healing }: Edit, keepMetadata: boolean, target: Target): Promise<Chain> {
  const file = image(photo.bytes, { frame: 0, target });
  if (healing.length === 0) return file;
  const pixels = await decodePhoto(photo);
  await heal(pixels, photo, healing);
  return keepMetadata ? file.composite([{ input: pixels, blend: 'source' }]) : image(pixels, { target });
}

/** After healing it is one chain, so the pixels are rounded once. */
export async function exportPhoto(
  edit: Edit,
  { format, quality, longestSide, keepMetadata }: ExportOptions,
  target: Target,
  onProgress: (fraction: number) => void,
): Promise<Blob> {
  const { photo, framing, sliders, locals, lut } = edit;
  const healed = await healedPhoto(edit, keepMetadata, target);
  const turned = turn(photo.isOpaque ? healed.removeAlpha() : healed, framing);
  let chain = straightenAndCrop(turned, turnedSize(photo, framing), framing);
  if (sliders.denoise !== 0) chain = denoise(chain, sliders.denoise, 1);
  if (sliders.clarity !== 0) chain = clarify(chain, sliders.clarity);
  if (sliders.sharpen !== 0) chain = sharpen(chain, sliders.sharpen, sliders.sharpenRadius, 1);
  const framed = framedSize(photo, framing);
  if (locals.length > 0) chain = await applyLocals(chain, locals, new Masks(framed, placementOf(photo, framing)));
  chain = grade(chain, edit, lut && (await readLut(lut)), 1);
  chain = chain.resize({ ...limitedSize(framed, longestSide), fit: 'fill' });
  if (format === 'jpeg') chain = chain.flatten({ background: '#ffffff' });
  return chain.toBlob({
    format,
    quality: format === 'png' ? undefined : quality,
    keepMetadata,
    onProgress,
    ...OWN_COLOURS,
  });
}
