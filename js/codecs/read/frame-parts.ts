// Takes an animated GIF or WebP apart, so that any run of its frames can be decoded as a file of its own.

import type { Rectangle } from '../../buffers/pixel-buffer.js';
import type { Size } from '../../image/picture.js';
import { allJoined, ascii, hasText, joined, viewOf } from '../bytes.js';
import { GIF, emptyGifFrame, gifBlocks, paletteBits, resizedScreen } from '../gif-blocks.js';
import { WEBP_FLAGS, riffChunk, webpChunks } from '../webp-chunks.js';
import type { Frames } from './frames.js';

export interface FramePart {
  readonly chunks: readonly Uint8Array[];
  readonly area: Rectangle;
  /** Whether it takes the place of what is in its area, and is not laid over that. */
  readonly replaces: boolean;
  /** Whether its area is cleared once it has been shown. */
  readonly isCleared: boolean;
}

export interface FrameParts extends Pick<Frames, 'staysOpaque' | 'palette'> {
  readonly frames: readonly FramePart[];
  /** How many empty frames `fileOf` puts first. */
  readonly lead: number;
  /** These frames, and then an empty one, which shows what they leave for the next. */
  fileOf(frames: readonly FramePart[]): Uint8Array;
}

const chunksOf = (frames: readonly FramePart[]): Uint8Array[] => frames.flatMap(({ chunks }) => chunks);

const DISPOSAL = { clear: 2, restore: 3 };
const FULL_PALETTE_BITS = 8;

function gifParts(bytes: Uint8Array, size: Size): FrameParts {
  const view = viewOf(bytes);
  const frames: FramePart[] = [];
  let [staysOpaque, sharesPalette] = [true, paletteBits(bytes[10]) === FULL_PALETTE_BITS];
  let control = bytes.subarray(0, 0);
  for (const { start, end } of gifBlocks(bytes)) {
    if (bytes[start] === GIF.extension) {
      if (bytes[start + 1] === GIF.graphicControl) control = bytes.subarray(start, end);
      continue;
    }
    const [left, top, width, height] = [1, 3, 5, 7].map((at) => view.getUint16(start + at, true));
    const disposal = ((control.at(3) ?? 0) >> 2) & 7;
    const isCleared = disposal === DISPOSAL.clear;
    // What is restored after the first frame is the empty canvas.
    if (isCleared || (frames.length === 0 && disposal >= DISPOSAL.restore)) staysOpaque = false;
    if (paletteBits(bytes[start + 9]) > 0) sharesPalette = false;
    const chunks = [control, bytes.subarray(start, end)];
    frames.push({ chunks, area: { left, top, width, height }, replaces: false, isCleared });
    control = bytes.subarray(0, 0);
  }
  const [screen, empty] = [resizedScreen(bytes, size), emptyGifFrame(size)];
  return {
    frames,
    staysOpaque,
    palette: sharesPalette ? screen.subarray(-(3 << FULL_PALETTE_BITS)) : undefined,
    lead: 1,
    fileOf: (some) => allJoined([screen, empty, ...chunksOf(some), empty, [GIF.trailer]]),
  };
}

const FRAME = { flagsAt: 15, headerBytes: 16, isCleared: 1, replaces: 2 };
/** Past the picture's type, length and size. */
const LOSSLESS_FLAGS_AT = FRAME.headerBytes + 12;
const CLEAR_PIXEL = [0x2f, 0, 0, 0, 0x10, 0x07, 0x10, 0x11, 0x11, 0x88, 0x88, 0xfe, 0x07];
const WEBP_HEAD = ['VP8X', 'ICCP', 'ANIM'];

function mayHaveAlpha(frame: Uint8Array): boolean {
  if (hasText(frame, FRAME.headerBytes, 'VP8L')) return (frame[LOSSLESS_FLAGS_AT] & WEBP_FLAGS.hasAlpha) !== 0;
  return !hasText(frame, FRAME.headerBytes, 'VP8 ');
}

function webpParts(bytes: Uint8Array): FrameParts {
  const head: Uint8Array[] = [ascii('WEBP')];
  const frames: FramePart[] = [];
  let staysOpaque = true;
  for (const { type, content, start, end } of webpChunks(bytes)) {
    if (WEBP_HEAD.includes(type)) head.push(bytes.subarray(start, end));
    if (type !== 'ANMF') continue;
    const [x, y, across, down] = [0, 3, 6, 9].map(
      (at) => content[at] | (content[at + 1] << 8) | (content[at + 2] << 16),
    );
    const area = { left: 2 * x, top: 2 * y, width: across + 1, height: down + 1 };
    const [isCleared, replaces] = [FRAME.isCleared, FRAME.replaces].map(
      (flag) => (content[FRAME.flagsAt] & flag) !== 0,
    );
    if (isCleared || (frames.length > 0 && replaces && mayHaveAlpha(content))) staysOpaque = false;
    frames.push({ chunks: [bytes.subarray(start, end)], area, replaces, isCleared });
  }
  const empty = riffChunk('ANMF', joined(new Uint8Array(FRAME.headerBytes), riffChunk('VP8L', joined(CLEAR_PIXEL))));
  return {
    frames,
    staysOpaque,
    lead: 0,
    fileOf: (some) => riffChunk('RIFF', allJoined([...head, ...chunksOf(some), empty])),
  };
}

/** Takes a whole file, and the size that its decoder gives. */
export function framePartsOf(bytes: Uint8Array, size: Size): FrameParts {
  return hasText(bytes, 0, 'GIF') ? gifParts(bytes, size) : webpParts(bytes);
}
