// The arguments of one run, from the caller's object to the slots that generated code reads, and back.

import { ownerOf } from './buffers/allocation.js';
import { type Copy, PIECE_ELEMENTS } from './buffers/copy.js';
import { ELEMENTS } from './buffers/element-types.js';
import type { BufferArgument, Supplied } from './buffers/forms.js';
import { MAX_DIMENSIONS, type Numbers, areEqual, show } from './buffers/geometry.js';
import { VARIES, isStrideUnused, strideWord } from './buffers/layout.js';
import { overlap, overlapsItself, spansMeet } from './buffers/overlap.js';
import { PixelBuffer } from './buffers/pixel-buffer.js';
import { type Placement, placeWhereItIs, stageResult, stageStack, stageView } from './buffers/placement.js';
import { FreshResult } from './buffers/result.js';
import type { View } from './buffers/view.js';
import type { BufferDeclaration } from './compiler.js';
import { AmbrotypeError, badArgument, unknownName } from './errors.js';
import type { Kernel } from './kernel.js';
import { type Fields, isObject } from './options.js';
import { type Scalar, checkParam, writeParam } from './params.js';
import type { Program } from './program.js';
import type { Workload } from './runtime/job.js';
import type { Steps } from './runtime/turns.js';

/** Inputs, params and any outputs to write in place, by name. */
export type Arguments = Readonly<Record<string, BufferArgument | Scalar | undefined>>;
export type Outputs = Record<string, PixelBuffer>;

// The layout of wasm-runtime/arguments.c.
const SLOT_BYTES = 8;
const DESCRIPTOR_BYTES = 40;
const DIMENSION_BYTES = 16;
const EXTENT_OFFSET = 4;
const STRIDE_OFFSET = 8;

/** A program may call an argument `constructor` or `valueOf`. */
function argumentOf(args: Fields, name: string): unknown {
  return Object.hasOwn(args, name) ? args[name] : undefined;
}

function checkOutputsApart(views: readonly View[]): void {
  for (let index = 0; index < views.length; index++) {
    const view = views[index];
    if (overlapsItself(view)) {
      const layout = `shape ${show(view.shape)} and stride ${show(view.stride)}`;
      throw new AmbrotypeError('argument', `the output ${view.name} overlaps itself, with ${layout}`);
    }
    for (let other = 0; other < index; other++) {
      if (overlap(views[other], view)) {
        throw new AmbrotypeError('argument', `the outputs ${views[other].name} and ${view.name} overlap`);
      }
    }
  }
}

/** The result for an output that was supplied as one view. */
function asResult(
  { type }: BufferDeclaration,
  given: unknown,
  { shape, stride, offset, store, block, baseByte, elementBytes }: View,
): PixelBuffer {
  if (given instanceof PixelBuffer) return given as PixelBuffer;
  const owner = block && ownerOf(store.data);
  if (owner?.type !== type) return new PixelBuffer(type, shape, stride, offset, store);
  return new PixelBuffer(type, shape, stride, offset + (baseByte - owner.block.address) / elementBytes, owner);
}

export class Call implements Workload {
  readonly address: number;
  operations = 1;
  /** One for each input and then each output. */
  readonly placements: Placement[] = [];
  readonly freshResults: FreshResult[] = [];
  readonly #program: Program;
  readonly #views: View[] = [];
  /** Where each descriptor's dimensions are. */
  readonly #dimensions: number[] = [];
  readonly #results: (PixelBuffer | FreshResult)[] = [];

  /** Checks everything and writes nothing of the caller's. Unless it throws, `release` must follow. */
  constructor(program: Program, args: unknown) {
    const { heap, params, readers } = program;
    this.#program = program;
    const bytes =
      readers.length * (SLOT_BYTES + DESCRIPTOR_BYTES + MAX_DIMENSIONS * DIMENSION_BYTES) + params.length * SLOT_BYTES;
    if (!isObject(args)) throw badArgument('the arguments', 'an object of buffers and params by name', args);
    for (const name in args) {
      if (!program.names.has(name)) throw unknownName('argument', name, program.names);
    }
    // All that touches the caller's arrays comes first, because an allocation may detach those in the heap.
    const inputs = program.report.inputs.map((input, index) => this.#readInput(input, index, args));
    const written: View[] = [];
    const outputs = program.report.outputs.map((output, index) =>
      this.#readOutput(output, inputs.length + index, args, written),
    );
    checkOutputsApart(written);
    const values = params.map((param) => checkParam(param, argumentOf(args, param.name)));

    this.address = heap.adopt(
      heap.runtime.exports.arguments_create(readers.length, params.length),
      bytes,
      'the arguments',
    );
    for (const view of this.#views) view.block?.retain();
    try {
      for (let index = 0; index < params.length; index++) {
        writeParam(heap.fields, this.address + (readers.length + index) * SLOT_BYTES, params[index], values[index]);
      }
      this.#admit(inputs);
      this.#placeInputs(inputs, written);
      this.#placeOutputs(outputs);
    } catch (error) {
      this.release();
      throw error;
    }
  }

  #read(index: number, given: unknown): Supplied {
    const supplied = this.#program.readers[index](given);
    for (const view of supplied.views) this.#views.push(view);
    return supplied;
  }

  #readInput({ name, type, extents }: BufferDeclaration, index: number, args: Fields): Supplied {
    const given = argumentOf(args, name);
    if (given === undefined)
      throw new AmbrotypeError('argument', `the input '${name}' (${type}${show(extents)}) is missing`);
    return this.#read(index, given);
  }

