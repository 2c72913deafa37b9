// The workers, as the calling thread sees them. They start at first need, and never keep a process alive.

import { MOST_WORKERS } from '../../compiler/abi.js';
import { type Host, type Thread, lazily, loadHost, now } from '../../host.js';
import type { Job } from './job.js';
import type { Kernel } from './kernel.js';
import { type Heap, loadHeap } from './heap.js';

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
  /** Ends an idle worker, even once its memory is no longer the heap's. */
  dismiss(): void;
}

export class Pool {
  /** Those that the workers serve. */
  readonly jobs = new Set<Job>();
  readonly #members: (Member | undefined)[] = [];
  /** By seat, since a worker last started there. */
  readonly #failedStarts = new Uint8Array(1 + MOST_WORKERS);
  readonly #sleepers = new Set<() => void>();

  constructor(
    readonly host: Host,
    readonly heap: Heap,
  ) {
    this.#watchForStalls();
    heap.onRenewal = () => {
      for (const member of this.#members.splice(0)) member?.dismiss();
      this.#watchForStalls();
    };
  }

  #watchForStalls(): void {
    this.heap.runtime.onStall = () => {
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

  /** Starts those of the first `wanted` workers that are missing, and waits for none. Gives how many there are. */
  start(wanted: number): number {
    for (let index = 0; index < wanted; index++) {
      if (!(this.#members[index] ??= this.#start(index + 1))) return index;
    }
    return wanted;
  }

  /** Sends the kernel to the first `wanted` workers. Gives how many there are. */
  enlist(kernel: Kernel, wanted: number): number {
    const count = this.start(wanted);
    for (let index = 0; index < count; index++) this.#send(this.#members[index] as Member, kernel);
    return count;
  }

  #send(member: Member, kernel: Kernel): void {
    const { kernels } = member;
    if (kernels.has(kernel.id)) return;
    const isIdle = (id: number): boolean => ![...this.jobs].some((job) => job.kernel.id === id);
    const forget = kernels.size < MOST_KERNELS_PER_WORKER ? undefined : [...kernels].find(isIdle);
    if (forget !== undefined) kernels.delete(forget);
    kernels.add(kernel.id);
    this.#post(member, { kernel: kernel.module, id: kernel.id, forget });
  }

  /** Has the next worker that ends a job say so. One may have ended just before. */
  listen(): void {
    this.heap.runtime.exports.job_listen();
  }

  /** Resolves when a worker has news (it is ready, has ended a job or has died), after `ms`, or on an abort. */
  async news(ms: number, signal?: AbortSignal): Promise<void> {
    let wake = (): void => undefined;
    const woken = new Promise<void>((resolve) => (wake = resolve));
    this.#sleepers.add(wake);
    // The timer also keeps Node alive, which the workers do not.
    const timer = setTimeout(wake, ms);
    signal?.addEventListener('abort', wake);
    await woken;
    signal?.removeEventListener('abort', wake);
    clearTimeout(timer);
    this.#sleepers.delete(wake);
  }

  #wake(): void {
    for (const wake of this.#sleepers) wake();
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
    const { module, memory, exports } = this.heap.runtime;
    const stack = this.heap.adopt(exports.heap_allocate(STACK_BYTES), STACK_BYTES, "a worker's stack");
    try {
      const thread = this.host.startWorker({
        onMessage: () => {
          member.isReady = true;
          this.#failedStarts[seat] = 0;
          this.#wake();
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
        dismiss() {
          // Deno stops a worker only in its event loop, where this sends it.
          exports.worker_announce(seat, member.messagesPosted + 1);
          thread.stop();
        },
      };
      this.#post(member, { runtime: module, memory, seat, stackTop: stack + STACK_BYTES });
      // A job counts on this seat if an earlier worker there had not started.
      for (const { kernel } of this.jobs) this.#send(member, kernel);
      return member;
    } catch {
      // Such as a page that takes the library from another origin. The calling thread does the work.
      exports.heap_free(stack);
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
    for (const job of this.jobs) {
      if (hadStarted && job.helpers >= member.seat) job.fail();
    }
    exports.heap_free(member.stack);
    this.#wake();
  }
}

export const loadPool = lazily(async () => new Pool(await loadHost(), await loadHeap()));
