// A chain's program while it is being written, and the arguments to run it with.

import type { ElementType } from '../buffers/element-types.js';
import type { BufferArgument } from '../buffers/forms.js';
import type { Loans } from '../buffers/loans.js';
import type { CompileOptions } from '../compile.js';
import { AmbrotypeError } from '../errors.js';
import type { AnimatedFrame } from './animation.js';
import type { Batch } from './batch.js';
import type { Gamut } from './gamut.js';
import type { Quantity } from './quantity.js';

/** The text of an expression in the language. */
export type Code = string;

export type Manner = Pick<CompileOptions, 'threads' | 'offload' | 'target' | 'device'>;

/** What holds for all drafts of one picture. */
export interface Setting {
  /** Whose primaries the pictures have. By default, sRGB's. */
  readonly gamut?: Gamut;
  readonly animated?: AnimatedFrame;
  /** Holds the pixels of video frames until the result has settled. */
  readonly loans?: Loans;
}

const TOO_LONG =
  "the chain is too long for one program: end it part way with toPixels({ type: 'f32' }), and start another from that";

export function tuple(items: readonly Code[]): Code {
  return `(${items.join(', ')})`;
}

/** An expression of `k`, which gives that item of a tuple of `count`. */
export function itemOf(items: Code, count: number): Code {
  return `mux(k, ${Array.from({ length: count }, (_, index) => `${items}[${index}]`).join(', ')})`;
}

/** A step offers forms that the result may not take, and those need not be compiled. */
function withoutUnusedNames(lines: readonly string[]): string[] {
  const used = new Set<string>();
  const isNeeded = (line: string): boolean => {
    const [first, name, ...rest] = line.match(/\w+/g) ?? [];
    if (first === 'let' && !used.has(name)) return false;
    for (const word of [first, name, ...rest]) used.add(word ?? '');
    return true;
  };
  return lines.toReversed().filter(isNeeded).reverse();
}

/** The text depends only on which steps and variants there are. Every value goes into `args`. */
export class Draft {
  readonly args: Record<string, BufferArgument | number> = {};
  /** Users' own steps. */
  readonly modules: Record<string, string> = {};
  #imports = new Set<string>();
  #lines: string[] = [];
  #bound = new Map<Code, Code>();
  /** By line: what an error in it means, for someone who has not seen the program. */
  #meanings = new Map<string, string>();
  /** By stage: what a user's own step calls it. */
  #aliases = new Map<Code, string>();
  #names = 0;

  constructor(
    readonly manner: Manner,
    readonly signal?: AbortSignal,
    readonly batch?: Batch,
    readonly setting: Setting = {},
  ) {}

  get source(): string {
    const imports = [...this.#imports].sort().map((module) => `import "${module}"`);
    return `${[...imports, '', ...withoutUnusedNames(this.#lines)].join('\n')}\n`;
  }

  get isForGpu(): boolean {
    return this.manner.target === 'webgpu';
  }

  get gamut(): Gamut {
    return this.setting.gamut ?? 'srgb';
  }

  /** An empty one, for another program of the same job. */
  fresh(changes?: Setting): Draft {
    return new Draft(this.manner, this.signal, this.batch, { ...this.setting, ...changes });
  }

  /** A copy, which can be ended and run while this one goes on. */
  fork(): Draft {
    const copy = this.fresh();
    Object.assign(copy.args, this.args);
    Object.assign(copy.modules, this.modules);
    copy.#imports = new Set(this.#imports);
    copy.#lines = [...this.#lines];
    copy.#bound = new Map(this.#bound);
    copy.#meanings = new Map(this.#meanings);
    copy.#aliases = new Map(this.#aliases);
    copy.#names = this.#names;
    return copy;
  }

  name(stem: string): Code {
    return `${stem}_${++this.#names}`;
  }

  write(line: string, meaningOfError?: string): void {
    this.#lines.push(line);
    if (meaningOfError) this.#meanings.set(line, meaningOfError);
  }

  alias(stage: Code, name: string): Code {
    this.#aliases.set(stage, name);
    return stage;
  }

  /** Takes what compiling the source threw, and gives what the caller should get. */
  reword(error: unknown): unknown {
    if (!(error instanceof AmbrotypeError)) return error;
    const meaning = [...this.#meanings].find(([line]) => error.message.includes(line))?.[1];
    if (meaning) return new AmbrotypeError(error.code, meaning, { cause: error });
    if (error.code === 'limit' && /over \d+ stages/.test(error.message)) {
      return new AmbrotypeError('limit', TOO_LONG, { cause: error });
    }
    const { code, line, column } = error;
    const isUsersOwn = (name: string): boolean => Object.values(this.modules).some((text) => text.includes(name));
    const message = error.message
      .replace(/the module "step_\d+"/g, 'your step')
      .replace(/\b\w+_\d+\b/g, (name) => (isUsersOwn(name) ? name : (this.#aliases.get(name) ?? name)));
    return message === error.message ? error : new AmbrotypeError(code, message, { line, column, cause: error });
  }

  param({ name: stem, type, min, max, typical }: Quantity, value: number): Code {
    const name = this.name(stem);
    this.write(`param ${name}: ${type}${typical === undefined ? '' : ` = ${typical}`} in ${min}..=${max}`);
    this.args[name] = value;
    return name;
  }

  params(quantity: Quantity, values: readonly number[]): Code[] {
    return values.map((value) => this.param(quantity, value));
  }

  input(stem: string, buffer: BufferArgument, type: ElementType, extents: readonly Code[]): Code {
    const name = this.name(stem);
    this.write(`input ${name}: ${type}[${extents.join(', ')}]`);
    this.args[name] = buffer;
    return name;
  }

  /** Takes `module.def`, or the name of a built-in function. */
  use(qualified: string): Code {
    const [def, module] = qualified.split('.').reverse() as [string, string?];
    if (module) this.#imports.add(module);
    return def;
  }

  /** Gives a name for what the def returns. The same call again gives the same name. */
  call(qualified: string, ...args: readonly (Code | number | boolean)[]): Code {
    const def = this.use(qualified);
    const expression = `${def}(${args.join(', ')})`;
    let name = this.#bound.get(expression);
    if (name === undefined) {
      name = this.name(def);
      this.write(`let ${name} = ${expression}`);
      this.#bound.set(expression, name);
    }
    return name;
  }
}
