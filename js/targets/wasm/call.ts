// Places an admitted run's buffers in the pipelines' memory, and copies them in and out.

import type { Admission, Port } from '../../run/admission.js';
import { type Copy, PIECE_ELEMENTS } from '../../buffers/copy.js';
import { ELEMENTS } from '../../buffers/element-types.js';
import { VARIES, isShort, isStrideUnused, strideWord } from '../../buffers/layout.js';
import { spansMeet } from '../../buffers/overlap.js';
import type { PixelBuffer } from '../../buffers/pixel-buffer.js';
import { type Placement, placeWhereItIs, stageResult, stageStack, stageView } from '../../buffers/placement.js';
import { FreshResult } from '../../buffers/result.js';
import type { Kernel } from './kernel.js';
import type { Workload } from './job.js';
import type { Steps } from '../../run/turns.js';

export type { Arguments } from '../../run/admission.js';
export type Outputs = Record<string, PixelBuffer>;

export class Call implements Workload {
  readonly address: number;
  readonly operations: number;
  readonly hasSchedule: boolean;
  /** One for each input and then each output. */
  readonly placements: Placement[] = [];
  readonly freshResults: FreshResult[] = [];
  readonly #admission: Admission;
  readonly #results: (PixelBuffer | FreshResult)[] = [];

  /** `release` must follow, and releases the admission too. */
  constructor(admission: Admission) {
    this.#admission = admission;
    this.address = admission.address;
    this.operations = admission.operations;
    this.hasSchedule = admission.program.report.hasSchedule;
    for (const input of admission.inputs) this.#add(input, this.#placeInput(input), true);
    for (const output of admission.outputs) this.#add(output, this.#placeOutput(output), false);
  }

  /** Only the short extents of a part are compiled in, and an output's only where its region spans them. */
  #add(port: Port, placement: Placement, isInput: boolean): void {
    const { whole, origin } = port;
    if (origin) {
      const fixed = whole.map((extent, dimension) =>
        extent > 0 && isShort(port, dimension) && (isInput || placement.shape[dimension] === extent) ? extent : null,
      );
      placement.part = { whole, origin, fixed };
    }
    this.placements.push(placement);
  }

  /** An input that shares memory with an output is copied, since the kernel may read it after a write. */
  #placeInput({ declaration, supplied }: Port): Placement {
    const { program, written } = this.#admission;
    if (!supplied) throw new Error('a plan cannot run');
    if (supplied.isStack) return stageStack(program.heap, declaration, supplied);
    const [view] = supplied.views;
    if (view.block && !written.some((output) => spansMeet(view, output))) return placeWhereItIs(declaration, view);
    return stageView(program.heap, declaration, view, true);
  }

  #placeOutput({ declaration, supplied, whole, region, result: given }: Port): Placement {
    const { heap } = this.#admission.program;
    if (supplied && given) {
      const [view] = supplied.views;
      this.#results.push(given);
      return view.block ? placeWhereItIs(declaration, view) : stageView(heap, declaration, view, false);
    }
    // A stack is not one array, so its result is a copy.
    const result = new FreshResult(declaration, region?.shape ?? whole);
    this.freshResults.push(result);
    this.#results.push(result);
    return supplied ? stageStack(heap, declaration, supplied, result) : stageResult(result, whole);
  }

  /** Finds room for the staged buffers, and completes the descriptors as the kernel assumes them. */
  place({ request: { layouts } }: Kernel): void {
    const { heap } = this.#admission.program;
    for (let index = 0; index < this.placements.length; index++) {
      const placement = this.placements[index];
      const { declaration, shape, stride, part } = placement;
      placement.reserve(heap);
      let { host } = placement;
      for (let dimension = 0; dimension < shape.length; dimension++) {
        let step = layouts[strideWord(index, dimension)];
        if (step === VARIES) step = isStrideUnused(shape, dimension) ? 0 : stride[dimension];
        this.#admission.setStride(index, dimension, step);
        // This wraps, as the kernel's own arithmetic does.
        if (part) host -= Math.imul(part.origin[dimension], step * ELEMENTS[declaration.type].bytes);
      }
      heap.runtime.exports.arguments_place(this.address, index, host);
    }
  }

  /** Has the kernel write to scratch memory of the same layout, even where an output could be used in place. */
  divertOutputs(): void {
    for (const placement of this.placements.slice(this.#admission.inputs.length)) placement.host = 0;
  }

  /** Fills the staged inputs, or empties the staged outputs. */
  *copy(direction: 'in' | 'out', signal: AbortSignal | undefined): Steps<void> {
    const admission = this.#admission;
    const copies: Copy[] = [];
    const end = direction === 'in' ? admission.inputs.length : this.placements.length;
    for (let index = direction === 'in' ? 0 : admission.inputs.length; index < end; index++) {
      this.placements[index].addCopies(admission.program.heap, direction, copies);
    }
    admission.checkStillThere();
    let sincePause = 0;
    for (const copy of copies) {
      while (copy.left > 0) {
        sincePause += copy.step();
        if (sincePause < PIECE_ELEMENTS) continue;
        sincePause = 0;
        yield;
        signal?.throwIfAborted();
        admission.checkStillThere();
      }
    }
  }

  outputs(): Outputs {
    const entries = this.#admission.outputs.map(({ declaration }, index): [string, PixelBuffer] => {
      const result = this.#results[index];
      return [declaration.name, result instanceof FreshResult ? result.toPixelBuffer() : result];
    });
    return Object.fromEntries(entries);
  }

  release(): void {
    for (const { staging } of this.placements) this.#admission.program.heap.free(staging);
    this.#admission.release();
  }
}
