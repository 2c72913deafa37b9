// Takes an animated GIF or WebP apart, so that any run of its frames can be decoded as a file of its own.

import type { Size } from '../../image/picture.js';
import { allJoined, ascii, hasText, joined, viewOf } from '../bytes.js';
import { GIF, emptyGifFrame, gifBlocks, paletteBits, resizedScreen } from '../gif-blocks.js';
import { type WebpFrame, frameChunk, frameIn, riffChunk, webpChunks } from '../webp-chunks.js';
import type { Frames } from './frames.js';

/** A GIF's frames are told of as a WebP's are. */
export interface FramePart extends Pick<WebpFrame, 'area' | 'replaces' | 'isCleared'> {
  readonly chunks: readonly Uint8Array[];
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
    // One that is cut short would swallow the frame that is put after it.
    if (end > bytes.length) break;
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

const CLEAR_PIXEL = [0x2f, 0, 0, 0, 0x10, 0x07, 0x10, 0x11, 0x11, 0x88, 0x88, 0xfe, 0x07];
const WEBP_HEAD = ['VP8X', 'ICCP', 'ANIM'];

function webpParts(bytes: Uint8Array): FrameParts {
  const head: Uint8Array[] = [ascii('WEBP')];
  const frames: FramePart[] = [];
  let staysOpaque = true;
  for (const { type, content, start, end } of webpChunks(bytes)) {
    if (WEBP_HEAD.includes(type)) head.push(bytes.subarray(start, end));
    if (type !== 'ANMF') continue;
    const { area, replaces, isCleared, mayHaveAlpha } = frameIn(content);
    if (isCleared || (frames.length > 0 && replaces && mayHaveAlpha)) staysOpaque = false;
    frames.push({ chunks: [bytes.subarray(start, end)], area, replaces, isCleared });
  }
  const empty = frameChunk({ width: 1, height: 1, delay: 0, replaces: false }, riffChunk('VP8L', joined(CLEAR_PIXEL)));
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
