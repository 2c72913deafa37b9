import type { ElementType } from '../../buffers/element-types.js';
import { type Numbers, Shaped, denseStrides, show } from '../../buffers/geometry.js';
import type { PixelBuffer } from '../../buffers/pixel-buffer.js';
import { FreshResult } from '../../buffers/result.js';
import { AmbrotypeError } from '../../errors.js';
import type { Steps } from '../../run/steps.js';
import { finishInTurn } from '../../run/turns.js';
import { type Device, GPU_QUEUE } from './device.js';
import { drawTo } from './draw.js';
import { Slab, portLayout, wholeBox } from './slab.js';
import { download } from './transfer.js';

/** An `HTMLCanvasElement` or an `OffscreenCanvas`. */
export interface Canvas {
  width: number;
  height: number;
  getContext(kind: never): unknown;
}

/** Pixels that stay on the GPU. Each use comes after all the runs that were started before it. */
export class DeviceBuffer extends Shaped {
  readonly type: ElementType;
  readonly shape: Numbers;
  /** @internal */
  readonly device: Device;
  /** @internal */
  readonly slab: Slab;
  #memory: GPUBuffer;
  #isDisposed = false;

  /** @internal */
  constructor(device: Device, type: ElementType, shape: Numbers, memory: GPUBuffer) {
    super();
    this.type = type;
    this.shape = Object.freeze([...shape]);
    this.device = device;
    this.slab = new Slab(portLayout(type, shape), wholeBox(shape));
    this.#memory = memory;
  }

  get [Symbol.toStringTag](): string {
    return 'DeviceBuffer';
  }

  get isDisposed(): boolean {
    return this.#isDisposed;
  }

  /** @internal */
  get buffer(): GPUBuffer {
    return this.#memory;
  }

  /** A copy in ordinary memory. */
  async read(): Promise<PixelBuffer> {
    this.checkUsable('the buffer');
    return finishInTurn(GPU_QUEUE, this.#read());
  }

  /** Shows `u8` grey, grey and alpha, RGB or RGBA on a canvas, which it resizes. Nothing is read back. */
  async draw(canvas: Canvas): Promise<void> {
    this.checkUsable('the buffer');
    return finishInTurn(GPU_QUEUE, drawTo(canvas, this));
  }

  /** Frees it early, once the runs that were started before have settled. */
  dispose(): void {
    if (this.#isDisposed) return;
    this.#isDisposed = true;
    void finishInTurn(GPU_QUEUE, this.#free());
  }

  /** @internal */
  checkUsable(name: string): void {
    if (this.#isDisposed) throw new AmbrotypeError('argument', `${name} has been disposed`);
    this.device.checkAlive();
  }

  /**
   * A run writes to new memory, so it may also read the old, and changes nothing if it fails.
   * @internal
   */
  replaceMemory(memory: GPUBuffer): void {
    this.device.recycler.give(this.#memory);
    this.#memory = memory;
  }

  *#read(): Steps<PixelBuffer> {
    const { type, shape, device, slab } = this;
    const result = new FreshResult({ name: `a ${type}${show(shape)} buffer`, type, extents: [], fixed: [] }, [
      ...shape,
    ]);
    const layers = [{ store: result, offset: 0, stride: denseStrides(shape), box: slab.box }];
    yield* download(device, this, { type, layers, check: () => undefined });
    device.recycler.trim();
    return result.toPixelBuffer();
  }

  *#free(): Steps<void> {
    this.#memory.destroy();
    yield;
  }
}
