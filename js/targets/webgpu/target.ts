// Runs a pipeline on a WebGPU device.

import type { Compiler } from '../../compiler/binding.js';
import type { Program } from '../../compiler/program.js';
import { AmbrotypeError } from '../../errors.js';
import { now } from '../../host.js';
import type { Admission } from '../../run/admission.js';
import type { Outputs } from '../../run/arguments.js';
import type { Steps } from '../../run/steps.js';
import type { Explanation, Run, Target } from '../../run/target.js';
import { readersFor, residentOf } from './arguments.js';
import type { DeviceBuffer } from './device-buffer.js';
import { type Device, GPU_QUEUE, awaited } from './device.js';
import { Job } from './job.js';
import { type Shaders, shadersFor } from './shaders.js';

export interface GpuExplanation extends Explanation {
  /** In the order in which they run. */
  readonly dispatches: readonly { readonly name: string; readonly summary: string; readonly wgsl: string }[];
  /** All their shaders, one after another. */
  readonly wgsl: string;
}

type Finish<Result> = (job: Job, pipelines: readonly GPUComputePipeline[]) => Steps<Result[]>;

function checkOutputs({ outputs }: Admission, staysOnDevice: boolean): void {
  const given = outputs.filter(({ supplied }) => supplied);
  for (const output of given) {
    const { name } = output.declaration;
    const resident = residentOf(output);
    if (staysOnDevice !== (resident !== undefined)) {
      const mend = staysOnDevice ? 'is not on the GPU, so use run' : 'is on the GPU, so use runOnDevice';
      throw new AmbrotypeError('argument', `the output '${name}' ${mend}`);
    }
    const first = given.find((other) => residentOf(other) === resident) ?? output;
    if (resident && first !== output) {
      throw new AmbrotypeError('argument', `the outputs '${first.declaration.name}' and '${name}' overlap`);
    }
  }
}

/** @internal */
export class GpuTarget implements Target {
  readonly name = 'webgpu';
  /** So a run has its place from the call, even if it must wait for a buffer of the host's. */
  readonly writes = [GPU_QUEUE];

  constructor(
    readonly program: Program,
    readonly compiler: Compiler,
    readonly findDevice: () => Promise<Device>,
  ) {}

  readersFor(args: unknown): Program['readers'] {
    return readersFor(this.program, args);
  }

  /** `writes` has put the runs in order already. */
  queueFor(): unknown {
    return this;
  }

  run(run: Run): Steps<Outputs> {
    checkOutputs(run.admission, false);
    return this.#steps(run, (job, pipelines) => job.toHost(pipelines));
  }

  runOnDevice(run: Run): Steps<Record<string, DeviceBuffer>> {
    checkOutputs(run.admission, true);
    return this.#steps(run, (job, pipelines) => job.toDevice(pipelines));
  }

  explain(run: Run, passes: boolean): GpuExplanation {
    if (passes) throw new AmbrotypeError('unsupported', "only the 'wasm' target explains its passes");
    const { report, plannerBytes } = this.#shadersFor(run);
    const dispatches = report.dispatches.map(({ name, summary, wgsl }) => ({ name, summary, wgsl }));
    return {
      schedule: 'auto',
      loops: dispatches.map(({ name, summary }) => `dispatch ${name} ${summary}\n`).join(''),
      stages: structuredClone(report.stages),
      rewrites: structuredClone(report.rewrites),
      reasons: [],
      wasm: plannerBytes.slice(),
      dispatches,
      wgsl: dispatches.map(({ wgsl }) => wgsl).join('\n'),
    };
  }

  #shadersFor(run: Run): Shaders {
    const start = now();
    const [shaders, isNew] = shadersFor(this.compiler, run.admission);
    if (isNew) run.compileMs += now() - start;
    return shaders;
  }

  *#deviceFor({ admission, signal }: Run): Steps<Device> {
    const device = yield* awaited(this.findDevice(), signal);
    device.checkAlive();
    for (const port of admission.ports) {
      const home = residentOf(port)?.device ?? device;
      home.checkAlive();
      if (home !== device) throw new AmbrotypeError('argument', `'${port.declaration.name}' is on another GPU device`);
    }
    return device;
  }

  *#steps<Result>(run: Run, finish: Finish<Result>): Steps<Record<string, Result>> {
    const { admission, signal } = run;
    const device = yield* this.#deviceFor(run);
    const shaders = this.#shadersFor(run);
    const compileStart = now();
    const isLoaded = shaders.isLoadedOn(device);
    const pipelines = yield* device.wait(shaders.pipelinesOn(device), signal);
    if (!isLoaded) run.compileMs += now() - compileStart;

    const job = new Job(device, admission, shaders, run);
    let hasFailed = true;
    try {
      const results = yield* finish(job, pipelines);
      hasFailed = false;
      run.runMs = job.runMs;
      return Object.fromEntries(admission.outputs.map(({ declaration }, index) => [declaration.name, results[index]]));
    } finally {
      job.release(hasFailed);
    }
  }
}
