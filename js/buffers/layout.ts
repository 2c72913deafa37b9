// What generated code may assume of a buffer: an AmbroLayout of src/ambrotype.h. Sizes never enter into it.

import { VARIES } from '../compiler/abi.js';
import type { BufferDeclaration } from '../compiler/binding.js';
import { CHANNEL, MAX_DIMENSIONS, MAX_EXTENT, type Numbers, hasChannels, innermostFirst } from './geometry.js';

export { VARIES };

const LAYOUT_WORDS = 2 * MAX_DIMENSIONS;
const LARGEST_SMALL_STRIDE = 4;
const LONGEST_SHORT_EXTENT = 64;

export interface Arranged {
  readonly declaration: BufferDeclaration;
  readonly shape: Numbers;
  readonly stride: Numbers;
  /** Of a region or a window: where it lies, and the extents of the whole that the code may assume. */
  readonly part?: { readonly whole: Numbers; readonly origin: Numbers; readonly fixed: BufferDeclaration['fixed'] };
}

/** Whether a dimension is one, like a pixel's channels, that code is better for knowing in full. */
export function isShort(buffer: { declaration: BufferDeclaration; whole: Numbers }, dimension: number): boolean {
  const fixed = buffer.declaration.fixed[dimension] ?? Infinity;
  return fixed <= LONGEST_SHORT_EXTENT || (dimension === CHANNEL && hasChannels(buffer.whole));
}

export function createLayouts(bufferCount: number): Int32Array {
  return new Int32Array(bufferCount * LAYOUT_WORDS);
}

export function extentWord(buffer: number, dimension: number): number {
  return buffer * LAYOUT_WORDS + dimension;
}

export function strideWord(buffer: number, dimension: number): number {
  return buffer * LAYOUT_WORDS + MAX_DIMENSIONS + dimension;
}

function classify({ declaration, shape, stride, part }: Arranged, layouts: Int32Array, buffer: number): void {
  const { fixed } = part ?? declaration;
  const isImage = hasChannels(part?.whole ?? shape);
  const channels = isImage ? shape[CHANNEL] : 0;
  if (part) fixed.forEach((extent, dimension) => (layouts[extentWord(buffer, dimension)] = extent ?? VARIES));
  else if (channels > 0) layouts[extentWord(buffer, CHANNEL)] = channels;
  // A lone channel is interleaved and planar at once, so its stride must not tell them apart.
  if (channels === 1) layouts[strideWord(buffer, CHANNEL)] = 1;

  let mayBeSmall = true;
  let denseStep = 0;
  for (const dimension of innermostFirst(stride)) {
    const step = Math.abs(stride[dimension]);
    if (dimension === CHANNEL && channels === 1) continue;
    if (step === 0) {
      if (shape[dimension] > 1 && !shape.includes(0)) layouts[strideWord(buffer, dimension)] = 0;
      continue;
    }
    if (step !== denseStep && !(mayBeSmall && step <= LARGEST_SMALL_STRIDE)) return;
    if (step > MAX_EXTENT) return;
    layouts[strideWord(buffer, dimension)] = stride[dimension];
    mayBeSmall &&= dimension === CHANNEL && isImage;
    denseStep = step * (fixed[dimension] ?? 0);
  }
}

export function classifyAll(buffers: readonly Arranged[], layouts: Int32Array): void {
  layouts.fill(VARIES);
  for (let buffer = 0; buffer < buffers.length; buffer++) classify(buffers[buffer], layouts, buffer);
}

/** Whether no address depends on this stride. */
export function isStrideUnused(shape: Numbers, dimension: number): boolean {
  return shape[dimension] === 1 || shape.includes(0);
}

/**
 * Whether code made for `assumed` will do for buffers whose own layouts are `actual`. The strides of an empty
 * buffer, a single row or a single column say little of its layout, so for those any correct code will do.
 */
export function canStandIn(assumed: Int32Array, actual: Int32Array, buffers: readonly Arranged[]): boolean {
  return buffers.every(({ declaration, shape, stride, part }, buffer) => {
    const isThin = (extent: number, dimension: number): boolean =>
      extent === 0 || (extent === 1 && dimension !== CHANNEL && (part ?? declaration).fixed[dimension] === null);
    const isAmbiguous = shape.some(isThin);
    const agrees = (word: number, holds: boolean): boolean =>
      assumed[word] === actual[word] || (isAmbiguous && (holds || assumed[word] === VARIES));
    return shape.every((_, dimension) => {
      const word = strideWord(buffer, dimension);
      const holds = assumed[word] === stride[dimension] || isStrideUnused(shape, dimension);
      return agrees(extentWord(buffer, dimension), false) && agrees(word, holds);
    });
  });
}
