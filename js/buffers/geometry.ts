// Arithmetic on shapes and strides. Strides and offsets count elements.

export { MAX_DIMENSIONS } from '../compiler/abi.js';

export const MAX_EXTENT = 2 ** 31 - 1;
/** The dimension that holds an image's channels, if there are at most `MAX_CHANNELS`. */
export const CHANNEL = 2;
export const MAX_CHANNELS = 4;

export type Numbers = readonly number[];

export function elementCount(shape: Numbers): number {
  let count = 1;
  for (const extent of shape) count = extent === 0 ? 0 : count * extent;
  return count;
}

export function hasChannels(shape: Numbers): boolean {
  return shape.length > CHANNEL && shape[CHANNEL] <= MAX_CHANNELS;
}

export function isInterleavedByDefault(shape: Numbers): boolean {
  return shape.length === CHANNEL + 1 && hasChannels(shape);
}

/** Strides with no gaps, for the dimensions in `order` from the innermost. */
export function stridesInOrder(shape: Numbers, order: Numbers): number[] {
  const stride = shape.slice();
  let step = 1;
  for (const dimension of order) {
    stride[dimension] = step;
    step *= Math.max(shape[dimension], 1);
  }
  return stride;
}

export function denseStrides(shape: Numbers, isInterleaved = isInterleavedByDefault(shape)): number[] {
  const order = shape.map((_, dimension) => dimension);
  if (isInterleaved) [order[0], order[1], order[2]] = [CHANNEL, 0, 1];
  return stridesInOrder(shape, order);
}

/** The dimensions by the size of their strides; ties keep their order. Several times quicker than `sort`. */
export function innermostFirst(stride: Numbers): number[] {
  const order = stride.slice();
  for (let dimension = 0; dimension < stride.length; dimension++) {
    let place = dimension;
    for (; place > 0 && Math.abs(stride[order[place - 1]]) > Math.abs(stride[dimension]); place--) {
      order[place] = order[place - 1];
    }
    order[place] = dimension;
  }
  return order;
}

/** How far the lowest element of a buffer that is not empty lies below element (0, 0, ...). */
export function reachBelow(shape: Numbers, stride: Numbers): number {
  let reach = 0;
  for (let dimension = 0; dimension < shape.length; dimension++) {
    if (stride[dimension] < 0) reach -= (shape[dimension] - 1) * stride[dimension];
  }
  return reach;
}

/** The count of elements from the lowest to the highest, gaps included. */
export function spanOf(shape: Numbers, stride: Numbers): number {
  let span = 1;
  for (let dimension = 0; dimension < shape.length; dimension++) {
    if (shape[dimension] === 0) return 0;
    span += (shape[dimension] - 1) * Math.abs(stride[dimension]);
  }
  return span;
}

export function areEqual(a: ArrayLike<number>, b: ArrayLike<number>): boolean {
  if (a.length !== b.length) return false;
  for (let index = 0; index < a.length; index++) {
    if (a[index] !== b[index]) return false;
  }
  return true;
}

export function show(numbers: readonly (number | string)[]): string {
  return `[${numbers.join(', ')}]`;
}

/** Names the first three extents. One that the shape lacks is 1. */
export abstract class Shaped {
  abstract readonly shape: Numbers;

  get width(): number {
    return this.shape.at(0) ?? 1;
  }

  get height(): number {
    return this.shape.at(1) ?? 1;
  }

  get channels(): number {
    return this.shape.at(CHANNEL) ?? 1;
  }
}
