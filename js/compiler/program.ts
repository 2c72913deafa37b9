// What is compiled from one text with one set of constants and one schedule. Pipelines share it.

import { type Supplied, bufferReader } from '../buffers/forms.js';
import { areEqual } from '../buffers/geometry.js';
import { type Arranged, canStandIn, classifyAll, createLayouts } from '../buffers/layout.js';
import { type BufferDeclaration, type CheckReport, type Compiler, type Request, compileModule } from './binding.js';
import { type Diagnostic, causedBy, refusedBy } from '../errors.js';
import { now } from '../host.js';
import { Kernel } from '../targets/wasm/kernel.js';
import { type ParamDeclaration, declareParam } from './params.js';
import type { Heap } from '../targets/wasm/heap.js';

export interface Signature {
  readonly inputs: readonly BufferDeclaration[];
  readonly params: readonly ParamDeclaration[];
  readonly outputs: readonly BufferDeclaration[];
}

interface GuardExports {
  prepare(args: number, findings: number): number;
}

interface Guard {
  readonly exports: GuardExports;
  readonly checks: CheckReport['checks'];
}

const MOST_KERNELS = 32;
const FINDING_BYTES = 8;

function deepFreeze<Value>(value: Value): Value {
  if (typeof value === 'object' && value !== null) Object.values(value).forEach(deepFreeze);
  return Object.freeze(value);
}

export class Program {
  /** Callers get a frozen copy: V8 is slower over frozen arrays. */
  readonly signature: Signature;
  readonly report: CheckReport;
  readonly params: readonly ParamDeclaration[];
  readonly names: ReadonlySet<string>;
  /** One for each input and then each output. */
  readonly readers: readonly ((value: unknown) => Supplied)[];
  warnings: readonly Diagnostic[] = Object.freeze([]);
  /** For whole outputs and, from its first need, for regions. */
  readonly #guards: Guard[] = [];
  readonly #findings: number;
  /** The newest is first. */
  readonly #kernels: Kernel[] = [];
  /** Of the buffers that were last looked up. */
  readonly #layouts: Int32Array;

  constructor(
    readonly compiler: Compiler,
    readonly heap: Heap,
    readonly request: Request,
  ) {
    const report = this.#addGuard(request);
    const { inputs, outputs } = report;
    const buffers = [...inputs, ...outputs];
    this.report = report;
    this.params = report.params.map(declareParam);
    const copy = (buffer: BufferDeclaration): BufferDeclaration => ({
      ...buffer,
      extents: [...buffer.extents],
      fixed: [...buffer.fixed],
    });
    this.signature = deepFreeze({
      inputs: inputs.map(copy),
      params: report.params.map(declareParam),
      outputs: outputs.map(copy),
    });
    this.names = new Set([...buffers, ...this.params].map(({ name }) => name));
    this.readers = buffers.map((declaration) => bufferReader(heap, declaration));
    this.#findings = heap.runtime.exports.arguments_findings();
    this.#layouts = createLayouts(buffers.length);
    this.#warn(report.warnings);
  }

  #addGuard(request: Request): CheckReport {
    const { report, bytes } = this.compiler.check(request);
    this.#guards.push({ exports: this.heap.runtime.link(compileModule(bytes)) as GuardExports, checks: report.checks });
    return report;
  }

  /** Gives the time that it spent compiling. */
  prepareForRegions(): number {
    if (this.#guards.length > 1) return 0;
    const start = now();
    this.#addGuard({ ...this.request, region: true });
    return now() - start;
  }

  #warn(warnings: readonly Diagnostic[]): void {
    const byMessage = new Map([...this.warnings, ...warnings].map((warning) => [warning.message, warning]));
    this.warnings = deepFreeze([...byMessage.values()]);
  }

  #finding(index: number): number {
    return this.heap.fields.getFloat64(this.#findings + index * FINDING_BYTES, true);
  }

  /** Runs the guard, which fills in the outputs' extents or refuses the run. Gives its estimate of the work. */
  admit(args: number, isForRegions = false): number {
    const { exports, checks } = this.#guards[Number(isForRegions)];
    let verdict: number;
    try {
      verdict = exports.prepare(args, this.#findings);
    } catch (trap) {
      throw causedBy('internal', 'the generated checks trapped', trap);
    }
    if (verdict === 0) return Math.min(Math.max(this.#finding(0) || 1, 1), Number.MAX_VALUE);
    throw refusedBy(checks[verdict - 1], (index) => this.#finding(index));
  }

  /** The code that there is for these buffers, if any. Kernels in `preferred` come before the program's own. */
  findKernel(buffers: readonly Arranged[], preferred: readonly Kernel[]): Kernel | undefined {
    const layouts = this.#layouts;
    classifyAll(buffers, layouts);
    const region = buffers[0].part !== undefined;
    const fits = ({ request }: Kernel): boolean => request.region === region && areEqual(request.layouts, layouts);
    const willDo = ({ request }: Kernel): boolean =>
      request.region === region && canStandIn(request.layouts, layouts, buffers);
    return preferred.find(fits) ?? this.#kernels.find(fits) ?? preferred.find(willDo) ?? this.#kernels.find(willDo);
  }

  makeKernel(buffers: readonly Arranged[]): Kernel {
    const request = { ...this.request, layouts: createLayouts(buffers.length), region: buffers[0].part !== undefined };
    classifyAll(buffers, request.layouts);
    // A region hides the bounds of loops, so only the whole run's kernel shows all that is wrong with a schedule.
    if (request.region && this.report.hasSchedule) this.compiler.generate({ ...request, region: false });
    const result = this.compiler.generate(request);
    const kernel = new Kernel(this.compiler, this.heap.runtime, request, result);
    this.#warn(result.report.warnings);
    if (this.#kernels.unshift(kernel) > MOST_KERNELS) this.#kernels.pop();
    return kernel;
  }
}
