// The chunks that a PNG is made of.

import { type Bytes, ascii, bigEndian, joined, textAt, viewOf } from './bytes.js';

export interface Chunk {
  readonly type: string;
  readonly content: Uint8Array;
  /** Where it starts and ends in the file, with its length, type and checksum. */
  readonly start: number;
  readonly end: number;
}

export const SIGNATURE_BYTES = 8;
export const FRAMING_BYTES = 12;

export function* chunksOf(bytes: Uint8Array): Generator<Chunk> {
  const view = viewOf(bytes);
  for (let start = SIGNATURE_BYTES; start + FRAMING_BYTES <= bytes.length;) {
    const end = start + FRAMING_BYTES + view.getUint32(start);
    const type = textAt(bytes, start + 4, 4);
    yield { type, content: bytes.subarray(start + 8, end - 4), start, end };
    if (type === 'IEND') return;
    start = end;
  }
}

const CRC_TABLE = Int32Array.from({ length: 256 }, (_, byte) => {
  let crc = byte;
  for (let bit = 0; bit < 8; bit++) crc = (crc >>> 1) ^ (crc & 1 ? 0xedb88320 : 0);
  return crc;
});

/** Browsers have none, and Node has one only from 20.15. */
function crc32(bytes: Uint8Array): number {
  let crc = ~0;
  // An iterator takes several times as long.
  for (let at = 0; at < bytes.length; at++) crc = (crc >>> 8) ^ CRC_TABLE[(crc ^ bytes[at]) & 0xff];
  return ~crc >>> 0;
}

export function hasRightChecksum(bytes: Uint8Array, { start, end }: Chunk): boolean {
  return crc32(bytes.subarray(start + 4, end - 4)) === viewOf(bytes).getUint32(end - 4);
}

export function pngChunk(name: string, content: Uint8Array): Bytes {
  const body = joined(ascii(name), content);
  return joined(bigEndian(content.length, 4), body, bigEndian(crc32(body), 4));
}

export const END_CHUNK = pngChunk('IEND', new Uint8Array());
