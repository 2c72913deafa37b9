// Callers' buffers in the pipelines' own memory, and their lifetimes.

import { AmbrotypeError } from '../errors.js';
import { breathe } from '../host.js';
import { Block, type Heap } from '../runtime/heap.js';
import { ELEMENTS, type ElementType, type Store, type TypedArray, createArray } from './element-types.js';

const liveBlocks = new Set<Block>();
/** Keeps an allocation alive for as long as any array over it is. */
const owners = new WeakMap<TypedArray, Allocation>();
const finalizer = new FinalizationRegistry(dispose);

function dispose(block: Block): void {
  if (liveBlocks.delete(block)) block.release();
}

/** The live allocation that holds these bytes of `data`, an array over the heap. */
export function blockUnder(data: TypedArray, firstByte: number, endByte: number): Block | undefined {
  const owner = owners.get(data);
  if (owner) return owner.isDisposed ? undefined : owner.block;
  return [...liveBlocks].find(({ address, bytes }) => firstByte >= address && endByte <= address + bytes);
}

export class Allocation implements Store {
  /** See `createAllocation`. */
  ballast: TypedArray | undefined;
  #data: TypedArray | undefined;

  constructor(
    readonly block: Block,
    readonly type: ElementType,
  ) {
    liveBlocks.add(block);
    finalizer.register(this, block);
  }

  get isDisposed(): boolean {
    return !liveBlocks.has(this.block);
  }

  get data(): TypedArray {
    if (this.isDisposed) throw new AmbrotypeError('argument', 'the buffer has been disposed');
    // A memory that is not shared detaches its arrays when it grows.
    if (this.#data?.length) return this.#data;
    const { heap, address, bytes } = this.block;
    const { array, bytes: elementBytes } = ELEMENTS[this.type];
    this.#data = this.#own(new array(heap.buffer, address, bytes / elementBytes));
    return this.#data;
  }

  /** A part taken with `subarray` keeps the memory too. */
  #own(data: TypedArray): TypedArray {
    owners.set(data, this);
    const subarray = data.subarray.bind(data);
    const value = (begin?: number, end?: number): TypedArray => this.#own(subarray(begin, end));
    return Object.defineProperty(data, 'subarray', { value });
  }

  dispose(): void {
    dispose(this.block);
    this.ballast = undefined;
  }
}

/** The allocation that `data` came from, if any. */
export function ownerOf(data: TypedArray): Allocation | undefined {
  return owners.get(data);
}

const BALLAST_BYTES = 64 << 20;
let bytesSinceBallast = 0;

/**
 * The collector cannot see what a dropped buffer costs, so it would never hurry to finalize one. Now and
 * then an allocation carries an array that is never touched, and so takes no real memory, but which it counts.
 */
export async function createAllocation(heap: Heap, type: ElementType, length: number): Promise<Allocation> {
  const bytes = length * ELEMENTS[type].bytes;
  const needsBallast = bytesSinceBallast + bytes >= BALLAST_BYTES;
  if (needsBallast) await breathe(); // Finalizers run only between tasks.
  const ballast = needsBallast ? createArray('u8', BALLAST_BYTES, 'the buffer') : undefined;
  const block = new Block(heap, bytes, 'the buffer');
  bytesSinceBallast = needsBallast ? 0 : bytesSinceBallast + bytes;
  new Uint8Array(heap.buffer, block.address, bytes).fill(0);
  const allocation = new Allocation(block, type);
  allocation.ballast = ballast;
  return allocation;
}
