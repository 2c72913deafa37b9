// Checks a run's arguments with the library's own readers, in the library's order.

import { type Supplied, bufferReader } from '../../buffers/forms.js';
import { show } from '../../buffers/geometry.js';
import { checkOutputsApart } from '../../buffers/overlap.js';
import { AmbrotypeError, badArgument, unknownName } from '../../errors.js';
import { isObject } from '../../options.js';
import { type Scalar, checkParam } from '../../compiler/params.js';
import type { Signature } from '../../compiler/program.js';
import type { Heap } from '../../targets/wasm/heap.js';

export interface Checked {
  /** The inputs and then the outputs, of which any may be left out. */
  readonly buffers: readonly (Supplied | undefined)[];
  readonly params: readonly Scalar[];
}

/** The readers ask a heap only whether an array lies in it, and no caller's array lies in a loader's memory. */
const NO_HEAP = { owns: () => false } as unknown as Heap;

export function checkArguments({ inputs, params, outputs }: Signature, args: unknown): Checked {
  if (!isObject(args)) throw badArgument('the arguments', 'an object of buffers and params by name', args);
  const names = [...inputs, ...outputs, ...params].map(({ name }) => name);
  for (const name in args) {
    if (!names.includes(name)) throw unknownName('argument', name, names);
  }
  const argumentOf = (name: string): unknown => (Object.hasOwn(args, name) ? args[name] : undefined);
  const buffers = [...inputs, ...outputs].map((declaration, index) => {
    const { name, type, extents } = declaration;
    const given = argumentOf(name);
    if (given !== undefined) return bufferReader(NO_HEAP, declaration)(given);
    if (index >= inputs.length) return undefined;
    throw new AmbrotypeError('argument', `the input '${name}' (${type}${show(extents)}) is missing`);
  });
  checkOutputsApart(buffers.slice(inputs.length).flatMap((output) => output?.views ?? []));
  return { buffers, params: params.map((param) => checkParam(param, argumentOf(param.name))) };
}
