// The workers, as the calling thread sees them. They start at first need, and never keep a process alive.

import { type Host, type Thread, lazily, loadHost, now } from '../../host.js';
import type { Kernel } from './kernel.js';
import { type Heap, loadHeap } from './heap.js';

export const MOST_WORKERS = 64;
const STACK_BYTES = 4096;
const MOST_KERNELS_PER_WORKER = 64;
/** Runs go ahead without a worker that takes longer. It joins in when it comes. */
const LONGEST_START_MS = 1000;
const MOST_FAILED_STARTS = 3;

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
  readonly startedAt: number;
  /** The kernels that it has been sent, oldest first. */
  readonly kernels: Set<number>;
  messagesPosted: number;
  isReady: boolean;
}

export class Pool {
  /** The job that the workers serve, or 0. */
  job = 0;
  readonly #members: (Member | undefined)[] = [];
  /** By seat, since a worker last started there. */
  readonly #failedStarts = new Uint8Array(1 + MOST_WORKERS);
  #wake: (() => void) | undefined;

  constructor(
    readonly host: Host,
    readonly heap: Heap,
  ) {
    heap.runtime.onStall = () => {
      this.lookForDeaths();
    };
  }

  /** Whether a job can be left to the workers. Every job that has helpers has the first. */
  get isReady(): boolean {
    return this.#members[0]?.isReady ?? false;
  }

  /** Whether the first worker is worth waiting for. */
  get isStarting(): boolean {
    const [first] = this.#members;
    return first?.isReady === false && now() < first.startedAt + LONGEST_START_MS;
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

  /** Resolves when a worker has news (it is ready, has ended a job or has died), after `ms`, or on an abort. */
  async news(ms: number, signal?: AbortSignal): Promise<void> {
    let wake = (): void => undefined;
    const woken = new Promise<void>((resolve) => (wake = resolve));
    this.#wake = wake;
    // The timer also keeps Node alive, which the workers do not.
    const timer = setTimeout(wake, ms);
    signal?.addEventListener('abort', wake);
    await woken;
    signal?.removeEventListener('abort', wake);
    clearTimeout(timer);
  }

  /** For a thread that keeps away from its event loop, where it would hear of them. */
  lookForDeaths(): void {
    for (const member of this.#members) {
      if (member?.thread.hasStopped()) this.#bury(member);
    }
  }

  #post(member: Member, message: WorkerMessage): void {
    this.heap.runtime.exports.worker_announce(member.seat, ++member.messagesPosted);
    member.thread.post(message);
  }

  #start(seat: number): Member | undefined {
    if (!this.host.sharesMemory || this.#failedStarts[seat] === MOST_FAILED_STARTS) return undefined;
    const stack = this.heap.allocate(STACK_BYTES, "a worker's stack");
    try {
      const thread = this.host.startWorker({
        onMessage: () => {
          member.isReady = true;
          this.#failedStarts[seat] = 0;
          this.#wake?.();
        },
        onDeath: () => {
          this.#bury(member);
        },
      });
      const member: Member = {
        seat,
        thread,
        stack,
        startedAt: now(),
        kernels: new Set(),
        messagesPosted: 0,
        isReady: false,
      };
      const { module, memory } = this.heap.runtime;
      this.#post(member, { runtime: module, memory, seat, stackTop: stack + STACK_BYTES });
      return member;
    } catch {
      // Such as a page that takes the library from another origin. The calling thread does the work.
      this.heap.free(stack);
      this.#failedStarts[seat]++;
      return undefined;
    }
  }

  #bury(member: Member): void {
    if (this.#members[member.seat - 1] !== member) return;
    this.#members[member.seat - 1] = undefined;
    const { exports } = this.heap.runtime;
    exports.journal_recover(member.stack, STACK_BYTES);
    // It may have set to work before this thread heard that it was ready.
    const hadStarted = exports.worker_bury(member.seat) !== 0 || member.isReady;
    if (!hadStarted) this.#failedStarts[member.seat]++;
    else if (this.job !== 0) exports.job_fail(this.job);
    this.heap.free(member.stack);
    this.#wake?.();
  }
}

export const loadPool = lazily(async () => new Pool(await loadHost(), await loadHeap()));
