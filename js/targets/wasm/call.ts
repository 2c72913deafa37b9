// Places an admitted run's buffers in the pipelines' memory, and copies them in and out.

import type { Copy } from '../../buffers/copy.js';
import { ELEMENTS } from '../../buffers/element-types.js';
import { VARIES, isShort, isStrideUnused, strideWord } from '../../buffers/layout.js';
import { spansMeet } from '../../buffers/overlap.js';
import { type Placement, placeWhereItIs, stageResult, stageStack, stageView } from '../../buffers/placement.js';
import { FreshResult, outputsOf } from '../../buffers/result.js';
import type { Admission } from '../../run/admission.js';
import { type Outputs, type Port, checkStillThere } from '../../run/arguments.js';
import { type Steps, pacedCopies } from '../../run/steps.js';
import type { Workload } from './job.js';
import type { Kernel } from './kernel.js';

export class Call implements Workload {
  readonly address: number;
  readonly operations: number;
  readonly hasSchedule: boolean;
  /** One for each input and then each output. */
  readonly placements: Placement[] = [];
  readonly freshResults: FreshResult[] = [];
  readonly rows: number;
  /** What its copies take, in bytes of one long copy. */
  copyCost = 0;

  /** `release` must follow `place`. */
  constructor(readonly admission: Admission) {
    this.address = admission.address;
    this.operations = admission.operations;
    this.hasSchedule = admission.program.report.hasSchedule;
    for (const input of admission.inputs) this.#add(input, this.#placeInput(input), true);
    for (const output of admission.outputs) this.#add(output, this.#placeOutput(output), false);
    this.rows = this.placements[admission.inputs.length].shape.at(1) ?? 1;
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
    this.copyCost += placement.copyCost;
  }

  /** An input that shares memory with an output is copied, since the kernel may read it after a write. */
  #placeInput({ declaration, supplied }: Port): Placement {
    const { program, written } = this.admission;
    if (!supplied) throw new Error('a plan cannot run');
    if (supplied.isStack) return stageStack(program.heap, declaration, supplied);
    const [view] = supplied.views;
    if (view.block && !written.some((output) => spansMeet(view, output))) return placeWhereItIs(declaration, view);
    return stageView(program.heap, declaration, view, true);
  }

  #placeOutput({ declaration, supplied, whole, region }: Port): Placement {
    const { heap } = this.admission.program;
    if (supplied?.isStack === false) {
      const [view] = supplied.views;
      return view.block ? placeWhereItIs(declaration, view) : stageView(heap, declaration, view, false);
    }
    // A stack is not one array, so its result is a copy.
    const result = new FreshResult(declaration, region?.shape ?? whole);
    this.freshResults.push(result);
    return supplied ? stageStack(heap, declaration, supplied, result) : stageResult(result, whole);
  }

  /** Finds room for the staged buffers, and completes the descriptors as the kernel assumes them. */
  place({ request: { layouts } }: Kernel): void {
    const { heap } = this.admission.program;
    for (let index = 0; index < this.placements.length; index++) {
      const placement = this.placements[index];
      const { declaration, shape, stride, part } = placement;
      placement.reserve(heap);
      let { host } = placement;
      const steps = shape.map((_, dimension) => {
        let step = layouts[strideWord(index, dimension)];
        if (step === VARIES) step = isStrideUnused(shape, dimension) ? 0 : stride[dimension];
        // This wraps, as the kernel's own arithmetic does.
        if (part) host -= Math.imul(part.origin[dimension], step * ELEMENTS[declaration.type].bytes);
        return step;
      });
      this.admission.locate(index, host, steps);
    }
  }

  /** Has the kernel write to scratch memory of the same layout, even where an output could be used in place. */
  divertOutputs(): void {
    for (const placement of this.placements.slice(this.admission.inputs.length)) placement.host = 0;
  }

  /** Fills the staged inputs, or empties the staged outputs. */
  copy(direction: 'in' | 'out', signal: AbortSignal | undefined): Steps<void> {
    const { admission } = this;
    const copies: Copy[] = [];
    const end = direction === 'in' ? admission.inputs.length : this.placements.length;
    for (let index = direction === 'in' ? 0 : admission.inputs.length; index < end; index++) {
      this.placements[index].addCopies(admission.program.heap, direction, copies);
    }
    return pacedCopies(copies, () => {
      checkStillThere(admission.views, signal);
    });
  }

  outputs(): Outputs {
    return outputsOf(this.admission.outputs, this.freshResults);
  }

  /** Frees the staged buffers, if it has not yet. */
  release(): void {
    for (const placement of this.placements) placement.release(this.admission.program.heap);
  }
}
