// Lays out the checked arguments of a run in the pipelines' memory, and asks the guard. It is the same for every target.

import { isDrawable } from '../buffers/drawables.js';
import type { Supplied } from '../buffers/forms.js';
import { MAX_DIMENSIONS, type Numbers, show } from '../buffers/geometry.js';
import { isShort } from '../buffers/layout.js';
import { type View, checkShape } from '../buffers/view.js';
import { ARGUMENT_BYTES, BOX_LAST, FINDING_BYTES, FINDING_COUNT } from '../compiler/abi.js';
import { ROOM_FOR_DESCRIPTOR, describe, locate, shapeAt } from '../compiler/descriptor.js';
import { type Scalar, writeParam } from '../compiler/params.js';
import type { Program } from '../compiler/program.js';
import { AmbrotypeError, badArgument } from '../errors.js';
import { isObject } from '../options.js';
import { type Checked, type Port, type PortReader, checkArguments, checkOutputShapes, wholePort } from './arguments.js';
import type { DrawnInputs } from './drawn-inputs.js';
import { Region, cropSupplied, outputRegions, regionWithin } from './region.js';

export interface Terms {
  readonly region?: object | undefined;
  /** A plan needs no pixels. */
  readonly isPlan?: boolean;
  readonly readers?: Program['readers'] | undefined;
  /** For a call that can wait while a video frame is read. */
  readonly drawn?: DrawnInputs | undefined;
}

