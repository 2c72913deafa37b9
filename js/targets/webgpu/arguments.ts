// A run's buffers as the device needs to see them: already there, or layers of the caller's arrays.

import type { Port } from '../../run/arguments.js';
import { Copy } from '../../buffers/copy.js';
import { createArray } from '../../buffers/element-types.js';
import type { Supplied } from '../../buffers/forms.js';
import { denseStrides, elementCount, show } from '../../buffers/geometry.js';
import { sideOf } from '../../buffers/placement.js';
import type { BufferDeclaration } from '../../compiler/binding.js';
import { AmbrotypeError } from '../../errors.js';
import type { Program } from '../../compiler/program.js';
import { viewOrigins } from '../../run/region.js';
import type { Heap } from '../wasm/heap.js';
import { type Steps, pacedCopies } from '../../run/steps.js';
import { DeviceBuffer } from './device-buffer.js';
import type { Device } from './device.js';
import { type Box, Slab, portLayout } from './slab.js';
import type { HostBuffer, Layer } from './transfer.js';

interface Resident extends Supplied {
  readonly resident: DeviceBuffer;
}

export function residentOf({ supplied }: Port): DeviceBuffer | undefined {
  return (supplied as Resident | undefined)?.resident;
}

function readResident({ name, type, extents }: BufferDeclaration, resident: DeviceBuffer): Resident {
  resident.checkUsable(`'${name}'`);
  const { shape } = resident;
  if (resident.type !== type || shape.length !== extents.length) {
    const given = `${resident.type}${show(shape)}`;
    throw new AmbrotypeError('argument', `'${name}' must be ${type}${show(extents)}, but is ${given}`);
  }
  // Like a stack, it is no one array of the caller's.
  return { shape, views: [], isStack: true, resident };
}

/** The program's readers, which also take a buffer that is on the device if it is a whole argument. */
export function readersFor({ report, readers }: Program, args: unknown): Program['readers'] {
  return [...report.inputs, ...report.outputs].map((declaration, index) => (given) => {
    const isResident = given instanceof DeviceBuffer && given === (args as Record<string, unknown>)[declaration.name];
    return isResident ? readResident(declaration, given) : readers[index](given);
  });
}

export function hostBufferOf(heap: Heap, { declaration, supplied, origin }: Port, check: () => void): HostBuffer {
  const starts = supplied ? viewOrigins(supplied) : [];
  const layers = (supplied?.views ?? []).map((view, index): Layer => {
    const first = starts[index].map((at, dimension) => at + (origin?.[dimension] ?? 0));
    // A layer of a stack lacks the last dimensions.
    const shape = first.map((_, dimension) => view.shape.at(dimension) ?? 1);
    const stride = first.map((_, dimension) => view.stride.at(dimension) ?? 0);
    return { ...sideOf(heap, declaration, view, view.offset, stride), box: { origin: first, shape } };
  });
  return { type: declaration.type, layers, check };
}

export function* snapshotOf(host: HostBuffer): Steps<HostBuffer> {
  const layers: Layer[] = [];
  for (const layer of host.layers) {
    const { shape } = layer.box;
    const store = { data: createArray(host.type, elementCount(shape), 'a copy of an input') };
    const snapshot = { store, offset: 0, stride: denseStrides(shape), box: layer.box };
    yield* pacedCopies([new Copy(shape, layer, snapshot)], host.check);
    layers.push(snapshot);
  }
  return { ...host, layers };
}

/** For a buffer that is to stay on the device, and so cannot be cut into pieces. */
export function wholeSlab(device: Device, { name, type }: BufferDeclaration, box: Box): Slab {
  const slab = new Slab(portLayout(type, box.shape), box);
  const most = Math.min(device.gpu.limits.maxBufferSize, 2 ** 31 - 1);
  if (slab.bytes <= most) return slab;
  throw new AmbrotypeError(
    'limit',
    `'${name}' takes ${slab.bytes} bytes, but a buffer that stays on this GPU device has at most ${most}\n` +
      'keep it in an ordinary buffer, which a run cuts into pieces',
  );
}
