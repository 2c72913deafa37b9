// Writes TypeScript declarations: those of an export, and those of an imported .ambro file.

import { ELEMENTS } from '../buffers/element-types.js';
import type { BufferDeclaration, CheckReport, ParamReport } from '../compiler/binding.js';
import { bufferComment, paramComment } from './comments.js';

function arrayType({ type }: BufferDeclaration): string {
  return type === 'u8' ? 'Uint8Array | Uint8ClampedArray' : ELEMENTS[type].array.name;
}

function scalarType({ type }: ParamReport): string {
  if (type === 'bool') return 'boolean';
  return type === 'i64' || type === 'u64' ? 'bigint | number' : 'number';
}

/** A bare typed array has one dimension, or none. */
function argumentType(buffer: BufferDeclaration): string {
  return `${buffer.extents.length > 1 ? 'BufferArgument' : 'FlatArgument'}<${arrayType(buffer)}>`;
}

function field(comment: string, name: string, type: string, isOptional = false): string {
  // Any object inherits a `valueOf` and a `constructor`, which the checker would take for the argument.
  const inherited = isOptional && name in Object.prototype ? ' | Function' : '';
  const declared = isOptional ? `?: ${type}${inherited} | undefined` : `: ${type}`;
  return `    ${comment}\n    readonly ${JSON.stringify(name)}${declared};`;
}

function paramField(param: ParamReport): string {
  return field(paramComment(param), param.name, scalarType(param), param.default !== undefined);
}

export const MODULE_DECLARATIONS = `declare const text: string;
export default text;
`;

export function programDeclarations({ inputs, params, outputs }: CheckReport): string {
  const bufferField = (buffer: BufferDeclaration): string =>
    field(bufferComment(buffer), buffer.name, `'${buffer.type}'`);
  const group = (name: string, fields: string[]): string => [`  ${name}: {`, ...fields, '  };'].join('\n');
  return `import type { ProgramFile } from 'ambrotype';

export type Types = {
${group('inputs', inputs.map(bufferField))}
${group('params', params.map(paramField))}
${group('outputs', outputs.map(bufferField))}
};
declare const program: ProgramFile<Types>;
export default program;
`;
}

/** `common` is the text of the types that all exports share. */
export function declarations(common: string, { inputs, params, outputs }: CheckReport): string {
  const args = [
    ...inputs.map((input) => field(bufferComment(input), input.name, argumentType(input))),
    ...params.map(paramField),
    ...outputs.map((output) => field(bufferComment(output), output.name, argumentType(output), true)),
  ];
  const results = outputs.map((output) => field(bufferComment(output), output.name, `Result<${arrayType(output)}>`));
  const needsNothing = inputs.length === 0 && params.every((param) => param.default !== undefined);
  const parameters = `args${needsNothing ? '?' : ''}: Arguments, options?: RunOptions`;
  return `/** Inputs, params and any outputs to write in place. */
export interface Arguments {
${args.join('\n')}
}
export interface Outputs {
${results.join('\n')}
}
export interface Pipeline {
    readonly signature: Signature;
    /** Runs after those already queued, in slices that leave the calling thread free. */
    run(${parameters}): Promise<Outputs>;
    runSync(${parameters}): Outputs;
}
/** \`wasm\` is a compiled \`WebAssembly.Module\`, its bytes or its URL. By default it is the file beside this one. */
export declare function load(wasm?: object): Promise<Pipeline>;
${common}`;
}
