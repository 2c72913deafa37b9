import { ADOBE_RGB } from '../../../image/colour-spaces.js';
import { allJoined, hasText, viewOf } from '../../bytes.js';
import { PHOTOSHOP_PREFIX } from '../../iptc.js';
import { resolutionIn } from '../../resolution.js';
import { EXIF_PREFIX, JPEG_XMP_PREFIX } from '../../tiff.js';
import type { Details } from './details.js';
import { exifFacts } from './exif.js';
import type { Header } from './header.js';

interface Segment {
  readonly marker: number;
  readonly content: Uint8Array;
}

const MARK = 0xff;
const [FIRST_RESTART, START, END, SCAN, APP0, APP1, APP2] = [0xd0, 0xd8, 0xd9, 0xda, 0xe0, 0xe1, 0xe2];
const [BASELINE, PROGRESSIVE, FIRST_ARITHMETIC, LAST_FRAME] = [0xc0, 0xc2, 0xc9, 0xcf];
const APP13 = 0xed;
const TABLES = [0xc4, 0xcc];
const PROFILE_PREFIX = 'ICC_PROFILE\0';

export const JPEG_END = Uint8Array.of(MARK, END);

/** Up to the end of the first picture. Coded data and stray bytes between segments are passed over. */
function* segmentsOf(bytes: Uint8Array): Generator<Segment> {
  for (let at = bytes.indexOf(MARK); at >= 0 && at + 1 < bytes.length; at = bytes.indexOf(MARK, at + 1)) {
    const marker = bytes[at + 1];
    if (marker < BASELINE || marker === MARK || (marker >= FIRST_RESTART && marker <= START)) continue;
    const hasLength = marker !== END && at + 4 <= bytes.length;
    const length = hasLength ? viewOf(bytes).getUint16(at + 2) : 0;
    yield { marker, content: bytes.subarray(at + 4, at + 2 + length) };
    if (marker === END) return;
    at += 1 + length;
  }
}

function rareKindOf({ marker, content }: Segment): string | undefined {
  const [bits] = content;
  if (marker >= FIRST_ARITHMETIC) return 'an arithmetic-coded JPEG';
  if (marker > PROGRESSIVE) return 'a lossless or hierarchical JPEG';
  if (viewOf(content).getUint16(1) === 0) return 'a JPEG that tells its height only at its end';
  return bits === 12 ? 'a 12-bit JPEG' : undefined;
}

function resolutionOf(jfif: Uint8Array | undefined): Header['resolution'] {
  if (!jfif || jfif.length < 12) return undefined;
  // JFIF counts the same units from 0.
  return resolutionIn(jfif[7] + 1, viewOf(jfif).getUint16(8), viewOf(jfif).getUint16(10));
}

/** Each piece starts with its number, and the count of pieces. */
function profileOf(pieces: readonly Uint8Array[]): Uint8Array | undefined {
  if (pieces.length === 0) return undefined;
  const numbered = pieces.map((piece) => piece.subarray(PROFILE_PREFIX.length));
  return allJoined(numbered.sort((a, b) => a[0] - b[0]).map((piece) => piece.subarray(2)));
}

/** Each piece repeats the prefix. */
function iptcOf(pieces: readonly Uint8Array[]): Uint8Array | undefined {
  if (pieces.length === 0) return undefined;
  return allJoined(pieces.map((piece, index) => piece.subarray(index > 0 ? PHOTOSHOP_PREFIX.length : 0)));
}

function detailsOf({ marker, content }: Segment): Details {
  const [bits, , , , , channels, , lumaSampling, , , chromaSampling] = content;
  // libvips calls every kind of subsampling 4:2:0.
  const sampling = channels > 1 && lumaSampling !== chromaSampling ? '4:2:0' : '4:4:4';
  return {
    model: channels === 1 ? 'grey' : channels === 4 ? 'cmyk' : 'rgb',
    hasAlpha: false,
    bits,
    isProgressive: marker === PROGRESSIVE,
    chromaSubsampling: channels === 4 ? `${sampling}:4` : sampling,
  };
}

export async function jpegHeader(bytes: Uint8Array): Promise<Header> {
  let frame: Segment | undefined;
  let jfif: Uint8Array | undefined;
  let exifBlock: Uint8Array | undefined;
  let xmp: Uint8Array | undefined;
  const profilePieces: Uint8Array[] = [];
  const iptcPieces: Uint8Array[] = [];
  let hasScan = false;
  let hasEnd = JPEG_END.every((byte, index) => bytes.at(index - JPEG_END.length) === byte);
  for (const segment of segmentsOf(bytes)) {
    const { marker, content } = segment;
    const startsWith = (prefix: string): boolean => hasText(content, 0, prefix);
    if (marker <= LAST_FRAME && !TABLES.includes(marker)) frame ??= segment;
    else if (marker === APP0 && startsWith('JFIF')) jfif ??= content;
    else if (marker === APP1 && startsWith(EXIF_PREFIX)) exifBlock ??= content;
    else if (marker === APP2 && startsWith(PROFILE_PREFIX)) profilePieces.push(content);
    else if (marker === APP1 && startsWith(JPEG_XMP_PREFIX)) xmp ??= content.subarray(JPEG_XMP_PREFIX.length);
    else if (marker === APP13 && startsWith(PHOTOSHOP_PREFIX)) iptcPieces.push(content);
    else if (marker === SCAN) hasScan = true;
    else if (marker === END) hasEnd = true;
    if (hasScan && hasEnd) break;
  }
  if (!frame || !hasScan) return { isTruncated: true };

  const view = viewOf(frame.content);
  const channels = view.getUint8(5);
  const { exif, orientation, resolution, isAdobeRgb } = await exifFacts(exifBlock);
  const profile = profileOf(profilePieces);
  // Nothing but the last marker says that a progressive picture has all its scans.
  const isProgressive = frame.marker === PROGRESSIVE;
  return {
    width: view.getUint16(3),
    height: view.getUint16(1),
    sizeOffset: frame.content.byteOffset - bytes.byteOffset + 1,
    isOpaque: true,
    isGrey: channels === 1,
    isTruncated: !hasEnd && isProgressive,
    lacksEnd: !hasEnd && !isProgressive,
    rareKind: rareKindOf(frame),
    details: { ...detailsOf(frame), orientation },
    exif,
    xmp,
    iptc: iptcOf(iptcPieces),
    resolution: resolution ?? resolutionOf(jfif),
    profile,
    colourSpace: isAdobeRgb && !profile && channels === 3 ? ADOBE_RGB : undefined,
  };
}
