// The chunks that a WebP is made of.

import type { Size } from '../image/picture.js';
import { type Bytes, ascii, evenly, joined, littleEndian, textAt, viewOf } from './bytes.js';
import type { Chunk } from './png-chunks.js';

export const WEBP_HEADER_BYTES = 12;
export const WEBP_FLAGS = { isAnimated: 0x02, hasXmp: 0x04, hasExif: 0x08, hasAlpha: 0x10, hasProfile: 0x20 };
/** A chunk's type and length. */
const FRAMING_BYTES = 8;

export function* webpChunks(bytes: Uint8Array): Generator<Chunk> {
  const view = viewOf(bytes);
  const fileEnd = Math.min(FRAMING_BYTES + view.getUint32(4, true), bytes.length);
  for (let start = WEBP_HEADER_BYTES; start + FRAMING_BYTES <= fileEnd;) {
    const length = view.getUint32(start + 4, true);
    const content = bytes.subarray(start + FRAMING_BYTES, start + FRAMING_BYTES + length);
    const end = start + FRAMING_BYTES + length + (length % 2);
    yield { type: textAt(bytes, start, 4), content, start, end };
    start = end;
  }
}

export function riffChunk(name: string, content: Uint8Array): Bytes {
  return joined(ascii(name), littleEndian(content.length, 4), evenly(content));
}

/** The chunk that starts a file of the extended form. */
export function webpExtension(flags: number, { width, height }: Size): Bytes {
  return riffChunk('VP8X', joined(littleEndian(flags, 4), littleEndian(width - 1, 3), littleEndian(height - 1, 3)));
}