  #readOutput(declaration: BufferDeclaration, index: number, args: Fields, written: View[]): Supplied | undefined {
    const given = argumentOf(args, declaration.name);
    if (given === undefined) return undefined;
    const supplied = this.#read(index, given);
    for (const view of supplied.views) written.push(view);
    if (!supplied.isStack) {
      this.#results[index - this.#program.report.inputs.length] = asResult(declaration, given, supplied.views[0]);
    }
    return supplied;
  }

  #describe({ type, extents }: BufferDeclaration): number {
    const { code, bytes } = ELEMENTS[type];
    const { exports } = this.#program.heap.runtime;
    const dimensions =
      exports.arguments_describe(this.address, this.#dimensions.length, code, bytes * 8, extents.length) >>> 0;
    this.#dimensions.push(dimensions);
    return dimensions;
  }

  #admit(inputs: readonly Supplied[]): void {
    const { report, heap } = this.#program;
    const { fields } = heap;
    for (let index = 0; index < inputs.length; index++) {
      const dimensions = this.#describe(report.inputs[index]);
      const { shape } = inputs[index];
      for (let dimension = 0; dimension < shape.length; dimension++) {
        fields.setInt32(dimensions + dimension * DIMENSION_BYTES + EXTENT_OFFSET, shape[dimension], true);
      }
    }
    for (const output of report.outputs) this.#describe(output);
    this.operations = this.#program.admit(this.address);
  }

  /** An input that shares memory with an output is copied, since the kernel may read it after a write. */
  #placeInputs(inputs: readonly Supplied[], written: readonly View[]): void {
    const { report, heap } = this.#program;
    for (let index = 0; index < inputs.length; index++) {
      const declaration = report.inputs[index];
      const { views, isStack } = inputs[index];
      const [view] = views;
      if (isStack) this.placements.push(stageStack(heap, declaration, inputs[index]));
      else if (view.block && !written.some((output) => spansMeet(view, output)))
        this.placements.push(placeWhereItIs(declaration, view));
      else this.placements.push(stageView(heap, declaration, view, true));
    }
  }

  #placeOutputs(outputs: readonly (Supplied | undefined)[]): void {
    const { report, heap } = this.#program;
    for (let index = 0; index < outputs.length; index++) {
      const declaration = report.outputs[index];
      const supplied = outputs[index];
      const shape = this.#extentsOf(this.placements.length, declaration);
      if (supplied && !areEqual(supplied.shape, shape)) {
        throw badArgument(`the shape of '${declaration.name}'`, show(shape), supplied.shape);
      }
      if (supplied && !supplied.isStack) {
        const [view] = supplied.views;
        this.placements.push(
          view.block ? placeWhereItIs(declaration, view) : stageView(heap, declaration, view, false),
        );
        continue;
      }
      // A stack is not one array, so its result is a copy.
      const result = new FreshResult(declaration, shape);
      this.freshResults.push(result);
      this.#results[index] = result;
      this.placements.push(
        supplied ? stageStack(heap, declaration, supplied, result) : stageResult(declaration, shape, result),
      );
    }
  }

  #extentsOf(index: number, { extents }: BufferDeclaration): Numbers {
    const { fields } = this.#program.heap;
    const first = this.#dimensions[index] + EXTENT_OFFSET;
    return extents.map((_, dimension) => fields.getInt32(first + dimension * DIMENSION_BYTES, true));
  }

  /** Finds room for the staged buffers, and completes the descriptors as the kernel assumes them. */
  place({ request: { layouts } }: Kernel): void {
    const { heap } = this.#program;
    for (let index = 0; index < this.placements.length; index++) {
      const placement = this.placements[index];
      const { shape, stride } = placement;
      placement.reserve(heap);
      heap.runtime.exports.arguments_place(this.address, index, placement.host);
      const { fields } = heap;
      for (let dimension = 0; dimension < shape.length; dimension++) {
        const assumed = layouts[strideWord(index, dimension)];
        const actual = isStrideUnused(shape, dimension) ? 0 : stride[dimension];
        const field = this.#dimensions[index] + dimension * DIMENSION_BYTES + STRIDE_OFFSET;
        fields.setInt32(field, assumed === VARIES ? actual : assumed, true);
      }
    }
  }

  /** Has the kernel write to scratch memory of the same layout, even where an output could be used in place. */
  divertOutputs(): void {
    for (const placement of this.placements.slice(this.#program.report.inputs.length)) placement.host = 0;
  }

  /** Fills the staged inputs, or empties the staged outputs. */
  *copy(direction: 'in' | 'out', signal: AbortSignal | undefined): Steps<void> {
    const { report, heap } = this.#program;
    const copies: Copy[] = [];
    const end = direction === 'in' ? report.inputs.length : this.placements.length;
    for (let index = direction === 'in' ? 0 : report.inputs.length; index < end; index++) {
      this.placements[index].addCopies(heap, direction, copies);
    }
    this.#checkStillThere();
    let sincePause = 0;
    for (const copy of copies) {
      while (copy.left > 0) {
        sincePause += copy.step();
        if (sincePause < PIECE_ELEMENTS) continue;
        sincePause = 0;
        yield;
        signal?.throwIfAborted();
        this.#checkStillThere();
      }
    }
  }

  #checkStillThere(): void {
    for (const view of this.#views) view.checkStillThere();
  }

  outputs(): Outputs {
    const entries = this.#program.report.outputs.map(({ name }, index): [string, PixelBuffer] => {
      const result = this.#results[index];
      return [name, result instanceof FreshResult ? result.toPixelBuffer() : result];
    });
    return Object.fromEntries(entries);
  }

  release(): void {
    const { heap } = this.#program;
    for (const { staging } of this.placements) heap.free(staging);
    for (const view of this.#views) view.block?.release();
    heap.free(this.address);
  }
}
