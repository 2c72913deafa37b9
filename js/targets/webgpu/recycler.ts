// Buffers that a run has finished with wait here, since a new one must be allocated and cleared.

/** The values of `GPUBufferUsage`, which is no global in Node. */
const [MAP_READ, COPY_SRC, COPY_DST, UNIFORM, STORAGE] = [1, 4, 8, 64, 128];

export const USAGES = {
  storage: STORAGE | COPY_SRC | COPY_DST,
  uniform: UNIFORM | COPY_DST,
  readBack: MAP_READ | COPY_DST,
};

const MOST_IDLE_BYTES = 256 << 20;
const MOST_IDLE_BUFFERS = 256;
/** A buffer may be this much larger than what is wanted. */
const MOST_SLACK = 1.25;

export class Recycler {
  /** The oldest is first. */
  #idle: GPUBuffer[] = [];

  constructor(readonly gpu: GPUDevice) {}

  take(usage: number, size: number): GPUBuffer {
    const fits = (idle: GPUBuffer): boolean =>
      idle.usage === usage && idle.size >= size && idle.size <= size * MOST_SLACK;
    const index = this.#idle.findLastIndex(fits);
    return index < 0 ? this.gpu.createBuffer({ usage, size }) : this.#idle.splice(index, 1)[0];
  }

  /** Work that is queued later may reuse it at once. */
  give(buffer: GPUBuffer): void {
    this.#idle.push(buffer);
  }

  /** Call it only when all work has been submitted: a buffer cannot be destroyed before that. */
  trim(mostBytes = MOST_IDLE_BYTES): void {
    let bytes = this.#idle.reduce((sum, { size }) => sum + size, 0);
    while (bytes > mostBytes || this.#idle.length > MOST_IDLE_BUFFERS) {
      const [oldest] = this.#idle.splice(0, 1);
      bytes -= oldest.size;
      oldest.destroy();
    }
  }
}
