// Whether a source's alpha is 1 everywhere, which selects the program, and so must be known before any runs.

import type { TypedArray } from '../buffers/element-types.js';
import type { Supplied } from '../buffers/forms.js';
import type { PixelBuffer } from '../buffers/pixel-buffer.js';

const RGBA = 4;
const OPAQUE_BYTE = 0xff;

/** Four pixels a step, since the loop costs more than its loads. */
function isOpaqueRow(words: Int32Array, first: number, width: number): boolean {
  let all = -1;
  for (let at = first, end = first + width - 3; at < end; at += 4) {
    all &= words[at] & words[at + 1] & words[at + 2] & words[at + 3];
  }
  for (let at = first + (width & ~3); at < first + width; at++) all &= words[at];
  return all >>> 24 === OPAQUE_BYTE;
}

function wordsOf({ buffer, byteOffset, length }: TypedArray, offset: number): Int32Array | undefined {
  const start = byteOffset + offset;
  return start % RGBA === 0 ? new Int32Array(buffer, start, Math.floor((length - offset) / RGBA)) : undefined;
}

/** It looks only at rows of RGBA bytes, as canvases and decoders give. For anything else the answer is no. */
export function isOpaque({ shape: [width, height, channels], views, isStack }: Supplied): boolean {
  const [{ store, stride, offset, elementBytes }] = views;
  const [pixelStep, rowStep, channelStep] = stride;
  const isRgba = channels === RGBA && pixelStep === RGBA && channelStep === 1 && elementBytes === 1;
  if (isStack || !isRgba || rowStep < 0 || rowStep % RGBA !== 0) return false;
  const words = wordsOf(store.data, offset);
  if (!words) return false;
  for (let y = 0; y < height; y++) {
    if (!isOpaqueRow(words, (y * rowStep) / RGBA, width)) return false;
  }
  return true;
}

/** The same for the dense pixels of a decoder. */
export function isOpaqueFrame({ type, data, channels }: PixelBuffer): boolean {
  const words = type === 'u8' && channels === RGBA ? wordsOf(data, 0) : undefined;
  return words !== undefined && isOpaqueRow(words, 0, words.length);
}
