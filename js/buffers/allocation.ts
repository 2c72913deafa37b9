// Callers' buffers in the pipelines' own memory, and their lifetimes.

import { AmbrotypeError } from '../errors.js';
import { breathe } from '../host.js';
import { Block, type Heap } from '../targets/wasm/heap.js';
import { BALLAST_BYTES, createBallast } from './collector.js';
import { ELEMENTS, type ElementType, type Store, type TypedArray } from './element-types.js';

const liveBlocks = new Set<Block>();
/** Keeps an allocation alive for as long as any array over it is. */
const owners = new WeakMap<TypedArray, Allocation>();
/** Made at first need, so that an older edge worker, which lacks the class, can import the package. */
let finalizer: FinalizationRegistry<Block> | undefined;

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
  /** See `createBallast`. */
  ballast: TypedArray | undefined;
  #data: TypedArray | undefined;

  constructor(
    readonly block: Block,
    readonly type: ElementType,
  ) {
    liveBlocks.add(block);
    (finalizer ??= new FinalizationRegistry(dispose)).register(this, block);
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
    this.#data = undefined;
  }
}

/** The allocation that `data` came from, if any. */
export function ownerOf(data: TypedArray): Allocation | undefined {
  return owners.get(data);
}

/** However small the heap, there is ballast for each such share of it. */
const SHARES = 8;
const MOST_NUDGES = 8;
let bytesSinceBallast = 0;

/** Whether another allocation would leave runs less than half of the heap. */
function wouldCrowd(heap: Heap, bytes: number): boolean {
  for (const block of liveBlocks) bytes += block.bytes;
  return bytes > heap.mostBytes / 2;
}

/** What fills a heap may be dropped buffers, and a run cannot wait for those. So the collector is nudged here. */
async function findRoom(heap: Heap, bytes: number, mindsCrowding: boolean): Promise<Block> {
  const ballast = [];
  while (ballast.length < MOST_NUDGES && liveBlocks.size > 0) {
    try {
      if (!(mindsCrowding && wouldCrowd(heap, bytes))) return new Block(heap, bytes, 'the buffer');
    } catch {
      // The last try gives the error.
    }
    ballast.push(createBallast());
    await breathe();
  }
  return new Block(heap, bytes, 'the buffer');
}

export async function createAllocation(heap: Heap, type: ElementType, length: number): Promise<Allocation> {
  const bytes = length * ELEMENTS[type].bytes;
  const needsBallast = bytesSinceBallast + bytes >= Math.min(BALLAST_BYTES, heap.mostBytes / SHARES);
  bytesSinceBallast = needsBallast ? 0 : bytesSinceBallast + bytes;
  if (needsBallast) await breathe(); // Finalizers run only between tasks.
  const block = await findRoom(heap, bytes, needsBallast);
  new Uint8Array(heap.buffer, block.address, bytes).fill(0);
  const allocation = new Allocation(block, type);
  if (needsBallast) allocation.ballast = createBallast();
  return allocation;
}
