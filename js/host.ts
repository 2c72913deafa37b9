// All that differs between hosts. Bun and Deno count as Node.

import type * as NodeFiles from 'node:fs';
import type * as NodeOs from 'node:os';
import type * as NodeThreads from 'node:worker_threads';
import { cpuQuota } from './cpu-quota.js';
import { AmbrotypeError, causedBy } from './errors.js';
import { importFromNode, isNode } from './thread-host.js';

export { importFromNode, isNode, now } from './thread-host.js';

// Node's types lack this namespace, which the package's declarations name. These add nothing to the real one.
/* eslint-disable @typescript-eslint/no-namespace, @typescript-eslint/no-empty-object-type */
declare global {
  namespace WebAssembly {
    interface Module {}
    interface Memory {}
  }
}
/* eslint-enable */

/** A worker, as the thread that started it sees it. */
export interface Thread {
  post(message: unknown): void;
  /** Whether it is known to be dead. Unlike `onDeath`, this needs no turn of the event loop. */
  hasStopped(): boolean;
  stop(): void;
}

export interface ThreadEvents {
  readonly onMessage: () => void;
  /** May come more than once. */
  readonly onDeath: () => void;
}

export interface Host {
  readonly cores: number;
  readonly sharesMemory: boolean;
  read(url: URL): Promise<Uint8Array<ArrayBuffer>>;
  startWorker(events: ThreadEvents): Thread;
}

/** workerd has this class, and compiles only the modules that a worker imports. */
export const isEdgeWorker = 'WebSocketPair' in globalThis;

async function nodeHost(): Promise<Host> {
  const files = await importFromNode<typeof NodeFiles>('fs');
  const os = await importFromNode<typeof NodeOs>('os');
  const threads = await importFromNode<typeof NodeThreads>('worker_threads');
  const readText = (path: string): string | undefined => {
    try {
      return files.existsSync(path) ? files.readFileSync(path, 'utf8') : undefined;
    } catch {
      return undefined; // Such as a process that may read only its own files.
    }
  };
  const isDeno = 'deno' in process.versions;
  const timesWorkers = !isDeno && !('bun' in process.versions);
  return {
    // Deno would ask for leave to read the quota, which its own count heeds.
    cores: isDeno ? navigator.hardwareConcurrency : Math.min(os.availableParallelism(), cpuQuota(readText)),
    sharesMemory: typeof SharedArrayBuffer === 'function',
    read: (url) => files.promises.readFile(url),
    startWorker({ onMessage, onDeath }) {
      // Flags such as --input-type would stop the worker from loading.
      // Node aborts if it cannot set aside a worker's addresses for JavaScript code, of which this one has little.
      const options = { execArgv: [], resourceLimits: { codeRangeSizeMb: 16 } };
      const worker = new threads.Worker(new URL('./targets/wasm/worker.js', import.meta.url), options);
      let isOnline = false;
      worker.on('online', () => (isOnline = true));
      worker.on('message', onMessage).on('error', onDeath).on('exit', onDeath).unref();
      return {
        post(message) {
          worker.postMessage(message);
        },
        stop: () => void worker.terminate(),
        hasStopped() {
          if (!timesWorkers) return false;
          // The only figures that Node reads straight from the other thread. A dead one has none.
          const { idle, active } = worker.performance.eventLoopUtilization();
          return isOnline && (idle < 0 || active === 0);
        },
      };
    },
  };
}

function webHost(): Host {
  const sharesMemory = globalThis.crossOriginIsolated && typeof Worker === 'function';
  return {
    cores: sharesMemory ? navigator.hardwareConcurrency : 1,
    sharesMemory,
    async read(url) {
      const response = await fetch(url);
      if (!response.ok) throw new Error(`status ${response.status}`);
      return new Uint8Array(await response.arrayBuffer());
    },
    startWorker({ onMessage, onDeath }) {
      // Bundlers look for exactly this form.
      const worker = new Worker(new URL('./targets/wasm/worker.js', import.meta.url), { type: 'module' });
      worker.onmessage = onMessage;
      worker.onerror = (event) => {
        event.preventDefault();
        worker.terminate();
        onDeath();
      };
      return {
        post(message) {
          worker.postMessage(message);
        },
        stop() {
          worker.terminate();
        },
        // Only this library can reach a browser's worker, and it stops none that is at work.
        hasStopped: () => false,
      };
    },
  };
}

