// Buffers of up to three dimensions, in any layout, with guard bytes before, after and in every gap.

import { ARRAYS } from '../interpreter/types.mjs';

const GUARD_BYTE = 0xa5;
const GUARD_ELEMENTS = 320;

export const DENSE = {
  order: 'planar',
  rowPadding: 0,
  gap: 0,
  pixelPadding: 0,
  flipped: [],
  skew: 0,
  memory: 'allocated',
};

/** Dimensions, innermost first. */
const ORDERS = { interleaved: [2, 0, 1], planar: [0, 1, 2], transposed: [1, 0, 2] };

const bytesOf = (array) => Buffer.from(array.buffer, array.byteOffset, array.byteLength);

/** The view that a layout gives a shape, and the `length` of the array that holds it. */
export function arrange(shape, { order, rowPadding, gap, pixelPadding, flipped, skew }) {
  const stride = [];
  let offset = GUARD_ELEMENTS + skew;
  let step = 1 + gap;
  for (const dimension of ORDERS[order].filter((k) => k < shape.length)) {
    const extent = Math.max(shape[dimension], 1);
    stride[dimension] = flipped.includes(dimension) ? -step : step;
    if (flipped.includes(dimension)) offset += (extent - 1) * step;
    step = step * extent + (dimension === 2 ? pixelPadding : rowPadding);
  }
  return { shape, stride, offset, length: step + skew + 2 * GUARD_ELEMENTS };
}

/** Calls `visit(address, index)` for each element of a view, with the first dimension innermost. */
export function forEachElement({ shape, stride, offset = 0 }, visit) {
  const [width = 1, height = 1, channels = 1] = shape;
  const [xStep = 0, yStep = 0, cStep = 0] = stride;
  for (let c = 0, index = 0; c < channels; c++) {
    for (let y = 0; y < height; y++) {
      for (let x = 0; x < width; x++) visit(offset + x * xStep + y * yStep + c * cStep, index++);
    }
  }
}

/** A copy of a view's elements, with the first dimension innermost. */
export function elementsOf(type, view) {
  const elements = new ARRAYS[type](view.shape.reduce((count, extent) => count * extent, 1));
  const { data } = view;
  forEachElement(view, (address, index) => {
    elements[index] = data[address];
  });
  return elements;
}

export class GuardedBuffer {
  /** `elements` is left out for an output. */
  static async create(product, { type, shape }, layout, elements) {
    const { length, ...geometry } = arrange(shape, layout);
    const memory =
      layout.memory === 'allocated' ? await product.allocate(type, [length]) : { data: new ARRAYS[type](length) };
    return new GuardedBuffer(memory, length, geometry, elements);
  }

  constructor(memory, length, geometry, elements) {
    Object.assign(this, { memory, length, geometry });
    const { data } = this;
    bytesOf(data).fill(GUARD_BYTE);
    if (elements) {
      forEachElement(geometry, (address, index) => {
        data[address] = elements[index];
      });
    }
    this.before = data.slice();
  }

  /** Read afresh each time, since the library's memory can grow. */
  get data() {
    const { data, offset = 0 } = this.memory;
    return data.subarray(offset, offset + this.length);
  }

  get view() {
    return { data: this.data, ...this.geometry };
  }

  /** The first element that changed and should not have, counted from the view's origin, if there is one. */
  strayWrite(isOutput) {
    const now = this.data.slice();
    const { before, geometry } = this;
    if (isOutput) {
      forEachElement(geometry, (address) => {
        now[address] = before[address] = before[0];
      });
    }
    const [nowBytes, beforeBytes] = [bytesOf(now), bytesOf(before)];
    if (nowBytes.equals(beforeBytes)) return undefined;
    const byte = nowBytes.findIndex((value, k) => value !== beforeBytes[k]);
    return Math.floor(byte / now.BYTES_PER_ELEMENT) - geometry.offset;
  }

  dispose() {
    this.memory.dispose?.();
  }
}
