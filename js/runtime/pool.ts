// The workers, as the calling thread sees them. They start at first need, and never keep a process alive.

import { type Host, type Thread, lazily, loadHost } from '../host.js';
import type { Kernel } from '../kernel.js';
import { type Heap, loadHeap } from './heap.js';

export const MOST_WORKERS = 64;
const STACK_BYTES = 4096;
const MOST_KERNELS_PER_WORKER = 64;

export type WorkerMessage =
  | {
      readonly runtime: WebAssembly.Module;
      readonly memory: WebAssembly.Memory;
      readonly seat: number;
      readonly stackTop: number;
    }
  | { readonly kernel: WebAssembly.Module; readonly id: number; readonly forget: number | undefined };

interface Member {
  readonly seat: number;
  readonly thread: Thread;
  readonly stack: number;
  /** The kernels that it has been sent, oldest first. */
  readonly kernels: Set<number>;
  messagesPosted: number;
  isReady: boolean;
}

export class Pool {
  /** The job that the workers serve, or 0. */
  job = 0;
  readonly #members: (Member | undefined)[] = [];
  /** False where there is no shared memory, and once a worker has failed to load. */
  #canGrow: boolean;
  #wake: (() => void) | undefined;

  constructor(
    readonly host: Host,
    readonly heap: Heap,
  ) {
    this.#canGrow = host.sharesMemory;
  }

  /** Whether a job can be left to the workers. Every job that has helpers has the first. */
  get isReady(): boolean {
    return this.#members[0]?.isReady ?? false;
  }

  get isStarting(): boolean {
    return this.#members[0]?.isReady === false;
  }

  /** Sends the kernel to the first `wanted` workers, starting them if need be. Gives how many there are. */
  enlist(kernel: Kernel, wanted: number): number {
    for (let index = 0; index < wanted; index++) {
      const member = (this.#members[index] ??= this.#start(index + 1));
      if (!member) return index;
      const { kernels } = member;
      if (kernels.has(kernel.id)) continue;
      const forget = kernels.size < MOST_KERNELS_PER_WORKER ? undefined : kernels.values().next().value;
      if (forget !== undefined) kernels.delete(forget);
      kernels.add(kernel.id);
      this.#post(member, { kernel: kernel.module, id: kernel.id, forget });
    }
    return wanted;
  }

  /** Resolves when a worker has news (it is ready, has ended a job or has died), on an abort, or after `ms`. */
  async news(signal?: AbortSignal, ms?: number): Promise<void> {
    let wake = (): void => undefined;
    const woken = new Promise<void>((resolve) => (wake = resolve));
    this.#wake = wake;
    const timer = ms === undefined ? undefined : setTimeout(wake, ms);
    signal?.addEventListener('abort', wake);
    for (const member of this.#members) member?.thread.keepAlive(true);
    await woken;
    for (const member of this.#members) member?.thread.keepAlive(false);
    signal?.removeEventListener('abort', wake);
    clearTimeout(timer);
  }

  #post(member: Member, message: WorkerMessage): void {
    this.heap.runtime.exports.worker_announce(member.seat, ++member.messagesPosted);
    member.thread.post(message);
  }

  #start(seat: number): Member | undefined {
    if (!this.#canGrow) return undefined;
    const stack = this.heap.allocate(STACK_BYTES, "a worker's stack");
    try {
      const thread = this.host.startWorker({
        onMessage: () => {
          member.isReady = true;
          this.#wake?.();
        },
        onDeath: () => {
          this.#bury(member);
        },
      });
      const member: Member = { seat, thread, stack, kernels: new Set(), messagesPosted: 0, isReady: false };
      const { module, memory } = this.heap.runtime;
      this.#post(member, { runtime: module, memory, seat, stackTop: stack + STACK_BYTES });
      return member;
    } catch {
      // Such as a page that takes the library from another origin. The calling thread does the work.
      this.heap.free(stack);
      this.#canGrow = false;
      return undefined;
    }
  }

  #bury(member: Member): void {
    if (this.#members[member.seat - 1] !== member) return;
    this.#members[member.seat - 1] = undefined;
    if (!member.isReady) this.#canGrow = false;
    else if (this.job !== 0) this.heap.runtime.exports.job_fail(this.job, member.seat);
    this.heap.free(member.stack);
    this.#wake?.();
  }
}

export const loadPool = lazily(async () => new Pool(await loadHost(), await loadHeap()));
