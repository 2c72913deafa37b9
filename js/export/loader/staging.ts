// The dense copy of each buffer that the module works on.

import { Copy, type Side } from '../../buffers/copy.js';
import { createArray } from '../../buffers/element-types.js';
import type { Supplied } from '../../buffers/forms.js';
import { CHANNEL, type Numbers, denseStrides, elementCount, isInterleavedByDefault } from '../../buffers/geometry.js';
import { PixelBuffer } from '../../buffers/pixel-buffer.js';
import type { BufferDeclaration } from '../../compiler/binding.js';
import type { Description } from '../description.js';

export interface Port {
  readonly declaration: BufferDeclaration;
  readonly shape: Numbers;
  readonly supplied: Supplied | undefined;
}

function isInterleaved({ shape, supplied }: Port): boolean {
  const stride = supplied?.views.at(0)?.stride;
  if (!stride) return isInterleavedByDefault(shape);
  return stride.length > CHANNEL && Math.abs(stride[CHANNEL]) < Math.abs(stride[0]);
}

/** Gives each buffer's strides, for the kernel that needs the fewest elements repacked. */
export function chooseStrides({ arrangements }: Description, ports: readonly Port[]): Numbers[] {
  const asGiven = ports.map(isInterleaved);
  let best = asGiven;
  let leastRepacked = Infinity;
  for (const kernel of arrangements) {
    let repacked = 0;
    for (const [index, { shape }] of ports.entries()) {
      const { channels = shape[CHANNEL], isInterleaved: wanted } = kernel[index];
      if (channels !== shape[CHANNEL]) repacked = Infinity;
      if (wanted !== asGiven[index] && channels !== 1) repacked += elementCount(shape);
    }
    if (repacked >= leastRepacked) continue;
    leastRepacked = repacked;
    best = kernel.map((arrangement) => arrangement.isInterleaved);
  }
  return ports.map(({ shape }, index) => denseStrides(shape, best[index]));
}

/** The copies between the caller's views and the staged buffer, in which a stack's layers lie one after another. */
export function copiesOf({ shape, supplied }: Port, staged: Side, direction: 'in' | 'out'): Copy[] {
  const views = supplied?.views ?? [];
  // Where the layers are the channels, they interleave; so each layer's place comes from its coordinates.
  let position = 0;
  return views.map((view) => {
    let { offset } = staged;
    let rest = position;
    for (const [dimension, extent] of shape.entries()) {
      offset += (rest % extent) * staged.stride[dimension];
      rest = Math.floor(rest / extent);
    }
    position += elementCount(view.shape);
    const layer = { store: staged.store, offset, stride: staged.stride.slice(0, view.shape.length) };
    return direction === 'in' ? new Copy(view.shape, view, layer) : new Copy(view.shape, layer, view);
  });
}

/** An output that is not one view of the caller's gets a new array, and a copy to fill it is added to `copies`. */
export function resultOf(
  { declaration: { name, type }, shape, supplied }: Port,
  staged: Side,
  copies: Copy[],
): PixelBuffer {
  if (supplied && !supplied.isStack) {
    const [{ stride, offset, store }] = supplied.views;
    return new PixelBuffer(type, shape, stride, offset, store);
  }
  const store = { data: createArray(type, elementCount(shape), name) };
  const stride = denseStrides(shape);
  copies.push(new Copy(shape, staged, { store, offset: 0, stride }));
  return new PixelBuffer(type, shape, stride, 0, store);
}
