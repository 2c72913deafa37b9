// The loader of an export. The build bundles it with the parts of the library that it imports, so that the two
// check arguments alike, and `ambrotype build` copies the bundle.

import type * as NodeFiles from 'node:fs/promises';
import { bufferReader } from '../../buffers/forms.js';
import { AmbrotypeError, badArgument, causedBy } from '../../errors.js';
import { importFromNode, isEdgeWorker, isNode, lazily } from '../../host.js';
import { checkOptions } from '../../options.js';
import { declareParam } from '../../compiler/params.js';
import type { Signature } from '../../compiler/program.js';
import { type Outputs, type PortReader, checkArguments, wholePort } from '../../run/arguments.js';
import { RUN_RULES, type RunOptions } from '../../run/options.js';
import { type Steps, finishNow } from '../../run/steps.js';
import { finishInTurn } from '../../run/turns.js';
import type { Heap } from '../../targets/wasm/heap.js';
import type { Description } from '../description.js';
import { Memory } from './memory.js';
import { type Exports, type Instance, Run } from './run.js';

export { AmbrotypeError };

interface Pipeline {
  readonly signature: Signature;
  run(args?: unknown, options?: RunOptions): Promise<Outputs>;
  runSync(args?: unknown, options?: RunOptions): Outputs;
}

/** The readers ask a heap only whether an array lies in it, and no caller's array lies in a loader's memory. */
const NO_HEAP = { owns: () => false } as unknown as Heap;

const readPort: PortReader = (declaration, _, given) =>
  wholePort(declaration, bufferReader(NO_HEAP, declaration)(given));

/** Browsers allow few memories, so all of a loader's pipelines have the same one. */
let memory: Memory | undefined;

function kindOf(value: unknown): string {
  return Object.prototype.toString.call(value).slice('[object '.length, -1);
}

async function read(url: URL): Promise<BufferSource> {
  try {
    if (isNode && url.protocol === 'file:')
      return await (await importFromNode<typeof NodeFiles>('fs/promises')).readFile(url);
    const response = await fetch(url);
    if (!response.ok) throw new Error(`status ${response.status}`);
    return await response.arrayBuffer();
  } catch (error) {
    throw causedBy('io', `cannot load ${url.href}`, error);
  }
}

async function compile(wasm: unknown): Promise<WebAssembly.Module> {
  const kind = kindOf(wasm);
  if (kind === 'WebAssembly.Module') return wasm as WebAssembly.Module;
  if (kind !== 'URL' && kind !== 'ArrayBuffer' && !ArrayBuffer.isView(wasm)) {
    throw badArgument('the wasm', 'a WebAssembly.Module, bytes or a URL', wasm);
  }
  const bytes = kind === 'URL' ? await read(wasm as URL) : (wasm as BufferSource);
  return WebAssembly.compile(bytes).catch((error: unknown) => {
    if (!WebAssembly.validate(bytes)) throw causedBy('format', 'this is not WebAssembly that this host can run', error);
    const needs = "a page needs 'wasm-unsafe-eval' in its Content Security Policy";
    throw causedBy('unsupported', `this host will not compile WebAssembly: ${needs}`, error);
  });
}

function instantiate(description: Description, module: WebAssembly.Module): Instance {
  const stranger = 'the .wasm and its loader are not from the same build';
  let exports: Exports;
  const own = (memory ??= new Memory());
  const host = {
    memory: own.wasm,
    malloc: (bytes: number) => own.allocate(bytes >>> 0),
    free: (address: number) => {
      own.free(address >>> 0);
    },
  };
  try {
    exports = new WebAssembly.Instance(module, { host }).exports as unknown as Exports;
  } catch (error) {
    throw causedBy('format', stranger, error);
  }
  if (exports.fingerprint?.value !== description.fingerprint) throw new AmbrotypeError('format', stranger);
  return { description, memory: own, exports };
}

function signatureOf({ inputs, params, outputs }: Description): Signature {
  return { inputs, params: params.map(declareParam), outputs };
}

function pipelineOf(instance: Instance): Pipeline {
  const signature = signatureOf(instance.description);
  const { inputs, outputs, params } = signature;
  const declared = { ...signature, names: new Set([...inputs, ...outputs, ...params].map(({ name }) => name)) };
  const stepsOf = (args: unknown, options: RunOptions): Steps<Outputs> => {
    checkOptions(options, RUN_RULES);
    options.signal?.throwIfAborted();
    return new Run(instance, checkArguments(declared, args, readPort), { ...options }).steps();
  };
  return {
    signature: structuredClone(signature),
    runSync: (args = {}, options = {}) => finishNow(stepsOf(args, options)),
    async run(args = {}, options = {}) {
      const steps = stepsOf(args, options);
      // In workerd a request may not wait for another, and one that is dropped would never leave the queue.
      return isEdgeWorker ? finishNow(steps) : finishInTurn(instance.memory, steps, options.signal);
    },
  };
}

/** `locate` gives the URL of the file beside the loader. */
export function createLoad(description: Description, locate: () => URL): (wasm?: unknown) => Promise<Pipeline> {
  const loadFrom = async (wasm: unknown): Promise<Pipeline> =>
    pipelineOf(instantiate(description, await compile(wasm)));
  const loadBeside = lazily(() => loadFrom(locate()));
  return async (wasm) => {
    if (isEdgeWorker && kindOf(wasm) !== 'WebAssembly.Module') {
      throw new AmbrotypeError('unsupported', 'an edge worker must import the .wasm, and pass that to load');
    }
    return wasm === undefined ? loadBeside() : loadFrom(wasm);
  };
}
