// The memory that the loader gives its module, and the allocator for it.

const PAGE_BYTES = 65536;
const ALIGNMENT = 64;
/** Buffers that keep clear of the first page and of the last 64 bytes are used where they are. */
const FIRST_ADDRESS = PAGE_BYTES;
const MARGIN = 64;
/** The address past the end must fit 32 bits. */
const MOST_PAGES = 65535;

export class Memory {
  readonly wasm = new WebAssembly.Memory({ initial: 1 });
  /** In the order of their addresses. Only runs in progress hold any, so there are few. */
  readonly #blocks: { readonly start: number; readonly end: number }[] = [];

  /** Takes the first gap that is large enough. Gives 0 if the memory cannot grow that far. */
  allocate(bytes: number): number {
    const blocks = this.#blocks;
    const size = Math.ceil(bytes / ALIGNMENT) * ALIGNMENT + MARGIN;
    let start = FIRST_ADDRESS;
    let index = 0;
    while (index < blocks.length && blocks[index].start - start < size) start = blocks[index++].end;
    const pages = Math.ceil((start + size) / PAGE_BYTES);
    const missing = pages - this.wasm.buffer.byteLength / PAGE_BYTES;
    if (pages > MOST_PAGES) return 0;
    try {
      if (missing > 0) this.wasm.grow(missing);
    } catch {
      return 0;
    }
    blocks.splice(index, 0, { start, end: start + size });
    return start;
  }

  free(address: number): void {
    const index = this.#blocks.findIndex(({ start }) => start === address);
    this.#blocks.splice(index, 1);
  }
}
