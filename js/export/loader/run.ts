// One run: asks the module for the outputs' extents, copies in, runs the kernel in slices and copies out.

import { Copy, type Side } from '../../buffers/copy.js';
import { ELEMENTS, type TypedArray } from '../../buffers/element-types.js';
import { type Numbers, denseStrides, elementCount } from '../../buffers/geometry.js';
import { FreshResult, outputsOf } from '../../buffers/result.js';
import { FINDING_COUNT, STATUS_OUT_OF_MEMORY } from '../../compiler/abi.js';
import { ROOM_FOR_DESCRIPTOR, describe, locate, shapeAt } from '../../compiler/descriptor.js';
import type { Scalar } from '../../compiler/params.js';
import {
  type AmbrotypeError,
  causedBy,
  outOfMemory,
  refusedBy,
  stageOutOfMemory,
  stateOutOfMemory,
} from '../../errors.js';
import { now } from '../../host.js';
import { type Checked, type Outputs, type Port, checkOutputShapes, checkStillThere } from '../../run/arguments.js';
import type { RunOptions } from '../../run/options.js';
import { type Steps, pacedCopies } from '../../run/steps.js';
import type { Description } from '../description.js';
import type { Memory } from './memory.js';
import { chooseStrides, copiesOf } from './staging.js';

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
    const { inputs, outputs } = this.#checked;
    const ports = [...inputs, ...outputs];
    try {
      yield* this.#query(ports);
      const staged = chooseStrides(description, ports).map((stride, index) => this.#stage(index, ports[index], stride));
      yield* this.#copy(inputs.flatMap((input, index) => copiesOf(input, staged[index], 'in')));
      yield* this.#call();
      const fresh: FreshResult[] = [];
      const copies = outputs.flatMap((output, index) => {
        const { declaration, whole, result } = output;
        const side = staged[inputs.length + index];
        const toViews = copiesOf(output, side, 'out');
        if (result) return toViews;
        const store = new FreshResult(declaration, whole);
        fresh.push(store);
        return [...toViews, new Copy(whole, side, { store, offset: 0, stride: denseStrides(whole) })];
      });
      yield* this.#copy(copies);
      this.#options.onProgress?.(1);
      return outputsOf(outputs, fresh);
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

  get #fields(): DataView {
    return new DataView(this.#instance.memory.wasm.buffer);
  }

  /** With no hosts, a call makes the guard's checks and fills in the outputs' extents. */
  *#query(ports: readonly Port[]): Steps<void> {
    this.#descriptors = ports.map(({ declaration, whole }) => {
      const descriptor = this.#allocate(ROOM_FOR_DESCRIPTOR, 'the arguments');
      new Uint8Array(this.#fields.buffer, descriptor, ROOM_FOR_DESCRIPTOR).fill(0);
      describe(this.#fields, descriptor, declaration, whole);
      return descriptor;
    });
    yield* this.#call();
    for (const [index, port] of ports.entries()) {
      port.whole = shapeAt(this.#fields, this.#descriptors[index], port.declaration);
    }
    checkOutputShapes(this.#checked);
  }

  #stage(index: number, { declaration, whole }: Port, stride: Numbers): Side {
    const { wasm } = this.#instance.memory;
    const { array, bytes } = ELEMENTS[declaration.type];
    const length = elementCount(whole);
    const host = this.#allocate(length * bytes, declaration.name);
    locate(this.#fields, this.#descriptors[index], host, stride);
    const store = {
      // The memory may have grown since the last use.
      get data(): TypedArray {
        return new array(wasm.buffer, host, length);
      },
    };
    return { store, offset: 0, stride };
  }

  #copy(copies: readonly Copy[]): Steps<void> {
    return pacedCopies(copies, () => {
      checkStillThere(this.#checked.views, this.#options.signal);
    });
  }

  *#call(): Steps<void> {
    const { description, exports, memory } = this.#instance;
    const { signal, onProgress } = this.#options;
    const args: Scalar[] = [...this.#descriptors];
    args.splice(description.inputs.length, 0, ...this.#checked.params);
    const call = trapped(() => exports.start(...args)) >>> 0;
    if (call === 0) throw stateOutOfMemory();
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
  // The header of a frame that has failed takes the place of the findings.
  const [status] = new Uint32Array(findings.buffer);
  if (status === STATUS_OUT_OF_MEMORY) return stageOutOfMemory(findings.buffer, 0);
  return stateOutOfMemory();
}
