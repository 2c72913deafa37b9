// Calls the compiler, which is a wasm module with a memory of its own. See src/ambrotype.h.

import type { ElementType } from '../buffers/element-types.js';
import { AmbrotypeError, type Diagnostic, causedBy, outOfMemory } from '../errors.js';
import { lazily, loadModule } from '../host.js';
import { EXPLAIN, NO_POINTS, PASSES, PAUSES, REGION, SHARED_MEMORY, TRACE } from './abi.js';
import { importsFor } from './imports.js';
import { loadStandardModules, standardModules } from './standard-modules.js';

export interface BufferDeclaration {
  readonly name: string;
  readonly type: ElementType;
  /** Each extent as the program writes it. */
  readonly extents: readonly string[];
  /** Each extent's value if it is a constant. */
  readonly fixed: readonly (number | null)[];
}

export interface ParamReport {
  readonly name: string;
  readonly type: ElementType | 'bool';
  readonly default?: string;
  readonly range?: { readonly min: string; readonly max: string; readonly inclusive: boolean };
}

/** Something that the automatic planner chose for a stage. */
export interface Decision {
  readonly name: string;
  readonly stage: number;
  readonly kind: number;
  readonly candidates: number;
  /** What it expects the stage to take. */
  readonly cycles: number;
}

/** Takes another of a decision's candidates. Rank 0 is the planner's own choice. */
export type Tweak = readonly [stage: number, kind: number, rank: number];

export interface Pass {
  readonly name: string;
  readonly ms: number;
  /** The stages, the plan or the statements that it left. */
  readonly result: string;
}

/** Another algorithm, with the same result, that a stage is computed by. */
export interface Rewrite {
  /** The directive that asks for it, or else a name that docs/scheduling.md lists. */
  readonly name: string;
  readonly stage: string;
  /** What the stage then does, in words that follow its name. */
  readonly description: string;
}

/** Why the automatic schedule made one of its choices for a stage. */
export interface Reason {
  /** What was chosen. */
  readonly name: 'window' | 'place' | 'block' | 'tasks';
  readonly stage: string;
  /** In words that follow the stage's name. */
  readonly description: string;
}

export interface CheckReport {
  readonly inputs: readonly BufferDeclaration[];
  readonly outputs: readonly BufferDeclaration[];
  readonly params: readonly ParamReport[];
  readonly checks: readonly (Diagnostic & { readonly detail?: string })[];
  /** Whether its schedule is a written one. */
  readonly hasSchedule: boolean;
  /** By module, and then by `def`: the names of its arguments. */
  readonly imports: Readonly<Record<string, Readonly<Record<string, readonly string[]>>>>;
  readonly warnings: readonly Diagnostic[];
}

export interface StageDescription {
  readonly name: string;
  /** `'input'`, `'inline'`, `'root'`, or a loop such as `'out.y'`. */
  readonly computed: string;
  readonly isOutput: boolean;
  readonly isBoundary: boolean;
  readonly variables: readonly string[];
  /** One for each component of a tuple. */
  readonly types: readonly string[];
  /** The narrowest types that hold its values, in storage and in vectors. */
  readonly laneTypes: readonly string[];
}

export interface GenerateReport {
  readonly frameBytes: number;
  readonly localBytes: number;
  readonly steps: number;
  readonly warnings: readonly Diagnostic[];
  /** The rest come only when asked for. */
  readonly schedule: string;
  readonly loops: string;
  readonly stages: readonly StageDescription[];
  readonly rewrites: readonly Rewrite[];
  readonly reasons: readonly Reason[];
  readonly decisions: readonly Decision[];
  /** What the cost model counts, by kind. */
  readonly work: Readonly<Record<string, number>>;
  readonly passes?: readonly Pass[];
}

export interface Request {
  readonly source: string;
  readonly schedule: string | undefined;
  readonly constants: readonly (readonly [name: string, value: string])[];
  readonly modules: readonly (readonly [name: string, text: string])[];
  readonly sharedMemory: boolean;
  readonly layouts?: Int32Array;
  readonly tweaks?: readonly Tweak[];
  readonly explain?: boolean;
  readonly passes?: boolean;
  readonly region?: boolean;
  readonly pauses?: boolean;
  readonly trace?: keyof typeof TRACE_FLAGS;
}

export interface Result<Report> {
  readonly report: Report;
  readonly bytes: Uint8Array<ArrayBuffer>;
}

/** The last is in a module of its own. */
type Entry = 'ambro_check' | 'ambro_generate' | 'ambro_generate_wgsl';

interface Exports extends Record<Entry, (request: number) => number> {
  readonly memory: WebAssembly.Memory;
  _initialize(): void;
  malloc(bytes: number): number;
  free(address: number): void;
  ambro_free_result(result: number): void;
}

const TRACE_FLAGS = { none: 0, points: TRACE, storage: TRACE | NO_POINTS };
/** A memory never shrinks, so an instance that has grown past this is dropped. */
const MOST_IDLE_BYTES = 64 << 20;

const decoder = new TextDecoder();

