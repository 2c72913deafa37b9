// The part of a streamed input that is in memory. Its source is asked only for the rows that it lacks.

import { unlessAborted } from './abort.js';
import { type InputWindow, checkStillThere } from './arguments.js';
import { allocate } from '../buffers/allocate.js';
import { Copy, type Side } from '../buffers/copy.js';
import type { BufferArgument, Supplied } from '../buffers/forms.js';
import { CHANNEL, type Numbers, areEqual, isInterleavedByDefault, show } from '../buffers/geometry.js';
import type { PixelBuffer } from '../buffers/pixel-buffer.js';
import { sideOf } from '../buffers/placement.js';
import type { View } from '../buffers/view.js';
import type { BufferDeclaration } from '../compiler/binding.js';
import { badArgument } from '../errors.js';
import type { Program } from '../compiler/program.js';
import { Region, viewOrigins, withSpan } from './region.js';
import type { Heap } from '../targets/wasm/heap.js';
import { finishInSlices, pacedCopies } from './steps.js';

/** An input that is read a part at a time. */
export interface Source {
  readonly shape: Numbers;
  /** Gives the pixels of the region. They are copied before the next call, so one array can serve every call. */
  readonly read: (region: Region) => BufferArgument | PromiseLike<BufferArgument>;
}

function copyInSlices(copy: Copy, views: readonly View[], signal: AbortSignal | undefined): Promise<void> {
  const check = (): void => {
    checkStillThere(views, signal);
  };
  return finishInSlices(pacedCopies([copy], check));
}

export class SourceWindow {
  readonly #heap: Heap;
  readonly #declaration: BufferDeclaration;
  readonly #readBuffer: (value: unknown) => Supplied;
  readonly #whole: Numbers;
  #buffer: PixelBuffer | undefined;
  /** The buffer starts with these rows. */
  #first = 0;
  #end = 0;

  constructor(
    { heap, report, readers }: Program,
    readonly name: string,
    readonly source: Source,
    readonly axis: number,
  ) {
    if (typeof source.read !== 'function') throw badArgument(`the 'read' of '${name}'`, 'a function', source.read);
    const index = report.inputs.findIndex((input) => input.name === name);
    this.#heap = heap;
    this.#declaration = report.inputs[index];
    this.#readBuffer = readers[index];
    this.#whole = [...source.shape];
  }

  /** Each region may differ from the one before only along the axis. */
  async moveTo(region: Region, signal: AbortSignal | undefined): Promise<InputWindow> {
    const { axis } = this;
    const first = region.origin[axis];
    const end = first + region.shape[axis];
    // A strip that needs nothing leaves the rows for the next.
    const isHeld = region.shape.includes(0) || (first >= this.#first && end <= this.#end);
    let buffer = (this.#buffer ??= await this.#allocate(region.shape));
    if (!isHeld) {
      const kept = first >= this.#first ? Math.max(this.#end - first, 0) : 0;
      buffer = await this.#keep(buffer, region, kept, signal);
      await this.#fill(buffer, withSpan(region, axis, first + kept, end - first - kept), kept, signal);
      [this.#first, this.#end] = [first, end];
    }
    const shape = buffer.shape.with(axis, this.#end - this.#first);
    const pixels = { data: buffer.data, shape, stride: buffer.stride };
    return { pixels, origin: region.origin.with(axis, this.#first), shape: this.#whole };
  }

  #allocate(shape: Numbers): Promise<PixelBuffer> {
    const isInterleaved = isInterleavedByDefault(this.#whole.slice(0, CHANNEL + 1));
    return allocate(this.#declaration.type, shape, { layout: isInterleaved ? 'interleaved' : 'planar' });
  }

  #side(buffer: PixelBuffer, row: number): Side {
    return { store: buffer, offset: row * buffer.stride[this.axis], stride: buffer.stride };
  }

  /** Moves the last rows to the start of a buffer that has room for the region. */
  async #keep(old: PixelBuffer, { shape }: Region, rows: number, signal?: AbortSignal): Promise<PixelBuffer> {
    const from = this.#end - this.#first - rows;
    const buffer = old.shape[this.axis] < shape[this.axis] ? await this.#allocate(shape) : old;
    this.#buffer = buffer;
    try {
      // A copy runs upwards in memory, so it may overlap itself in this direction.
      const copy = new Copy(shape.with(this.axis, rows), this.#side(old, from), this.#side(buffer, 0));
      if (buffer !== old || from > 0) await copyInSlices(copy, [], signal);
    } finally {
      if (buffer !== old) old.dispose();
    }
    return buffer;
  }

  async #fill(buffer: PixelBuffer, region: Region, row: number, signal: AbortSignal | undefined): Promise<void> {
    const wanted = [...region.shape];
    const supplied = this.#readBuffer(await unlessAborted(this.source.read(region), signal));
    if (!areEqual(supplied.shape, wanted)) {
      throw badArgument(
        `the shape of what '${this.name}' read at ${show(region.origin)}`,
        show(wanted),
        supplied.shape,
      );
    }
    const { stride, offset: start } = this.#side(buffer, row);
    const origins = viewOrigins(supplied);
    for (const [index, view] of supplied.views.entries()) {
      const offset = origins[index].reduce((sum, at, dimension) => sum + at * stride[dimension], start);
      const target = { store: buffer, offset, stride: stride.slice(0, view.shape.length) };
      const copy = new Copy(view.shape, sideOf(this.#heap, this.#declaration, view, view.offset, view.stride), target);
      await copyInSlices(copy, [view], signal);
    }
  }

  dispose(): void {
    this.#buffer?.dispose();
  }
}
