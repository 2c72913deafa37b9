// The calling thread's side of the memory that the runtime and all generated modules share.

import { ELEMENTS, ELEMENT_TYPES, type ElementType, type Store, type TypedArray } from '../../buffers/element-types.js';
import { causedBy, outOfMemory } from '../../errors.js';
import { lazily, loadHost, loadModule } from '../../host.js';
import { Runtime } from './instance.js';

const PAGE_BYTES = 65536;
const MOST_PAGES = 65536;
const FEWEST_PAGES = 1024;
const MOST_BYTES = 2 ** 32 - 1;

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
  readonly stores: Readonly<Record<ElementType, Store>>;
  /** A shared memory has a new buffer after each growth, and the old ones stay valid. */
  readonly #buffers = new WeakSet<ArrayBufferLike>();
  #bytes: Uint8Array = new Uint8Array();
  #fields: DataView = new DataView(new ArrayBuffer(0));

  constructor(
    readonly runtime: Runtime,
    readonly isShared: boolean,
    /** The size that the host agreed to. It may yet refuse to grow so far. */
    readonly mostBytes: number,
  ) {
    const stores = ELEMENT_TYPES.map((type) => [type, new HeapStore(this, type)]);
    this.stores = Object.fromEntries(stores) as Heap['stores'];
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
    if (address + bytes > this.#bytes.length) {
      this.runtime.memory.grow(0); // A worker grew the memory, and this thread has not heard yet.
      this.#refresh();
    }
    return address;
  }

  allocate(bytes: number, purpose: string): number {
    return this.adopt(bytes <= MOST_BYTES ? this.runtime.exports.heap_allocate(bytes) : 0, bytes, purpose);
  }

  free(address: number): void {
    this.runtime.exports.heap_free(address);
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
