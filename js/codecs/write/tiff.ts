// What a TIFF's options ask for beyond the encoder, and which of them a picture cannot have.

import { AmbrotypeError } from '../../errors.js';
import type { Resolution } from '../resolution.js';
import type { Labels } from './containers.js';
import { type EncoderOptions, cannotHonour } from './encoder-options.js';
import type { Raster } from './raw.js';

const MM_PER_INCH = 25.4;
const OF_BYTES = ['jpeg', 'webp', 'ccittfax4'];

export function needsBytes({ compression = '', bitdepth }: { compression?: string; bitdepth?: number }): boolean {
  return OF_BYTES.includes(compression) || bitdepth !== undefined;
}

export function resolutionAsked({ xres, yres }: EncoderOptions): Resolution | undefined {
  const [across, down] = [xres ?? yres, yres ?? xres];
  return across && down ? [MM_PER_INCH * across, MM_PER_INCH * down] : undefined;
}

/** Whether it has one directory of the classic kind, which `labelTiff` can replace. */
export function isPlainTiff({ pyramid, bigtiff }: EncoderOptions): boolean {
  return !pyramid && !bigtiff;
}

/** libvips passes over in silence what does not suit the picture. */
export function checkTiffOptions({ channels }: Raster, settings: EncoderOptions, labels: Labels): void {
  const { compression, bitdepth, miniswhite, predictor, pyramid } = settings;
  // sharp would write floats whose white is 255.
  if (predictor === 'float') throw cannotHonour('a TIFF of integers', 'predictor', predictor);
  const coloured = 'a TIFF with colour or alpha';
  if (channels > 1 && bitdepth) throw cannotHonour(coloured, 'bitdepth', bitdepth);
  if (channels > 1 && miniswhite) throw cannotHonour(coloured, 'miniswhite', miniswhite);
  if (compression === 'ccittfax4' && bitdepth !== 1) {
    throw cannotHonour("a TIFF without 'bitdepth: 1'", 'compression', compression);
  }
  const { exif, xmp, iptc, profile } = labels;
  if (!isPlainTiff(settings) && (exif.directory.size > 0 || iptc.length > 0 || xmp || profile)) {
    const option = pyramid ? 'pyramid' : 'bigtiff';
    throw new AmbrotypeError('unsupported', `metadata or a profile cannot be written with the option '${option}'`);
  }
}

/** Floats are written in one uncompressed strip. */
export function checkFloatTiffOptions(settings: EncoderOptions): void {
  const honoured = ['quality', 'xres', 'yres', 'resolutionUnit'];
  for (const [name, value] of Object.entries(settings)) {
    if (!honoured.includes(name) && value !== false && value !== 'none')
      throw cannotHonour('a TIFF of floats', name, value);
  }
}

/** sharp's own default compression is lossy. A plain TIFF gets its resolution with its labels. */
export function tiffSettings(settings: EncoderOptions, { resolution }: Labels): EncoderOptions {
  const [xres, yres] = resolution?.map((dots) => dots / MM_PER_INCH) ?? [];
  const predictor = settings.bitdepth ? 'none' : undefined; // libtiff predicts only whole bytes.
  return { compression: 'lzw', predictor, ...settings, ...(!isPlainTiff(settings) && { xres, yres }) };
}