/** Calls `load` at first need and shares its result. After a failure, the next call tries again. */
export function lazily<Result>(load: () => Promise<Result>): () => Promise<Result> {
  let loading: Promise<Result> | undefined;
  return () =>
    (loading ??= load().catch((error: unknown) => {
      loading = undefined;
      throw error;
    }));
}

const OLDEST_BROWSERS = 'Chrome 110, Firefox 115 or Safari 16.4';
/** A module with one type, that of a function which gives a vector. */
const SIMD_PROBE = [0, 0x61, 0x73, 0x6d, 1, 0, 0, 0, 1, 5, 1, 0x60, 0, 1, 0x7b];

/** Gives why no program can run here, or else ''. */
function findObstacle(): string {
  if (isEdgeWorker) {
    return "an edge worker cannot compile, as every program and chain must: export a program with 'ambrotype build'";
  }
  // In Chrome and Firefox this came last of all that we use, and in Safari SIMD did.
  if (!('toSorted' in Array.prototype)) return `this browser is too old: it takes ${OLDEST_BROWSERS}, or later`;
  if (typeof WebAssembly !== 'object') return 'WebAssembly is turned off here';
  if (WebAssembly.validate(new Uint8Array(SIMD_PROBE))) return '';
  return `WebAssembly has no SIMD here: it takes ${OLDEST_BROWSERS}, or later, and a processor with SIMD`;
}

let obstacle: string | undefined;

export function checkHost(): void {
  obstacle ??= findObstacle();
  if (obstacle) throw new AmbrotypeError('unsupported', obstacle);
}

export const loadHost = lazily(async () => {
  checkHost();
  return isNode ? nodeHost() : webHost();
});

/** What the build puts in the place of a file's URL in dist/variants/embedded. */
interface EmbeddedFile {
  readonly href: string;
  read(): Promise<Uint8Array<ArrayBuffer>>;
}

function whyNotCompiled(name: string, bytes: Uint8Array<ArrayBuffer>, error: unknown): AmbrotypeError {
  if (WebAssembly.validate(bytes)) {
    const needs = "a page needs 'wasm-unsafe-eval' in its Content Security Policy";
    return causedBy('unsupported', `this host will not compile ${name}: ${needs}`, error);
  }
  return causedBy('io', `cannot load ${name}: what came is damaged, or is another file`, error);
}

/** Loads one of the package's own modules. */
export async function loadModule(
  file: URL | EmbeddedFile,
  patch?: (bytes: Uint8Array) => void,
): Promise<WebAssembly.Module> {
  const host = await loadHost();
  const bytes = await ('read' in file ? file.read() : host.read(file)).catch((error: unknown) => {
    throw causedBy('io', `cannot load ${file.href}`, error);
  });
  patch?.(bytes);
  try {
    return await WebAssembly.compile(bytes);
  } catch (error) {
    throw whyNotCompiled(file.href, bytes, error);
  }
}

/** Lets the event loop go round once. A timer would do, but browsers hold those back by 4 ms or more. */
export function breathe(): Promise<void> {
  return new Promise((resolve) => {
    if (isNode) {
      setImmediate(resolve);
      return;
    }
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = () => {
      port1.close();
      resolve();
    };
    port2.postMessage(undefined);
  });
}

/** Unlike other timers, it does not keep Node alive. */
export function afterwards(ms: number, action: () => void): void {
  const timer = setTimeout(action, ms) as { unref?: () => void };
  timer.unref?.();
}
