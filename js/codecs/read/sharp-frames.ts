// Reads an animation with sharp, which gives the frames of a file as one tall picture. It reaches a frame only by
// decoding all before it. So a long animation is cut into short files, each of which is laid over what came before.

import type { Metadata } from 'sharp';
import type { PixelBuffer, Rectangle } from '../../buffers/pixel-buffer.js';
import { compile } from '../../compile.js';
import { isOpaqueFrame } from '../../image/opacity.js';
import type { Size } from '../../image/picture.js';
import { discard } from '../discard.js';
import { type FrameParts, framePartsOf } from './frame-parts.js';
import type { Frames, TimedFrame } from './frames.js';
import { interleaved } from './opened.js';

type Pixels = PixelBuffer<'u8'>;
/** Takes a file, and how many frames it has. */
type Decode = (bytes: Uint8Array, count: number) => Promise<Pixels>;

const RGBA = 4;
const OPAQUE_BLACK = 0xff000000;
const MOST_KEPT_BYTES = 32 << 20;
const RUN_BYTES = 8 << 20;
/** A run also decodes one or two empty frames. */
const SHORTEST_RUN = 4;
/** While one run is edited, so many more are being decoded on other threads. */
const RUNS_AHEAD = 2;

const LAY_OVER = `
  import "blend"
  input  over: u8[w, h, 4]
  input  under: u8[w, h, 4]
  output out: u8[w, h, 4]
  let laid = bytes_over(under, over)
  out(x, y, c) = laid(x, y, c)`;

function pageOf({ data, channels }: Pixels, { width, height }: Size, page: number): Pixels {
  const length = width * height * channels;
  return interleaved('u8', data.subarray(page * length, (page + 1) * length), [width, height, channels]);
}

/** What earlier runs have left, as far as it still shows. */
class Backdrop {
  #pixels: Pixels | undefined;

  /** sharp shows a file without transparency over black. */
  constructor({ width, height, channels }: Metadata) {
    if (channels === RGBA) return;
    const black = new Uint32Array(width * height).fill(OPAQUE_BLACK);
    this.#pixels = interleaved('u8', new Uint8Array(black.buffer), [width, height, RGBA]);
  }

  clear({ left, top, width, height }: Rectangle): void {
    const pixels = this.#pixels;
    if (!pixels) return;
    const [right, bottom] = [Math.min(left + width, pixels.width), Math.min(top + height, pixels.height)];
    if (left + top === 0 && right === pixels.width && bottom === pixels.height) {
      this.#pixels = undefined;
      return;
    }
    for (let row = top * pixels.width; row < bottom * pixels.width; row += pixels.width) {
      pixels.data.fill(0, RGBA * (row + left), RGBA * (row + right));
    }
  }

  /** Changes the frame. */
  async showThrough(frame: Pixels): Promise<Pixels> {
    const under = this.#pixels;
    if (under && !isOpaqueFrame(frame)) await (await compile(LAY_OVER)).run({ over: frame, under, out: frame });
    return frame;
  }

  async take(frame: Pixels): Promise<void> {
    const { data, shape } = await this.showThrough(frame);
    this.#pixels = interleaved('u8', new Uint8Array(data), shape);
  }
}

async function* readInRuns(metadata: Metadata, parts: FrameParts, decode: Decode): AsyncGenerator<TimedFrame, void> {
  const { width, height, delay = [] } = metadata;
  const { frames, lead } = parts;
  const runLength = Math.max(Math.floor(RUN_BYTES / (width * height * RGBA)), SHORTEST_RUN);
  const coming: Promise<Pixels>[] = [];
  const start = (first: number): void => {
    const some = frames.slice(first, first + runLength);
    if (some.length === 0) return;
    const run = decode(parts.fileOf(some), lead + some.length + 1);
    // It is reported when its turn comes, if that does.
    run.catch(() => undefined);
    coming.push(run);
  };
  for (let ahead = 0; ahead < RUNS_AHEAD; ahead++) start(ahead * runLength);

  const backdrop = new Backdrop(metadata);
  for (let first = 0, next = coming.shift(); next; first += runLength, next = coming.shift()) {
    const run = await next;
    start(first + RUNS_AHEAD * runLength);
    const some = frames.slice(first, first + runLength);
    for (const [index, { area, replaces, isCleared }] of some.entries()) {
      if (replaces) backdrop.clear(area);
      const pixels = await backdrop.showThrough(pageOf(run, metadata, lead + index));
      yield { pixels, delay: delay[first + index] ?? 0 };
      if (isCleared) backdrop.clear(area);
    }
    await backdrop.take(pageOf(run, metadata, lead + some.length));
    await discard(run);
  }
}

export function sharpFrames(bytes: Uint8Array, metadata: Metadata, decode: Decode): Frames {
  const { width, height, pages: count = 1, delay = [], loop = 0 } = metadata;
  const parts = framePartsOf(bytes, metadata);
  const facts = { loop, staysOpaque: parts.staysOpaque, palette: parts.palette };
  if (count * width * height * RGBA > MOST_KEPT_BYTES) {
    return { ...facts, count: parts.frames.length, areKept: false, read: () => readInRuns(metadata, parts, decode) };
  }
  let kept: Promise<Pixels> | undefined;
  async function* read(): AsyncGenerator<TimedFrame, void> {
    const all = await (kept ??= decode(bytes, count));
    for (let page = 0; page < count; page++) yield { pixels: pageOf(all, metadata, page), delay: delay[page] ?? 0 };
  }
  return { ...facts, count, areKept: true, read };
}
