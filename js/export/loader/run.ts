// One run: asks the module for the outputs' extents, copies in, runs the kernel in slices and copies out.

import { type Copy, PIECE_ELEMENTS, type Side } from '../../buffers/copy.js';
import { ELEMENTS, type TypedArray } from '../../buffers/element-types.js';
import { MAX_DIMENSIONS, type Numbers, areEqual, elementCount, show } from '../../buffers/geometry.js';
import type { Outputs } from '../../targets/wasm/call.js';
import type { BufferDeclaration } from '../../compiler/binding.js';
import { AmbrotypeError, badArgument, causedBy, outOfMemory, refusedBy, stageOutOfMemory } from '../../errors.js';
import { now } from '../../host.js';
import type { Scalar } from '../../compiler/params.js';
import type { Steps } from '../../run/turns.js';
import type { Description } from '../description.js';
import type { Checked } from './arguments.js';
import type { Memory } from './memory.js';
import { type Port, chooseStrides, copiesOf, resultOf } from './staging.js';
import type { RunOptions } from './types.js';

/** See wasm-runtime/export/call.c. A call's address is also that of the guard's findings. */
export interface Exports {
  readonly fingerprint?: WebAssembly.Global;
  start(...args: Scalar[]): number;
  step(call: number, wasShort: boolean): number;
  end(call: number): number;
}

export interface Instance {
  readonly description: Description;
  readonly memory: Memory;
  readonly exports: Exports;
}

// A halide_buffer_t in 32-bit words, with its dimensions behind it.
const HOST_WORD = 3;
const TYPE_WORD = 6;
const HEAD_WORDS = 10;
const DIMENSION_WORDS = 4;
const DESCRIPTOR_WORDS = HEAD_WORDS + MAX_DIMENSIONS * DIMENSION_WORDS;
const ONE_LANE = 1 << 16;
const FINDING_COUNT = 32;
/** The status of a kernel's frame, whose header then takes the place of the findings. */
const OUT_OF_MEMORY = 2;

/** A slice that is shorter than this takes twice the tasks next time. */
const SHORT_SLICE_MS = 1;

export class Run {
  readonly #instance: Instance;
  readonly #checked: Checked;
  readonly #options: RunOptions;
  readonly #blocks: number[] = [];
  #descriptors: number[] = [];

  constructor(instance: Instance, checked: Checked, options: RunOptions) {
    this.#instance = instance;
    this.#checked = checked;
    this.#options = options;
  }

  *steps(): Steps<Outputs> {
    const { description, memory } = this.#instance;
    const firstOutput = description.inputs.length;
    try {
      const ports = yield* this.#query();
      const staged = chooseStrides(description, ports).map((stride, index) => this.#stage(index, ports[index], stride));
      yield* this.#copy(ports.slice(0, firstOutput).flatMap((port, index) => copiesOf(port, staged[index], 'in')));
      yield* this.#call();
      const copies: Copy[][] = [];
      const results = ports.slice(firstOutput).map((port, index) => {
        const side = staged[firstOutput + index];
        copies.push(copiesOf(port, side, 'out'));
        return [port.declaration.name, resultOf(port, side, copies[index])] as const;
      });
      yield* this.#copy(copies.flat());
      this.#options.onProgress?.(1);
      return Object.fromEntries(results);
    } finally {
      for (const address of this.#blocks) memory.free(address);
    }
  }

  #allocate(bytes: number, purpose: string): number {
    const address = this.#instance.memory.allocate(bytes);
    if (address === 0) throw outOfMemory(bytes, purpose);
    this.#blocks.push(address);
    return address;
  }

  #wordsOf(index: number): Int32Array {
    return new Int32Array(this.#instance.memory.wasm.buffer, this.#descriptors[index], DESCRIPTOR_WORDS);
  }

  #describe(index: number, { type, extents }: BufferDeclaration, shape: Numbers, stride: Numbers, host: number): void {
    const { code, bytes } = ELEMENTS[type];
    const words = this.#wordsOf(index).fill(0);
    words[HOST_WORD] = host;
    words.set([code | ((8 * bytes) << 8) | ONE_LANE, extents.length, words.byteOffset + 4 * HEAD_WORDS], TYPE_WORD);
    for (const [dimension, extent] of shape.entries()) {
      words.set([0, extent, stride[dimension]], HEAD_WORDS + dimension * DIMENSION_WORDS);
    }
  }

