// The chunks that a WebP is made of.

import type { Rectangle } from '../buffers/pixel-buffer.js';
import type { Size } from '../image/picture.js';
import { type Bytes, ascii, evenly, hasText, joined, littleEndian, textAt, viewOf } from './bytes.js';
import type { Chunk } from './png-chunks.js';

export interface WebpFrame {
  readonly area: Rectangle;
  /** In milliseconds. */
  readonly delay: number;
  /** Whether it takes the place of what is in its area, and is not laid over that. */
  readonly replaces: boolean;
  /** Whether its area is cleared once it has been shown. */
  readonly isCleared: boolean;
  readonly mayHaveAlpha: boolean;
}

export const WEBP_HEADER_BYTES = 12;
export const WEBP_FLAGS = { isAnimated: 0x02, hasXmp: 0x04, hasExif: 0x08, hasAlpha: 0x10, hasProfile: 0x20 };
/** A chunk's type and length. */
const FRAMING_BYTES = 8;
/** In a lossless picture's chunk, the bit for alpha is where the flags have it. */
const LOSSLESS_ALPHA_AT = FRAMING_BYTES + 4;
const FRAME = { flagsAt: 15, isCleared: 1, replaces: 2 };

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

/** The flags of the extended form. Of the two simple forms, only the lossless one can have any: that of alpha. */
export function webpFlags(file: Uint8Array): number {
  const first = file.subarray(WEBP_HEADER_BYTES);
  return hasText(first, 0, 'VP8X') ? first[FRAMING_BYTES] : losslessFlags(first);
}

function losslessFlags(chunk: Uint8Array): number {
  return hasText(chunk, 0, 'VP8L') ? chunk[LOSSLESS_ALPHA_AT] & WEBP_FLAGS.hasAlpha : 0;
}

/** Takes the content of a chunk `ANMF`. */
export function frameIn(content: Uint8Array): WebpFrame {
  const [x, y, across, down, delay] = [0, 3, 6, 9, 12].map(
    (at) => content[at] | (content[at + 1] << 8) | (content[at + 2] << 16),
  );
  const flags = content[FRAME.flagsAt];
  const picture = content.subarray(FRAME.flagsAt + 1);
  return {
    area: { left: 2 * x, top: 2 * y, width: across + 1, height: down + 1 },
    delay,
    replaces: (flags & FRAME.replaces) !== 0,
    isCleared: (flags & FRAME.isCleared) !== 0,
    mayHaveAlpha: hasText(picture, 0, 'VP8L') ? losslessFlags(picture) !== 0 : !hasText(picture, 0, 'VP8 '),
  };
}

/** A frame in the top left corner, which stays once it has been shown. `picture` is the chunks of a still. */
export function frameChunk(
  { width, height, delay, replaces }: Size & Pick<WebpFrame, 'delay' | 'replaces'>,
  ...picture: readonly Uint8Array[]
): Bytes {
  const fields = [0, 0, width - 1, height - 1, delay].map((value) => littleEndian(value, 3));
  return riffChunk('ANMF', joined(...fields, [replaces ? FRAME.replaces : 0], ...picture));
}
