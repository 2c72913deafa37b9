import type { BufferDeclaration } from '../compiler/binding.js';
import type { Outputs, Port } from '../run/arguments.js';
import { type Store, type TypedArray, createArray } from './element-types.js';
import { type Numbers, denseStrides, elementCount } from './geometry.js';
import { PixelBuffer } from './pixel-buffer.js';

const PAGE_BYTES = 4096;
const PAGES_PER_STEP = 64;

/** The ordinary memory of an output that the caller did not supply. It is made at first need. */
export class FreshResult implements Store {
  #data: TypedArray | undefined;
  #touchedBytes = 0;

  constructor(
    readonly declaration: BufferDeclaration,
    readonly shape: Numbers,
  ) {}

  get data(): TypedArray {
    return (this.#data ??= createArray(this.declaration.type, elementCount(this.shape), this.declaration.name));
  }

  /**
   * The system supplies a new array's pages at their first write, which costs several times what the copy
   * does. This pays for a few of them ahead of time, and gives true once all are paid for.
   */
  touch(): boolean {
    const bytes = new Uint8Array(this.data.buffer);
    const end = Math.min(bytes.length, this.#touchedBytes + PAGES_PER_STEP * PAGE_BYTES);
    for (let at = this.#touchedBytes; at < end; at += PAGE_BYTES) bytes[at] = 0;
    this.#touchedBytes = end;
    return end === bytes.length;
  }

  toPixelBuffer(): PixelBuffer {
    return new PixelBuffer(this.declaration.type, this.shape, denseStrides(this.shape), 0, { data: this.data });
  }
}

/** `fresh` has a result for each output that was not supplied as one view, in order. */
export function outputsOf(outputs: readonly Port[], fresh: readonly FreshResult[]): Outputs {
  let next = 0;
  return Object.fromEntries(
    outputs.map(({ declaration, result }) => [declaration.name, result ?? fresh[next++].toPixelBuffer()]),
  );
}
