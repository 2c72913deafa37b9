// Runs a pipeline as WebAssembly, on the calling thread and the workers.

import { ELEMENTS } from '../../buffers/element-types.js';
import { areEqual, elementCount } from '../../buffers/geometry.js';
import type { Program } from '../../compiler/program.js';
import { AmbrotypeError } from '../../errors.js';
import { now } from '../../host.js';
import type { Admission } from '../../run/admission.js';
import type { Outputs } from '../../run/arguments.js';
import type { Steps } from '../../run/steps.js';
import type { Explanation, Run, Target } from '../../run/target.js';
import { Call } from './call.js';
import { Crew, type Manner } from './crew.js';
import { type Kernel, guessMs } from './kernel.js';
import type { Pool } from './pool.js';
import { relay } from './relay.js';
import { HUGE_BYTES, Strips, mayGainByStrips } from './strips.js';
import { type Trace, type TraceOptions, traceKernel } from './trace.js';

/** Runs that are expected to take less than this share the first queue. */
const QUICK_MS = 16;
/** The runs of each further queue are this many times as long. */
const QUEUE_RATIO = 8;
/** Runs whose buffers would take more than one such part of the memory might not fit side by side. */
const LARGE_SHARE = 32;
/** Workers take about this long to start. */
const WORKER_START_MS = 40;
/** A new size does not compile at once: for this many runs, whole or in strips, the code that there is will do. */
const MOST_STAND_INS = 8;

function bytesOf({ ports }: Admission): number {
  let bytes = 0;
  for (const { declaration, supplied, region, whole } of ports) {
    bytes += elementCount(supplied?.shape ?? region?.shape ?? whole) * ELEMENTS[declaration.type].bytes;
  }
  return bytes;
}

export class WasmTarget implements Target {
  readonly name = 'wasm';
  readonly writes = [];
  /** What `tune` chose. It belongs to this pipeline, not to the program that others share. */
  #tuned: readonly Kernel[] = [];

  constructor(
    readonly program: Program,
    readonly pool: Pool,
    readonly manner: Manner,
  ) {}

  /** A run waits only for those of about its own length. To start them all would finish none sooner. */
  queueFor(admission: Admission): unknown {
    const { heap, newestKernel, report } = this.program;
    const { operations } = admission;
    if (bytesOf(admission) > heap.mostBytes / LARGE_SHARE) return 'large';
    if (report.hasSchedule && !newestKernel?.hasRunAbout(operations)) return 'untimed';
    // Loops that stopped early in the last run may not in this one.
    const expectedMs = Math.max(newestKernel?.expectedMs(operations) ?? 0, guessMs(operations));
    return Math.max(Math.ceil(Math.log(expectedMs / QUICK_MS) / Math.log(QUEUE_RATIO)), 0);
  }

  run(run: Run): Steps<Outputs> {
    return this.#steps(run, this.manner);
  }

  readonly runSync = (run: Run): Steps<Outputs> => this.#steps(run, { threads: this.manner.threads, offload: 'never' });

  explain(run: Run, passes: boolean): Explanation {
    return this.#explain(this.#kernelFor(new Call(run.admission), run), passes);
  }

  readonly trace = (run: Run, options: TraceOptions): Trace => {
    const call = new Call(run.admission);
    try {
      return traceKernel(this.program, this.#kernelFor(call, run), call, options);
    } finally {
      call.release();
    }
  };

  readonly tune = async (run: Run, deadline: number): Promise<string> => {
    const call = new Call(run.admission);
    try {
      const original = this.#kernelFor(call, run);
      const { Tuner } = await import('./tuner.js');
      const winner = await new Tuner(this, call, run, deadline).improveOn(original);
      const others = this.#tuned.filter(
        ({ request }) => request.region !== winner.request.region || !areEqual(request.layouts, winner.request.layouts),
      );
      this.#tuned = [winner, ...others];
      return this.#explain(winner, false).schedule;
    } finally {
      call.release();
    }
  };

  #explain({ request }: Kernel, passes: boolean): Explanation {
    const { report, bytes } = this.program.compiler.generate({ ...request, explain: true, passes });
    const { schedule, loops, stages, rewrites, reasons } = report;
    return { schedule, loops, stages, rewrites, reasons, wasm: bytes, ...(passes && { passes: report.passes }) };
  }

  #findKernel({ placements }: Call): Kernel | undefined {
    return this.program.findKernel(placements, this.#tuned);
  }

  #kernelFor(call: Call, run: Run): Kernel {
    const found = this.#findKernel(call);
    if (found) return found;
    const start = now();
    const kernel = this.program.makeKernel(call.placements);
    run.compileMs += now() - start;
    return kernel;
  }

  /** A schedule that was written or tuned is for the whole run, and is followed as it stands. */
  #stripsFor(whole: Call, kernel: Kernel | undefined, run: Run): Strips | undefined {
    const { program } = this;
    if (!program.suitsStrips || (kernel && this.#tuned.includes(kernel))) return undefined;
    const mayStandIn = program.standIns < MOST_STAND_INS;
    if (!mayGainByStrips(whole)) return !kernel && mayStandIn ? this.#asOneStrip(whole) : undefined;
    if (kernel && mayStandIn && !program.hasRegionKernel && whole.copyCost < HUGE_BYTES) {
      program.standIns++;
      return undefined;
    }
    let strips: Strips | undefined;
    try {
      run.compileMs += program.prepareForRegions();
      strips = Strips.cut(whole);
      return strips?.findKernels((call) => this.#kernelFor(call, run));
    } catch (error) {
      strips?.release();
      // The code for regions is larger, and the whole run's may yet be within the limits.
      if (!(error instanceof AmbrotypeError && error.code === 'limit')) throw error;
      program.suitsStrips = false;
      return undefined;
    }
  }

  #asOneStrip(whole: Call): Strips | undefined {
    const strip = this.program.hasRegionKernel ? Strips.single(whole) : undefined;
    const kernel = strip && this.#findKernel(strip.calls[0]);
    if (!kernel) {
      strip?.release();
      return undefined;
    }
    this.program.standIns++;
    return strip.findKernels(() => kernel);
  }

  *#steps(run: Run, manner: Manner): Steps<Outputs> {
    const whole = new Call(run.admission);
    const found = this.#findKernel(whole);
    // They can start while this thread compiles and copies.
    if (!this.program.newestKernel && guessMs(whole.operations) > WORKER_START_MS) {
      this.pool.start(manner.offload === 'never' ? manner.threads - 1 : manner.threads);
    }
    this.pool.heap.noteBuffers(bytesOf(run.admission));
    const strips = this.#stripsFor(whole, found, run);
    try {
      const legs = strips?.legs ?? [{ call: whole, kernel: found ?? this.#kernelFor(whole, run) }];
      yield* relay(new Crew(this.pool, manner, run, legs[0].kernel, whole, strips ? whole.copyCost : 0), legs, run);
      return whole.outputs();
    } finally {
      strips?.release();
      whole.release();
    }
  }
}
