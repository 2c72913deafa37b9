// The blocks that a GIF is made of.

import type { Size } from '../image/picture.js';
import { type Bytes, ascii, joined, littleEndian } from './bytes.js';

export interface GifBlock {
  readonly start: number;
  /** Past the file's own, if that is truncated. */
  readonly end: number;
}

export const GIF = { extension: 0x21, picture: 0x2c, graphicControl: 0xf9, trailer: 0x3b };
const SCREEN_BYTES = 13;
const SCREEN_FLAGS_AT = 10;
const HAS_PALETTE = 0x80;

export function paletteBits(flags: number): number {
  return flags & HAS_PALETTE ? (flags & 7) + 1 : 0;
}

function paletteBytes(flags: number): number {
  return flags & HAS_PALETTE ? 3 << paletteBits(flags) : 0;
}

/** The screen is the header, and the palette that frames share. */
export function screenBytes(bytes: Uint8Array): number {
  return SCREEN_BYTES + paletteBytes(bytes[SCREEN_FLAGS_AT]);
}

export function* gifBlocks(bytes: Uint8Array): Generator<GifBlock> {
  let at = screenBytes(bytes);
  while (bytes[at] === GIF.extension || bytes[at] === GIF.picture) {
    const start = at;
    at += bytes[at] === GIF.picture ? 11 + paletteBytes(bytes[at + 9]) : 2;
    while (bytes[at] > 0) at += bytes[at] + 1;
    yield { start, end: ++at };
  }
}

export function resizedScreen(bytes: Uint8Array, { width, height }: Size): Bytes {
  const size = joined(littleEndian(width, 2), littleEndian(height, 2));
  return joined(ascii('GIF89a'), size, bytes.subarray(SCREEN_FLAGS_AT, screenBytes(bytes)));
}

/** Says that the next picture stays, and that its index 0 is transparent. */
const CLEAR_CONTROL = [GIF.extension, GIF.graphicControl, 4, 0x05, 0, 0, 0, 0];
const ONE_PIXEL = [1, 0, 1, 0];
const OWN_PALETTE = [HAS_PALETTE, 0, 0, 0, 0, 0, 0];
const INDEX_0 = [2, 2, 0x44, 0x01, 0];

/** It changes nothing. It lies in the far corner, since decoders go by a first frame where they distrust the screen. */
export function emptyGifFrame({ width, height }: Size): Bytes {
  const corner = joined(littleEndian(width - 1, 2), littleEndian(height - 1, 2));
  return joined(CLEAR_CONTROL, [GIF.picture], corner, ONE_PIXEL, OWN_PALETTE, INDEX_0);
}
