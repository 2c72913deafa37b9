// Encodes with sharp.

import type { Sharp } from 'sharp';
import { loadSharp } from '../sharp.js';
import type { Labels } from './containers.js';
import { exifBlock } from './exif.js';
import type { EncodeOptions } from './options.js';
import { encodePng } from './png.js';
import { type Raster, encoderOf } from './raw.js';

/** From here up, halving the resolution of colour would be a JPEG's greatest loss. */
const FULL_COLOUR_QUALITY = 90;

/** An AVIF's boxes point to one another, so sharp makes room for the EXIF, which is then written over its own. */
async function avifWithExif(encoder: Sharp, exif: Uint8Array): Promise<Buffer> {
  const sharp = await loadSharp();
  const file = await encoder.withExif({ IFD0: { ImageDescription: '-'.repeat(exif.length) } }).toBuffer();
  const written = (await sharp(file, { limitInputPixels: false }).metadata()).exif;
  const room = written?.subarray(written.indexOf('II*\0'));
  if (!room || room.length < exif.length) throw new Error(`libvips has no room for ${exif.length} bytes of EXIF`);
  const at = file.indexOf(room);
  file.fill(0, at, at + room.length).set(exif, at);
  return file;
}

/** The labels are used only for AVIF. The other formats get theirs afterwards. */
export async function encodeWithSharp(
  raster: Raster,
  { format, quality, packing }: EncodeOptions,
  { exif, xmp, resolution }: Labels,
): Promise<Uint8Array> {
  if (format === 'png') return encodePng(raster, packing);
  const encoder = await encoderOf(raster);
  switch (format) {
    case 'jpeg': {
      const chromaSubsampling = quality !== undefined && quality >= FULL_COLOUR_QUALITY ? '4:4:4' : '4:2:0';
      return encoder.jpeg({ quality, chromaSubsampling }).toBuffer();
    }
    case 'webp':
      return encoder.webp({ quality }).toBuffer();
    case 'avif': {
      const block = exifBlock(exif, resolution);
      encoder.avif({ quality });
      if (xmp) encoder.withXmp(new TextDecoder().decode(xmp));
      return block ? avifWithExif(encoder, block) : encoder.toBuffer();
    }
    case 'tiff':
      return encoder.tiff({ compression: 'lzw' }).toBuffer(); // sharp's default is lossy.
    case 'gif':
      return encoder.gif().toBuffer();
  }
}
