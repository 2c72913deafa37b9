import { MOST_WORKERS } from './compiler/abi.js';
import { type Request, loadBareCompiler, loadCompiler } from './compiler/binding.js';
import { mayImportStandardModule, standardModules } from './compiler/standard-modules.js';
import { type AmbrotypeError, badArgument } from './errors.js';
import { checkHost, now } from './host.js';
import { checkOptions, isIntegerIn, isObject, oneOf } from './options.js';
import type { Scalar } from './compiler/params.js';
import { Pipeline } from './pipeline.js';
import type { ProgramFile, ProgramTypes } from './program-types.js';
import { Program } from './compiler/program.js';
import { type Pool, loadPool } from './targets/wasm/pool.js';
import { Runner } from './run/runner.js';
import { WasmTarget } from './targets/wasm/target.js';
import type { GpuPipeline } from './targets/webgpu/pipeline.js';

export interface CompileOptions {
  /** Values for top-level `const`s. */
  readonly constants?: Readonly<Record<string, Scalar | undefined>>;
  /** `'auto'`, `'reference'` or the inside of a `schedule { }` block. By default the source's block, else `'auto'`. */
  readonly schedule?: string;
  /** Modules for `import`, as text by name. */
  readonly modules?: Readonly<Record<string, string>>;
  /** The most threads to use. By default, all the cores that the process may use. */
  readonly threads?: number;
  /** With `'always'`, `run` gives even short work to the workers, and to all of them. */
  readonly offload?: 'auto' | 'always';
  readonly target?: 'wasm' | 'webgpu';
  /** A `GPUDevice` for the `'webgpu'` target. By default, one that all such pipelines share. */
  readonly device?: object;
}

const RULES = {
  constants: { wanted: 'an object of values by name', accepts: isObject },
  modules: {
    wanted: 'an object of strings by name',
    accepts: (value: unknown) => isObject(value) && Object.values(value).every((text) => typeof text === 'string'),
  },
  schedule: { wanted: 'a string', accepts: (value: unknown) => typeof value === 'string' },
  threads: { wanted: 'a whole number, at least 1', accepts: (value: unknown) => isIntegerIn(value, 1, Infinity) },
  offload: oneOf('auto', 'always'),
  target: oneOf('wasm', 'webgpu'),
  device: { wanted: 'a GPUDevice', accepts: (value: unknown) => isObject(value) && 'createComputePipeline' in value },
};

const MOST_PROGRAMS = 128;
const MOST_CACHED_CHARACTERS = 8 << 20;

/** The most recently used is last. */
const cache = new Map<string, Program>();
let cachedCharacters = 0;

function remember(key: string, program: Program): void {
  if (!cache.delete(key)) cachedCharacters += key.length;
  cache.set(key, program);
  for (const oldest of cache.keys()) {
    if (cache.size <= MOST_PROGRAMS && cachedCharacters <= MOST_CACHED_CHARACTERS) return;
    cache.delete(oldest);
    cachedCharacters -= oldest.length;
  }
}

function constantsAsText(constants: NonNullable<CompileOptions['constants']>): Request['constants'] {
  const names = Object.keys(constants).filter((name) => constants[name] !== undefined);
  return names.sort().map((name) => {
    const value = constants[name];
    if (name.includes('\0')) throw badArgument("a constant's name", 'a name in the program', name);
    if (typeof value !== 'boolean' && typeof value !== 'bigint' && !Number.isFinite(value)) {
      throw badArgument(`the constant '${name}'`, 'a finite number, a bigint, true or false', value);
    }
    return [name, String(value)];
  });
}

/** An unknown name may be that of a standard module or of one of their `def`s, which only their text can tell. */
async function checkWithStandardModules(request: Request): Promise<void> {
  // If they cannot be had, the first error will do.
  const compiler = await loadCompiler().catch(() => undefined);
  compiler?.check(request);
}

function programFileOf(given: string | ProgramFile): ProgramFile {
  if (typeof given === 'string') return { source: given, modules: {} };
  if (isObject(given) && typeof given.source === 'string' && RULES.modules.accepts(given.modules)) return given;
  throw badArgument('the source', 'a string, or an imported .ambro file', given);
}

function threadsOf({ heap, host }: Pool, threads: number | undefined): number {
  return heap.isShared ? Math.min(threads ?? host.cores, MOST_WORKERS) : 1;
}

/** Checks a program. Its machine code is made at the first run for each memory layout. */
export function compile<Types extends ProgramTypes = ProgramTypes>(
  source: string | ProgramFile<Types>,
  options: CompileOptions & { readonly target: 'webgpu' },
): Promise<GpuPipeline<Types>>;
export function compile<Types extends ProgramTypes = ProgramTypes>(
  source: string | ProgramFile<Types>,
  options?: CompileOptions,
): Promise<Pipeline<Types>>;
export async function compile(given: string | ProgramFile, options: CompileOptions = {}): Promise<Pipeline> {
  const { source, modules: beside } = programFileOf(given);
  checkOptions(options, RULES);
  const { schedule, threads, offload = 'auto', target, device } = options;
  const constants = constantsAsText(options.constants ?? {});
  const modules = Object.entries({ ...beside, ...options.modules });

  checkHost();
  const isBare = standardModules.length === 0 && !mayImportStandardModule(source, modules);
  const [compiler, pool] = await Promise.all([isBare ? loadBareCompiler() : loadCompiler(), loadPool()]);
  const { heap } = pool;
  const start = now();
  const key = JSON.stringify([schedule, constants, modules]) + source;
  const cached = cache.get(key);
  const request = { source, schedule, constants, modules, sharedMemory: heap.isShared };
  let program: Program;
  try {
    program = cached ?? new Program(compiler, heap, request);
  } catch (error) {
    if (isBare && (error as AmbrotypeError).code === 'name') await checkWithStandardModules(request);
    throw error;
  }
  remember(key, program);
  const compileMs = cached ? 0 : now() - start;
  if (target === 'webgpu') {
    const { GpuPipeline } = await import('./targets/webgpu/pipeline.js');
    return GpuPipeline.create(program, device, compileMs);
  }
  const manner = { threads: threadsOf(pool, threads), offload };
  return new Pipeline(new Runner(program, new WasmTarget(program, pool, manner), compileMs));
}

/** Starts the workers that long runs with these options will want, and waits for none of them. */
export async function startWorkers({ threads }: Pick<CompileOptions, 'threads'> = {}): Promise<void> {
  const pool = await loadPool();
  pool.start(threadsOf(pool, threads));
}
