// Reads and checks the arguments of a run, and asks the guard. It is the same for every target.

import { ownerOf } from '../buffers/allocation.js';
import { ELEMENTS } from '../buffers/element-types.js';
import type { BufferArgument, Supplied } from '../buffers/forms.js';
import { MAX_DIMENSIONS, type Numbers, areEqual, show } from '../buffers/geometry.js';
import { isShort } from '../buffers/layout.js';
import { checkOutputsApart } from '../buffers/overlap.js';
import { PixelBuffer } from '../buffers/pixel-buffer.js';
import { type View, checkShape } from '../buffers/view.js';
import type { BufferDeclaration } from '../compiler/binding.js';
import { AmbrotypeError, badArgument, unknownName } from '../errors.js';
import { isObject } from '../options.js';
import { type Scalar, checkParam, writeParam } from '../compiler/params.js';
import type { Program } from '../compiler/program.js';
import { Region, cropSupplied, outputRegions, ownField, regionWithin } from './region.js';

/** A part of a larger input: `pixels` lie at `origin` in a whole of this `shape`. */
export interface InputWindow {
  readonly pixels: BufferArgument;
  readonly origin: Numbers;
  readonly shape: Numbers;
}

/** Inputs, params and any outputs to write in place, by name. */
export type Arguments<Input = never> = Readonly<
  Record<string, BufferArgument | InputWindow | Input | Scalar | undefined>
>;

/** An input or an output of one run. */
export interface Port {
  readonly declaration: BufferDeclaration;
  /** The extents that the program sees. */
  whole: Numbers;
  /** The caller's pixels. In a partial run, an input's are cut down to about what is needed. */
  supplied?: Supplied;
  /** In a partial run: where the pixels lie in the whole, and what is read or computed. */
  origin?: Numbers;
  region?: Region;
  /** Of an output that was supplied as one view. */
  result?: PixelBuffer;
}

// The layout of wasm-runtime/arguments.c.
const SLOT_BYTES = 8;
const DESCRIPTOR_BYTES = 40;
const DIMENSION_BYTES = 16;
const EXTENT_OFFSET = 4;
const STRIDE_OFFSET = 8;
const LAST_OFFSET = 4;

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

/** Checks that an input's pixels cover its region. A short dimension is kept as it is, and so is the layout. */
function cutDown(port: Port, supplied: Supplied, need: Region): void {
  const held = new Region(port.origin ?? need.origin.map(() => 0), supplied.shape);
  const start = need.origin.map((at, dimension) => at - held.origin[dimension]);
  const shape = [...need.shape];
  const isEmpty = shape.includes(0);
  if (!isEmpty && start.some((at, dimension) => at < 0 || at + shape[dimension] > held.shape[dimension])) {
    const [needed, given] = [need, held].map(({ origin, shape }) =>
      show(origin.map((at, dimension) => `${at}..=${at + shape[dimension] - 1}`)),
    );
    const detail = `the region needed is ${needed}, but the region supplied is ${given}`;
    throw new AmbrotypeError('bounds', `'${port.declaration.name}' is read outside its window\n${detail}`);
  }
  held.shape.forEach((extent, dimension) => {
    if (isShort(port, dimension)) [start[dimension], shape[dimension]] = [0, extent];
  });
  port.origin = start.map((at, dimension) => at + held.origin[dimension]);
  port.supplied = cropSupplied(supplied, start, shape);
}

export class Admission {
  /** Of the slots. */
  readonly address: number;
  /** The guard's estimate. */
  operations = 1;
  compileMs = 0;
  /** Whether there is a region or a window. */
  readonly isPartial: boolean;
  readonly inputs: readonly Port[];
  readonly outputs: readonly Port[];
  readonly params: readonly Scalar[];
  /** All of the caller's, and those of the outputs. */
  readonly views: View[] = [];
  readonly written: readonly View[];
  /** Where each descriptor's dimensions are. */
  readonly #dimensions: number[] = [];

  /** Writes nothing of the caller's. Unless it throws, `release` must follow. A plan needs no pixels. */
  constructor(
    readonly program: Program,
    args: unknown,
    region?: object,
    readonly isPlan = false,
    readonly readers = program.readers,
  ) {
    const { heap, params, report } = program;
    if (!isObject(args)) throw badArgument('the arguments', 'an object of buffers and params by name', args);
    for (const name in args) {
      if (!program.names.has(name)) throw unknownName('argument', name, program.names);
    }
    // All that touches the caller's arrays comes first, because an allocation may detach those in the heap.
    this.inputs = report.inputs.map((input, index) => this.#readInput(input, index, ownField(args, input.name)));
    const viewsRead = this.views.length;
    this.outputs = report.outputs.map((output, index) =>
      this.#readOutput(output, report.inputs.length + index, ownField(args, output.name)),
    );
    this.written = this.views.slice(viewsRead);
    checkOutputsApart(this.written);
    this.params = params.map((param) => checkParam(param, ownField(args, param.name)));
    this.isPartial = isPlan || region !== undefined || this.inputs.some(({ origin }) => origin);

    const scalars = params.length + (this.isPartial ? readers.length * MAX_DIMENSIONS : 0);
    const bytes =
      readers.length * (SLOT_BYTES + DESCRIPTOR_BYTES + MAX_DIMENSIONS * DIMENSION_BYTES) + scalars * SLOT_BYTES;
    this.address = heap.adopt(heap.runtime.exports.arguments_create(readers.length, scalars), bytes, 'the arguments');
    for (const view of this.views) view.block?.retain();
    try {
      for (let index = 0; index < params.length; index++) {
        writeParam(
          heap.fields,
          this.address + (readers.length + index) * SLOT_BYTES,
          params[index],
          this.params[index],
        );
      }
      this.#admit();
      if (this.isPartial) this.#admitPart(region);
      for (const { declaration, supplied, whole, region } of this.outputs) {
        const shape = region?.shape ?? whole;
        if (supplied && !areEqual(supplied.shape, shape)) {
          throw badArgument(`the shape of '${declaration.name}'`, show(shape), supplied.shape);
        }
      }
    } catch (error) {
      this.release();
      throw error;
    }
  }

  #read(index: number, given: unknown): Supplied {
    const supplied = this.readers[index](given);
    for (const view of supplied.views) this.views.push(view);
    return supplied;
  }

