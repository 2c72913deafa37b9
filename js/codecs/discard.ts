// Gives back the memory of pixels that a job is done with.

import type { PixelBuffer } from '../buffers/pixel-buffer.js';

/** Smaller arrays cost the collector less than this costs. */
const LEAST_BYTES = 1 << 17;
/** sharp must copy its pixels before they can be discarded, and a longer copy would block the thread. */
export const LARGEST_DISCARDED_BYTES = 64 << 20;

/**
 * Nobody may use the buffer's array afterwards. Left to the collector, a server's dropped pictures set off a full
 * collection every few jobs, and each new one needs fresh pages: measured, that was a sixth of its CPU time.
 */
export function discard({ data: { buffer } }: PixelBuffer): void {
  if (buffer.byteLength < LEAST_BYTES) return;
  // Node 20 has no `ArrayBuffer.prototype.transfer`, but what is sent through a closed port is freed too.
  const { port1 } = new MessageChannel();
  port1.close();
  try {
    port1.postMessage(undefined, [buffer as ArrayBuffer]);
  } catch {
    // Memory that sharp owns cannot be sent, and waits for the collector.
  }
}
