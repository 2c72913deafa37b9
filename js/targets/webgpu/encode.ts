// Turns one piece of a run into commands for the device.

import type { Numbers } from '../../buffers/geometry.js';
import { AmbrotypeError } from '../../errors.js';
import type { Device } from './device.js';
import { type Piece, STORAGE_BINDINGS } from './pieces.js';
import { USAGES } from './recycler.js';
import type { DispatchReport, Shaders } from './shaders.js';
import { Slab, WORD_BYTES, roundUp, wholeBox } from './slab.js';
import { FOR_READING, type Stored } from './transfer.js';

const GRID_AXES = 3;
const VECTOR_BYTES = 16;
/** The planner's counts stop here. */
const MOST_WORKGROUPS = 2 ** 31 - 2;
/**
 * In lines of shader run. Windows resets a GPU after two seconds in one submission, and this is 43 ms for one that
 * runs only 10^11 a second.
 */
const MOST_WORK_PER_SUBMISSION = 2 ** 32;
/** Fewer would leave most of a GPU idle, and be done no sooner. */
const FEWEST_WORKGROUPS_PER_CALL = 64;

/** To look for a change is to wait for the device, so an iteration does it only at powers of two, and this often. */
const TEST_PERIOD = 16;

/** A pause may name what it must wait for. */
type Submissions<Result = void> = Generator<Promise<unknown> | undefined, Result>;
type Binding = Required<GPUBufferBinding>;

/** The first workgroup and the counts of each of the calls that cover a grid, with at most `most` in each. */
function* cutGrid(grid: Numbers, mostAlongAxis: number, most: number): Generator<{ first: Numbers; counts: Numbers }> {
  const [width, height, depth] = grid;
  const across = Math.min(width, mostAlongAxis, most);
  const down = Math.min(height, mostAlongAxis, Math.floor(most / across));
  const deep = Math.min(depth, mostAlongAxis, Math.floor(most / (across * down)));
  for (let z = 0; z < depth; z += deep) {
    for (let y = 0; y < height; y += down) {
      for (let x = 0; x < width; x += across) {
        const counts = [Math.min(across, width - x), Math.min(down, height - y), Math.min(deep, depth - z)];
        yield { first: [x, y, z], counts };
      }
    }
  }
}

export class Encoder {
  #commands: GPUCommandEncoder;
  /** Of the commands that are not yet submitted. */
  #work = 0;
  /** The queue writes these before it runs any command, so none can be reused until all are submitted. */
  readonly #uniforms: GPUBuffer[] = [];

  /** `stored` has the inputs and any outputs that are whole on the device. The other outputs are added to it. */
  constructor(
    readonly device: Device,
    readonly shaders: Shaders,
    readonly piece: Piece,
    readonly stored: (Stored | undefined)[],
    readonly pipelines: readonly GPUComputePipeline[],
  ) {
    this.#commands = device.gpu.createCommandEncoder();
  }

  /** Submits all the dispatches, and pauses after each submission but the last. */
  *submit(): Submissions {
    const { device, stored } = this;
    const { buffers, dispatches } = this.shaders.report;
    const lastUses: number[] = [];
    dispatches.forEach((dispatch, order) => {
      for (const index of dispatch.buffers) lastUses[index] = order;
    });
    for (let order = 0; order < dispatches.length;) {
      order = yield* this.#step(order);
      lastUses.forEach((lastUse, index) => {
        if (buffers[index].isPort || lastUse >= order || !stored[index]) return;
        device.recycler.give(stored[index].buffer);
        stored[index] = undefined;
      });
    }
    this.#flush();
  }

  /** Runs one dispatch, and if that starts an iteration, all of its turns. Gives the order of the next. */
  *#step(order: number): Submissions<number> {
    const { dispatches, iterations } = this.shaders.report;
    yield* this.#dispatch(dispatches[order], this.pipelines[order]);
    const iteration = iterations.find(({ state }) => state === dispatches[order].buffers[0]);
    if (!iteration) return order + 1;
    const { stored } = this;
    const { state, next, changed, turnsSlot } = iteration;
    const [test, end] = [next, changed].map((index) => dispatches.findIndex(({ buffers }) => buffers[0] === index) + 1);
    const turns = this.piece.plan[turnsSlot];
    for (let done = 1; done <= turns; done++) {
      if (done > 1) [stored[state], stored[next]] = [stored[next], stored[state]];
      const isTested = done < turns && (done % TEST_PERIOD === 0 || (done & (done - 1)) === 0);
      for (let inner = order + 1; inner < (isTested ? end : test);) inner = yield* this.#step(inner);
      if (isTested && (yield* this.#readWord(changed)) === 0) break;
    }
    return end;
  }

  *#readWord(index: number): Submissions<number> {
    const { gpu, recycler } = this.device;
    const readable = recycler.take(USAGES.readBack, WORD_BYTES);
    this.#commands.copyBufferToBuffer(this.#bind(index).buffer, 0, readable, 0, WORD_BYTES);
    this.#flush();
    yield readable.mapAsync(FOR_READING);
    if (readable.mapState !== 'mapped') this.device.refuseAsLost();
    const [word] = new Int32Array(readable.getMappedRange());
    readable.unmap();
    recycler.give(readable);
    this.#commands = gpu.createCommandEncoder();
    return word;
  }

