// Cuts a run into pieces, each a region of the outputs whose buffers all fit their bindings.

import type { Admission } from '../../run/admission.js';
import { show } from '../../buffers/geometry.js';
import { AmbrotypeError, causedBy } from '../../errors.js';
import type { Device } from './device.js';
import type { BufferReport, Shaders } from './shaders.js';
import { type Box, ROW_GRAIN, Slab, WORD_BYTES, intersect, roundUp, wholeBox } from './slab.js';

/** Every device allows this many. The buffers that a dispatch has beyond them share the last. */
export const STORAGE_BINDINGS = 8;
const MOST_PIECES = 4096;
/** Whole rows are quicker to copy, so a cut across them must be this much better. */
const INNER_CUT_ADVANTAGE = 0.9;

/** A box of each output. One that is left out is for other pieces to make. */
type Regions = readonly (Box | undefined)[];

export interface Piece {
  /** What the planner wrote. */
  readonly plan: Int32Array;
  /** For each buffer, the part that the piece uses, if any. */
  readonly boxes: readonly (Box | undefined)[];
  /** Of its largest binding, and the buffer that is bound there. */
  readonly bytes: number;
  readonly largest: number;
}

function halve(regions: Regions, buffers: readonly BufferReport[], dimension: number): Regions[] | undefined {
  const halves = regions.map((region, index): Regions => {
    const { rowDimension, channelDimension } = buffers[index];
    const extent = region?.shape.at(dimension) ?? 0;
    // Two pieces must never share a word.
    const half = roundUp(Math.ceil(extent / 2), dimension === rowDimension ? ROW_GRAIN : 1);
    if (!region || dimension === channelDimension || half >= extent) return [region, undefined];
    const { origin, shape } = region;
    const rest = {
      origin: origin.with(dimension, origin[dimension] + half),
      shape: shape.with(dimension, extent - half),
    };
    return [{ origin, shape: shape.with(dimension, half) }, rest];
  });
  if (halves.every(([, second]) => !second)) return undefined;
  return [0, 1].map((side) => halves.map((pair) => pair[side]));
}

function separate(regions: Regions): Regions[] | undefined {
  const first = regions.findIndex((region) => region);
  if (regions.findLastIndex((region) => region) === first) return undefined;
  return [regions.map((region, index) => (index === first ? region : undefined)), regions.with(first, undefined)];
}

/** All of an image's channels go together, since they share words. */
export function withAllChannels({ channelDimension, channels }: BufferReport, { origin, shape }: Box): Box {
  if (channelDimension < 0) return { origin, shape };
  return { origin: origin.with(channelDimension, 0), shape: shape.with(channelDimension, channels) };
}

export class Cutter {
  readonly #pieces: Piece[] = [];

  /** `resident` has the slab of each buffer that lies whole on the device. */
  constructor(
    readonly admission: Admission,
    readonly shaders: Shaders,
    readonly device: Device,
    readonly resident: readonly (Slab | undefined)[],
  ) {}

  cut(): Piece[] {
    const { buffers } = this.shaders.report;
    const regions = this.admission.outputs.map(({ whole, region = wholeBox(whole) }, index) =>
      region.shape.includes(0) ? undefined : withAllChannels(buffers[index], region),
    );
    if (regions.some((region) => region)) this.#add(regions, this.#plan(regions));
    return this.#pieces;
  }

  #add(regions: Regions, piece: Piece): void {
    if (piece.bytes <= this.device.mostBoundBytes) {
      this.#pieces.push(piece);
      return;
    }
    const { buffers } = this.shaders.report;
    const rank = Math.max(...regions.map((region) => region?.shape.length ?? 0));
    const cuts = Array.from({ length: rank }, (_, dimension) => halve(regions, buffers, dimension)).reverse();
    let best: { halves: Regions[]; pieces: Piece[]; bytes: number } | undefined;
    for (const halves of [...cuts, separate(regions)]) {
      if (!halves) continue;
      const pieces = halves.map((half) => this.#plan(half));
      const bytes = pieces[0].bytes + pieces[1].bytes;
      if (!best || bytes < best.bytes * INNER_CUT_ADVANTAGE) best = { halves, pieces, bytes };
    }
    if (!best || this.#pieces.length >= MOST_PIECES) throw this.#tooLarge(piece);
    for (const side of [0, 1]) this.#add(best.halves[side], best.pieces[side]);
  }

  #tooLarge({ boxes, bytes, largest }: Piece): AmbrotypeError {
    const { name } = this.shaders.report.buffers[largest];
    return new AmbrotypeError(
      'limit',
      `even a small region of the output needs ${show(boxes[largest]?.shape ?? [])} of '${name}', which takes ` +
        `${bytes} bytes, but this GPU device binds at most ${this.device.mostBoundBytes}\n` +
        (this.resident[largest] ? 'that counts whole rows of a DeviceBuffer, so try an ordinary buffer, ' : 'use ') +
        "a device with a higher maxStorageBufferBindingSize, or the 'wasm' target",
    );
  }

  #runPlanner(regions: Regions): Int32Array {
    const { heap } = this.admission.program;
    const { report, planner } = this.shaders;
    const address = heap.allocate(report.slotCount * WORD_BYTES, 'the plan');
    try {
      const plan = new Int32Array(heap.buffer, address, report.slotCount).fill(0);
      regions.forEach((region, index) => {
        const ends = region?.origin.flatMap((first, dimension) => [first, first + region.shape[dimension] - 1]);
        if (ends) plan.set([1, ...ends], report.buffers[index].boxSlot);
      });
      planner.plan(this.admission.address, address);
      return plan.slice();
    } catch (trap) {
      throw causedBy('internal', 'the generated planner trapped', trap);
    } finally {
      heap.free(address);
    }
  }

  #boxOf(buffer: BufferReport, plan: Int32Array): Box | undefined {
    const [isNeeded, ...ends] = plan.subarray(buffer.boxSlot, buffer.boxSlot + 1 + 2 * buffer.dimensions);
    if (!isNeeded) return undefined;
    const origin = ends.filter((_, index) => index % 2 === 0);
    const box = { origin, shape: origin.map((first, dimension) => Math.max(ends[2 * dimension + 1] - first + 1, 0)) };
    const input = buffer.isPort && this.admission.inputs.find(({ declaration }) => declaration.name === buffer.name);
    return input ? withAllChannels(buffer, intersect(box, wholeBox(input.whole))) : box;
  }

  #plan(regions: Regions): Piece {
    const { buffers, dispatches } = this.shaders.report;
    const alignment = this.device.gpu.limits.minStorageBufferOffsetAlignment;
    const plan = this.#runPlanner(regions);
    const boxes = buffers.map((buffer) => this.#boxOf(buffer, plan));
    const sizes = boxes.map((box, index) => {
      if (!box) return WORD_BYTES;
      return this.resident[index]?.spanOf(box, alignment).size ?? new Slab(buffers[index], box).bytes;
    });
    const largest = sizes.indexOf(Math.max(...sizes));
    const pools = dispatches.map((dispatch) =>
      dispatch.buffers.slice(STORAGE_BINDINGS - 1).reduce((sum, index) => sum + sizes[index], 0),
    );
    return { plan, boxes, bytes: Math.max(sizes[largest], ...pools), largest };
  }
}
