// One run on the device: for each piece, it uploads the inputs, submits the work and reads the outputs back.

import type { Admission } from '../../run/admission.js';
import { type Port, checkStillThere } from '../../run/arguments.js';
import { areEqual, denseStrides } from '../../buffers/geometry.js';
import { spansMeet } from '../../buffers/overlap.js';
import type { PixelBuffer } from '../../buffers/pixel-buffer.js';
import { FreshResult } from '../../buffers/result.js';
import { now } from '../../host.js';
import type { RunOptions } from '../../run/options.js';
import type { Steps } from '../../run/steps.js';
import { hostBufferOf, residentOf, snapshotOf, wholeSlab } from './arguments.js';
import { DeviceBuffer } from './device-buffer.js';
import type { Device } from './device.js';
import { Encoder } from './encode.js';
import { Cutter, type Piece } from './pieces.js';
import { USAGES } from './recycler.js';
import type { Shaders } from './shaders.js';
import { type Box, Slab, channelsOf, wholeBox } from './slab.js';
import { type HostBuffer, type Stored, download, upload } from './transfer.js';

function regionOf({ region, whole }: Port): Box {
  return region ?? wholeBox(whole);
}

export class Job {
  /** The time that the device took, without the copies. */
  runMs = 0;
  /** These three have a place for each buffer of the shaders, of which the outputs come first. */
  readonly #stored: (Stored | undefined)[] = [];
  readonly #resident: (Slab | undefined)[] = [];
  readonly #sources: (HostBuffer | undefined)[] = [];
  /** The memory that is this job's to free. */
  readonly #owned = new Set<GPUBuffer>();
  readonly #fresh: FreshResult[];

  constructor(
    readonly device: Device,
    readonly admission: Admission,
    readonly shaders: Shaders,
    readonly options: RunOptions,
  ) {
    this.#fresh = admission.outputs.map((output) => new FreshResult(output.declaration, regionOf(output).shape));
  }