  #flush(): void {
    const { gpu, recycler } = this.device;
    gpu.queue.submit([this.#commands.finish()]);
    for (const buffer of this.#uniforms.splice(0)) recycler.give(buffer);
    this.#work = 0;
  }

  #bind(index: number): Binding & { readonly slab: Slab } {
    const { recycler, gpu } = this.device;
    const layout = this.shaders.report.buffers[index];
    const box = this.piece.boxes[index] ?? wholeBox(Array<number>(layout.dimensions).fill(0));
    if (!this.stored[index]) {
      const slab = new Slab(layout, box);
      this.stored[index] = { slab, buffer: recycler.take(USAGES.storage, slab.bytes) };
    }
    const { slab, buffer } = this.stored[index];
    return { slab, buffer, ...slab.spanOf(box, gpu.limits.minStorageBufferOffsetAlignment) };
  }

  /** Also writes each buffer's place into the plan. */
  #bindAll({ buffers }: DispatchReport): Binding[] {
    const bindings = buffers.map((index) => this.#bind(index));
    const pooled = bindings.length > STORAGE_BINDINGS ? bindings.splice(STORAGE_BINDINGS - 1) : [];
    const place = (order: number, slab: Slab, byte: number): void => {
      this.piece.plan.set(slab.placeAt(byte), this.shaders.report.buffers[buffers[order]].placeSlot);
    };
    bindings.forEach(({ slab, offset }, order) => {
      place(order, slab, -offset);
    });
    if (pooled.length === 0) return bindings;

    const size = pooled.reduce((sum, binding) => sum + binding.size, 0);
    const pool = this.device.recycler.take(USAGES.storage, size);
    let filled = 0;
    pooled.forEach(({ slab, buffer, offset, size }, order) => {
      this.#commands.copyBufferToBuffer(buffer, offset, pool, filled, size);
      place(bindings.length + order, slab, filled - offset);
      filled += size;
    });
    this.device.recycler.give(pool);
    return [...bindings, { buffer: pool, offset: 0, size }];
  }

  *#dispatch(dispatch: DispatchReport, pipeline: GPUComputePipeline): Submissions {
    const { gpu, recycler } = this.device;
    const { plan } = this.piece;
    const grid = [...plan.subarray(dispatch.gridSlot, dispatch.gridSlot + GRID_AXES)];
    if (grid.some((count) => count <= 0)) return;
    if (grid[0] * grid[1] * grid[2] > MOST_WORKGROUPS) {
      throw new AmbrotypeError('limit', `'${dispatch.name}' needs over ${MOST_WORKGROUPS} workgroups at these sizes`);
    }
    const storage = this.#bindAll(dispatch).map(({ buffer, offset, size }) => ({ buffer, offset, size }));
    const values = dispatch.slots.map((slot) => plan[slot]);
    const workOfGroup = plan[dispatch.gridSlot + GRID_AXES];
    const most = Math.max(Math.floor(MOST_WORK_PER_SUBMISSION / workOfGroup), FEWEST_WORKGROUPS_PER_CALL);
    for (const { first, counts } of cutGrid(grid, gpu.limits.maxComputeWorkgroupsPerDimension, most)) {
      const work = counts[0] * counts[1] * counts[2] * workOfGroup;
      if (this.#work > 0 && this.#work + work > MOST_WORK_PER_SUBMISSION) {
        this.#flush();
        yield;
        this.#commands = gpu.createCommandEncoder();
      }
      this.#work += work;
      const block = Int32Array.from([...first, 0, ...values]);
      const buffer = recycler.take(USAGES.uniform, roundUp(block.length * WORD_BYTES, VECTOR_BYTES));
      this.#uniforms.push(buffer);
      gpu.queue.writeBuffer(buffer, 0, block);
      const uniform = { buffer, size: roundUp(block.byteLength, VECTOR_BYTES) };
      const entries = [uniform, ...storage].map((resource, binding) => ({ binding, resource }));
      const pass = this.#commands.beginComputePass({ label: dispatch.name });
      pass.setPipeline(pipeline);
      pass.setBindGroup(0, gpu.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries }));
      pass.dispatchWorkgroups(counts[0], counts[1], counts[2]);
      pass.end();
    }
  }
}
