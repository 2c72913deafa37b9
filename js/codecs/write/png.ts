// Finds the smallest way for sharp to write a PNG. Filters make a photo a third smaller and a gradient ten times,
// but make text a seventh larger and dithered colours three quarters, so both ways are tried on a sample.

import type { PngOptions } from 'sharp';
import { loadSharp } from '../sharp.js';
import { type EncoderOptions, asksForPalette } from './encoder-options.js';
import type { Packing } from './options.js';
import { type Raster, encoderOf } from './raw.js';

/** Those that lose nothing. */
type Settings = Pick<EncoderOptions, 'progressive' | 'compressionLevel' | 'adaptiveFiltering'>;

const BAND_ROWS = 8;
/** So that the two trials take an eighth of the time of the encoding, or less. */
const ROWS_FOR_A_BAND = 16 * BAND_ROWS;
const MOST_BANDS = 8;
const BYTE_BITS = 8;

/** Bands of rows from all over the picture. */
function sampleOf(raster: Raster): Raster {
  const { data, width, height, channels } = raster;
  if (height <= BAND_ROWS) return raster;
  const bands = Math.min(Math.ceil(height / ROWS_FOR_A_BAND), MOST_BANDS);
  const bandLength = BAND_ROWS * width * channels;
  const sample = new (data.BYTES_PER_ELEMENT === 2 ? Uint16Array : Uint8Array)(bands * bandLength);
  for (let band = 0; band < bands; band++) {
    const start = Math.floor(((band + 0.5) * height) / bands - BAND_ROWS / 2) * width * channels;
    sample.set(data.subarray(start, start + bandLength), band * bandLength);
  }
  return { data: sample, width, height: bands * BAND_ROWS, channels };
}

async function write(raster: Raster, settings: Settings, packing: Packing | undefined): Promise<Buffer> {
  const encoder = await encoderOf(raster, packing && !packing.isPalette);
  const packed: PngOptions = packing ? { palette: packing.isPalette, colours: 2 ** packing.bits, dither: 0 } : {};
  return encoder.png({ ...packed, ...settings }).toBuffer();
}

async function holdsExactly(file: Buffer, { data, channels }: Raster): Promise<boolean> {
  const sharp = await loadSharp();
  const decoder = sharp(file, { limitInputPixels: false }).toColourspace(channels === 1 ? 'b-w' : 'srgb');
  return (await decoder.raw().toBuffer()).equals(data as Uint8Array);
}

async function writeSmaller(raster: Raster, settings: Settings, packing?: Packing): Promise<Buffer> {
  if (settings.adaptiveFiltering !== undefined) return write(raster, settings, packing);
  const sample = sampleOf(raster);
  const [plain, filtered] = await Promise.all(
    [false, true].map((adaptiveFiltering) => write(sample, { adaptiveFiltering }, packing)),
  );
  return write(raster, { ...settings, adaptiveFiltering: filtered.length < plain.length }, packing);
}

function isTighter({ isPalette, isGrey, bits }: Packing, { data, channels }: Raster): boolean {
  if (data.BYTES_PER_ELEMENT > 1 || bits > BYTE_BITS) return false;
  if (isPalette) return channels >= 3; // A palette is read back as colour.
  return isGrey && (bits < BYTE_BITS ? channels === 1 : channels === 4);
}

/** Gives nothing if that would change a pixel. */
async function writePacked(raster: Raster, settings: Settings, packing: Packing): Promise<Buffer | undefined> {
  // Most edits make too many colours, which the sample shows at little cost.
  const sample = sampleOf(raster);
  if (!(await holdsExactly(await write(sample, {}, packing), sample))) return undefined;
  const file = await writeSmaller(raster, settings, packing);
  return (await holdsExactly(file, raster)) ? file : undefined;
}

export async function encodePng(
  raster: Raster,
  options: EncoderOptions,
  packing: Packing | undefined,
): Promise<Buffer> {
  if (asksForPalette(options)) return (await encoderOf(raster)).png(options).toBuffer();
  const { progressive, compressionLevel, adaptiveFiltering, palette } = options;
  const settings = { progressive, compressionLevel, adaptiveFiltering };
  const mayPack = packing && isTighter(packing, raster) && !(packing.isPalette && palette === false);
  const packed = mayPack ? await writePacked(raster, settings, packing) : undefined;
  return packed ?? writeSmaller(raster, settings);
}
