// Reads and checks the arguments of a run. Every target does it this way, and so does the loader of an export.

import { ownerOf } from '../buffers/allocation.js';
import type { ElementType } from '../buffers/element-types.js';
import type { BufferArgument, Supplied } from '../buffers/forms.js';
import { type Numbers, areEqual, show } from '../buffers/geometry.js';
import { checkOutputsApart } from '../buffers/overlap.js';
import { PixelBuffer } from '../buffers/pixel-buffer.js';
import type { View } from '../buffers/view.js';
import type { BufferDeclaration } from '../compiler/binding.js';
import { type ParamDeclaration, type Scalar, checkParam } from '../compiler/params.js';
import { AmbrotypeError, badArgument, unknownName } from '../errors.js';
import { isObject, ownField } from '../options.js';
import type { Region } from './region.js';

/** A part of a larger input: `pixels` lie at `origin` in a whole of this `shape`. */
export interface InputWindow<Type extends ElementType = ElementType> {
  readonly pixels: BufferArgument<Type>;
  readonly origin: Numbers;
  readonly shape: Numbers;
}

export type InputArgument<Type extends ElementType = ElementType> = BufferArgument<Type> | InputWindow<Type>;

/** Inputs, params and any outputs to write in place, by name. */
export type Arguments<Input = never> = Readonly<Record<string, InputArgument | Input | Scalar | undefined>>;

export type Outputs = Record<string, PixelBuffer>;

/** What a program takes. */
export interface Declared {
  readonly inputs: readonly BufferDeclaration[];
  readonly params: readonly ParamDeclaration[];
  readonly outputs: readonly BufferDeclaration[];
  readonly names: ReadonlySet<string>;
}

/** An input or an output of one run. */
export interface Port {
  readonly declaration: BufferDeclaration;
  /** The extents that the program sees. An output's are empty until the guard has run. */
  whole: Numbers;
  /** The caller's pixels. In a partial run, an input's are cut down to about what is needed. */
  supplied?: Supplied;
  /** In a partial run: where the pixels lie in the whole, and what is read or computed. */
  origin?: Numbers;
  region?: Region;
  /** Of an output that was supplied as one view. */
  result?: PixelBuffer;
}

export interface Checked {
  readonly inputs: readonly Port[];
  readonly outputs: readonly Port[];
  readonly params: readonly Scalar[];
  /** All of the caller's, and those of the outputs. */
  readonly views: readonly View[];
  readonly written: readonly View[];
}

/** The buffers are numbered with the inputs first. */
export type PortReader = (declaration: BufferDeclaration, index: number, given: unknown) => Port;

export function wholePort(declaration: BufferDeclaration, supplied: Supplied): Port {
  return { declaration, whole: supplied.shape, supplied };
}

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

function viewsOf(ports: readonly Port[]): View[] {
  const views = [];
  for (const { supplied } of ports) {
    for (const view of supplied?.views ?? []) views.push(view);
  }
  return views;
}

export function checkArguments(declared: Declared, args: unknown, readPort: PortReader): Checked {
  if (!isObject(args)) throw badArgument('the arguments', 'an object of buffers and params by name', args);
  for (const name in args) {
    if (!declared.names.has(name)) throw unknownName('argument', name, declared.names);
  }
  const inputs = declared.inputs.map((declaration, index) => {
    const { name, type, extents } = declaration;
    const given = ownField(args, name);
    if (given !== undefined) return readPort(declaration, index, given);
    throw new AmbrotypeError('argument', `the input '${name}' (${type}${show(extents)}) is missing`);
  });
  const outputs = declared.outputs.map((declaration, index): Port => {
    const given = ownField(args, declaration.name);
    const supplied = given === undefined ? undefined : readPort(declaration, inputs.length + index, given).supplied;
    const result = supplied?.isStack === false ? asResult(declaration, given, supplied.views[0]) : undefined;
    return { declaration, whole: [], supplied, result };
  });
  const written = viewsOf(outputs);
  checkOutputsApart(written);
  const params = declared.params.map((param) => checkParam(param, ownField(args, param.name)));
  return { inputs, outputs, params, views: viewsOf(inputs).concat(written), written };
}

/** For once the guard has found the outputs' extents. */
export function checkOutputShapes({ outputs }: Checked): void {
  for (const { declaration, supplied, whole, region } of outputs) {
    const shape = region?.shape ?? whole;
    if (supplied && !areEqual(supplied.shape, shape)) {
      throw badArgument(`the shape of '${declaration.name}'`, show(shape), supplied.shape);
    }
  }
}

/** An array can be transferred, or its memory can shrink, while a run waits. */
export function checkStillThere(views: readonly View[], signal?: AbortSignal): void {
  signal?.throwIfAborted();
  for (const view of views) view.checkStillThere();
}
