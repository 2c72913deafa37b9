// What the type checker knows of a program, from the declarations that `ambrotype types` writes.

import type { ElementType } from './buffers/element-types.js';
import type { BufferArgument } from './buffers/forms.js';
import type { PixelBuffer } from './buffers/pixel-buffer.js';
import type { Arguments, InputArgument } from './run/arguments.js';

/** Element types and params by name. As it stands, it describes a program of which nothing is known. */
export interface ProgramTypes {
  readonly inputs: Readonly<Record<string, ElementType>>;
  readonly params: object;
  readonly outputs: Readonly<Record<string, ElementType>>;
}

/** What importing a program's `.ambro` file gives. */
export interface ProgramFile<Types extends ProgramTypes = ProgramTypes> {
  readonly source: string;
  /** Those that it imports from the files beside it. */
  readonly modules: Readonly<Record<string, string>>;
  /** For the type checker alone. */
  readonly types?: Types;
}

/** Any object inherits a `valueOf` and a `constructor`, which the checker would take for an argument. */
type Inherited<Name> = Name extends keyof typeof Object.prototype ? (typeof Object.prototype)[Name] : never;

/** `Other` is what else a call takes for an input. */
export type ArgumentsOf<Types extends ProgramTypes, Other = never> = string extends keyof Types['outputs']
  ? Arguments<Other>
  : { readonly [Name in keyof Types['inputs']]: InputArgument<Types['inputs'][Name]> | Other } & Types['params'] & {
        readonly [Name in keyof Types['outputs']]?: BufferArgument<Types['outputs'][Name]> | Inherited<Name>;
      };

export type OutputsOf<Types extends ProgramTypes> = {
  -readonly [Name in keyof Types['outputs']]: PixelBuffer<Types['outputs'][Name]>;
};

/** The arguments may be left out only if none is needed. */
export type Call<Args, Options> =
  Partial<Args> extends Args ? [args?: Args, options?: Options] : [args: Args, options?: Options];
