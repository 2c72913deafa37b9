// The entry point of a worker. wasm-runtime/worker.c does the waiting and the work.

import type * as NodeThreads from 'node:worker_threads';
import { importFromNode, isNode } from '../../thread-host.js';
import { type KernelExports, Runtime } from './instance.js';
import type { WorkerMessage } from './pool.js';

function serve(port: MessagePort): void {
  let runtime: Runtime;
  let seat: number;
  let messagesRead = 0;

  function read(message: WorkerMessage): void {
    messagesRead++;
    if ('runtime' in message) {
      runtime = new Runtime(message.runtime, message.memory, message.stackTop);
      seat = message.seat;
      port.postMessage('ready');
      return;
    }
    if (message.forget !== undefined) runtime.kernels.delete(message.forget);
    runtime.kernels.set(message.id, runtime.link(message.kernel) as KernelExports);
  }

  /** Gives false when another message is on its way. */
  function workUntilNews(): boolean {
    try {
      return runtime.exports.worker_serve(seat, messagesRead) !== 0;
    } catch {
      runtime.resetStack();
      runtime.exports.worker_recover(seat);
      return true;
    }
  }

  /** A browser's worker outlives an uncaught error, and must not touch a seat that has gone to another. */
  function die(reason: unknown): never {
    port.onmessage = null;
    throw reason;
  }

  port.onmessageerror = () => die(new Error('a message did not reach the worker'));
  port.onmessage = ({ data }: MessageEvent<WorkerMessage>) => {
    try {
      read(data);
    } catch (error) {
      die(error);
    }
    while (workUntilNews()) port.postMessage('finished');
  };
}

if (isNode) {
  void importFromNode<typeof NodeThreads>('worker_threads').then(({ parentPort }) => {
    serve(parentPort as unknown as MessagePort);
  });
} else {
  serve(self as unknown as MessagePort);
}
