// sharp writes only the EXIF that it has read from a file, so the pixels reach it as a PNG that carries some.

import { causedBy } from '../../errors.js';

const ORIENTATION_TAG = 0x112;
const ENTRY_BYTES = 12;
/** The signature and the IHDR chunk. */
const PNG_HEADER_BYTES = 33;

/** A copy that says the picture is upright, and has no preview, which would show it as it was before the edit. */
function describingNewPixels(exif: Uint8Array): Buffer {
  const bytes = Buffer.from(exif);
  const tiff = bytes.subarray(bytes.toString('latin1', 0, 4) === 'Exif' ? 6 : 0);
  const view = new DataView(tiff.buffer, tiff.byteOffset, tiff.length);
  const isLittleEndian = tiff.toString('latin1', 0, 2) === 'II';
  try {
    const directory = view.getUint32(4, isLittleEndian);
    const end = directory + 2 + ENTRY_BYTES * view.getUint16(directory, isLittleEndian);
    for (let entry = directory + 2; entry < end; entry += ENTRY_BYTES) {
      if (view.getUint16(entry, isLittleEndian) === ORIENTATION_TAG) view.setUint16(entry + 8, 1, isLittleEndian);
    }
    view.setUint32(end, 0); // The link to the preview's directory.
  } catch (error) {
    throw causedBy('format', 'the EXIF data is damaged, and cannot be kept', error);
  }
  return tiff;
}

/** Node has one of its own only from 20.15. */
function crc32(bytes: Uint8Array): number {
  let crc = ~0;
  for (const byte of bytes) {
    crc ^= byte;
    for (let bit = 0; bit < 8; bit++) crc = (crc >>> 1) ^ (crc & 1 ? 0xedb88320 : 0);
  }
  return ~crc >>> 0;
}

export function pngWithExif(png: Uint8Array, exif: Uint8Array): Buffer {
  const content = describingNewPixels(exif);
  const chunk = Buffer.alloc(content.length + 12);
  chunk.writeUInt32BE(content.length);
  chunk.write('eXIf', 4);
  chunk.set(content, 8);
  chunk.writeUInt32BE(crc32(chunk.subarray(4, -4)), chunk.length - 4);
  return Buffer.concat([png.subarray(0, PNG_HEADER_BYTES), chunk, png.subarray(PNG_HEADER_BYTES)]);
}
