// Names a file's format from its first bytes, and says why a file cannot be read.

import { AmbrotypeError } from '../../errors.js';
import { textAt } from '../bytes.js';
import type { EncodedFile } from './opened.js';

export const CAMERA_RAW = 'camera raw';
/** The warnings after which a decoder makes up pixels. The others are about oddities that change none. */
export const LOST_PIXELS = /premature|not enough|bad (huffman|arithmetic|code)|instead of RST/i;

/* eslint-disable no-control-regex -- Signatures are binary. */
const SIGNATURES: readonly (readonly [string, RegExp])[] = [
  ['JPEG', /^\xff\xd8\xff/],
  ['PNG', /^\x89PNG/],
  ['GIF', /^GIF8/],
  ['WebP', /^RIFF.{4}WEBP/s],
  // Canon's CR2 and CR3, Olympus, Panasonic, Fujifilm, Sigma and Minolta. The others look like TIFF.
  [CAMERA_RAW, /^(II\*\0.{4}CR\x02|.{4}ftypcrx |IIR[OS]|MMOR|IIU\0|FUJIFILM|FOVb|\0MRM)/s],
  ['TIFF', /^(II[*+]\0|MM\0[*+])/],
  ['AVIF', /^.{4}ftyp.{0,32}avi[fs]/s],
  ['HEIC', /^.{4}ftyp(hei[cxms]|hev[cx]|m[is]f1)/s],
  ['JPEG XL', /^(\xff\n|\0\0\0\fJXL )/],
  ['JPEG 2000', /^\0\0\0\fjP /],
  ['BMP', /^BM.{0,20}\0\0\0/s],
  ['Photoshop', /^8BPS/],
  ['OpenEXR (float, HDR)', /^v\/1\x01/],
  ['Radiance HDR', /^#\?(RADIANCE|RGBE)/],
  ['PFM (float)', /^P[Ff]\s/],
  ['PDF', /^%PDF/],
  ['HTML', /^(\xef\xbb\xbf)?\s*<(!doctype html|html)[\s>]/i],
  ['SVG', /^(\xef\xbb\xbf|[ \t\r\n])*(<[?!].*)?<(\w+:)?svg[\s>]/s],
];
/* eslint-enable */
/** The first is enough for nearly every file, but an SVG may open with a long comment. */
const SIGNATURE_BYTES = [64, 16384];
const LONGEST_COMPLAINT = 200;

export function sniffFormat(bytes: Uint8Array): string | undefined {
  for (const length of SIGNATURE_BYTES) {
    const start = textAt(bytes, 0, length);
    const found = SIGNATURES.find(([, signature]) => signature.test(start));
    if (found) return found[0];
  }
  return undefined;
}

/** The first line of what a parser says, without what libvips and librsvg put before it. */
function complaintOf({ message }: Error): string {
  const [line] = message.split('\n');
  return line
    .replace(/^.*Error domain \d+ code \d+ on (line \d+ column \d+) of data/, '$1')
    .slice(0, LONGEST_COMPLAINT);
}

export function damaged(name: string, format: string, cause?: unknown): AmbrotypeError {
  // An SVG is text, which can be mended by one who knows where.
  const detail = format === 'SVG' && cause instanceof Error ? `: ${complaintOf(cause)}` : '';
  return new AmbrotypeError('format', `${name} is a truncated or damaged ${format} file${detail}`, { cause });
}

/** `kind` is a phrase such as 'a lossless JPEG'. */
export function unreadableKind(name: string, kind: string, cause?: unknown): AmbrotypeError {
  return new AmbrotypeError('format', `${name} is ${kind}, which this platform cannot read`, { cause });
}

/** Says why a decoder that reads the formats `readable` gave up. */
export function undecodable(
  { name, bytes, header: { format, rareKind } }: EncodedFile,
  readable: readonly string[],
  cause?: unknown,
): AmbrotypeError {
  if (bytes.length === 0) return new AmbrotypeError('format', `${name} is empty`);
  if (!format) return new AmbrotypeError('format', `${name} is not an image, or not in a known format`, { cause });
  if (!readable.includes(format)) return unreadableKind(name, `in the ${format} format`, cause);
  return rareKind ? unreadableKind(name, rareKind, cause) : damaged(name, format, cause);
}
