// Makes an animated WebP of still ones, which are all that a browser's encoder gives.

import type { PixelBuffer } from '../../buffers/pixel-buffer.js';
import { allJoined, ascii, joined, littleEndian } from '../bytes.js';
import { interleaved } from '../read/opened.js';
import { WEBP_FLAGS, frameChunk, riffChunk, webpChunks, webpExtension } from '../webp-chunks.js';
import type { Timing } from './animation.js';

const PICTURE_CHUNKS = ['ALPH', 'VP8 ', 'VP8L'];
const CLEAR_BACKGROUND = [0, 0, 0, 0];
/** Browsers show a shorter frame of a GIF for 100 ms, and libvips writes it so. */
const SHORTEST_DELAY = 11;
const DELAY_OF_TOO_SHORT = 100;

export async function encodeAnimatedWebp(
  strip: PixelBuffer<'u8'>,
  { delay, loop }: Timing,
  encodeStill: (frame: PixelBuffer) => Promise<Uint8Array>,
): Promise<Uint8Array> {
  const { width, channels } = strip;
  const [height, length] = [strip.height / delay.length, strip.data.length / delay.length];
  const parts = [
    ascii('WEBP'),
    webpExtension(WEBP_FLAGS.isAnimated | WEBP_FLAGS.hasAlpha, { width, height }),
    riffChunk('ANIM', joined(CLEAR_BACKGROUND, littleEndian(loop, 2))),
  ];
  for (const [index, milliseconds] of delay.entries()) {
    const data = strip.data.subarray(index * length, (index + 1) * length);
    const still = await encodeStill(interleaved('u8', data, [width, height, channels]));
    const picture = [...webpChunks(still)].filter(({ type }) => PICTURE_CHUNKS.includes(type));
    const duration = milliseconds < SHORTEST_DELAY ? DELAY_OF_TOO_SHORT : milliseconds;
    const chunks = picture.map(({ start, end }) => still.subarray(start, end));
    parts.push(frameChunk({ width, height, delay: duration, replaces: true }, ...chunks));
  }
  return riffChunk('RIFF', allJoined(parts));
}
