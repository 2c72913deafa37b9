// Writes a TIFF of floats, which sharp would round to 16 bits and clip.

import { lazily } from '../../host.js';
import { joined } from '../bytes.js';
import { loadSharp } from '../sharp.js';
import { TYPE } from '../tiff.js';
import { type Directory, HEADER_BYTES, header, numbers, writeDirectory } from './directories.js';
import type { Raster } from './raw.js';

const TAG = {
  width: 256,
  height: 257,
  bits: 258,
  compression: 259,
  photometric: 262,
  stripStart: 273,
  channels: 277,
  stripRows: 278,
  stripBytes: 279,
  extras: 338,
  sampleFormat: 339,
  profile: 34675,
};
const [UNCOMPRESSED, RGB, STRAIGHT_ALPHA, FLOAT, FLOAT_BITS] = [1, 2, 2, 3, 32];

/** Without a profile, readers take floats for linear light of no known white. */
const loadSrgbProfile = lazily(async () => {
  const sharp = await loadSharp();
  const pixel = sharp(new Uint8Array(3), { raw: { width: 1, height: 1, channels: 3 } });
  const { icc } = await sharp(await pixel.withIccProfile('srgb').png().toBuffer()).metadata();
  if (!icc) throw new Error('libvips has no profile of sRGB');
  return icc;
});

/** Takes RGB or RGBA. As in libtiff's files, the directory comes after the pixels. */
export async function encodeFloatTiff({ data, width, height, channels }: Raster<Float32Array>): Promise<Uint8Array> {
  const forEachChannel = (value: number): number[] => Array<number>(channels).fill(value);
  const directory: Directory = new Map([
    [TAG.width, numbers(TYPE.long, width)],
    [TAG.height, numbers(TYPE.long, height)],
    [TAG.bits, numbers(TYPE.short, ...forEachChannel(FLOAT_BITS))],
    [TAG.compression, numbers(TYPE.short, UNCOMPRESSED)],
    [TAG.photometric, numbers(TYPE.short, RGB)],
    [TAG.stripStart, numbers(TYPE.long, HEADER_BYTES)],
    [TAG.channels, numbers(TYPE.short, channels)],
    [TAG.stripRows, numbers(TYPE.long, height)],
    [TAG.stripBytes, numbers(TYPE.long, data.byteLength)],
    [TAG.sampleFormat, numbers(TYPE.short, ...forEachChannel(FLOAT))],
    [TAG.profile, { type: TYPE.undefined, bytes: await loadSrgbProfile(), isLittleEndian: true }],
  ]);
  if (channels > 3) directory.set(TAG.extras, numbers(TYPE.short, STRAIGHT_ALPHA));
  const start = HEADER_BYTES + data.byteLength;
  const strip = new Uint8Array(data.buffer, data.byteOffset, data.byteLength);
  return joined(header(true, start), strip, writeDirectory(directory, true, start));
}
