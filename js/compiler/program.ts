// What is compiled from one text with one set of constants and one schedule. Pipelines share it.

import { type Supplied, bufferReader } from '../buffers/forms.js';
import { areEqual } from '../buffers/geometry.js';
import { type Arranged, canStandIn, classifyAll, createLayouts } from '../buffers/layout.js';
import { FINDING_BYTES } from './abi.js';
import { type BufferDeclaration, type CheckReport, type Compiler, type Request, compileModule } from './binding.js';
import { checkProgram } from './check.js';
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
  readonly module: WebAssembly.Module;
  readonly checks: CheckReport['checks'];
}

const MOST_KERNELS = 32;

function deepFreeze<Value>(value: Value): Value {
  if (typeof value === 'object' && value !== null) Object.values(value).forEach(deepFreeze);
  return Object.freeze(value);
}

export class Program {
  /** Callers get a frozen copy: V8 is slower over frozen arrays. */
  readonly signature: Signature;
  readonly report: CheckReport;
  readonly inputs: readonly BufferDeclaration[];
  readonly outputs: readonly BufferDeclaration[];
  readonly params: readonly ParamDeclaration[];
  readonly names: ReadonlySet<string>;
  /** One for each input and then each output. */
  readonly readers: readonly ((value: unknown) => Supplied)[];
  warnings: readonly Diagnostic[] = Object.freeze([]);
  /** Whether a large run may be cut into strips. */
  suitsStrips: boolean;
  /** How many runs have gone whole for want of code for strips, or the other way round. */
  standIns = 0;
  /** For whole outputs and, from its first need, for regions. */
  readonly #guards: Guard[] = [];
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
    this.inputs = inputs;
    this.outputs = outputs;
    this.suitsStrips = !report.hasSchedule && request.schedule !== 'reference';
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
    this.#layouts = createLayouts(buffers.length);
    this.#warn(report.warnings);
  }

  #addGuard(request: Request): CheckReport {
    const { report, bytes } = checkProgram(this.compiler, request);
    this.#guards.push({ module: compileModule(bytes), checks: report.checks });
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

  /** Runs the guard, which fills in the outputs' extents or refuses the run. Gives its estimate of the work. */
  admit(args: number, findings: number, isForRegions: boolean): number {
    const { module, checks } = this.#guards[Number(isForRegions)];
    const exports = this.heap.runtime.instanceOf(module) as GuardExports;
    const finding = (index: number): number => this.heap.fields.getFloat64(findings + index * FINDING_BYTES, true);
    let verdict: number;
    try {
      verdict = exports.prepare(args, findings);
    } catch (trap) {
      throw causedBy('internal', 'the generated checks trapped', trap);
    }
    if (verdict === 0) return Math.min(Math.max(finding(0) || 1, 1), Number.MAX_VALUE);
    throw refusedBy(checks[verdict - 1], finding);
  }

  get newestKernel(): Kernel | undefined {
    return this.#kernels.at(0);
  }

  get hasRegionKernel(): boolean {
    return this.#kernels.some(({ request }) => request.region);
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
    const kernel = new Kernel(this.compiler, request, result);
    this.#warn(result.report.warnings);
    if (this.#kernels.unshift(kernel) > MOST_KERNELS) this.#kernels.pop();
    return kernel;
  }
}
