import { Admission, type Arguments, type Port } from '../../run/admission.js';
import type { BufferArgument } from '../../buffers/forms.js';
import type { Outputs } from '../wasm/call.js';
import type { Compiler } from '../../compiler/binding.js';
import { AmbrotypeError, badArgument, unknownName } from '../../errors.js';
import { now } from '../../host.js';
import { checkOptions } from '../../options.js';
import { type Explanation, PART_RULES, Pipeline, REGION_RULES, type RunOptions, type Timings } from '../../pipeline.js';
import type { Program } from '../../compiler/program.js';
import type { RegionOptions } from '../../run/region.js';
import type { Pool } from '../wasm/pool.js';
import { type Steps, finishInTurn } from '../../run/turns.js';
import { hostBufferOf, readersFor, residentOf, wholeSlab } from './arguments.js';
import { DeviceBuffer } from './device-buffer.js';
import { type Device, adoptDevice, awaited, sharedDevice } from './device.js';
import { Job } from './job.js';
import { type Shaders, loadWgslCompiler, shadersFor, variantsOf } from './shaders.js';
import { wholeBox } from './slab.js';
import { upload } from './transfer.js';

export interface GpuExplanation extends Explanation {
  /** In the order in which they run. */
  readonly dispatches: readonly { readonly name: string; readonly summary: string; readonly wgsl: string }[];
  /** All their shaders, one after another. */
  readonly wgsl: string;
}

type Finish<Result> = (job: Job, pipelines: readonly GPUComputePipeline[]) => Steps<Result[]>;

function unsupported(method: string, mend: string): AmbrotypeError {
  return new AmbrotypeError('unsupported', `the 'webgpu' target has no ${method}: ${mend}`);
}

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

/** A program compiled for WebGPU. It comes from `compile` with `target: 'webgpu'`. */
export class GpuPipeline extends Pipeline {
  readonly #program: Program;
  readonly #compiler: Compiler;
  readonly #findDevice: () => Promise<Device>;
  #compileMs: number;
  #timings: Timings = { compile: 0, copy: 0, run: 0 };

  private constructor(program: Program, pool: Pool, compiler: Compiler, given: object | undefined, compileMs: number) {
    super(program, pool, { threads: 1, offload: 'never' }, 0);
    this.#program = program;
    this.#compiler = compiler;
    this.#findDevice = given ? () => Promise.resolve(adoptDevice(given as GPUDevice)) : sharedDevice;
    this.#compileMs = compileMs;
  }

