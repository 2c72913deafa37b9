// Where a kernel finds each buffer of a run: in place, or in a staged copy.

import type { BufferDeclaration } from '../compiler/binding.js';
import type { Heap } from '../targets/wasm/heap.js';
import { Copy, type Side } from './copy.js';
import { ELEMENTS, type Store } from './element-types.js';
import type { Supplied } from './forms.js';
import {
  type Numbers,
  denseStrides,
  elementCount,
  innermostFirst,
  isInterleavedByDefault,
  reachBelow,
  spanOf,
  stridesInOrder,
} from './geometry.js';
import type { Arranged } from './layout.js';
import type { FreshResult } from './result.js';
import type { View } from './view.js';

/** Elements that a caller's array and the staged copy have in common. */
interface Part {
  readonly shape: Numbers;
  readonly outside: Side;
  /** Counted from the staged copy's lowest element. */
  readonly stagedOffset: number;
  readonly stagedStride: Numbers;
  /** Whether the first extent is that of a row which is copied in one go. */
  readonly isByRows?: boolean;
}

/** V8 copies to and from shared memory five times faster when the two addresses agree modulo this. */
const WORD_BYTES = 8;
/** An input's gap is copied along if it is this small, or costs less than a row does and adds at most half to one. */
const SMALL_GAP_BYTES = 256;
const LONG_ROW_BYTES = 64;
/** Starting the copy of a row takes 100 to 200 ns, as long as this many bytes of it do. */
const ROW_COST_BYTES = 4096;

export class Placement implements Arranged {
  /** The address of element (0, 0, ...). A staged buffer has none until `reserve`. */
  host = 0;
  part: Arranged['part'];
  #staging = 0;
  #stagedStart = 0;

  constructor(
    readonly declaration: BufferDeclaration,
    readonly shape: Numbers,
    readonly stride: Numbers,
    readonly parts: readonly Part[] = [],
    readonly skewBytes = 0,
  ) {}

  /** Finds room for the buffer, unless it is used in place. */
  reserve(heap: Heap): void {
    if (this.host !== 0) return;
    const { shape, stride, skewBytes } = this;
    const { bytes } = ELEMENTS[this.declaration.type];
    const span = spanOf(shape, stride);
    this.#staging = heap.allocate(span * bytes + skewBytes, this.declaration.name);
    this.#stagedStart = (this.#staging + skewBytes) / bytes;
    this.host = (this.#stagedStart + (span > 0 ? reachBelow(shape, stride) : 0)) * bytes;
  }

  release(heap: Heap): void {
    if (this.#staging !== 0) heap.free(this.#staging);
    this.#staging = 0;
  }

  /** What its copies take, in bytes of one long copy. */
  get copyCost(): number {
    const { bytes } = ELEMENTS[this.declaration.type];
    let cost = 0;
    for (const { shape, isByRows } of this.parts) {
      const count = elementCount(shape);
      cost += count * bytes + (isByRows ? count / shape[0] : 1) * ROW_COST_BYTES;
    }
    return cost;
  }

  /** Adds the copies that fill the staged buffer, or those that empty it. */
  addCopies(heap: Heap, direction: 'in' | 'out', copies: Copy[]): void {
    const store = heap.stores[this.declaration.type];
    for (const { shape, outside, stagedOffset, stagedStride } of this.parts) {
      const staged = { store, offset: this.#stagedStart + stagedOffset, stride: stagedStride };
      copies.push(direction === 'in' ? new Copy(shape, outside, staged) : new Copy(shape, staged, outside));
    }
  }
}

export function placeWhereItIs(declaration: BufferDeclaration, view: View): Placement {
  const placement = new Placement(declaration, view.shape, view.stride);
  placement.host = view.baseByte + view.offset * view.elementBytes;
  return placement;
}

/** An array in the pipelines' memory may be detached by the time it is copied, but its address stands. */
export function sideOf(heap: Heap, { type }: BufferDeclaration, view: View, offset: number, stride: Numbers): Side {
  if (!view.block) return { store: view.store, offset, stride };
  return { store: heap.stores[type], offset: view.baseByte / view.elementBytes + offset, stride };
}

/**
 * Keeps the order and the signs of the strides, so that whole rows are copied and nothing is repacked, but
 * closes the gaps. An input keeps its small gaps; an output's are not ours to write.
 */
export function stageView(heap: Heap, declaration: BufferDeclaration, view: View, isInput: boolean): Placement {
  const { shape, elementBytes } = view;
  if (view.span === 0) return new Placement(declaration, shape, view.stride);
  const keptGap = (rowLength: number): number =>
    isInput ? Math.max(SMALL_GAP_BYTES, Math.min((rowLength * elementBytes) / 2, ROW_COST_BYTES)) / elementBytes : 0;
  const word = WORD_BYTES / elementBytes;
  const stride = view.stride.slice();
  // As the copy sees it: one row that is taken as it is, and the dimensions that repeat it.
  const copyShape = [1];
  const outsideStride = [1];
  const stagedStride = [1];
  let size = 1;
  for (const dimension of innermostFirst(view.stride)) {
    const extent = shape[dimension];
    const step = Math.abs(view.stride[dimension]);
    if (copyShape.length === 1 && step <= size + keptGap(size)) {
      size += (extent - 1) * step;
      copyShape[0] = size;
      continue;
    }
    const padding = copyShape[0] * elementBytes < LONG_ROW_BYTES ? 0 : (((step - size) % word) + word) % word;
    const pitch = size + padding;
    stride[dimension] = Math.sign(view.stride[dimension]) * pitch;
    if (extent === 1) continue;
    copyShape.push(extent);
    outsideStride.push(step);
    stagedStride.push(pitch);
    size = pitch * extent;
  }
  const outside = sideOf(heap, declaration, view, view.low, outsideStride);
  const part = { shape: copyShape, outside, stagedOffset: 0, stagedStride, isByRows: true };
  return new Placement(declaration, shape, stride, [part], view.firstByte % WORD_BYTES);
}

/** The layers lie one after another, each dense in the order of the first one's strides. */
export function stageStack(
  heap: Heap,
  declaration: BufferDeclaration,
  { shape, views }: Supplied,
  result?: Store,
): Placement {
  const rank = Math.min(shape.length - 1, ...new Set(views.map((view) => view.shape.length)));
  const order = shape.map((_, dimension) => dimension);
  if (views[0]?.shape.length === rank) order.splice(0, rank, ...innermostFirst(views[0].stride));
  const stride = stridesInOrder(shape, order);
  let stagedOffset = 0;
  const parts = views.map((view): Part => {
    const outside = sideOf(heap, declaration, view, view.offset, view.stride);
    const part = { shape: view.shape, outside, stagedOffset, stagedStride: stride.slice(0, view.shape.length) };
    stagedOffset += elementCount(view.shape);
    return part;
  });
  if (result) parts.push(wholeOf(shape, stride, result, denseStrides(shape)));
  return new Placement(declaration, shape, stride, parts);
}

function wholeOf(shape: Numbers, stagedStride: Numbers, store: Store, stride: Numbers): Part {
  return { shape, outside: { store, offset: 0, stride }, stagedOffset: 0, stagedStride };
}

/** For a result that the library makes. Every region is staged in the whole's order, so that one kernel serves. */
export function stageResult(result: FreshResult, whole: Numbers): Placement {
  const { declaration, shape } = result;
  const stride = denseStrides(shape, isInterleavedByDefault(whole));
  return new Placement(declaration, shape, stride, [wholeOf(shape, stride, result, denseStrides(shape))]);
}
