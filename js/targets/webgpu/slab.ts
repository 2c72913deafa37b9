// How a box of a buffer lies in the device's memory. docs/abi.md gives the layout.

import { ELEMENTS, type ElementType } from '../../buffers/element-types.js';
import { CHANNEL, type Numbers, isInterleavedByDefault } from '../../buffers/geometry.js';

export const WORD_BYTES = 4;
export const NO_DIMENSION = -1;
/** Any number of points in a row of narrow elements, rounded up to this, fills whole words. */
export const ROW_GRAIN = 4;

export interface Box {
  readonly origin: Numbers;
  readonly shape: Numbers;
}

export interface Layout {
  readonly elementBytes: number;
  readonly rowDimension: number;
  readonly channelDimension: number;
  readonly channels: number;
}

/** The count of channels that lie side by side in an input or an output, or 0. */
export function channelsOf(shape: Numbers): number {
  return isInterleavedByDefault(shape) ? shape[CHANNEL] : 0;
}

export function portLayout(type: ElementType, shape: Numbers): Layout {
  const channels = channelsOf(shape);
  return {
    elementBytes: ELEMENTS[type].bytes,
    rowDimension: shape.length > 0 ? 0 : NO_DIMENSION,
    channelDimension: channels > 0 ? CHANNEL : NO_DIMENSION,
    channels: Math.max(channels, 1),
  };
}

export function wholeBox(shape: Numbers): Box {
  return { origin: shape.map(() => 0), shape };
}

export function intersect(a: Box, b: Box): Box {
  const origin = a.origin.map((at, dimension) => Math.max(at, b.origin[dimension]));
  const end = (box: Box, dimension: number): number => box.origin[dimension] + box.shape[dimension];
  return {
    origin,
    shape: origin.map((at, dimension) => Math.max(Math.min(end(a, dimension), end(b, dimension)) - at, 0)),
  };
}

export function roundUp(value: number, multiple: number): number {
  return Math.ceil(value / multiple) * multiple;
}

export class Slab {
  /** For each dimension, in bytes. */
  readonly strides: Numbers;
  /** Never 0, since an empty buffer cannot be bound. */
  readonly bytes: number;

  constructor(
    readonly layout: Layout,
    readonly box: Box,
  ) {
    const { elementBytes, rowDimension, channelDimension, channels } = layout;
    let bytes = this.#rowBytes(box.shape[rowDimension] ?? 1);
    this.strides = box.shape.map((extent, dimension) => {
      if (dimension === channelDimension) return elementBytes;
      if (dimension === rowDimension) return elementBytes * channels;
      const stride = bytes;
      bytes *= extent;
      return stride;
    });
    this.bytes = Math.max(bytes, WORD_BYTES);
  }

  #rowBytes(points: number): number {
    const pointBytes = this.layout.elementBytes * this.layout.channels;
    return pointBytes * (pointBytes % WORD_BYTES === 0 ? points : roundUp(points, ROW_GRAIN));
  }

  byteOf(point: Numbers): number {
    return point.reduce((byte, at, dimension) => byte + (at - this.box.origin[dimension]) * this.strides[dimension], 0);
  }

  /** The bytes that hold a part of the box, from a multiple of `alignment`. */
  spanOf({ origin, shape }: Box, alignment: number): { offset: number; size: number } {
    if (shape.includes(0)) return { offset: 0, size: WORD_BYTES };
    const { rowDimension, channelDimension } = this.layout;
    const start = this.box.origin;
    const first = origin.map((at, dimension) => (dimension === channelDimension ? start[dimension] : at));
    const lastRow = origin.map((at, dimension) =>
      dimension === rowDimension || dimension === channelDimension ? start[dimension] : at + shape[dimension] - 1,
    );
    const points = rowDimension === NO_DIMENSION ? 1 : origin[rowDimension] + shape[rowDimension] - start[rowDimension];
    const offset = Math.floor(this.byteOf(first) / alignment) * alignment;
    return { offset, size: this.byteOf(lastRow) + this.#rowBytes(points) - offset };
  }

  /** What a shader must know to find the points, if the slab starts at this byte of its binding. */
  placeAt(byte: number): number[] {
    const { rowDimension, channelDimension } = this.layout;
    const { origin } = this.box;
    const strides = this.strides.map((stride) => stride / WORD_BYTES);
    let word = byte / WORD_BYTES;
    origin.forEach((at, dimension) => {
      // This wraps, as the shader's own arithmetic does.
      if (dimension !== rowDimension && dimension !== channelDimension) word -= Math.imul(at, strides[dimension]);
    });
    return [word, origin[rowDimension] ?? 0, ...strides];
  }
}
