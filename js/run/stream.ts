// Runs a pipeline a strip at a time. It uses only `run` and `regions`, so it serves every target.

import type { Arguments } from './arguments.js';
import { ELEMENTS } from '../buffers/element-types.js';
import { isOnDevice } from '../buffers/forms.js';
import { MAX_CHANNELS, MAX_DIMENSIONS, type Numbers, elementCount, show } from '../buffers/geometry.js';
import type { BufferDeclaration } from '../compiler/binding.js';
import { AmbrotypeError, badArgument } from '../errors.js';
import { checkOptions, isIntegerIn, isObject, ownField } from '../options.js';
import type { Pipeline } from '../pipeline.js';
import type { OutputsOf, ProgramTypes } from '../program-types.js';
import type { Program } from '../compiler/program.js';
import { PART_RULES, type RunOptions } from './options.js';
import { type Region, type RegionOptions, withSpan } from './region.js';
import { type Source, SourceWindow } from './source-window.js';

export interface StreamOptions extends RunOptions, RegionOptions {
  /** The height of a strip. By default, as much as fits the budget. */
  readonly rows?: number;
  /** The most memory for a strip's inputs and outputs. The default is 24 MB, or more if the program reads far. */
  readonly budgetBytes?: number;
  /** The dimension to cut. By default the second, or else the only one. */
  readonly dimension?: number;
}

export interface Strip<Types extends ProgramTypes = ProgramTypes> {
  readonly outputs: OutputsOf<Types>;
  /** Where each output's strip lies in that output. */
  readonly regions: Record<keyof Types['outputs'], Region>;
}

type Regions = Record<string, Region>;

interface Cost {
  readonly name: string;
  readonly region: Region;
  readonly bytes: number;
}

const AT_LEAST_ONE = {
  wanted: 'a whole number, at least 1',
  accepts: (value: unknown) => isIntegerIn(value, 1, Infinity),
};
const RULES = {
  ...PART_RULES,
  rows: AT_LEAST_ONE,
  budgetBytes: AT_LEAST_ONE,
  dimension: { wanted: "a dimension's number", accepts: (value: unknown) => isIntegerIn(value, 0, MAX_DIMENSIONS - 1) },
};
const DEFAULT_BUDGET_BYTES = 24e6;
const MOST_DEFAULT_BUDGET_BYTES = 1e9;
const ROOM_OVER_ONE_ROW = 3;
const MEMORY_BYTES = 2 ** 32;
/** Each buffer of a strip lies both in the caller's memory and in the pipelines'. */
const COPIES = 2;

function isSource(value: unknown): value is Source {
  return isObject(value) && 'read' in value && !('data' in value) && !isOnDevice(value);
}

/** A decoder gives whole pixels and whole rows, so a source is asked for those unless they would be mostly waste. */
function roundedOut(need: Region, whole: Numbers): Region {
  if (need.shape.includes(0)) return need;
  return whole.reduce((region, extent, dimension) => {
    const isWorthAll = extent <= MAX_CHANNELS || 2 * need.shape[dimension] >= extent;
    return isWorthAll ? withSpan(region, dimension, 0, extent) : region;
  }, need);
}

/** Cuts the outputs into strips. Rows are counted in the tallest output, and the others keep pace with it. */
class Plan {
  readonly height: number;
  readonly #dimension: number;
  /** What the whole stream computes and needs. */
  readonly #all: Regions;
  /** By source: the dimension along which its window moves. */
  readonly axes = new Map<string, number>();

