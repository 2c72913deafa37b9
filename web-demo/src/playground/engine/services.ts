// Everything that compiles or runs a program. It all happens in the worker.

import {
  AmbrotypeError,
  type Arguments,
  type Diagnostic,
  type Outputs,
  type ParamDeclaration,
  type Pipeline,
  type PixelBuffer,
  type StageDescription,
  type TracedStage,
  compile,
} from 'ambrotype';
import type { Film } from '../animation/marks.js';
import type { Work } from '../work.js';
import { type Display, display, planeOf } from './display.js';
import { filmOf } from './film.js';
import { Inputs, type Photo, acrossDimension, middleOf } from './inputs.js';
import { valueOf } from './params.js';
import { peek } from './peek.js';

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
}

export interface Recording {
  readonly stages: readonly TracedStage[];
  readonly film: Film;
}

/** `isIdentical` compares the bytes of all outputs with those of the first schedule that ran. */
export type Contestant = { readonly ms: number; readonly isIdentical: boolean } | { readonly error: string };

const TIMING_BUDGET_MS = 60;
const COMPARING_BUDGET_MS = 400;
const TUNING_BUDGET_MS = 2500;
/** Browsers blur the clock, so a short run is timed in a batch that lasts this long. */
const BATCH_MS = 8;
const MOST_EVENTS = 600_000;

let inputs = new Inputs({ data: new Uint8ClampedArray(4), width: 1, height: 1 });
/** Compiling again is a cache hit, so what it first cost is remembered. */
let compiled = { text: '', ms: 0 };

async function prepare({ source, schedule, params }: Work, from = inputs): Promise<[Pipeline, Arguments]> {
  const pipeline = await compile(source, { schedule: schedule.trim() === '' ? undefined : schedule });
  const { signature } = pipeline;
  const scalars = signature.params.map((param) => [param.name, valueOf(param, params)] as const);
  return [pipeline, { ...(await from.for(signature)), ...Object.fromEntries(scalars) }];
}

/** The kernel's own time, without copies. */
function timeBatch(pipeline: Pipeline, args: Arguments): number {
  const deadline = performance.now() + BATCH_MS;
  let [total, runs] = [0, 0];
  do {
    pipeline.runSync(args);
    total += pipeline.timings.run;
    runs++;
  } while (performance.now() < deadline);
  return total / runs;
}

/** The least time of each, taking turns so that all meet the same conditions. */
function race(entrants: readonly [Pipeline, Arguments][], budgetMs: number): number[] {
  const deadline = performance.now() + budgetMs;
  let least = entrants.map(() => Infinity);
  do {
    least = least.map((best, index) => Math.min(best, timeBatch(...entrants[index]) || best));
  } while (performance.now() < deadline);
  return least.map((ms) => (Number.isFinite(ms) ? ms : 0));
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
  async render(work: Work, stage: string): Promise<Rendering> {
    const [pipeline, args] = await prepare(work);
    const outputs = await pipeline.run(args);
    const { signature, warnings, timings } = pipeline;
    const text = work.source + work.schedule;
    if (timings.compile > 0 || text !== compiled.text) compiled = { text, ms: timings.compile };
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

  async firstInput(work: Work): Promise<ImageData> {
    const [{ signature }, args] = await prepare(work);
    const first = signature.inputs.find(({ extents, fixed }) => extents.length > 1 && !fixed.includes(0));
    return first
      ? display(planeOf(args[first.name] as PixelBuffer, acrossDimension(first))).image
      : new ImageData(1, 1);
  },

  async describe(work: Work): Promise<Description> {
    const [pipeline, args] = await prepare(work);
    const { schedule, loops, stages } = pipeline.explain(args);
    return { schedule, loops, stages };
  },

  async time(work: Work): Promise<number> {
    return race([await prepare(work)], TIMING_BUDGET_MS)[0];
  },

  /** Traces a small piece of the photo. Params that are an output's extents shrink with it. */
  async record(work: Work, width: number, height: number): Promise<Recording> {
    const small = new Inputs(middleOf(inputs.photo, width, height));
    try {
      const [pipeline, args] = await prepare(work, small);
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

  async compare(work: Work, schedules: readonly string[]): Promise<Contestant[]> {
    const entrants: [Pipeline, Arguments][] = [];
    const verdicts: ({ place: number; isIdentical: boolean } | { error: string })[] = [];
    let expected: Outputs | undefined;
    for (const schedule of schedules) {
      try {
        const [pipeline, args] = await prepare({ ...work, schedule });
        const outputs = await pipeline.run(args);
        expected ??= outputs;
        verdicts.push({ place: entrants.push([pipeline, args]) - 1, isIdentical: haveSameValues(expected, outputs) });
      } catch (error) {
        if (!(error instanceof AmbrotypeError)) throw error;
        verdicts.push({ error: error.message.split('\n')[0] });
      }
    }
    const times = race(entrants, entrants.length > 0 ? COMPARING_BUDGET_MS : 0);
    return verdicts.map((verdict) => ('error' in verdict ? verdict : { ...verdict, ms: times[verdict.place] }));
  },

  async tune(work: Work): Promise<string> {
    const [pipeline, args] = await prepare({ ...work, schedule: 'auto' });
    return pipeline.tune(args, { budgetMs: TUNING_BUDGET_MS });
  },

  async wasmText(work: Work): Promise<string> {
    const [pipeline, args] = await prepare(work);
    const { wasm } = pipeline.explain(args);
    const { default: binaryen } = await import('binaryen');
    const module = binaryen.readBinary(wasm);
    const text = module.emitText();
    module.dispose();
    return `;; ${wasm.length} bytes\n${text}`;
  },
};

export type Services = typeof services;
