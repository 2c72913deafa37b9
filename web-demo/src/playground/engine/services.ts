// Everything that compiles or runs a program. It all happens in the worker.

import {
  AmbrotypeError,
  type Diagnostic,
  type GpuExplanation,
  type Outputs,
  type ParamDeclaration,
  type PixelBuffer,
  type StageDescription,
  type TracedStage,
  compile,
} from 'ambrotype';
import type { Target } from '../../shared/target-switch.js';
import type { Film } from '../animation/marks.js';
import type { Work } from '../work.js';
import { type Display, display, planeOf } from './display.js';
import { filmOf } from './film.js';
import { Inputs, type Photo, acrossDimension, middleOf } from './inputs.js';
import { valueOf } from './params.js';
import { peek } from './peek.js';
import { type Entrant, race } from './timing.js';

/** The target is no part of the work, which is saved and shared. */
export interface Job extends Work {
  readonly target?: Target;
}

export interface Rendering extends Display {
  readonly params: readonly ParamDeclaration[];
  /** Changes when the declarations of the inputs do. */
  readonly inputs: string;
  readonly warnings: readonly Diagnostic[];
  readonly compileMs: number;
  /** Of the first output. */
  readonly pixels: number;
  /** False if the stage that was asked for is gone, and the first output is shown. */
  readonly showsStage: boolean;
}

export interface Description {
  readonly schedule: string;
  readonly loops: string;
  readonly stages: readonly StageDescription[];
  /** On the GPU. */
  readonly wgsl?: string;
}

export interface Recording {
  readonly stages: readonly TracedStage[];
  readonly film: Film;
}

/** `isIdentical` compares the bytes of all outputs with those of the first schedule that ran. */
export type Contestant = { readonly ms: number; readonly isIdentical: boolean } | { readonly error: string };

export interface Comparison {
  readonly pins: readonly Contestant[];
  /** `gap` is the most that a value differs from the first pin's. */
  readonly gpu?: { readonly ms: number; readonly gap?: number };
}

const TIMING_BUDGET_MS = 60;
const COMPARING_BUDGET_MS = 400;
const TUNING_BUDGET_MS = 2500;
const MOST_EVENTS = 600_000;

let inputs = new Inputs({ data: new Uint8ClampedArray(4), width: 1, height: 1 });
/** Compiling again is a cache hit, so what it first cost is remembered. */
let compiled = { text: '', ms: 0 };

async function prepare({ source, schedule, params, target }: Job, from = inputs): Promise<Entrant> {
  const isOnGpu = target === 'webgpu';
  const written = schedule.trim() === '' ? undefined : schedule;
  const pipeline = await compile(source, { target, schedule: isOnGpu ? 'auto' : written });
  const { signature } = pipeline;
  const scalars = signature.params.map((param) => [param.name, valueOf(param, params)] as const);
  return { pipeline, args: { ...(await from.for(signature)), ...Object.fromEntries(scalars) }, isOnGpu };
}

function greatestGap(a: Outputs, b: Outputs): number {
  let greatest = 0;
  for (const name of Object.keys(a)) {
    const [ours, theirs] = [a[name].data, b[name].data];
    for (let index = 0; index < ours.length; index++) {
      const gap = Math.abs(Number(ours[index]) - Number(theirs[index]));
      if (gap > greatest) greatest = gap;
    }
  }
  return greatest;
}

function haveSameValues(a: Outputs, b: Outputs): boolean {
  return Object.keys(a).every((name) => {
    const [ours, theirs] = [a[name].data, b[name].data];
    for (let index = 0; index < ours.length; index++) if (!Object.is(ours[index], theirs[index])) return false;
    return true;
  });
}

