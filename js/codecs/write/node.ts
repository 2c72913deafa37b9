// Encodes with sharp.

import type { AvifOptions, Sharp, TiffOptions } from 'sharp';
import { SPACES, loadSharp } from '../sharp.js';
import { type Labels, labelPng } from './containers.js';
import { cannotHonour } from './encoder-options.js';
import { exifBlock } from './exif.js';
import type { EncodeOptions } from './options.js';
import { encodePng } from './png.js';
import { type Raster, encoderOf } from './raw.js';
import { checkTiffOptions, tiffSettings } from './tiff.js';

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

/** sharp converts raw pixels to a profile that it is given, but keeps those of a file that has one. */
async function encoderWithProfile(raster: Raster, labels: Labels): Promise<Sharp> {
  const sharp = await loadSharp();
  const bare = await (await encoderOf(raster)).png({ compressionLevel: 0 }).toBuffer();
  const space = SPACES[raster.data.BYTES_PER_ELEMENT === 2 ? 'u16' : 'u8'].colour;
  return sharp(labelPng(bare, labels), { limitInputPixels: false }).toColourspace(space).keepIccProfile();
}

/** The labels are used only for AVIF. The other formats get theirs afterwards. */
export async function encodeWithSharp(
  raster: Raster,
  { format, settings = {}, packing, timing }: EncodeOptions,
  labels: Labels,
): Promise<Uint8Array> {
  const { exif, xmp, resolution, profile, height: pageHeight } = labels;
  // A grey file cannot have a profile of RGB.
  if (format === 'png') return encodePng(raster, settings, profile && packing?.isGrey ? undefined : packing);
  const { data, width, height, channels } = raster;
  const encoder = await (profile && format === 'avif'
    ? encoderWithProfile(raster, labels)
    : encoderOf({ data, width, height, channels, pageHeight }));
  // A still has no use for a delay or a loop.
  const timed = { ...settings, delay: timing && [...timing.delay], loop: timing?.loop };
  switch (format) {
    case 'jpeg':
      return encoder.jpeg(settings).toBuffer();
    case 'webp':
      return encoder.webp(timed).toBuffer();
    case 'avif': {
      const block = exifBlock(exif, resolution);
      encoder.avif(settings as AvifOptions);
      if (xmp) encoder.withXmp(new TextDecoder().decode(xmp));
      return block ? avifWithExif(encoder, block) : encoder.toBuffer();
    }
    case 'tiff':
      checkTiffOptions(raster, settings, labels);
      return encoder.tiff(tiffSettings(settings, labels) as TiffOptions).toBuffer();
    case 'gif':
      if (settings.reuse) throw cannotHonour('a GIF with no palette to keep', 'reuse', true);
      return encoder.gif(timed).toBuffer();
  }
}
