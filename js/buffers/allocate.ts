import { badArgument } from '../errors.js';
import { checkOptions, oneOf } from '../options.js';
import { loadHeap } from '../targets/wasm/heap.js';
import { createAllocation } from './allocation.js';
import { ELEMENT_TYPES, type ElementType } from './element-types.js';
import { CHANNEL, MAX_DIMENSIONS, denseStrides, elementCount, isInterleavedByDefault } from './geometry.js';
import { PixelBuffer } from './pixel-buffer.js';
import { checkShape } from './view.js';

export interface AllocateOptions {
  /** Whether the third dimension or the first is innermost. */
  readonly layout?: 'interleaved' | 'planar';
}

const RULES = { layout: oneOf('interleaved', 'planar') };

/** A dense buffer of zeros in the pipelines' own memory, which runs read and write with no copy. */
export async function allocate<Type extends ElementType>(
  type: Type,
  shape: readonly number[],
  options: AllocateOptions = {},
): Promise<PixelBuffer<Type>> {
  if (!ELEMENT_TYPES.includes(type)) throw badArgument('the type', `one of ${ELEMENT_TYPES.join(', ')}`, type);
  const extents = checkShape('the buffer', shape);
  if (extents.length > MAX_DIMENSIONS) throw badArgument('the shape', `at most ${MAX_DIMENSIONS} extents`, shape);
  checkOptions(options, RULES);
  const { layout } = options;
  const isInterleaved = layout ? layout === 'interleaved' && extents.length > CHANNEL : isInterleavedByDefault(extents);
  const allocation = await createAllocation(await loadHeap(), type, elementCount(extents));
  return new PixelBuffer(type, extents, denseStrides(extents, isInterleaved), 0, allocation);
}
