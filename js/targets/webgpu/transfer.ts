// Copies between callers' arrays and the device.

import { Copy, type Side } from '../../buffers/copy.js';
import { ELEMENTS, type ElementType } from '../../buffers/element-types.js';
import { outOfMemory } from '../../errors.js';
import { type Steps, pacedCopies } from '../../run/steps.js';
import type { Device } from './device.js';
import { USAGES } from './recycler.js';
import { type Box, type Slab, intersect } from './slab.js';

/** The value of `GPUMapMode.READ`. */
export const FOR_READING = 1;

/** A slab, and the buffer that holds it from its first byte. */
export interface Stored {
  readonly slab: Slab;
  readonly buffer: GPUBuffer;
}

/** An array that holds a box of a buffer. Its offset is that of the box's origin. */
export interface Layer extends Side {
  readonly box: Box;
}

export interface HostBuffer {
  readonly type: ElementType;
  readonly layers: readonly Layer[];
  /** Called before each part of a copy. It throws if the copy must not go on. */
  readonly check: () => void;
}

function copyLayers(host: HostBuffer, slab: Slab, mapped: ArrayBuffer, direction: 'in' | 'out'): Steps<void> {
  const { array, bytes } = ELEMENTS[host.type];
  const store = { data: new array(mapped) };
  const stride = slab.strides.map((step) => step / bytes);
  const copies = host.layers.map((layer) => {
    const { origin, shape } = intersect(layer.box, slab.box);
    const skipped = origin.map((at, dimension) => (at - layer.box.origin[dimension]) * layer.stride[dimension]);
    const outside = { ...layer, offset: skipped.reduce((sum, elements) => sum + elements, layer.offset) };
    const inside = { store, offset: slab.byteOf(origin) / bytes, stride };
    return direction === 'in' ? new Copy(shape, outside, inside) : new Copy(shape, inside, outside);
  });
  return pacedCopies(copies, host.check);
}

export function* upload(device: Device, host: HostBuffer, slab: Slab): Steps<Stored> {
  let buffer: GPUBuffer | undefined;
  let mapped: ArrayBuffer;
  try {
    const descriptor = { size: slab.bytes, usage: USAGES.storage, mappedAtCreation: true };
    buffer = device.watch(() => device.gpu.createBuffer(descriptor));
    mapped = buffer.getMappedRange();
  } catch {
    buffer?.destroy();
    device.checkAlive();
    throw outOfMemory(slab.bytes, 'an upload to the GPU');
  }
  const check = (): void => {
    host.check();
    // Destroying the device takes its mapped memory away.
    if (mapped.byteLength === 0) device.refuseAsLost();
  };
  try {
    yield* copyLayers({ ...host, check }, slab, mapped, 'in');
  } catch (error) {
    buffer.destroy();
    throw error;
  }
  device.watch(() => {
    buffer.unmap();
  });
  return { slab, buffer };
}

export function* download(
  device: Device,
  { slab, buffer }: Stored,
  host: HostBuffer,
  signal?: AbortSignal,
): Steps<void> {
  const { gpu, recycler } = device;
  const [readable, mapping] = device.watch(() => {
    const target = recycler.take(USAGES.readBack, slab.bytes);
    const encoder = gpu.createCommandEncoder();
    encoder.copyBufferToBuffer(buffer, 0, target, 0, slab.bytes);
    gpu.queue.submit([encoder.finish()]);
    return [target, target.mapAsync(FOR_READING, 0, slab.bytes)] as const;
  });
  const check = (): void => {
    host.check();
    if (readable.mapState !== 'mapped') device.refuseAsLost();
  };
  try {
    yield* device.wait(mapping, signal);
    check();
    yield* copyLayers({ ...host, check }, slab, readable.getMappedRange(0, slab.bytes), 'out');
  } catch (error) {
    readable.destroy();
    throw error;
  }
  readable.unmap();
  recycler.give(readable);
}
