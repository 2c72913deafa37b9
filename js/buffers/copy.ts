// Copies between two strided arrays, a piece at a time, and touches nothing in their gaps.

import { isNode } from '../host.js';
import { ELEMENTS, type Store, type TypedArray } from './element-types.js';
import { type Numbers, elementCount, innermostFirst } from './geometry.js';

export interface Side {
  readonly store: Store;
  readonly offset: number;
  readonly stride: Numbers;
}

interface Axis {
  extent: number;
  readonly from: number;
  readonly to: number;
}

/** About a millisecond's work. */
export const PIECE_ELEMENTS = 1 << 20;
/** A call of `set` costs about as much as a loop over this many elements. */
const SHORT_ROW = 32;

/** In Node, a row of this many bytes is quicker by `copyNatively`. */
const LONG_ROW_BYTES = 8192;
/** Deno's Buffer is written in JavaScript. */
const hasNativeBuffer = isNode && !('Deno' in globalThis);

/** V8's `set` moves shared memory a word at a time, which takes 1.4 to 2 times as long as Node's `fill` does. */
function copyNatively(source: TypedArray, from: number, target: TypedArray, to: number, count: number): void {
  const size = source.BYTES_PER_ELEMENT;
  const row = new Uint8Array(source.buffer, source.byteOffset + from * size, count * size);
  Buffer.from(target.buffer, target.byteOffset + to * size, count * size).fill(row);
}

/** Integers of the same width keep every NaN's bits, and keep the element loop to four kinds of array. */
function asUnsigned(data: TypedArray): Uint32Array {
  const { array } = ELEMENTS[`u${data.BYTES_PER_ELEMENT * 8}` as 'u32'];
  return new array(data.buffer, data.byteOffset, data.length) as Uint32Array;
}

function copyElements(
  source: Uint32Array,
  from: number,
  target: Uint32Array,
  to: number,
  count: number,
  axis: Axis,
): void {
  const { from: fromStep, to: toStep } = axis;
  for (let index = 0; index < count; index++, from += fromStep, to += toStep) target[to] = source[from];
}

export class Copy {
  readonly #source: Store;
  readonly #target: Store;
  #from: number;
  #to: number;
  /** The innermost loop, and then the loops round it. */
  readonly #axes: Axis[] = [];
  readonly #count: number;
  #copied = 0;

  constructor(shape: Numbers, source: Side, target: Side) {
    this.#source = source.store;
    this.#target = target.store;
    this.#from = source.offset;
    this.#to = target.offset;
    this.#count = elementCount(shape);
    for (const dimension of innermostFirst(target.stride)) {
      if (shape[dimension] > 1) this.#addAxis(shape[dimension], source.stride[dimension], target.stride[dimension]);
    }
    const axes = this.#axes;
    if (axes.length === 0) axes.push({ extent: 1, from: 1, to: 1 });
    if (axes.length > 1 && axes[0].extent < Math.min(SHORT_ROW, axes[1].extent))
      [axes[0], axes[1]] = [axes[1], axes[0]];
  }

  /** Turns the axis to run upwards in the target, and joins it to the one before if it carries that on. */
  #addAxis(extent: number, from: number, to: number): void {
    if (to < 0) {
      this.#from += (extent - 1) * from;
      this.#to += (extent - 1) * to;
      [from, to] = [-from, -to];
    }
    const inner = this.#axes.at(-1);
    if (inner && from === inner.from * inner.extent && to === inner.to * inner.extent) inner.extent *= extent;
    else this.#axes.push({ extent, from, to });
  }

  get left(): number {
    return this.#count - this.#copied;
  }

  /** Copies the next piece, and gives its count of elements. */
  step(): number {
    const [row] = this.#axes;
    const isContiguous = row.from === 1 && row.to === 1;
    const source = isContiguous ? (this.#source.data as Uint32Array) : asUnsigned(this.#source.data);
    const target = isContiguous ? (this.#target.data as Uint32Array) : asUnsigned(this.#target.data);
    // Unlike `set`, it may not overlap itself.
    const mayBeNative = hasNativeBuffer && isContiguous && source.buffer !== target.buffer;
    const piece = Math.min(this.left, PIECE_ELEMENTS);
    const end = this.#copied + piece;
    while (this.#copied < end) {
      let from = this.#from;
      let to = this.#to;
      let rest = this.#copied;
      const count = Math.min(row.extent - (rest % row.extent), end - rest);
      for (const axis of this.#axes) {
        const at = rest % axis.extent;
        rest = (rest - at) / axis.extent;
        from += at * axis.from;
        to += at * axis.to;
      }
      if (mayBeNative && count * source.BYTES_PER_ELEMENT >= LONG_ROW_BYTES)
        copyNatively(source, from, target, to, count);
      else if (isContiguous) target.set(count === source.length ? source : source.subarray(from, from + count), to);
      else copyElements(source, from, target, to, count, row);
      this.#copied += count;
    }
    return piece;
  }

  finish(): void {
    while (this.left > 0) this.step();
  }
}
