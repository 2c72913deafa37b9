// Makes the finished file.

import { type Chain, image } from 'ambrotype/image';
import { codec } from 'ambrotype/wasm-codec';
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

/** Browsers write no AVIF, and their canvases round the colour of a PNG's soft alpha. */
const CODECS = { jpeg: undefined, webp: undefined, png: codec, avif: codec };
/** On the sample photo at quality 90, this takes a tenth of the default's time, and the file is no larger. */
const AVIF_EFFORT = 2;

/** Metadata comes only from a chain that starts at the file, so there the healed pixels are laid in the file's place. */
async function healedPhoto(
  { photo, healing }: Edit,
  { format, keepMetadata }: ExportOptions,
  target: Target,
): Promise<Chain> {
  const pixels = await decodePhoto(photo);
  await heal(pixels, photo, healing);
  const options = { target, codec: CODECS[format] };
  // What the codec cannot read, such as a GIF, has no metadata to keep.
  const hasMetadata = keepMetadata && codec.reads.includes((await image(photo.bytes).metadata()).format);
  if (!hasMetadata) return image(pixels, options);
  return image(photo.bytes, { ...options, frame: 0 }).composite([{ input: pixels, blend: 'source' }]);
}

/** After healing it is one chain, so the pixels are rounded once. */
export async function exportPhoto(
  edit: Edit,
  options: ExportOptions,
  target: Target,
  onProgress: (fraction: number) => void,
): Promise<Blob> {
  const { photo, framing, sliders, locals, lut } = edit;
  const { format, quality, longestSide, keepMetadata } = options;
  const healed = await healedPhoto(edit, options, target);
  const turned = turn(photo.isOpaque ? healed.removeAlpha() : healed, framing);
  let chain = straightenAndCrop(turned, turnedSize(photo, framing), framing);
  if (sliders.denoise !== 0) chain = denoise(chain, sliders.denoise, 1);
  if (sliders.clarity !== 0) chain = clarify(chain, sliders.clarity);
  if (sliders.sharpen !== 0) chain = sharpen(chain, sliders.sharpen, sliders.sharpenRadius, 1);
  const framed = framedSize(photo, framing);
  const { masks } = await new Masks(framed, placementOf(photo, framing)).update(locals);
  if (locals.length > 0) chain = applyLocals(chain, locals, masks);
  chain = grade(chain, edit, lut && (await readLut(lut)), 1);
  chain = chain.resize({ ...limitedSize(framed, longestSide), fit: 'fill' });
  if (format === 'jpeg') chain = chain.flatten({ background: '#ffffff' });
  const settings = { jpeg: { quality }, webp: { quality }, png: {}, avif: { quality, effort: AVIF_EFFORT } }[format];
  return chain.toBlob({ format, ...settings, keepMetadata, onProgress, ...OWN_COLOURS });
}
