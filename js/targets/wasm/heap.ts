// The calling thread's side of the memory that the runtime and all generated modules share.

import { nudgeCollector } from '../../buffers/collector.js';
import { ELEMENTS, ELEMENT_TYPES, type ElementType, type Store, type TypedArray } from '../../buffers/element-types.js';
import { causedBy, outOfMemory } from '../../errors.js';
import { afterwards, lazily, loadHost, loadModule } from '../../host.js';
import { Runtime } from './instance.js';

const PAGE_BYTES = 65536;
const MOST_PAGES = 65536;
const FEWEST_PAGES = 1024;
const MOST_BYTES = 2 ** 32 - 1;
/** A memory of this size is worth the 50 ms or so that the next run will need to start its workers and touch its pages. */
const LARGE_BYTES = 128 << 20;
/** The heap is idle once it has freed nothing from one look to the next. */
const LOOK_INTERVAL_MS = 1000;

/** The whole heap as one array. */
class HeapStore implements Store {
  #buffer: ArrayBufferLike | undefined;
  #data: TypedArray = new Uint8Array();

  constructor(
    readonly heap: Heap,
    readonly type: ElementType,
  ) {}

  get data(): TypedArray {
    const { buffer } = this.heap;
    if (buffer !== this.#buffer) this.#data = new ELEMENTS[this.type].array(buffer);
    this.#buffer = buffer;
    return this.#data;
  }
}

export class Heap {
  stores = this.#createStores();
  /** Called when a new memory has taken the old one's place. */
  onRenewal: (() => void) | undefined;
  /** A shared memory has a new buffer after each growth, and the old ones stay valid. */
  readonly #buffers = new WeakSet<ArrayBufferLike>();
  #bytes: Uint8Array = new Uint8Array();
  #fields: DataView = new DataView(new ArrayBuffer(0));
  /** How many blocks are out from `allocate` and `allocateZeros`. */
  #blocks = 0;
  #frees = 0;
  #isWatched = false;
  #hasSeenLargeBuffers = false;

  constructor(
    public runtime: Runtime,
    readonly isShared: boolean,
    /** The size that the host agreed to. It may yet refuse to grow so far. */
    readonly mostBytes: number,
  ) {}

  #createStores(): Readonly<Record<ElementType, Store>> {
    const stores = ELEMENT_TYPES.map((type) => [type, new HeapStore(this, type)]);
    return Object.fromEntries(stores) as Record<ElementType, Store>;
  }

  #refresh(): void {
    const { buffer } = this.runtime.memory;
    this.#buffers.add(buffer);
    this.#bytes = new Uint8Array(buffer);
    this.#fields = new DataView(buffer);
  }

  /** Reaches all that this thread has allocated. Good until the next allocation or kernel call. */
  get fields(): DataView {
    if (this.#bytes.length === 0) this.#refresh();
    return this.#fields;
  }

  get buffer(): ArrayBufferLike {
    return this.fields.buffer;
  }

  owns(buffer: ArrayBufferLike): boolean {
    return this.#buffers.has(buffer);
  }

  /** Checks an address that the runtime has just allocated, and makes sure that JavaScript can reach it. */
  adopt(signedAddress: number, bytes: number, purpose: string): number {
    const address = signedAddress >>> 0;
    if (address === 0) throw outOfMemory(bytes, purpose);
    if (address + bytes > this.#bytes.length) this.#refresh();
    return address;
  }

  allocate(bytes: number, purpose: string): number {
    const address = this.adopt(bytes <= MOST_BYTES ? this.runtime.exports.heap_allocate(bytes) : 0, bytes, purpose);
    this.#blocks++;
    return address;
  }

  /** For small blocks. */
  allocateZeros(bytes: number, purpose: string): number {
    const address = this.adopt(this.runtime.exports.heap_allocate_zeroed(bytes), bytes, purpose);
    this.#blocks++;
    return address;
  }

  free(address: number): void {
    this.runtime.exports.heap_free(address);
    this.#blocks--;
    this.#frees++;
    if (!this.#isWatched) this.#watch();
  }

  /** Takes the size of a run's buffers. Large ones may soon be garbage, which an idle process would keep. */
  noteBuffers(bytes: number): void {
    this.#hasSeenLargeBuffers ||= bytes > LARGE_BYTES;
  }

  #watch(): void {
    const frees = this.#frees;
    this.#isWatched = true;
    afterwards(LOOK_INTERVAL_MS, () => {
      this.#isWatched = false;
      if (this.#frees === frees) this.#giveBack();
      else this.#watch();
    });
  }

  #giveBack(): void {
    const isWasted = this.#blocks === 0 && this.runtime.memory.buffer.byteLength > LARGE_BYTES;
    if (isWasted) this.#renew();
    if (isWasted || this.#hasSeenLargeBuffers) nudgeCollector();
    this.#hasSeenLargeBuffers = false;
  }

  /** A memory cannot shrink, so it is replaced. Guards and kernels keep their code, and are linked again at need. */
  #renew(): void {
    try {
      const [memory, mostBytes] = createMemory(this.isShared);
      if (mostBytes < this.mostBytes) return;
      this.runtime = new Runtime(this.runtime.module, memory);
    } catch {
      return; // The host has no room for both, so the old one stays.
    }
    this.stores = this.#createStores();
    this.#refresh();
    this.onRenewal?.();
  }
}

/** An allocation with several holders, such as a caller who may dispose of it and a run that is using it. */
export class Block {
  readonly address: number;
  #holders = 1;

  constructor(
    readonly heap: Heap,
    readonly bytes: number,
    purpose: string,
  ) {
    this.address = heap.allocate(bytes, purpose);
  }

  retain(): void {
    this.#holders++;
  }

  release(): void {
    if (--this.#holders === 0) this.heap.free(this.address);
  }
}

/** Phones may refuse to set aside 4 GB of addresses. */
function createMemory(shared: boolean, maximum = MOST_PAGES): [memory: WebAssembly.Memory, mostBytes: number] {
  try {
    const memory = new WebAssembly.Memory({ initial: 1, maximum, shared });
    memory.grow(1); // Instead of refusing, V8 may give a shared memory that cannot grow at all.
    return [memory, maximum * PAGE_BYTES];
  } catch (error) {
    if (maximum > FEWEST_PAGES) return createMemory(shared, maximum / 2);
    throw causedBy('memory', 'the host will not make a WebAssembly memory', error);
  }
}

/** The runtime is built for a shared memory. It differs only in one flag of its import for the other kind. */
function unshareMemory(bytes: Uint8Array): void {
  const sharedImport = new TextEncoder().encode('\x06memory\x02\x03');
  const start = bytes.findIndex((_, at) => sharedImport.every((byte, index) => bytes[at + index] === byte));
  bytes[start + sharedImport.length - 1] = 0x01;
}

export const loadHeap = lazily(async () => {
  const { sharesMemory } = await loadHost();
  const module = await loadModule(
    new URL('../../runtime.wasm', import.meta.url),
    sharesMemory ? undefined : unshareMemory,
  );
  const [memory, mostBytes] = createMemory(sharesMemory);
  return new Heap(new Runtime(module, memory), sharesMemory, mostBytes);
});
