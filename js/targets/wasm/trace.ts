// Runs a kernel that reports what it does, on the calling thread. See "Traces" in docs/abi.md.

import type { Call } from './call.js';
import { FRAME_ARGUMENTS } from '../../compiler/abi.js';
import { type StageDescription, compileModule } from '../../compiler/binding.js';
import { AmbrotypeError, causedBy, stageOutOfMemory } from '../../errors.js';
import type { Kernel } from './kernel.js';
import type { PausingExports } from './pausing.js';
import type { Program } from '../../compiler/program.js';
import { finishNow } from '../../run/steps.js';

export interface TraceOptions {
  /** A longer trace is refused. The default is 1,000,000. */
  readonly maxEvents?: number;
  /** If false, only storage and tasks are traced, which is quick enough for a whole photo. */
  readonly points?: boolean;
}

/** The least and greatest coordinate of each dimension. */
export interface Box {
  readonly min: readonly number[];
  readonly max: readonly number[];
}

/** `stage` is an index into the trace's `stages`. */
export type TraceEvent = { readonly stage: number } & (
  | { readonly kind: 'task' | 'taskEnd' | 'discard' | 'vector' }
  | { readonly kind: 'compute' | 'load'; readonly point: readonly number[] }
  | ({ readonly kind: 'keep' } & Box)
);

export interface TracedStage extends StageDescription {
  readonly computes: number;
  /** How many different points were computed. */
  readonly points: number;
  readonly loads: number;
  /** The most points that its storage held at once. */
  readonly mostKept: number;
  /** Round all that was computed, loaded or kept. */
  readonly region: Box | undefined;
}

export interface Trace {
  readonly stages: readonly TracedStage[];
  readonly events: readonly TraceEvent[];
}

const KINDS = ['task', 'taskEnd', 'keep', 'discard', 'vector', 'compute', 'load'] as const;
/** A loop that reads nothing makes no events, so the work has a limit of its own. */
const MOST_OPERATIONS = 2e9;

function tooLong(amount: string): AmbrotypeError {
  return new AmbrotypeError('limit', `the trace would take over ${amount}: trace a smaller image`);
}

/** Is resumed with each word that the kernel records. */
function* decode(
  stages: readonly StageDescription[],
  events: TraceEvent[],
  maxEvents: number,
): Generator<undefined, never, number> {
  for (;;) {
    const kind = KINDS[(yield) - 1];
    const stage = yield;
    const { length } = stages[stage].variables;
    if (events.length >= maxEvents) throw tooLong(`${maxEvents} events`);
    if (kind === 'keep') {
      const [min, max]: number[][] = [[], []];
      while (max.length < length) {
        min.push(yield);
        max.push(yield);
      }
      events.push({ kind, stage, min, max });
    } else if (kind === 'compute' || kind === 'load') {
      const point = new Array<number>(length);
      for (let dimension = 0; dimension < length; dimension++) point[dimension] = yield;
      events.push({ kind, stage, point });
    } else {
      events.push({ kind, stage });
    }
  }
}

function summarize(stage: StageDescription, events: readonly TraceEvent[]): TracedStage {
  const counts = { computes: 0, loads: 0, mostKept: 0 };
  const points = new Set<string>();
  const min = stage.variables.map(() => Infinity);
  const max = stage.variables.map(() => -Infinity);
  const include = (point: readonly number[]): void => {
    point.forEach((value, dimension) => {
      min[dimension] = Math.min(min[dimension], value);
      max[dimension] = Math.max(max[dimension], value);
    });
  };
  for (const event of events) {
    if ('point' in event) include(event.point);
    if (event.kind === 'load') counts.loads++;
    if (event.kind === 'compute') {
      counts.computes++;
      points.add(event.point.join());
    }
    if (event.kind === 'keep') {
      include(event.min);
      include(event.max);
      const volume = event.max.reduce((product, last, dimension) => product * (last - event.min[dimension] + 1), 1);
      counts.mostKept = Math.max(counts.mostKept, volume);
    }
  }
  return { ...stage, ...counts, points: points.size, region: min.includes(Infinity) ? undefined : { min, max } };
}

/** Traces the code that `kernel` was made from. Its results are thrown away. */
export function traceKernel({ compiler, heap }: Program, kernel: Kernel, call: Call, options: TraceOptions): Trace {
  const { maxEvents = 1e6, points = true } = options;
  // A loop that can stop may do far less than the estimate, so such work is counted as it runs.
  const pauses = points && call.operations > MOST_OPERATIONS;
  const { report, bytes } = compiler.generate({ ...kernel.request, pauses, trace: points ? 'points' : 'storage' });
  const module = compileModule(bytes);
  call.divertOutputs();
  call.place(kernel);
  finishNow(call.copy('in', undefined));

  const events: TraceEvent[] = [];
  const decoder = decode(report.stages, events, maxEvents);
  decoder.next();
  const blocks = new Set<number>();
  const reserve = (old: number, size: number): number => {
    if (blocks.delete(old >>> 0)) heap.runtime.exports.heap_free(old);
    const address = heap.runtime.exports.heap_allocate(size) >>> 0;
    blocks.add(address);
    return address;
  };
  const reserveZeros = (size: number): number => {
    const address = heap.adopt(reserve(0, size), size, "the pipeline's state");
    new Uint8Array(heap.buffer, address, size).fill(0);
    return address;
  };
  try {
    const env = { memory: heap.runtime.memory, reserve, record: (word: number) => void decoder.next(word) };
    const code = new WebAssembly.Instance(module, { env }).exports as unknown as PausingExports;
    if (pauses) code.fuel.value = MOST_OPERATIONS;
    const isSpent = (): boolean => pauses && code.fuel.value < 0;
    const frame = reserveZeros(report.frameBytes);
    const local = reserveZeros(report.localBytes);
    heap.fields.setUint32(frame + FRAME_ARGUMENTS, call.address, true);
    for (let tasks = -1; tasks !== 0;) {
      tasks = code.advance(frame, local);
      if (tasks !== 0) code.tasks(frame, local, 0, tasks);
      if (isSpent()) throw tooLong(`${MOST_OPERATIONS} operations`);
    }
    if (heap.fields.getInt32(frame, true) !== 0) throw stageOutOfMemory(heap.buffer, frame);
  } catch (error) {
    throw error instanceof AmbrotypeError ? error : causedBy('internal', 'the generated code trapped', error);
  } finally {
    for (const address of blocks) heap.runtime.exports.heap_free(address);
  }

  const eventsByStage = report.stages.map((): TraceEvent[] => []);
  for (const event of events) eventsByStage[event.stage].push(event);
  return { stages: report.stages.map((stage, index) => summarize(stage, eventsByStage[index])), events };
}