  #readInput(declaration: BufferDeclaration, index: number, given: unknown): Port {
    const { name, type, extents } = declaration;
    if (given === undefined)
      throw new AmbrotypeError('argument', `the input '${name}' (${type}${show(extents)}) is missing`);
    if (!isObject(given) || 'data' in given || !('pixels' in given || this.isPlan)) {
      const supplied = this.#read(index, given);
      return { declaration, whole: supplied.shape, supplied };
    }
    const whole = checkShape(`'${name}'`, given.shape);
    if (whole.length !== extents.length) throw badArgument(`the shape of '${name}'`, show(extents), whole);
    if (this.isPlan) return { declaration, whole };
    const supplied = this.#read(index, given.pixels);
    const ends = [checkShape(`'${name}'`, given.origin, 'origin'), supplied.shape] as const;
    return { declaration, whole, supplied, origin: regionWithin(whole, ends, `the window of '${name}'`).origin };
  }

  #readOutput(declaration: BufferDeclaration, index: number, given: unknown): Port {
    const supplied = given === undefined ? undefined : this.#read(index, given);
    const result = supplied?.isStack === false ? asResult(declaration, given, supplied.views[0]) : undefined;
    return { declaration, whole: [], supplied, result };
  }

  #describe({ declaration: { type, extents } }: Port): void {
    const { code, bytes } = ELEMENTS[type];
    const { exports } = this.program.heap.runtime;
    this.#dimensions.push(
      exports.arguments_describe(this.address, this.#dimensions.length, code, bytes * 8, extents.length) >>> 0,
    );
  }

  #field(buffer: number, dimension: number, offset: number): number {
    return this.#dimensions[buffer] + dimension * DIMENSION_BYTES + offset;
  }

  #admit(): void {
    const { inputs, outputs, program } = this;
    const { fields } = program.heap;
    for (let index = 0; index < inputs.length; index++) {
      this.#describe(inputs[index]);
      const { whole } = inputs[index];
      for (let dimension = 0; dimension < whole.length; dimension++) {
        fields.setInt32(this.#field(index, dimension, EXTENT_OFFSET), whole[dimension], true);
      }
    }
    for (const output of outputs) this.#describe(output);
    this.operations = program.admit(this.address);
    outputs.forEach((output, index) => {
      output.whole = output.declaration.extents.map((_, dimension) =>
        fields.getInt32(this.#field(inputs.length + index, dimension, EXTENT_OFFSET), true),
      );
    });
  }

  #admitPart(option: object | undefined): void {
    const { inputs, outputs, params, program } = this;
    const { fields } = program.heap;
    const boxes = this.address + (inputs.length + outputs.length + params.length) * SLOT_BYTES;
    const slot = (buffer: number, dimension: number): number =>
      boxes + (buffer * MAX_DIMENSIONS + dimension) * SLOT_BYTES;
    const wholes = outputs.map(({ whole }) => whole);
    outputRegions(program.report.outputs, wholes, option).forEach((region, index) => {
      Object.assign(outputs[index], { region, origin: region.origin });
    });
    [...inputs, ...outputs].forEach(({ whole, region }, buffer) => {
      for (const dimension of whole.keys()) {
        const extent = region?.shape[dimension] ?? 0;
        const first = region && extent > 0 ? region.origin[dimension] : 0;
        fields.setInt32(slot(buffer, dimension), first, true);
        fields.setInt32(slot(buffer, dimension) + LAST_OFFSET, first + extent - 1, true);
      }
    });
    this.compileMs = program.prepareForRegions();
    this.operations = program.admit(this.address, true);
    inputs.forEach((input, buffer) => {
      const origin = input.whole.map((_, dimension) => fields.getInt32(slot(buffer, dimension), true));
      const shape = origin.map(
        (first, dimension) => fields.getInt32(slot(buffer, dimension) + LAST_OFFSET, true) - first + 1,
      );
      input.region = new Region(origin, shape);
      if (input.supplied) cutDown(input, input.supplied, input.region);
    });
  }

  setStride(buffer: number, dimension: number, stride: number): void {
    this.program.heap.fields.setInt32(this.#field(buffer, dimension, STRIDE_OFFSET), stride, true);
  }

  /** An array can be transferred, or its memory can shrink, while a run waits. */
  checkStillThere(): void {
    for (const view of this.views) view.checkStillThere();
  }

  release(): void {
    for (const view of this.views) view.block?.release();
    this.program.heap.free(this.address);
  }
}
