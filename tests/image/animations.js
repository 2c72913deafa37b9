// Makes animations, and takes them apart, with sharp.

import sharp from 'sharp';
import { paint } from './helpers.js';

/** `at` takes the frame's index, and then x, y and c. A WebP is lossless. */
export function animationOf(format, [width, height, channels, count], at, options = {}) {
  const { data } = paint(width, height * count, channels, (x, y, c) => at(Math.floor(y / height), x, y % height, c));
  const raw = { width, height: height * count, channels, pageHeight: height };
  const exact = format === 'webp' ? { lossless: true, effort: 0 } : { dither: 0, keepDuplicateFrames: true };
  return sharp(data, { raw })
    .toFormat(format, { delay: 50, ...exact, ...options })
    .toBuffer();
}

/** As RGBA. */
export async function framesOf(file) {
  const { width, height, pages = 1 } = await sharp(file).metadata();
  const all = await sharp(file, { animated: true }).ensureAlpha().raw().toBuffer();
  const length = 4 * width * height;
  const frameAt = (page) => ({ data: all.subarray(page * length, (page + 1) * length), width, height, channels: 4 });
  return Array.from({ length: pages }, (_, page) => frameAt(page));
}

export async function timingOf(file) {
  const { delay, loop } = await sharp(file).metadata();
  return { delay, loop };
}

const words = (...values) => [...new Uint8Array(Uint16Array.from(values).buffer)];

/** A few bytes for each frame, whatever the canvas. Frame `i` paints the pixel at (i, 0) white, and the rest stays. */
export function sparseGif(width, height, count) {
  const screen = [...Buffer.from('GIF89a'), ...words(width, height), 0x80, 0, 0, 0, 0, 0, 255, 255, 255];
  const control = [0x21, 0xf9, 4, 4, ...words(5), 0, 0];
  const picture = (left, top) => [...control, 0x2c, ...words(left, top, 1, 1), 0, 2, 2, 0x4c, 0x01, 0];
  // Decoders take the size of a common screen for a mistake, unless the first frame reaches its corner.
  const frames = Array.from({ length: count }, (_, i) =>
    i > 0 ? picture(i % width, 0) : picture(width - 1, height - 1),
  );
  return Buffer.from([...screen, ...frames.flat(), 0x3b]);
}