  constructor(
    readonly pipeline: Pipeline,
    readonly args: Arguments<Source>,
    { region, dimension }: StreamOptions,
  ) {
    const { inputs, outputs } = pipeline.signature;
    this.#all = pipeline.regions(args, { region });
    const shapes = outputs.map(({ name }) => this.#all[name].shape);
    const rank = Math.max(...shapes.map(({ length }) => length));
    if (dimension !== undefined && dimension >= rank) {
      throw badArgument("the option 'dimension'", `less than ${rank}`, dimension);
    }
    const cut = (this.#dimension = dimension ?? (rank > 1 ? 1 : 0));
    const heights = shapes.map((shape) => (shape.includes(0) ? 0 : (shape.at(cut) ?? 1)));
    this.height = Math.max(...heights);
    const middle = this.#needs(Math.floor(this.height / 2), Math.min(this.height, 1));
    for (const { name } of inputs) {
      const source = args[name];
      if (!isSource(source)) continue;
      this.axes.set(name, this.#axisOf(middle[name], this.#all[name]));
      this.#all[name] = roundedOut(this.#all[name], source.shape);
    }
  }

  /** Where one row needs the least share of the source: its rows, unless the program turns the image. */
  #axisOf(row: Region, all: Region): number {
    const shares = row.shape.map((extent, dimension) => extent / all.shape[dimension] || 1);
    const least = Math.min(...shares);
    return shares[this.#dimension] === least ? this.#dimension : shares.indexOf(least);
  }

  outputRegions(top: number, rows: number): Regions {
    const entries = this.pipeline.signature.outputs.map(({ name }): [string, Region] => {
      const all = this.#all[name];
      const extent = all.shape.at(this.#dimension);
      if (extent === undefined) return [name, all];
      const [first, end] = [top, top + rows].map((row) =>
        Number((BigInt(row) * BigInt(extent)) / BigInt(this.height || 1)),
      );
      return [name, withSpan(all, this.#dimension, all.origin[this.#dimension] + first, end - first)];
    });
    return Object.fromEntries(entries);
  }

  #needs(top: number, rows: number): Regions {
    return this.pipeline.regions(this.args, { region: this.outputRegions(top, rows) });
  }

  /** A source's window is as wide in every strip, so that the rows which two strips share are read once. */
  windows(top: number, rows: number): Regions {
    const needs = this.#needs(top, rows);
    const entries = Object.entries(needs).map(([name, need]): [string, Region] => {
      const axis = this.axes.get(name);
      return [name, axis === undefined ? need : withSpan(this.#all[name], axis, need.origin[axis], need.shape[axis])];
    });
    return Object.fromEntries(entries);
  }

  /** Each buffer's share of a strip, the largest first. */
  #costs(top: number, rows: number): Cost[] {
    const { inputs, outputs } = this.pipeline.signature;
    const windows = this.windows(top, rows);
    const costOf = ({ name, type }: BufferDeclaration): Cost => {
      const region = windows[name];
      return { name, region, bytes: COPIES * elementCount(region.shape) * ELEMENTS[type].bytes };
    };
    return [...inputs, ...outputs].map(costOf).sort((a, b) => b.bytes - a.bytes);
  }

  #bytes(top: number, rows: number): number {
    return this.#costs(top, rows).reduce((sum, { bytes }) => sum + bytes, 0);
  }

  /** The first, the middle and the last. */
  get sampleRows(): number[] {
    return this.height > 0 ? [0, Math.floor(this.height / 2), this.height - 1] : [];
  }

  /** With too little room beyond what one row needs, the strips would do little but repeat their margins. */
  defaultBudget(): number {
    const roomy = this.sampleRows.map((top) => ROOM_OVER_ONE_ROW * this.#bytes(top, 1));
    return Math.min(Math.max(DEFAULT_BUDGET_BYTES, ...roomy), MOST_DEFAULT_BUDGET_BYTES);
  }

  /** The most rows from `top` on that fit the budget: from `least` to `most`, or as many as are left. */
  rowsAt(top: number, least: number, most: number, budgetBytes: number): number {
    let high = Math.min(most, this.height - top);
    let low = Math.min(least, high);
    if (this.#bytes(top, high) <= budgetBytes) return high;
    if (this.#bytes(top, low) > budgetBytes) throw this.#tooLarge(top, low, budgetBytes);
    while (high - low > 1) {
      const middle = Math.floor((low + high) / 2);
      if (this.#bytes(top, middle) <= budgetBytes) low = middle;
      else high = middle;
    }
    return low;
  }

  #tooLarge(top: number, rows: number, budgetBytes: number): AmbrotypeError {
    const [{ name, region }] = this.#costs(top, rows);
    const isAll = elementCount(region.shape) === elementCount(this.#all[name].shape);
    const mend = rows > 1 && !isAll ? "ask for fewer 'rows'" : "raise 'budgetBytes', or have the program read less far";
    return new AmbrotypeError(
      'memory',
      `a strip of height ${rows} at row ${top} needs ${isAll ? 'all ' : ''}${show(region.shape)} of '${name}', ` +
        `and ${this.#bytes(top, rows)} bytes with its other buffers, but the budget is ${budgetBytes}\n${mend}`,
    );
  }
}

export async function* streamStrips(
  pipeline: Pipeline,
  program: Program,
  args: Arguments<Source>,
  options: StreamOptions,
): AsyncGenerator<Strip, void, undefined> {
  checkOptions(options, RULES);
  const { signal, onProgress, rows: exactRows } = options;
  signal?.throwIfAborted();
  if (!isObject(args)) throw badArgument('the arguments', 'an object of buffers, sources and params by name', args);
  for (const { name } of pipeline.signature.outputs) {
    if (ownField(args, name) !== undefined) {
      throw new AmbrotypeError('argument', `a stream makes its own outputs, so '${name}' cannot be supplied`);
    }
  }
  const plan = new Plan(pipeline, { ...args }, options);
  const { height } = plan;
  const budgetBytes = Math.min(options.budgetBytes ?? (exactRows ? Infinity : plan.defaultBudget()), MEMORY_BYTES);
  const rowsAt = (top: number): number => plan.rowsAt(top, exactRows ?? 1, exactRows ?? height, budgetBytes);
  const windows = [...plan.axes].map(
    ([name, axis]) => new SourceWindow(program, name, plan.args[name] as Source, axis),
  );
  // A program that will not fit is best refused before anything has been read.
  plan.sampleRows.forEach(rowsAt);
  try {
    for (let top = 0; top < height;) {
      const rows = rowsAt(top);
      const needs = plan.windows(top, rows);
      const stripArgs = { ...plan.args };
      for (const window of windows) stripArgs[window.name] = await window.moveTo(needs[window.name], signal);
      const regions = plan.outputRegions(top, rows);
      const done = top;
      const report = (fraction: number): void => onProgress?.((done + fraction * rows) / height);
      const runOptions = { region: regions, signal, onProgress: onProgress && report };
      yield { outputs: await pipeline.run(stripArgs as Arguments, runOptions), regions };
      top += rows;
      if (top < height) signal?.throwIfAborted();
    }
    if (height === 0) onProgress?.(1);
  } finally {
    for (const window of windows) window.dispose();
  }
}