  /** With no hosts, a call makes the guard's checks and fills in the outputs' extents. */
  *#query(): Steps<Port[]> {
    const { inputs, outputs } = this.#instance.description;
    const { buffers } = this.#checked;
    const declarations = [...inputs, ...outputs];
    this.#descriptors = declarations.map(() => this.#allocate(4 * DESCRIPTOR_WORDS, 'the arguments'));
    for (const [index, declaration] of declarations.entries()) {
      this.#describe(index, declaration, buffers[index]?.shape ?? [], [], 0);
    }
    yield* this.#call();
    return declarations.map((declaration, index) => {
      const words = this.#wordsOf(index);
      const shape = declaration.extents.map((_, dimension) => words[HEAD_WORDS + dimension * DIMENSION_WORDS + 1]);
      const supplied = buffers[index];
      if (!supplied || areEqual(supplied.shape, shape)) return { declaration, shape, supplied };
      throw badArgument(`the shape of '${declaration.name}'`, show(shape), supplied.shape);
    });
  }

  #stage(index: number, { declaration, shape }: Port, stride: Numbers): Side {
    const { wasm } = this.#instance.memory;
    const { array, bytes } = ELEMENTS[declaration.type];
    const length = elementCount(shape);
    const host = this.#allocate(length * bytes, declaration.name);
    this.#describe(index, declaration, shape, stride, host);
    const store = {
      // The memory may have grown since the last use.
      get data(): TypedArray {
        return new array(wasm.buffer, host, length);
      },
    };
    return { store, offset: 0, stride };
  }

  *#copy(copies: readonly Copy[]): Steps<void> {
    const views = this.#checked.buffers.flatMap((buffer) => buffer?.views ?? []);
    let sincePause = PIECE_ELEMENTS;
    for (const copy of copies) {
      for (; copy.left > 0; sincePause += copy.step()) {
        if (sincePause < PIECE_ELEMENTS) continue;
        sincePause = 0;
        yield;
        this.#options.signal?.throwIfAborted();
        for (const view of views) view.checkStillThere();
      }
    }
  }

  *#call(): Steps<void> {
    const { description, exports, memory } = this.#instance;
    const { signal, onProgress } = this.#options;
    const args: Scalar[] = [...this.#descriptors];
    args.splice(description.inputs.length, 0, ...this.#checked.params);
    const call = trapped(() => exports.start(...args)) >>> 0;
    if (call === 0) throw new AmbrotypeError('memory', "out of memory: no room for the pipeline's state");
    let findings: Float64Array;
    let code: number;
    try {
      let progress = 0;
      let wasShort = false;
      for (;;) {
        const start = now();
        const reached = trapped(() => exports.step(call, wasShort));
        if (reached === 1) break;
        wasShort = now() - start < SHORT_SLICE_MS;
        progress = Math.max(progress, reached);
        yield;
        signal?.throwIfAborted();
        onProgress?.(progress);
        signal?.throwIfAborted();
      }
    } finally {
      findings = new Float64Array(memory.wasm.buffer, call, FINDING_COUNT).slice();
      code = exports.end(call);
    }
    if (code !== 0) throw refusal(description, code, findings);
  }
}

function trapped(action: () => number): number {
  try {
    return action();
  } catch (trap) {
    throw causedBy('internal', 'the generated code trapped', trap);
  }
}

/** The loader has made the driver's other checks itself, so a negative code can only mean a lack of memory. */
function refusal({ checks }: Description, code: number, findings: Float64Array): AmbrotypeError {
  if (code > 0) return refusedBy(checks[code - 1], (index) => findings[index]);
  const [status] = new Uint32Array(findings.buffer);
  if (status === OUT_OF_MEMORY) return stageOutOfMemory(findings.buffer, 0);
  return new AmbrotypeError('memory', "out of memory: no room for the pipeline's state");
}