  readonly #check = (): void => {
    checkStillThere(this.admission.views, this.options.signal);
  };

  *toHost(pipelines: readonly GPUComputePipeline[]): Steps<PixelBuffer[]> {
    const { outputs } = this.admission;
    yield* this.#runAll(pipelines);
    return outputs.map(({ result }, index) => result ?? this.#fresh[index].toPixelBuffer());
  }

  *toDevice(pipelines: readonly GPUComputePipeline[]): Steps<DeviceBuffer[]> {
    const { device } = this;
    const { outputs } = this.admission;
    const slabs = outputs.map((output) => wholeSlab(device, output.declaration, regionOf(output)));
    outputs.forEach((output, index) => {
      // A region of some of the channels has another layout, so it goes by way of the host.
      if (channelsOf(output.whole) !== channelsOf(regionOf(output).shape)) return;
      const buffer = device.watch(() => device.recycler.take(USAGES.storage, slabs[index].bytes));
      this.#keep(index, { slab: slabs[index], buffer });
      this.#resident[index] = slabs[index];
    });
    yield* this.#runAll(pipelines);
    for (const index of outputs.keys()) {
      if (!this.#resident[index]) this.#keep(index, yield* upload(device, this.#target(index), slabs[index]));
    }
    yield* device.wait(Promise.resolve(), this.options.signal);
    return outputs.map((output, index) => {
      const { buffer } = this.#stored[index] as Stored;
      this.#owned.delete(buffer);
      const given = residentOf(output);
      given?.replaceMemory(buffer);
      return given ?? new DeviceBuffer(device, output.declaration.type, regionOf(output).shape, buffer);
    });
  }

  /** After a failure, buffers that wait for reuse may be those that could not be allocated. */
  release(hasFailed: boolean): void {
    for (const buffer of this.#owned) buffer.destroy();
    if (hasFailed) this.device.abandon();
    this.device.recycler.trim(hasFailed ? 0 : undefined);
  }

  #keep(index: number, stored: Stored): void {
    this.#stored[index] = stored;
    this.#owned.add(stored.buffer);
  }

  /** A stack is not one array, so its result is a copy. */
  #target(index: number): HostBuffer {
    const output = this.admission.outputs[index];
    const host = hostBufferOf(this.admission.program.heap, output, this.#check);
    if (output.result) return host;
    const box = regionOf(output);
    const fresh = { store: this.#fresh[index], offset: 0, stride: denseStrides(box.shape), box };
    return { ...host, layers: [...host.layers, fresh] };
  }

  #findInputs(): [index: number, input: Port][] {
    const { buffers } = this.shaders.report;
    return this.admission.inputs.flatMap((input) => {
      const index = buffers.findIndex(({ name, isPort }) => isPort && name === input.declaration.name);
      return index < 0 ? [] : [[index, input]];
    });
  }

  *#runAll(pipelines: readonly GPUComputePipeline[]): Steps<void> {
    const { admission, device } = this;
    const inputs = this.#findInputs();
    for (const [index, input] of inputs) {
      this.#stored[index] = residentOf(input);
      this.#resident[index] = this.#stored[index]?.slab;
    }
    const pieces = new Cutter(admission, this.shaders, device, this.#resident).cut();
    for (const [index, input] of inputs) {
      if (this.#resident[index]) continue;
      const host = hostBufferOf(admission.program.heap, input, this.#check);
      const views = input.supplied?.views ?? [];
      // One piece would write over what a later one reads.
      const isOverwritten = views.some((view) => admission.written.some((output) => spansMeet(view, output)));
      this.#sources[index] = pieces.length > 1 && isOverwritten ? yield* snapshotOf(host) : host;
    }
    for (const [order, piece] of pieces.entries()) {
      if (order > 0) this.options.onProgress?.(order / pieces.length);
      yield* this.#uploadInputs(piece);
      yield* this.#compute(piece, pipelines);
      yield* this.#downloadOutputs(piece);
    }
  }

  *#uploadInputs({ boxes }: Piece): Steps<void> {
    for (const [index, source] of this.#sources.entries()) {
      const box = boxes[index];
      const held = this.#stored[index];
      if (!source || !box) continue;
      if (held && areEqual(held.slab.box.origin, box.origin) && areEqual(held.slab.box.shape, box.shape)) continue;
      held?.buffer.destroy();
      this.#keep(index, yield* upload(this.device, source, new Slab(this.shaders.report.buffers[index], box)));
    }
  }

  *#compute(piece: Piece, pipelines: readonly GPUComputePipeline[]): Steps<void> {
    const { device } = this;
    const start = now();
    this.#check();
    try {
      const submissions = new Encoder(device, this.shaders, piece, this.#stored, pipelines).submit();
      // One submission waits behind the one that runs, so the device is never idle, and an abort leaves it little to do.
      let earlier: Promise<unknown> = Promise.resolve();
      for (;;) {
        const { done, value } = device.watch(() => submissions.next());
        if (done) break;
        const latest = device.gpu.queue.onSubmittedWorkDone().catch(() => undefined);
        yield* device.wait(value ?? earlier, this.options.signal);
        earlier = latest;
      }
    } finally {
      for (const stored of this.#stored) {
        if (stored && !(stored instanceof DeviceBuffer)) this.#owned.add(stored.buffer);
      }
    }
    yield* device.wait(device.gpu.queue.onSubmittedWorkDone(), this.options.signal);
    this.runMs += now() - start;
  }

  *#downloadOutputs({ boxes }: Piece): Steps<void> {
    for (const index of this.admission.outputs.keys()) {
      const stored = this.#stored[index];
      if (!stored || this.#resident[index]) continue;
      if (boxes[index]) yield* download(this.device, stored, this.#target(index), this.options.signal);
      this.#stored[index] = undefined;
      this.#owned.delete(stored.buffer);
      this.device.recycler.give(stored.buffer);
    }
  }
}