export const services = {
  setPhoto(photo: Photo): void {
    inputs.dispose();
    inputs = new Inputs(photo);
  },

  /** Shows `stage`, or the first output if that is blank. */
  async render(work: Job, stage: string): Promise<Rendering> {
    const { pipeline, args } = await prepare(work);
    const outputs = await pipeline.run(args);
    const { signature, warnings, timings } = pipeline;
    const text = JSON.stringify([work.source, work.schedule, work.target]);
    if (timings.compile > compiled.ms || text !== compiled.text) compiled = { text, ms: timings.compile };
    const first = signature.outputs.at(0);
    if (!first) throw new Error('The program has no output.');
    const result = planeOf(outputs[first.name], acrossDimension(first));
    const peeked = stage === '' ? undefined : await peek(work.source, args, stage);
    return {
      ...display(peeked ?? result),
      params: signature.params,
      inputs: JSON.stringify(signature.inputs),
      warnings,
      compileMs: compiled.ms,
      pixels: first.extents.length > 1 ? result.width * result.height : 0,
      showsStage: peeked !== undefined,
    };
  },

  async firstInput(work: Job): Promise<ImageData> {
    const { pipeline, args } = await prepare(work);
    const first = pipeline.signature.inputs.find(({ extents, fixed }) => extents.length > 1 && !fixed.includes(0));
    return first
      ? display(planeOf(args[first.name] as PixelBuffer, acrossDimension(first))).image
      : new ImageData(1, 1);
  },

  async describe(work: Job): Promise<Description> {
    const { pipeline, args } = await prepare(work);
    const { schedule, loops, stages, wgsl } = pipeline.explain(args) as GpuExplanation;
    return { schedule, loops, stages, wgsl };
  },

  async time(work: Job): Promise<number> {
    return (await race([await prepare(work)], TIMING_BUDGET_MS))[0];
  },

  /** Traces a small piece of the photo. Params that are an output's extents shrink with it. */
  async record(work: Work, width: number, height: number): Promise<Recording> {
    const small = new Inputs(middleOf(inputs.photo, width, height));
    try {
      const { pipeline, args } = await prepare(work, small);
      const { outputs, params } = pipeline.signature;
      const sizes = params.flatMap((param) => {
        const size = [width, height][outputs[0].extents.indexOf(param.name)] as number | undefined;
        return size === undefined ? [] : [[param.name, valueOf(param, { [param.name]: size })] as const];
      });
      const trace = pipeline.trace({ ...args, ...Object.fromEntries(sizes) }, { maxEvents: MOST_EVENTS });
      return { stages: trace.stages, film: filmOf(trace) };
    } finally {
      small.dispose();
    }
  },

  /** Schedules run on the CPU. If the target is the GPU, that joins the race. */
  async compare(work: Job, schedules: readonly string[]): Promise<Comparison> {
    const entrants: Entrant[] = [];
    const verdicts: ({ place: number; isIdentical: boolean } | { error: string })[] = [];
    let expected: Outputs | undefined;
    for (const schedule of schedules) {
      try {
        const entrant = await prepare({ ...work, schedule, target: 'wasm' });
        const outputs = await entrant.pipeline.run(entrant.args);
        expected ??= outputs;
        verdicts.push({ place: entrants.push(entrant) - 1, isIdentical: haveSameValues(expected, outputs) });
      } catch (error) {
        if (!(error instanceof AmbrotypeError)) throw error;
        verdicts.push({ error: error.message.split('\n')[0] });
      }
    }
    const onGpu = work.target === 'webgpu' ? await prepare(work) : undefined;
    const gap = onGpu && expected && greatestGap(expected, await onGpu.pipeline.run(onGpu.args));
    if (onGpu) entrants.push(onGpu);
    const times = await race(entrants, entrants.length > 0 ? COMPARING_BUDGET_MS : 0);
    return {
      pins: verdicts.map((verdict) => ('error' in verdict ? verdict : { ...verdict, ms: times[verdict.place] })),
      gpu: onGpu && { ms: times[entrants.length - 1], gap },
    };
  },

  async tune(work: Work): Promise<string> {
    const { pipeline, args } = await prepare({ ...work, schedule: 'auto' });
    return pipeline.tune(args, { budgetMs: TUNING_BUDGET_MS });
  },

  async wasmText(work: Work): Promise<string> {
    const { pipeline, args } = await prepare(work);
    const { wasm } = pipeline.explain(args);
    const { default: binaryen } = await import('binaryen');
    const module = binaryen.readBinary(wasm);
    const text = module.emitText();
    module.dispose();
    return `;; ${wasm.length} bytes\n${text}`;
  },
};

export type Services = typeof services;
