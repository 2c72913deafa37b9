// Makes the full-size file.

import type { Target } from '../../shared/target-switch.js';
import type { Edit } from '../model/edit.js';
import { turnedSize } from '../model/framing.js';
import { decodePhoto, readLut } from './files.js';
import { chainOf, clarify, denoise, grade, sharpen, straightenAndCrop, turn } from './steps.js';

export interface ExportOptions {
  readonly format: 'jpeg' | 'png' | 'webp';
  readonly quality: number;
}

/** One chain, so the pixels are rounded once. */
export async function exportPhoto(
  edit: Edit,
  options: ExportOptions,
  target: Target,
  onProgress: (fraction: number) => void,
): Promise<Blob> {
  const { photo, framing, sliders, lut } = edit;
  const turned = turn(chainOf(await decodePhoto(photo), photo, target), framing);
  let chain = straightenAndCrop(turned, turnedSize(photo, framing), framing);
  if (sliders.denoise !== 0) chain = denoise(chain, sliders.denoise, 1);
  if (sliders.clarity !== 0) chain = clarify(chain, sliders.clarity);
  if (sliders.sharpen !== 0) chain = sharpen(chain, sliders.sharpen, sliders.sharpenRadius, 1);
  chain = grade(chain, edit, lut && (await readLut(lut)), 1);
  if (options.format === 'jpeg') chain = chain.flatten({ background: '#ffffff' });
  return chain.toBlob({ ...options, onProgress });
}
