// The dense copy of each buffer that the module works on.

import { Copy, type Side } from '../../buffers/copy.js';
import { CHANNEL, type Numbers, denseStrides, elementCount, isInterleavedByDefault } from '../../buffers/geometry.js';
import type { Port } from '../../run/arguments.js';
import type { Description } from '../description.js';

function isInterleaved({ whole: shape, supplied }: Port): boolean {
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
    for (const [index, { whole: shape }] of ports.entries()) {
      const { channels = shape[CHANNEL], isInterleaved: wanted } = kernel[index];
      if (channels !== shape[CHANNEL]) repacked = Infinity;
      if (wanted !== asGiven[index] && channels !== 1) repacked += elementCount(shape);
    }
    if (repacked >= leastRepacked) continue;
    leastRepacked = repacked;
    best = kernel.map((arrangement) => arrangement.isInterleaved);
  }
  return ports.map(({ whole }, index) => denseStrides(whole, best[index]));
}

/** The copies between the caller's views and the staged buffer, in which a stack's layers lie one after another. */
export function copiesOf({ whole: shape, supplied }: Port, staged: Side, direction: 'in' | 'out'): Copy[] {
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
