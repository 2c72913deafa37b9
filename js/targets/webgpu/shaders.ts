// What is compiled from a program for one set of channel counts: its shaders and their planner.

import type { Admission } from '../../run/admission.js';
import { CHANNEL } from '../../buffers/geometry.js';
import { VARIES, createLayouts, extentWord } from '../../buffers/layout.js';
import { Compiler, type Rewrite, type StageDescription, compileModule } from '../../compiler/binding.js';
import { lazily, loadModule } from '../../host.js';
import type { Program } from '../../compiler/program.js';
import type { Device } from './device.js';
import { type Layout, channelsOf } from './slab.js';

export interface BufferReport extends Layout {
  readonly name: string;
  readonly isPort: boolean;
  readonly dimensions: number;
  readonly boxSlot: number;
  readonly placeSlot: number;
}

export interface DispatchReport {
  readonly name: string;
  readonly summary: string;
  readonly wgsl: string;
  readonly gridSlot: number;
  /** Indices of the buffer that it writes, and then of those that it reads. */
  readonly buffers: readonly number[];
  readonly slots: readonly number[];
}

/** The first three are indices of buffers. A turn is the dispatches after that which writes `state`, up to `next`'s. */
export interface IterationReport {
  readonly state: number;
  readonly next: number;
  /** One word, which the dispatches that follow a turn make 0 if the two are equal. */
  readonly changed: number;
  readonly turnsSlot: number;
}

interface Report {
  readonly stages: readonly StageDescription[];
  readonly rewrites: readonly Rewrite[];
  readonly slotCount: number;
  /** The outputs come first, in the order declared. */
  readonly buffers: readonly BufferReport[];
  readonly dispatches: readonly DispatchReport[];
  readonly iterations: readonly IterationReport[];
}

interface PlannerExports {
  plan(args: number, plan: number): number;
}

const MOST_VARIANTS = 32;

export const loadWgslCompiler = lazily(
  async () => new Compiler(await loadModule(new URL('../../wgsl-compiler.wasm', import.meta.url))),
);

export class Shaders {
  readonly report: Report;
  readonly plannerBytes: Uint8Array;
  readonly planner: PlannerExports;
  readonly #pipelines = new WeakMap<Device, Promise<GPUComputePipeline[]>>();

  constructor(compiler: Compiler, program: Program, channels: readonly number[]) {
    const layouts = createLayouts(channels.length).fill(VARIES);
    channels.forEach((count, buffer) => (layouts[extentWord(buffer, CHANNEL)] = count || VARIES));
    const { report, bytes } = compiler.call('ambro_generate_wgsl', { ...program.request, layouts });
    this.report = report as Report;
    this.plannerBytes = bytes;
    this.planner = program.heap.runtime.link(compileModule(bytes)) as PlannerExports;
  }

  isLoadedOn(device: Device): boolean {
    return this.#pipelines.has(device);
  }

  /** One for each dispatch. */
  pipelinesOn(device: Device): Promise<GPUComputePipeline[]> {
    const { gpu } = device;
    const create = ({ name: label, wgsl: code }: DispatchReport): Promise<GPUComputePipeline> => {
      const module = gpu.createShaderModule({ label, code });
      return gpu.createComputePipelineAsync({ label, layout: 'auto', compute: { module } });
    };
    let pipelines = this.#pipelines.get(device);
    if (!pipelines) {
      pipelines = device.watch(() => Promise.all(this.report.dispatches.map(create)));
      pipelines.catch(() => this.#pipelines.delete(device));
      this.#pipelines.set(device, pipelines);
    }
    return pipelines;
  }
}

/** For each program that has only the types of WGSL: its shaders by channel counts, the oldest first. */
const variants = new WeakMap<Program, Map<string, Shaders>>();

/** Refuses a program that the target cannot run. */
export function variantsOf(compiler: Compiler, program: Program): Map<string, Shaders> {
  let known = variants.get(program);
  if (!known) {
    compiler.call('ambro_generate_wgsl', program.request);
    variants.set(program, (known = new Map<string, Shaders>()));
  }
  return known;
}

export function shadersFor(compiler: Compiler, { program, inputs, outputs }: Admission): [Shaders, isNew: boolean] {
  const known = variantsOf(compiler, program);
  const channels = [...inputs, ...outputs].map(({ whole }) => channelsOf(whole));
  const key = channels.join('');
  const found = known.get(key);
  if (found) return [found, false];
  const shaders = new Shaders(compiler, program, channels);
  const [oldest] = known.keys();
  if (known.set(key, shaders).size > MOST_VARIANTS) known.delete(oldest);
  return [shaders, true];
}
