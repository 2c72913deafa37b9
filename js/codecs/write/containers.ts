// Puts metadata into an encoded file. Browsers' encoders take none, and libvips adds claims of its own to what it is
// given, such as a resolution of 25.4 dots an inch.

import { AmbrotypeError } from '../../errors.js';
import type { Size } from '../../image/picture.js';
import { type Bytes, allJoined, ascii, bigEndian, evenly, hasText, joined, littleEndian, viewOf } from '../bytes.js';
import { SIGNATURE_BYTES, chunksOf, pngChunk } from '../png-chunks.js';
import { CM_PER_INCH, type Resolution } from '../resolution.js';
import { EXIF_PREFIX, TYPE, Tiff } from '../tiff.js';
import { header, writeDirectory } from './directories.js';
import { type Exif, exifBlock, resolutionFields } from './exif.js';

export interface Labels extends Size {
  readonly exif: Exif;
  readonly xmp?: Uint8Array;
  readonly pngText?: readonly Uint8Array[];
  readonly resolution?: Resolution;
}

const JPEG = { startBytes: 2, jfif: 0xe0, metadata: 0xe1, longestSegment: 0xffff, mostDots: 0xffff, perInch: 1 };
const JPEG_XMP_PREFIX = 'http://ns.adobe.com/xap/1.0/\0';
/** After the keyword: no compression, no language and no translation. */
const PNG = { perMetre: 1, xmpPrefix: 'XML:com.adobe.xmp\0\0\0\0\0' };
const TIFF_XMP_TAG = 700;
const WEBP = {
  headerBytes: 12,
  flagsAt: 20,
  extensionEnd: 30,
  hasXmp: 0x04,
  hasExif: 0x08,
  hasAlpha: 0x10,
  losslessAlphaAt: 24,
};

function jpegSegment(name: string, marker: number, ...parts: readonly ArrayLike<number>[]): Bytes {
  const content = joined(...parts);
  if (content.length + 2 <= JPEG.longestSegment)
    return joined([0xff, marker], bigEndian(content.length + 2, 2), content);
  throw new AmbrotypeError(
    'unsupported',
    `a JPEG cannot hold ${content.length} bytes of ${name}: write another format`,
  );
}

function jfifSegment(resolution: Resolution): Bytes {
  const dots = resolution.map((each) => bigEndian(Math.round(each), 2));
  const [version, thumbnailSize] = [bigEndian(0x0102, 2), bigEndian(0, 2)];
  return jpegSegment('JFIF', JPEG.jfif, ascii('JFIF\0'), version, [JPEG.perInch], ...dots, thumbnailSize);
}

export function labelJpeg(file: Uint8Array, { exif, xmp, resolution }: Labels): Uint8Array {
  const block = exifBlock(exif, resolution);
  if (!block && !xmp) return file;
  const { startBytes } = JPEG;
  const oldJfifBytes = file[startBytes + 1] === JPEG.jfif ? 2 + viewOf(file).getUint16(startBytes + 2) : 0;
  return joined(
    file.subarray(0, startBytes),
    resolution && Math.max(...resolution) <= JPEG.mostDots ? jfifSegment(resolution) : [],
    block ? jpegSegment('EXIF', JPEG.metadata, ascii(EXIF_PREFIX), block) : [],
    xmp ? jpegSegment('XMP', JPEG.metadata, ascii(JPEG_XMP_PREFIX), xmp) : [],
    file.subarray(startBytes + oldJfifBytes),
  );
}

export function labelPng(file: Uint8Array, { exif, xmp, pngText = [], resolution }: Labels): Uint8Array {
  const old = [...chunksOf(file)].filter(({ type }) => type !== 'pHYs' && type !== 'eXIf');
  const [head, ...rest] = old.map(({ start, end }) => file.subarray(start, end));
  const chunks = [file.subarray(0, SIGNATURE_BYTES), head];
  if (resolution) {
    const dots = resolution.map((each) => bigEndian(Math.round((100 * each) / CM_PER_INCH), 4));
    chunks.push(pngChunk('pHYs', joined(...dots, [PNG.perMetre])));
  }
  const block = exif.directory.size > 0 && exifBlock(exif, resolution);
  if (block) chunks.push(pngChunk('eXIf', block));
  if (xmp) chunks.push(pngChunk('iTXt', joined(ascii(PNG.xmpPrefix), xmp)));
  return allJoined([...chunks, ...pngText, ...rest]);
}

function riffChunk(name: string, content: Uint8Array): Bytes {
  return joined(ascii(name), littleEndian(content.length, 4), evenly(content));
}

/** The flags of the extended form, which a file in one of the two simple forms lacks. */
function webpFlags(file: Uint8Array): number {
  if (hasText(file, WEBP.headerBytes, 'VP8X')) return file[WEBP.flagsAt];
  return hasText(file, WEBP.headerBytes, 'VP8L') ? file[WEBP.losslessAlphaAt] & WEBP.hasAlpha : 0;
}

export function labelWebp(file: Uint8Array, { exif, xmp, resolution, width, height }: Labels): Uint8Array {
  const block = exifBlock(exif, resolution);
  if (!block && !xmp) return file;
  const flags = littleEndian(webpFlags(file) | (block ? WEBP.hasExif : 0) | (xmp ? WEBP.hasXmp : 0), 4);
  const extension = riffChunk('VP8X', joined(flags, littleEndian(width - 1, 3), littleEndian(height - 1, 3)));
  const picture = file.subarray(hasText(file, WEBP.headerBytes, 'VP8X') ? WEBP.extensionEnd : WEBP.headerBytes);
  const metadata = [block ? riffChunk('EXIF', block) : [], xmp ? riffChunk('XMP ', xmp) : []];
  return riffChunk('RIFF', joined(ascii('WEBP'), extension, picture, ...metadata));
}

/** libtiff writes the directory after the pixels, so a new one can take its place. */
export function labelTiff(file: Uint8Array, { exif, xmp, resolution }: Labels): Uint8Array {
  const tiff = new Tiff(file);
  const { start, isLittleEndian } = tiff;
  const fields = new Map([...tiff.directoryAt(start).fields, ...exif.directory, ...resolutionFields(resolution)]);
  if (xmp) fields.set(TIFF_XMP_TAG, { type: TYPE.byte, bytes: xmp, isLittleEndian });
  const newHeader = header(isLittleEndian, start);
  return joined(newHeader, file.subarray(newHeader.length, start), writeDirectory(fields, isLittleEndian, start));
}
