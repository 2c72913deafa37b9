// A GPUDevice, with its failures turned into the library's errors.

/// <reference types="@webgpu/types" />

import { AmbrotypeError, causedBy } from '../../errors.js';
import { breathe, isNode } from '../../host.js';
import type { Steps } from '../../run/steps.js';
import { Recycler } from './recycler.js';

const ERROR_FILTERS = ['validation', 'out-of-memory', 'internal'] as const;
const WASM_STILL_WORKS = "the 'wasm' target still works";

/** All work on devices goes in the order of the calls, since any of it may use a buffer there. */
export const GPU_QUEUE = Symbol('GPU');

export class Device {
  readonly recycler: Recycler;
  /** The most bytes that a shader can reach through one binding. */
  readonly mostBoundBytes: number;
  #loss: GPUDeviceLostInfo | undefined;
  #verdicts: Promise<AmbrotypeError | undefined>[] = [];

  constructor(readonly gpu: GPUDevice) {
    const { maxStorageBufferBindingSize, maxBufferSize } = gpu.limits;
    // Words are counted in an i32, and a mapped range is one array.
    this.mostBoundBytes = Math.min(maxStorageBufferBindingSize, maxBufferSize, 2 ** 30);
    this.recycler = new Recycler(gpu);
    void gpu.lost.then((loss) => (this.#loss = loss));
  }

  get isLost(): boolean {
    return this.#loss !== undefined;
  }

  refuseAsLost(): never {
    const reason = this.#loss?.message.trim() || 'it was destroyed';
    throw new AmbrotypeError(
      'unsupported',
      `the GPU device and its buffers were lost (${reason}); ${WASM_STILL_WORKS}`,
    );
  }

  checkAlive(): void {
    if (this.isLost) this.refuseAsLost();
  }

  /** WebGPU reports errors later. Those that `action` causes are thrown by the next `wait`. */
  watch<Result>(action: () => Result): Result {
    for (const filter of ERROR_FILTERS) this.gpu.pushErrorScope(filter);
    try {
      return action();
    } finally {
      for (const filter of ERROR_FILTERS.toReversed()) {
        const explain = (error: GPUError | null): AmbrotypeError | undefined => {
          if (!error) return undefined;
          if (filter === 'out-of-memory') return causedBy('memory', 'the GPU is out of memory', error.message);
          return causedBy('internal', 'the GPU refused the generated work', error.message);
        };
        this.#verdicts.push(this.gpu.popErrorScope().then(explain, () => undefined));
      }
    }
  }

  /** Forgets the errors of work that has been given up. */
  abandon(): void {
    this.#verdicts = [];
  }

  async #outcomeOf<Result>(work: Promise<Result>): Promise<Result> {
    const verdicts = Promise.all(this.#verdicts.splice(0));
    const [outcome] = await Promise.allSettled([work]);
    const errors = (await verdicts).filter((error) => error !== undefined);
    // The news of a loss may come just after the failures that it caused.
    if (outcome.status === 'rejected') await breathe();
    this.checkAlive();
    if (errors.length > 0) throw errors.find(({ code }) => code === 'memory') ?? errors[0];
    if (outcome.status === 'fulfilled') return outcome.value;
    throw causedBy('internal', 'the GPU failed', outcome.reason);
  }

  /** Waits for the work, or until the signal aborts. */
  wait<Result>(work: Promise<Result>, signal?: AbortSignal): Steps<Result> {
    return awaited(this.#outcomeOf(work), signal);
  }
}

/** `await`, for a run's steps. */
export function* awaited<Result>(work: Promise<Result>, signal?: AbortSignal): Steps<Result> {
  let outcome: PromiseSettledResult<Result> | undefined;
  let wake = (): void => undefined;
  const woken = new Promise<void>((resolve) => (wake = resolve));
  void Promise.allSettled([work]).then((settled) => {
    [outcome] = settled;
    wake();
  });
  signal?.throwIfAborted();
  signal?.addEventListener('abort', wake);
  yield woken;
  signal?.removeEventListener('abort', wake);
  signal?.throwIfAborted();
  if (outcome?.status === 'fulfilled') return outcome.value;
  throw outcome?.reason;
}

const devices = new WeakMap<GPUDevice, Device>();

export function adoptDevice(gpu: GPUDevice): Device {
  const device = devices.get(gpu) ?? new Device(gpu);
  devices.set(gpu, device);
  return device;
}

/** Dawn's devices last only as long as this does. */
let entryPoint: GPU | undefined;

async function findEntryPoint(): Promise<GPU> {
  const builtIn = (globalThis.navigator as Partial<Navigator> | undefined)?.gpu;
  if (builtIn) return builtIn;
  if (!isNode) throw new Error('this browser has none, or the page is not a secure context');
  // The name is not a literal, so that bundlers leave it alone.
  const name = ['webgpu'].join();
  const dawn = (await import(/* webpackIgnore: true */ /* @vite-ignore */ name)) as { create(flags: string[]): GPU };
  return dawn.create([]);
}

async function requestDevice(): Promise<Device> {
  try {
    entryPoint ??= await findEntryPoint();
    const adapter = await entryPoint.requestAdapter({ powerPreference: 'high-performance' });
    if (!adapter) throw new Error('no adapter was found');
    const { maxStorageBufferBindingSize, maxBufferSize } = adapter.limits;
    return adoptDevice(await adapter.requestDevice({ requiredLimits: { maxStorageBufferBindingSize, maxBufferSize } }));
  } catch (error) {
    const needs = isNode ? "in Node it needs the 'webgpu' package and an adapter, or the 'device' option; " : '';
    const { message } = error as Error;
    throw new AmbrotypeError('unsupported', `WebGPU is not available (${message}); ${needs}${WASM_STILL_WORKS}`, {
      cause: error,
    });
  }
}

let shared: Promise<Device> | undefined;

/** The device of all pipelines that were given none. A lost one is replaced. */
export async function sharedDevice(): Promise<Device> {
  const current = shared;
  const device = await current?.catch(() => undefined);
  if (device && !device.isLost) return device;
  if (shared === current || !shared) shared = requestDevice();
  return shared;
}
