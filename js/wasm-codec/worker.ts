// The thread that decodes and encodes. It starts from its text, which no bundler can lose, so it imports only types.

import type * as NodeThreads from 'node:worker_threads';
import type { CodecPixels } from '../codecs/codec.js';
import type { Part } from './packages.js';

export interface Job extends Part {
  /** Which of the part's functions to call. */
  readonly call: 'decode' | 'decode_rgba16' | 'encode';
  readonly args: readonly unknown[];
}

export interface Failure {
  readonly kind: 'loading' | 'memory' | 'input';
  readonly reason: string;
}

export type Answer =
  { readonly result: CodecPixels | Uint8Array; readonly complaints: readonly string[] } | { readonly failure: Failure };

type Output = Uint8Array | (CodecPixels & { free?(): void }) | null;
type Functions = Record<Job['call'], (...args: readonly unknown[]) => Output>;

/** PNG's part is Rust's, and exports its functions. The others are Emscripten's, and give theirs when they start. */
interface Script extends Partial<Functions> {
  default(settings: object): Promise<Functions>;
}

const OUT_OF_MEMORY = /insufficient memory|\bOOM\b|^unreachable/i;
const started = new Map<string, Functions>();
let complaints: string[] = [];

// The decoders give one of these, which only a browser has, and whose size a browser limits.
Reflect.set(globalThis, 'ImageData', function (data: Uint8ClampedArray, width: number, height: number) {
  return { data, width, height };
});

async function start({ script: url, module }: Part): Promise<Functions> {
  const script = (await import(url)) as Script;
  if (script.decode) {
    await script.default(module);
    return script as Functions;
  }
  return script.default({
    print: () => undefined,
    printErr: (line: string) => complaints.push(line),
    instantiateWasm(imports: WebAssembly.Imports, receive: (instance: WebAssembly.Instance) => void) {
      const instance = new WebAssembly.Instance(module, imports);
      receive(instance);
      return instance.exports;
    },
  });
}

/** Pixels of 16 bits from Rust are still in its memory. */
function owned(output: NonNullable<Output>): CodecPixels | Uint8Array {
  if (output instanceof Uint8Array) return output;
  const { width, height, data } = output;
  const pixels = { width, height, data: output.free ? data.slice() : data };
  output.free?.();
  return pixels;
}

function failureOf(thrown: unknown): Failure {
  const reason = complaints.at(-1) ?? (thrown instanceof Error ? thrown.message : String(thrown));
  // C++ throws only when it cannot allocate, and what arrives is the exception's address.
  return { kind: typeof thrown === 'number' || OUT_OF_MEMORY.test(reason) ? 'memory' : 'input', reason };
}

async function answerTo(job: Job): Promise<Answer> {
  let functions: Functions;
  try {
    functions = started.get(job.script) ?? (await start(job));
    started.set(job.script, functions);
  } catch (error) {
    return { failure: { kind: 'loading', reason: String(error) } };
  }
  complaints = [];
  try {
    const output = functions[job.call](...job.args);
    return output ? { result: owned(output), complaints } : { failure: { kind: 'input', reason: 'it gave no reason' } };
  } catch (error) {
    return { failure: failureOf(error) };
  }
}

function buffersIn(answer: Answer): ArrayBuffer[] {
  if ('failure' in answer) return [];
  const { result } = answer;
  return [(result instanceof Uint8Array ? result : result.data).buffer as ArrayBuffer];
}

async function serveNode(): Promise<void> {
  const name = ['node:worker_threads'].join();
  const { parentPort } = (await import(name)) as typeof NodeThreads;
  parentPort?.on('message', (job: Job) => {
    void answerTo(job).then((answer) => {
      parentPort.postMessage(answer, buffersIn(answer));
    });
  });
}

if (typeof process === 'object') await serveNode();
else {
  onmessage = async ({ data }: MessageEvent<Job>) => {
    const answer = await answerTo(data);
    postMessage(answer, { transfer: buffersIn(answer) });
  };
}
