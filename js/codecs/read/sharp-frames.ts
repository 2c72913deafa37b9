// Reads an animation with sharp, which gives a run of frames as one tall picture.

import type { Metadata } from 'sharp';
import type { PixelBuffer } from '../../buffers/pixel-buffer.js';
import { discard } from '../discard.js';
import type { Frames } from './frames.js';
import { type Depth, interleaved } from './opened.js';

type ReadPages = (page: number, pages: number) => Promise<PixelBuffer<Depth>>;

const SHORTEST_RUN_BYTES = 32 << 20;
/**
 * sharp reaches a frame by decoding all before it, at 0.6 of their cost as measured on GIF and WebP. With runs of a
 * fixed length the time would be quadratic. With this many it is under twice that of one.
 */
const MOST_RUNS = 4;

export function sharpFrames(metadata: Metadata, readPages: ReadPages): Frames {
  const { width, height, channels, pages: count = 1, delay = [], loop = 0 } = metadata;
  const runs = Math.min(Math.ceil((count * width * height * channels) / SHORTEST_RUN_BYTES), MOST_RUNS);
  const runLength = Math.ceil(count / runs);
  const areKept = runs === 1;
  let kept: Promise<PixelBuffer<Depth>> | undefined;
  return {
    count,
    loop,
    areKept,
    async *read() {
      for (let first = 0; first < count; first += runLength) {
        const pages = Math.min(runLength, count - first);
        const run = await (areKept ? (kept ??= readPages(first, pages)) : readPages(first, pages));
        const length = run.data.length / pages;
        for (let page = 0; page < pages; page++) {
          const data = run.data.subarray(page * length, (page + 1) * length);
          yield { pixels: interleaved(run.type, data, [width, height, run.channels]), delay: delay[first + page] ?? 0 };
        }
        if (!areKept) await discard(run);
      }
    },
  };
}
