// Everything that compiles or runs a program. It all happens in the worker.

import {
  AmbrotypeError,
  type Diagnostic,
  type GpuExplanation,
  type Outputs,
  type ParamDeclaration,
  type PixelBuffer,
  type TracedStage,
  compile,
} from 'ambrotype';
import type { Target } from '../../shared/target-switch.js';
import type { Film } from '../animation/marks.js';
import type { Work } from '../work.js';
import { type Display, display, isAllTransparent, planeOf } from './display.js';
import { filmOf } from './film.js';
import { type InputNote, Inputs, type Photo, middleOf, readFrame } from './inputs.js';
import { valueOf } from './params.js';
import { peek } from './peek.js';
import { acrossDimension } from './recipes.js';
import { type Entrant, race } from './timing.js';
import type { View } from './view.js';

/** The target is no part of the work, which is saved and shared. */
export interface Job extends Work {
  readonly target?: Target;
}

export interface Rendering extends Display {
  readonly params: readonly ParamDeclaration[];
  /** Changes when the declarations of the inputs do. */
  readonly inputs: string;
  readonly inputNotes: readonly InputNote[];
  /** What has an alpha of 0 everywhere, if the picture has. */
  readonly transparent?: 'result' | 'photo';
  readonly warnings: readonly Diagnostic[];
  readonly compileMs: number;
  /** Of the first output. */
  readonly pixels: number;
  /** False if the stage that was asked for is gone, and the first output is shown. */
  readonly showsStage: boolean;
}

export interface FrameRendering extends Rendering {
  readonly input?: ImageData;
}

export interface Description extends Pick<GpuExplanation, 'schedule' | 'loops' | 'stages' | 'rewrites' | 'reasons'> {
  /** On the GPU. */
  readonly wgsl?: string;
}

export type Size = readonly [width: number, height: number];

export interface Recording {
  readonly stages: readonly TracedStage[];
  readonly film: Film;
  readonly size: Size;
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

const inputs = new Inputs({ data: new Uint8ClampedArray(4), width: 1, height: 1 });
let isVideo = false;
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

/** Traces a small piece of the photo. Params that are an output's extents shrink with it. */
async function recordAt(work: Work, size: Size, points: boolean): Promise<Recording> {
  const small = new Inputs(middleOf(inputs.photo, ...size));
  try {
    const { pipeline, args } = await prepare(work, small);
    const { outputs, params } = pipeline.signature;
    const extents = params.flatMap((param) => {
      const extent = size[outputs[0].extents.indexOf(param.name)] as number | undefined;
      return extent === undefined ? [] : [[param.name, valueOf(param, { [param.name]: extent })] as const];
    });
    const trace = pipeline.trace({ ...args, ...Object.fromEntries(extents) }, { maxEvents: MOST_EVENTS, points });
    return { stages: trace.stages, film: filmOf(trace, points), size };
  } finally {
    small.dispose();
  }
}

function whatIsTransparent(image: ImageData): Rendering['transparent'] {
  if (!isAllTransparent(image)) return undefined;
  return isAllTransparent(inputs.photo) ? 'photo' : 'result';
}

export const services = {
  async setPhoto(photo: Photo | VideoFrame): Promise<void> {
    const before = isVideo ? inputs.photo : undefined;
    isVideo = 'close' in photo;
    if ('close' in photo) inputs.setPhoto(await readFrame(photo), before);
    else inputs.setPhoto(photo);
  },

  async render(work: Job, view: View): Promise<Rendering> {
    const { pipeline, args } = await prepare(work);
    const outputs = await pipeline.run(args);
    const { signature, warnings, timings } = pipeline;
    const text = JSON.stringify([work.source, work.schedule, work.target]);
    if (timings.compile > compiled.ms || text !== compiled.text) compiled = { text, ms: timings.compile };
    const first = signature.outputs.at(0);
    if (!first) throw new Error('The program has no output.');
    const result = planeOf(outputs[first.name], acrossDimension(first), view.stage === '' ? view.slices : {});
    const peeked = view.stage === '' ? undefined : await peek(work.source, args, view);
    const shown = peeked ? display(peeked, view.stretchesBytes ?? true) : display(result, view.stretchesBytes);
    return {
      ...shown,
      transparent: whatIsTransparent(shown.image),
      params: signature.params,
      inputs: JSON.stringify(signature.inputs),
      inputNotes: inputs.notes,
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

  /** Both sides of the divider must come from one frame. */
  async renderFrame(work: Job, view: View, withInput: boolean): Promise<FrameRendering> {
    return { ...(await services.render(work, view)), input: withInput ? await services.firstInput(work) : undefined };
  },

  async describe(work: Job): Promise<Description> {
    const { pipeline, args } = await prepare(work);
    const { schedule, loops, stages, rewrites, reasons, wgsl } = pipeline.explain(args) as GpuExplanation;
    return { schedule, loops, stages, rewrites, reasons, wgsl };
  },

  async time(work: Job): Promise<number> {
    return (await race([await prepare(work)], TIMING_BUDGET_MS))[0];
  },

  /** At the first of `sizes` whose points are few enough to show, or else at the first, without points. */
  async record(work: Work, sizes: readonly Size[]): Promise<Recording> {
    for (const size of sizes) {
      try {
        return await recordAt(work, size, true);
      } catch (error) {
        if (!(error instanceof AmbrotypeError && error.code === 'limit')) throw error;
      }
    }
    return recordAt(work, sizes[0], false);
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
