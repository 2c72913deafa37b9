// Puts metadata into an encoded file. Browsers' encoders take none, and libvips adds claims of its own to what it is
// given, such as a resolution of 25.4 dots an inch.

import { AmbrotypeError } from '../../errors.js';
import type { Size } from '../../image/picture.js';
import { type Bytes, allJoined, ascii, bigEndian, joined, viewOf } from '../bytes.js';
import { type Dataset, iptcRecords, photoshopBlock } from '../iptc.js';
import { SIGNATURE_BYTES, chunksOf, pngChunk } from '../png-chunks.js';
import { CM_PER_INCH, type Resolution } from '../resolution.js';
import { EXIF_PREFIX, JPEG_XMP_PREFIX, TIFF_BLOCKS, TYPE, Tiff } from '../tiff.js';
import { WEBP_FLAGS, riffChunk, webpChunks, webpExtension, webpFlags } from '../webp-chunks.js';
import { header, writeDirectory } from './directories.js';
import { type Exif, exifBlock, resolutionFields } from './exif.js';
import type { Profile } from './p3-profile.js';

export interface Labels extends Size {
  readonly exif: Exif;
  readonly xmp?: Uint8Array;
  /** A format with no place for them has them in `xmp`. */
  readonly iptc: readonly Dataset[];
  readonly pngText?: readonly Uint8Array[];
  readonly resolution?: Resolution;
  /** For a TIFF. */
  readonly resolutionUnit?: 'inch' | 'cm';
  /** It takes the place of whatever the encoder says of the colours. */
  readonly profile?: Profile;
}

const JPEG = { startBytes: 2, jfif: 0xe0, metadata: 0xe1, longestSegment: 0xffff, mostDots: 0xffff, perInch: 1 };
const JPEG_APPLICATION = { first: 0xe0, profile: 0xe2, iptc: 0xed, last: 0xef };
/** It is the first part of one. */
const JPEG_PROFILE_PREFIX = 'ICC_PROFILE\0\x01\x01';
/** After the keyword: no compression, no language and no translation. */
const PNG = { perMetre: 1, xmpPrefix: 'XML:com.adobe.xmp\0\0\0\0\0', profilePrefix: 'Display P3\0\0' };
const PNG_COLOUR_CHUNKS = ['cICP', 'iCCP', 'sRGB', 'gAMA', 'cHRM'];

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

/** Where the segments of the encoder's own claims end. */
function jpegTablesStart(file: Uint8Array): number {
  let at = JPEG.startBytes;
  while (file[at + 1] >= JPEG_APPLICATION.first && file[at + 1] <= JPEG_APPLICATION.last) {
    at += 2 + viewOf(file).getUint16(at + 2);
  }
  return at;
}

export function labelJpeg(file: Uint8Array, { exif, xmp, iptc, resolution, profile }: Labels): Uint8Array {
  const block = exifBlock(exif, resolution);
  if (!block && !xmp && !profile && iptc.length === 0) return file;
  return joined(
    file.subarray(0, JPEG.startBytes),
    resolution && Math.max(...resolution) <= JPEG.mostDots ? jfifSegment(resolution) : [],
    block ? jpegSegment('EXIF', JPEG.metadata, ascii(EXIF_PREFIX), block) : [],
    xmp ? jpegSegment('XMP', JPEG.metadata, ascii(JPEG_XMP_PREFIX), xmp) : [],
    profile ? jpegSegment('ICC', JPEG_APPLICATION.profile, ascii(JPEG_PROFILE_PREFIX), profile.bytes) : [],
    iptc.length > 0 ? jpegSegment('IPTC', JPEG_APPLICATION.iptc, photoshopBlock(iptc)) : [],
    file.subarray(jpegTablesStart(file)),
  );
}

export function labelPng(file: Uint8Array, { exif, xmp, pngText = [], resolution, profile }: Labels): Uint8Array {
  const replaced = ['pHYs', 'eXIf', ...(profile ? PNG_COLOUR_CHUNKS : [])];
  const old = [...chunksOf(file)].filter(({ type }) => !replaced.includes(type));
  const [head, ...rest] = old.map(({ start, end }) => file.subarray(start, end));
  const chunks = [file.subarray(0, SIGNATURE_BYTES), head];
  if (profile) chunks.push(pngChunk('iCCP', joined(ascii(PNG.profilePrefix), profile.deflated)));
  if (resolution) {
    const dots = resolution.map((each) => bigEndian(Math.round((100 * each) / CM_PER_INCH), 4));
    chunks.push(pngChunk('pHYs', joined(...dots, [PNG.perMetre])));
  }
  const block = exif.directory.size > 0 && exifBlock(exif, resolution);
  if (block) chunks.push(pngChunk('eXIf', block));
  if (xmp) chunks.push(pngChunk('iTXt', joined(ascii(PNG.xmpPrefix), xmp)));
  return allJoined([...chunks, ...pngText, ...rest]);
}

export function labelWebp(file: Uint8Array, labels: Labels): Uint8Array {
  const { exif, xmp, resolution, profile } = labels;
  const block = exifBlock(exif, resolution);
  if (!block && !xmp && !profile) return file;
  const { hasExif, hasXmp, hasProfile } = WEBP_FLAGS;
  const flags = webpFlags(file) | (block ? hasExif : 0) | (xmp ? hasXmp : 0) | (profile ? hasProfile : 0);
  const replaced = profile ? ['VP8X', 'ICCP'] : ['VP8X'];
  const picture = [...webpChunks(file)].filter(({ type }) => !replaced.includes(type));
  const parts = [
    ascii('WEBP'),
    webpExtension(flags, labels),
    profile ? riffChunk('ICCP', profile.bytes) : [],
    ...picture.map(({ start, end }) => file.subarray(start, end)),
    block ? riffChunk('EXIF', block) : [],
    xmp ? riffChunk('XMP ', xmp) : [],
  ];
  return riffChunk('RIFF', allJoined(parts));
}

/** libtiff writes the directory after the pixels, so a new one can take its place. */
export function labelTiff(
  file: Uint8Array,
  { exif, xmp, iptc, resolution, resolutionUnit, profile }: Labels,
): Uint8Array {
  const tiff = new Tiff(file);
  const { start, isLittleEndian } = tiff;
  const fields = new Map([
    ...tiff.directoryAt(start).fields,
    ...exif.directory,
    ...resolutionFields(resolution, resolutionUnit),
  ]);
  if (xmp) fields.set(TIFF_BLOCKS.xmp, { type: TYPE.byte, bytes: xmp, isLittleEndian });
  if (iptc.length > 0) fields.set(TIFF_BLOCKS.iptc, { type: TYPE.undefined, bytes: iptcRecords(iptc), isLittleEndian });
  if (profile) fields.set(TIFF_BLOCKS.profile, { type: TYPE.undefined, bytes: profile.bytes, isLittleEndian });
  const newHeader = header(isLittleEndian, start);
  return joined(newHeader, file.subarray(newHeader.length, start), writeDirectory(fields, isLittleEndian, start));
}