  /** @internal */
  static async create(
    program: Program,
    pool: Pool,
    device: object | undefined,
    compileMs: number,
  ): Promise<GpuPipeline> {
    const compiler = await loadWgslCompiler();
    const start = now();
    variantsOf(compiler, program);
    const pipeline = new GpuPipeline(program, pool, compiler, device, compileMs + now() - start);
    (await pipeline.#findDevice()).checkAlive();
    return pipeline;
  }

  override get timings(): Timings {
    return this.#timings;
  }

  /** Uploads what is not on the device, and reads the outputs back. */
  override run(args: Arguments<DeviceBuffer> = {}, options: RunOptions & RegionOptions = {}): Promise<Outputs> {
    return this.#run(args, options, false, (job, pipelines) => job.toHost(pipelines));
  }

  /** Like `run`, but the outputs stay on the device. */
  runOnDevice(
    args: Arguments<DeviceBuffer> = {},
    options: RunOptions & RegionOptions = {},
  ): Promise<Record<string, DeviceBuffer>> {
    return this.#run(args, options, true, (job, pipelines) => job.toDevice(pipelines));
  }

  /** Copies a buffer for the input of this name to the device, for any pipeline there to use. */
  async upload(name: string, buffer: BufferArgument): Promise<DeviceBuffer> {
    const { report, readers } = this.#program;
    const names = report.inputs.map((input) => input.name);
    const index = names.indexOf(name);
    if (typeof name !== 'string') throw badArgument('the name of the input', 'a string', name);
    if (index < 0) throw unknownName('input', name, names);
    const supplied = readers[index](buffer);
    for (const view of supplied.views) view.block?.retain();
    try {
      const port = { declaration: report.inputs[index], whole: supplied.shape, supplied };
      return await finishInTurn(this.#upload(port), undefined);
    } finally {
      for (const view of supplied.views) view.block?.release();
    }
  }

  override explain(args: Arguments<DeviceBuffer> = {}, options: RegionOptions = {}): GpuExplanation {
    checkOptions(options, REGION_RULES);
    const admission = this.#admit(args, options);
    admission.release();
    const { report, plannerBytes } = this.#shadersFor(admission);
    const dispatches = report.dispatches.map(({ name, summary, wgsl }) => ({ name, summary, wgsl }));
    return {
      schedule: 'auto',
      loops: dispatches.map(({ name, summary }) => `dispatch ${name} ${summary}\n`).join(''),
      stages: structuredClone(report.stages),
      wasm: plannerBytes.slice(),
      dispatches,
      wgsl: dispatches.map(({ wgsl }) => wgsl).join('\n'),
    };
  }

  override runSync(): never {
    throw unsupported('runSync', 'a GPU can only be awaited, so use run');
  }

  override trace(): never {
    throw unsupported('trace', 'explain shows its dispatches');
  }

  override tune(): Promise<never> {
    return Promise.reject(unsupported('tune', 'its schedule is automatic'));
  }

  #admit(args: unknown, { region }: RegionOptions): Admission {
    const admission = new Admission(this.#program, args, region, false, readersFor(this.#program, args));
    this.#compileMs += admission.compileMs;
    return admission;
  }

  #shadersFor(admission: Admission): Shaders {
    const start = now();
    const [shaders, isNew] = shadersFor(this.#compiler, admission);
    if (isNew) this.#compileMs += now() - start;
    return shaders;
  }

  async #run<Result>(
    args: unknown,
    options: RunOptions & RegionOptions,
    staysOnDevice: boolean,
    finish: Finish<Result>,
  ): Promise<Record<string, Result>> {
    checkOptions(options, PART_RULES);
    options.signal?.throwIfAborted();
    const admission = this.#admit(args, options);
    try {
      checkOutputs(admission, staysOnDevice);
      const results = await finishInTurn(this.#steps(admission, { ...options }, finish), options.signal);
      return Object.fromEntries(admission.outputs.map(({ declaration }, index) => [declaration.name, results[index]]));
    } finally {
      admission.release();
    }
  }

  *#deviceFor({ inputs, outputs }: Admission, signal: AbortSignal | undefined): Steps<Device> {
    const device = yield* awaited(this.#findDevice(), signal);
    device.checkAlive();
    for (const port of [...inputs, ...outputs]) {
      const home = residentOf(port)?.device ?? device;
      home.checkAlive();
      if (home !== device) throw new AmbrotypeError('argument', `'${port.declaration.name}' is on another GPU device`);
    }
    return device;
  }

  *#steps<Result>(admission: Admission, options: RunOptions, finish: Finish<Result>): Steps<Result[]> {
    const device = yield* this.#deviceFor(admission, options.signal);
    const shaders = this.#shadersFor(admission);
    const compileStart = now();
    const isLoaded = shaders.isLoadedOn(device);
    const pipelines = yield* device.wait(shaders.pipelinesOn(device), options.signal);
    const start = now();
    if (!isLoaded) this.#compileMs += start - compileStart;

    const job = new Job(device, admission, shaders, options);
    let results: Result[] | undefined;
    try {
      results = yield* finish(job, pipelines);
    } finally {
      job.release(results === undefined);
    }
    this.#timings = { compile: this.#compileMs, copy: now() - start - job.runMs, run: job.runMs };
    this.#compileMs = 0;
    options.onProgress?.(1);
    return results;
  }

  *#upload(port: Required<Pick<Port, 'declaration' | 'whole' | 'supplied'>>): Steps<DeviceBuffer> {
    const { declaration, whole, supplied } = port;
    const device = yield* awaited(this.#findDevice());
    const check = (): void => {
      for (const view of supplied.views) view.checkStillThere();
    };
    const slab = wholeSlab(device, declaration, wholeBox(whole));
    const { buffer } = yield* upload(device, hostBufferOf(this.#program.heap, port, check), slab);
    yield* device.wait(Promise.resolve());
    return new DeviceBuffer(device, declaration.type, whole, buffer);
  }
}
