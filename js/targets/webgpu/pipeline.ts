import type { Drawable } from '../../buffers/drawables.js';
import type { BufferArgument, Supplied } from '../../buffers/forms.js';
import { aliasesOf } from '../../buffers/overlap.js';
import type { BufferDeclaration } from '../../compiler/binding.js';
import type { Program } from '../../compiler/program.js';
import { badArgument, unknownName } from '../../errors.js';
import { now } from '../../host.js';
import { Pipeline } from '../../pipeline.js';
import type { ArgumentsOf, Call, OutputsOf, ProgramTypes } from '../../program-types.js';
import { type Arguments, checkStillThere, wholePort } from '../../run/arguments.js';
import type { RunOptions } from '../../run/options.js';
import type { RegionOptions } from '../../run/region.js';
import { Runner } from '../../run/runner.js';
import { type Steps, finishInSlices } from '../../run/steps.js';
import { inTurn } from '../../run/turns.js';
import { hostBufferOf, wholeSlab } from './arguments.js';
import { DeviceBuffer } from './device-buffer.js';
import { type Device, GPU_QUEUE, adoptDevice, awaited, sharedDevice } from './device.js';
import { loadWgslCompiler, variantsOf } from './shaders.js';
import { wholeBox } from './slab.js';
import { type GpuExplanation, GpuTarget } from './target.js';
import { upload } from './transfer.js';

export type { GpuExplanation };

type GpuRun<Types extends ProgramTypes> = Call<ArgumentsOf<Types, DeviceBuffer | Drawable>, RunOptions & RegionOptions>;

/** A program compiled for WebGPU. It comes from `compile` with `target: 'webgpu'`. */
export class GpuPipeline<Types extends ProgramTypes = ProgramTypes> extends Pipeline<Types> {
  /** Uploads what is not on the device, and reads the outputs back. */
  declare run: ((...call: GpuRun<Types>) => Promise<OutputsOf<Types>>) & Pipeline<Types>['run'];
  declare explain: ((...call: Call<ArgumentsOf<Types, DeviceBuffer>, RegionOptions>) => GpuExplanation) &
    Pipeline<Types>['explain'];
  readonly #runner: Runner;
  readonly #target: GpuTarget;

  private constructor(target: GpuTarget, compileMs: number) {
    const runner = new Runner(target.program, target, compileMs);
    super(runner);
    this.#runner = runner;
    this.#target = target;
  }

  /** @internal */
  static async create(program: Program, given: object | undefined, compileMs: number): Promise<GpuPipeline> {
    const compiler = await loadWgslCompiler();
    const start = now();
    variantsOf(compiler, program);
    const findDevice = given ? (): Promise<Device> => Promise.resolve(adoptDevice(given as GPUDevice)) : sharedDevice;
    const pipeline = new GpuPipeline(new GpuTarget(program, compiler, findDevice), compileMs + now() - start);
    (await findDevice()).checkAlive();
    return pipeline;
  }

  /** Like `run`, but the outputs stay on the device. */
  runOnDevice(...call: GpuRun<Types>): Promise<Record<keyof Types['outputs'], DeviceBuffer>>;
  runOnDevice(
    args: Arguments<DeviceBuffer | Drawable> = {},
    options: RunOptions & RegionOptions = {},
  ): Promise<Record<string, DeviceBuffer>> {
    return this.#runner.run(args, options, (run) => this.#target.runOnDevice(run));
  }

  /** Copies a buffer for the input of this name to the device, for any pipeline there to use. */
  async upload<Name extends string & keyof Types['inputs']>(
    name: Name,
    buffer: BufferArgument<Types['inputs'][Name]>,
  ): Promise<DeviceBuffer> {
    const { inputs, readers } = this.#target.program;
    const names = inputs.map((input) => input.name);
    const index = names.indexOf(name);
    if (typeof name !== 'string') throw badArgument('the name of the input', 'a string', name);
    if (index < 0) throw unknownName('input', name, names);
    const supplied = readers[index](buffer);
    for (const view of supplied.views) view.block?.retain();
    try {
      const uses = { reads: aliasesOf(supplied.views), writes: [GPU_QUEUE] };
      return await inTurn(uses, undefined, () => finishInSlices(this.#upload(inputs[index], supplied)));
    } finally {
      for (const view of supplied.views) view.block?.release();
    }
  }

  *#upload(declaration: BufferDeclaration, supplied: Supplied): Steps<DeviceBuffer> {
    const { program, findDevice } = this.#target;
    const device = yield* awaited(findDevice());
    const check = (): void => {
      checkStillThere(supplied.views);
    };
    const slab = wholeSlab(device, declaration, wholeBox(supplied.shape));
    const { buffer } = yield* upload(device, hostBufferOf(program.heap, wholePort(declaration, supplied), check), slab);
    yield* device.wait(Promise.resolve());
    return new DeviceBuffer(device, declaration.type, supplied.shape, buffer);
  }
}
