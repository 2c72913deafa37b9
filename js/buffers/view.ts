import { AmbrotypeError, badArgument } from '../errors.js';
import { isIntegerIn } from '../options.js';
import type { Block, Heap } from '../targets/wasm/heap.js';
import { blockUnder } from './allocation.js';
import type { Store } from './element-types.js';
import { MAX_EXTENT, type Numbers, reachBelow, show, spanOf } from './geometry.js';

/** Gives a copy, so that later changes to the caller's array do no harm. */
export function checkShape(name: string, shape: unknown, what = 'shape'): number[] {
  const extents = Array.isArray(shape) ? Array.from(shape as unknown[]) : undefined;
  if (extents?.every((extent) => isIntegerIn(extent, 0, MAX_EXTENT))) return extents;
  throw badArgument(`the ${what} of ${name}`, `a list of whole numbers up to ${MAX_EXTENT}`, shape);
}

/** Elements of a caller's array, all of which are known to lie inside it. */
export class View {
  /** Where the lowest element is, and the count of elements from there to the highest. */
  readonly low: number;
  readonly span: number;
  readonly elementBytes: number;
  /** The same object for any two views that could share bytes. */
  readonly memory: object;
  /** Where index 0 of the array lies in `memory`. */
  readonly baseByte: number;
  /** The allocation, if the view is in the pipelines' own memory. */
  readonly block: Block | undefined;

  constructor(
    heap: Heap,
    readonly name: string,
    readonly store: Store,
    readonly shape: Numbers,
    readonly stride: Numbers,
    readonly offset: number,
  ) {
    const { data } = store;
    this.span = spanOf(shape, stride);
    this.low = this.span > 0 ? offset - reachBelow(shape, stride) : 0;
    this.elementBytes = data.BYTES_PER_ELEMENT;
    this.baseByte = data.byteOffset;
    if (this.low < 0 || this.low + this.span > data.length) {
      const layout = `shape ${show(shape)}, stride ${show(stride)} and offset ${offset}`;
      const reach = `elements ${this.low} to ${this.low + this.span - 1}`;
      throw new AmbrotypeError('argument', `with ${layout}, ${name} reaches ${reach}, but ${describeLength(store)}`);
    }
    const { buffer } = data;
    const isResident = this.span > 0 && heap.owns(buffer);
    this.memory = isResident ? heap : buffer;
    this.block = isResident ? blockUnder(data, this.firstByte, this.endByte) : undefined;
    if (isResident && !this.block) {
      throw new AmbrotypeError('argument', `${name} has been disposed, or reaches outside its allocation`);
    }
  }

  get firstByte(): number {
    return this.baseByte + this.low * this.elementBytes;
  }

  get endByte(): number {
    return this.firstByte + this.span * this.elementBytes;
  }

  /** It leaves the array alone, which may have been detached by now. */
  crop(origin: Numbers, extents: Numbers): View {
    const { stride } = this;
    const shape = extents.slice(0, stride.length);
    const span = spanOf(shape, stride);
    const offset = stride.reduce((sum, step, dimension) => sum + step * origin[dimension], this.offset);
    const part = span > 0 ? { offset, low: offset - reachBelow(shape, stride) } : {};
    return Object.assign(Object.create(View.prototype) as View, this, { shape, span }, part);
  }

  /** An array can be transferred, or its memory can grow or shrink, while a run waits. */
  checkStillThere(): void {
    if (this.block || this.low + this.span <= this.store.data.length) return;
    throw new AmbrotypeError('argument', `the data of ${this.name} was detached or shrunk before the run settled`);
  }
}

export function describeLength({ data }: Store): string {
  if (data.length > 0) return `its data has ${data.length} elements`;
  return 'its data is empty or detached (read the .data of an allocated buffer afresh after each call)';
}
