// Gives back the memory of pixels that a job is done with.

import type { PixelBuffer } from '../buffers/pixel-buffer.js';

/** Smaller arrays cost the collector less than this costs. */
const LEAST_BYTES = 1 << 17;

/** Node 20 has no `ArrayBuffer.prototype.transfer`, but what is sent through a closed port is freed too. */
function sendAway(buffer: ArrayBuffer): void {
  const { port1 } = new MessageChannel();
  port1.close();
  try {
    port1.postMessage(undefined, [buffer]);
  } catch {
    // It is still there, which the caller can see.
  }
}

/** Memory that an addon owns cannot be sent. A stream of bytes moves it to an array that can. */
async function moved(buffer: ArrayBuffer): Promise<ArrayBuffer | undefined> {
  const stream = new ReadableStream({
    type: 'bytes',
    start(controller) {
      controller.enqueue(new Uint8Array(buffer));
    },
  });
  return (await stream.getReader().read()).value?.buffer;
}

/**
 * Nobody may use the buffer's array afterwards. Left to the collector, a server's dropped pictures set off a full
 * collection every few jobs, and each new one needs fresh pages: measured, that was a sixth of its CPU time.
 */
export async function discard({ data }: PixelBuffer): Promise<void> {
  const buffer = data.buffer as ArrayBuffer;
  if (buffer.byteLength < LEAST_BYTES) return;
  sendAway(buffer);
  if (buffer.byteLength === 0) return;
  // Where the host will not move it, it waits for the collector.
  const movable = await moved(buffer).catch(() => undefined);
  if (movable) sendAway(movable);
}