function instantiate(module: WebAssembly.Module): Exports {
  const imports = importsFor(() => exports.memory);
  let exports: Exports;
  try {
    exports = new WebAssembly.Instance(module, imports).exports as unknown as Exports;
  } catch (error) {
    throw causedBy('memory', 'the host will not make a memory for the compiler', error);
  }
  exports._initialize();
  return exports;
}

/** Gives the address of an AmbroRequest, and adds all that it allocates to `blocks`. */
function writeRequest(exports: Exports, request: Request, blocks: number[]): number {
  const write = (bytes: Uint8Array): number => {
    const address = exports.malloc(bytes.length + 1);
    if (address === 0) throw outOfMemory(bytes.length, 'the source');
    blocks.push(address);
    const terminated = new Uint8Array(exports.memory.buffer, address, bytes.length + 1);
    terminated.set(bytes);
    terminated[bytes.length] = 0;
    return address;
  };
  const writeWords = (words: ArrayLike<number>): number => write(new Uint8Array(Int32Array.from(words).buffer));
  const writeText = (text: string): [address: number, length: number] => {
    const bytes = new TextEncoder().encode(text);
    return [write(bytes), bytes.length];
  };
  return writeWords([
    ...writeText(request.source),
    ...(request.schedule === undefined ? [0, 0] : writeText(request.schedule)),
    writeWords(request.constants.flat().map((text) => writeText(text)[0])),
    request.constants.length,
    request.layouts ? writeWords(request.layouts) : 0,
    (request.sharedMemory ? SHARED_MEMORY : 0) |
      (request.explain ? EXPLAIN : 0) |
      (request.region ? REGION : 0) |
      (request.pauses ? PAUSES : 0) |
      (request.passes ? PASSES : 0) |
      TRACE_FLAGS[request.trace ?? 'none'],
    writeWords(request.tweaks?.flat() ?? []),
    request.tweaks?.length ?? 0,
    writeWords(request.modules.flatMap(([name, text]) => [writeText(name)[0], ...writeText(text)])),
    request.modules.length,
    writeWords(standardModules.flatMap(([name, text]) => [write(name), write(text), text.length])),
    standardModules.length,
  ]);
}

function call(exports: Exports, entry: Entry, request: Request): Result<unknown> {
  const blocks: number[] = [];
  const result = exports[entry](writeRequest(exports, request, blocks));
  if (result === 0) throw new AmbrotypeError('memory', 'the compiler ran out of memory');
  const { buffer } = exports.memory;
  const [report, reportLength, module, moduleLength] = new Uint32Array(buffer, result, 4);
  const text = decoder.decode(new Uint8Array(buffer, report, reportLength));
  const bytes = new Uint8Array(buffer, module, moduleLength).slice();
  exports.ambro_free_result(result);
  for (const address of blocks) exports.free(address);
  return { report: JSON.parse(text), bytes };
}

function explainCrash(error: unknown): AmbrotypeError {
  if (error instanceof AmbrotypeError) return error;
  // Firefox has a name of its own for a full stack.
  const isTooDeep = ['RangeError', 'InternalError'].includes((error as Error).name);
  if (isTooDeep) return causedBy('limit', 'the program nests too deeply to compile', error);
  return causedBy('internal', 'the compiler crashed', error);
}

export class Compiler {
  readonly #module: WebAssembly.Module;
  #idle: Exports | undefined;

  constructor(module: WebAssembly.Module) {
    this.#module = module;
    this.#idle = instantiate(module);
  }

  check(request: Request): Result<CheckReport> {
    return this.call('ambro_check', request) as Result<CheckReport>;
  }

  generate(request: Request): Result<GenerateReport> {
    return this.call('ambro_generate', request) as Result<GenerateReport>;
  }

  /** An instance that has crashed cannot be trusted, so only one that returns is kept. */
  call(entry: Entry, request: Request): Result<unknown> {
    let result: Result<unknown>;
    try {
      const exports = this.#idle ?? instantiate(this.#module);
      this.#idle = undefined;
      result = call(exports, entry, request);
      if (exports.memory.buffer.byteLength <= MOST_IDLE_BYTES) this.#idle = exports;
    } catch (error) {
      throw explainCrash(error);
    }
    const { error } = result.report as { error?: Diagnostic };
    if (error) throw new AmbrotypeError(error.code, error.message, error);
    return result;
  }
}

/** It knows the standard modules only once something else has loaded them. */
export const loadBareCompiler = lazily(
  async () => new Compiler(await loadModule(new URL('../compiler.wasm', import.meta.url))),
);

export async function loadCompiler(): Promise<Compiler> {
  const [compiler] = await Promise.all([loadBareCompiler(), loadStandardModules()]);
  return compiler;
}

/** Hands a module that the compiler made to the engine. */
export function compileModule(bytes: Uint8Array<ArrayBuffer>): WebAssembly.Module {
  try {
    return new WebAssembly.Module(bytes);
  } catch (error) {
    if ((error as Error).name === 'RangeError') throw causedBy('limit', 'the generated code is too large', error);
    throw causedBy('internal', 'the engine refused the generated code', error);
  }
}
