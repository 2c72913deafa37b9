// Pixels that lie in the pipelines' own memory for the length of one call. The next call finds the same room free.

import { Block, type Heap } from '../targets/wasm/heap.js';
import { Allocation } from './allocation.js';
import { ELEMENTS, type ElementType } from './element-types.js';
import { type Numbers, denseStrides, elementCount } from './geometry.js';
import { PixelBuffer } from './pixel-buffer.js';

export class Loans {
  #allocations: Allocation[] = [];

  /** It holds whatever lay there before. */
  take(heap: Heap, type: ElementType, length: number): Allocation {
    const allocation = new Allocation(new Block(heap, length * ELEMENTS[type].bytes, 'the frame'), type);
    this.#allocations.push(allocation);
    return allocation;
  }

  takePixels(heap: Heap, type: ElementType, shape: Numbers): PixelBuffer {
    return new PixelBuffer(type, shape, denseStrides(shape), 0, this.take(heap, type, elementCount(shape)));
  }

  /** Says that a caller has been given the pixels, so that they are left to the collector. */
  keep(): void {
    this.#allocations = [];
  }

  /** A run that is using the pixels keeps them until it ends. */
  end(): void {
    for (const allocation of this.#allocations.splice(0)) allocation.dispose();
  }
}
