// Cuts a run into strips of its outputs, so that one can be copied while others are computed, and none is staged whole.

import type { Supplied } from '../../buffers/forms.js';
import { denseStrides, elementCount } from '../../buffers/geometry.js';
import { isShort } from '../../buffers/layout.js';
import { mayAlias } from '../../buffers/overlap.js';
import { View } from '../../buffers/view.js';
import type { Port } from '../../run/arguments.js';
import { Region, cropSupplied, withSpan } from '../../run/region.js';
import { Call } from './call.js';
import type { Kernel } from './kernel.js';
import type { Leg } from './relay.js';

/** Of inputs and outputs together. From 0.5 to 4 MB, light kernels took about the same time. */
const STRIP_BYTES = 2 << 20;
const FEWEST_STRIPS = 3;
const MOST_STRIPS = 256;
/** Past this, strips are worth having for the memory that they save. */
export const HUGE_BYTES = 128 << 20;
/** Beside more work than this, the copies take under a twentieth of the time. */
const MOST_OPERATIONS_PER_BYTE = 40;
/** What strips may add by repeating their margins, where a byte of copying costs about as much as an operation. */
const SPARE_SHARE_OF_COPIES = 1 / 4;
const SPARE_SHARE_OF_WORK = 1 / 50;
/** A kernel's tasks and blocks have a multiple of some rows, and a strip that ends between two wastes part of one. */
const ROW_MULTIPLE = 8;

export function mayGainByStrips({ copyCost, operations }: Call): boolean {
  if (copyCost < FEWEST_STRIPS * STRIP_BYTES) return false;
  return copyCost >= HUGE_BYTES || operations < MOST_OPERATIONS_PER_BYTE * copyCost;
}

/** An output, with the array that its strips go to. */
interface Destination extends Port {
  readonly supplied: Supplied;
  readonly region: Region;
}

function regionOf({ region, whole }: Port): Region {
  return (
    region ??
    new Region(
      whole.map(() => 0),
      whole,
    )
  );
}

function costOf({ copyCost, operations }: Call): number {
  return copyCost + operations;
}

export class Strips {
  readonly calls: Call[] = [];
  legs: readonly Leg[] = [];

  private constructor(
    readonly whole: Call,
    readonly dimension: number,
    readonly destinations: readonly Destination[],
  ) {}

  /** The outputs must be alike in height, and none may lie where a later strip has yet to read. */
  static #of(whole: Call): Strips | undefined {
    const { inputs, outputs, written, program } = whole.admission;
    const dimension = outputs[0].whole.length > 1 ? 1 : 0;
    const height = regionOf(outputs[0]).shape.at(dimension);
    const canCut = (output: Port): boolean => {
      const { shape } = regionOf(output);
      const isAlike = height !== undefined && shape.at(dimension) === height && elementCount(shape) > 0;
      return isAlike && !isShort(output, dimension) && !output.supplied?.isStack;
    };
    const isOverwritten = ({ supplied }: Port): boolean =>
      supplied?.views.some((view) => written.some((output) => mayAlias(view, output))) ?? false;
    if (!outputs.every(canCut) || inputs.some(isOverwritten)) return undefined;

    const fresh = [...whole.freshResults];
    const freshView = (): Supplied => {
      const [result] = fresh.splice(0, 1);
      const { declaration, shape } = result;
      const view = new View(program.heap, declaration.name, result, shape, denseStrides(shape), 0);
      return { shape, views: [view], isStack: false };
    };
    const destinationOf = (output: Port): Destination => ({
      ...output,
      region: regionOf(output),
      supplied: output.supplied ?? freshView(),
    });
    return new Strips(whole, dimension, outputs.map(destinationOf));
  }

  /** The whole run as a region. `release` must follow. */
  static single(whole: Call): Strips | undefined {
    const strips = Strips.#of(whole);
    if (strips) strips.#add(0, strips.#height);
    return strips;
  }

  /** Gives the thinnest strips that add little to the work, if there are any. `release` must follow. */
  static cut(whole: Call): Strips | undefined {
    const strips = Strips.#of(whole);
    if (!strips) return undefined;
    const budget = costOf(whole) + whole.copyCost * SPARE_SHARE_OF_COPIES + whole.operations * SPARE_SHARE_OF_WORK;
    const height = strips.#height;
    const share = Math.max(STRIP_BYTES / whole.copyCost, 1 / MOST_STRIPS);
    const fewestRows = ROW_MULTIPLE * Math.ceil((height * share) / ROW_MULTIPLE);
    for (let rows = fewestRows; Math.ceil(height / rows) >= FEWEST_STRIPS; rows *= 2) {
      let fits = false;
      try {
        fits = strips.#fill(rows, budget);
      } finally {
        if (!fits) strips.release();
      }
      if (fits) return strips;
    }
    return undefined;
  }

  get #height(): number {
    return this.destinations[0].region.shape[this.dimension];
  }

  #add(top: number, rows: number): Call {
    const { dimension } = this;
    const outputs = this.destinations.map(({ declaration, whole, supplied, region: all }): Port => {
      const region = withSpan(all, dimension, all.origin[dimension] + top, rows);
      const start = all.origin.map((at, index) => region.origin[index] - at);
      return {
        declaration,
        whole,
        region,
        origin: region.origin,
        supplied: cropSupplied(supplied, start, region.shape),
      };
    });
    const call = new Call(this.whole.admission.part(outputs));
    this.calls.push(call);
    return call;
  }

  /** Gives false as soon as the strips so far have cost more than their part of the budget. */
  #fill(rows: number, budget: number): boolean {
    const height = this.#height;
    let cost = 0;
    for (let top = 0; top < height; top += rows) {
      const end = Math.min(top + rows, height);
      cost += costOf(this.#add(top, end - top));
      // One strip's worth of slack lets the work be uneven.
      if (cost > (budget * Math.min(end + rows, height)) / height) return false;
    }
    return true;
  }

  findKernels(kernelFor: (call: Call) => Kernel): this {
    this.legs = this.calls.map((call) => ({ call, kernel: kernelFor(call) }));
    return this;
  }

  release(): void {
    for (const call of this.calls.splice(0)) {
      call.release();
      call.admission.release();
    }
  }
}