/** An input may also be a window, or in a plan just a shape. */
function portReader(program: Program, { readers = program.readers, isPlan, drawn }: Terms): PortReader {
  const { inputs } = program;
  return (declaration, index, given) => {
    if (drawn && index < inputs.length && isDrawable(given)) return drawn.add(declaration, index, given);
    const isPart = index < inputs.length && isObject(given) && !('data' in given) && ('pixels' in given || isPlan);
    if (!isPart || isDrawable(given)) return wholePort(declaration, readers[index](given));
    const { name, extents } = declaration;
    const whole = checkShape(`'${name}'`, given.shape);
    if (whole.length !== extents.length) throw badArgument(`the shape of '${name}'`, show(extents), whole);
    if (isPlan) return { declaration, whole };
    const supplied = readers[index](given.pixels);
    const ends = [checkShape(`'${name}'`, given.origin, 'origin'), supplied.shape] as const;
    return { declaration, whole, supplied, origin: regionWithin(whole, ends, `the window of '${name}'`).origin };
  };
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

export class Admission implements Checked {
  /** Of the slots. Behind them lie the boxes, the descriptors and the guard's findings. */
  readonly address: number;
  /** The guard's estimate. */
  operations = 1;
  compileMs = 0;
  readonly inputs: readonly Port[];
  readonly outputs: readonly Port[];
  /** The inputs and then the outputs. */
  readonly ports: readonly Port[];
  readonly params: readonly Scalar[];
  readonly views: readonly View[];
  readonly written: readonly View[];
  readonly #boxes: number;
  readonly #descriptors: number;

  private constructor(
    readonly program: Program,
    { inputs, outputs, params, views, written }: Checked,
    /** Whether there is a region or a window. */
    readonly isPartial: boolean,
  ) {
    this.inputs = inputs;
    this.outputs = outputs;
    this.ports = inputs.concat(outputs);
    this.params = params;
    this.views = views;
    this.written = written;
    const count = this.ports.length;
    const slotBytes = (count + params.length) * ARGUMENT_BYTES;
    const boxBytes = isPartial ? count * MAX_DIMENSIONS * ARGUMENT_BYTES : 0;
    const bytes = slotBytes + boxBytes + count * ROOM_FOR_DESCRIPTOR + FINDING_COUNT * FINDING_BYTES;
    this.address = program.heap.allocateZeros(bytes, 'the arguments');
    this.#boxes = this.address + slotBytes;
    this.#descriptors = this.#boxes + boxBytes;
    for (const view of views) view.block?.retain();
    this.#writeSlots();
  }

  /** Writes nothing of the caller's. Unless it throws, `release` must follow. */
  static of(program: Program, args: unknown, terms: Terms): Admission {
    const { region, isPlan = false, drawn } = terms;
    // All that touches the caller's arrays comes first, because an allocation may detach those in the heap.
    const checked = checkArguments(program, args, portReader(program, terms));
    drawn?.makeRoom(program);
    const isPartial = isPlan || region !== undefined || checked.inputs.some(({ origin }) => origin);
    const admission = new Admission(program, checked, isPartial);
    try {
      admission.#admitWhole();
      if (isPartial) admission.#admitRegion(region);
      checkOutputShapes(admission);
    } catch (error) {
      admission.release();
      throw error;
    }
    return admission;
  }

  /** A part of this run, for outputs whose regions lie within its own. It has a `release` of its own. */
  part(outputs: readonly Port[]): Admission {
    const { program, params, views, written } = this;
    const inputs = this.inputs.map(({ declaration, whole, supplied, origin }) => ({
      declaration,
      whole,
      supplied,
      origin,
    }));
    const part = new Admission(program, { inputs, outputs, params, views, written }, true);
    try {
      part.#findNeeds();
    } catch (error) {
      part.release();
      throw error;
    }
    return part;
  }

  #descriptor(buffer: number): number {
    return this.#descriptors + buffer * ROOM_FOR_DESCRIPTOR;
  }

  #box(buffer: number, dimension: number): number {
    return this.#boxes + (buffer * MAX_DIMENSIONS + dimension) * ARGUMENT_BYTES;
  }

  #writeSlots(): void {
    const { address, ports, params, program } = this;
    const { fields } = program.heap;
    for (let index = 0; index < ports.length; index++) {
      fields.setUint32(address + index * ARGUMENT_BYTES, this.#descriptor(index), true);
      describe(fields, this.#descriptor(index), ports[index].declaration, ports[index].whole);
    }
    for (let index = 0; index < params.length; index++) {
      writeParam(fields, address + (ports.length + index) * ARGUMENT_BYTES, program.params[index], params[index]);
    }
  }

  #askGuard(isForRegions: boolean): void {
    const findings = this.#descriptor(this.ports.length);
    this.operations = this.program.admit(this.address, findings, isForRegions);
  }

  #admitWhole(): void {
    this.#askGuard(false);
    this.outputs.forEach((output, index) => {
      const descriptor = this.#descriptor(this.inputs.length + index);
      output.whole = shapeAt(this.program.heap.fields, descriptor, output.declaration);
    });
  }

  #admitRegion(option: object | undefined): void {
    const { outputs, program } = this;
    const wholes = outputs.map(({ whole }) => whole);
    outputRegions(program.outputs, wholes, option).forEach((region, index) => {
      Object.assign(outputs[index], { region, origin: region.origin });
    });
    this.#findNeeds();
  }

  /** From the outputs' regions to the inputs'. */
  #findNeeds(): void {
    const { fields } = this.program.heap;
    this.ports.forEach(({ whole, region }, buffer) => {
      for (let dimension = 0; dimension < whole.length; dimension++) {
        const extent = region?.shape[dimension] ?? 0;
        const first = region && extent > 0 ? region.origin[dimension] : 0;
        fields.setInt32(this.#box(buffer, dimension), first, true);
        fields.setInt32(this.#box(buffer, dimension) + BOX_LAST, first + extent - 1, true);
      }
    });
    this.compileMs = this.program.prepareForRegions();
    this.#askGuard(true);
    this.inputs.forEach((input, buffer) => {
      const origin = input.whole.map((_, dimension) => fields.getInt32(this.#box(buffer, dimension), true));
      const shape = origin.map(
        (first, dimension) => fields.getInt32(this.#box(buffer, dimension) + BOX_LAST, true) - first + 1,
      );
      input.region = new Region(origin, shape);
      if (input.supplied) cutDown(input, input.supplied, input.region);
    });
  }

  /** Completes a buffer's descriptor. */
  locate(buffer: number, host: number, stride: Numbers): void {
    locate(this.program.heap.fields, this.#descriptor(buffer), host, stride);
  }

  release(): void {
    for (const view of this.views) view.block?.release();
    this.program.heap.free(this.address);
  }
}
