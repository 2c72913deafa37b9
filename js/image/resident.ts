// Moves decoded pixels into the pipelines' own memory. Runs then need no copies of their own, however many share them,
// and the collector has no large arrays to hurry over.

import { Allocation } from '../buffers/allocation.js';
import { Copy } from '../buffers/copy.js';
import type { ElementType } from '../buffers/element-types.js';
import { PixelBuffer } from '../buffers/pixel-buffer.js';
import { type Room, discard } from '../codecs/index.js';
import { finishInSlices, pacedCopies } from '../run/steps.js';
import { Block, loadHeap } from '../targets/wasm/heap.js';

/** A larger picture would be held twice, where runs take it in strips. */
const LARGEST_BYTES = 64 << 20;

async function allocate(type: ElementType, bytes: number): Promise<Allocation | undefined> {
  return bytes > LARGEST_BYTES ? undefined : new Allocation(new Block(await loadHeap(), bytes, 'the image'), type);
}

/** Takes what makes pixels whose array nobody else holds. What it gives is to be disposed of. */
export async function resident(decode: (room: Room) => Promise<PixelBuffer>): Promise<PixelBuffer> {
  let offered: Allocation | undefined;
  const pixels = await decode(async (bytes) => (offered = await allocate('u8', bytes))).catch((error: unknown) => {
    offered?.dispose();
    throw error;
  });
  if (offered) return pixels;
  const { type, shape, stride, offset, data } = pixels;
  const store = await allocate(type, data.byteLength);
  if (!store) return pixels;
  const copy = new Copy([data.length], { store: pixels, offset: 0, stride: [1] }, { store, offset: 0, stride: [1] });
  await finishInSlices(pacedCopies([copy], () => undefined));
  await discard(pixels);
  return new PixelBuffer(type, shape, stride, offset, store);
}
