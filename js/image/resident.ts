// Moves decoded pixels into the pipelines' own memory. Runs then need no copies of their own, however many share them,
// and the collector has no large arrays to hurry over.

import { Allocation } from '../buffers/allocation.js';
import { Copy } from '../buffers/copy.js';
import { PixelBuffer } from '../buffers/pixel-buffer.js';
import { discard } from '../codecs/index.js';
import { finishInSlices, pacedCopies } from '../run/steps.js';
import { Block, loadHeap } from '../targets/wasm/heap.js';

/** A larger picture would be held twice, where runs take it in strips. */
const LARGEST_BYTES = 64 << 20;

/** Takes dense pixels that nobody else holds. What it gives is to be disposed of. */
export async function resident(pixels: PixelBuffer): Promise<PixelBuffer> {
  const { type, shape, stride, data } = pixels;
  const heap = await loadHeap();
  if (data.byteLength > LARGEST_BYTES) return pixels;
  const store = new Allocation(new Block(heap, data.byteLength, 'the image'), type);
  const copy = new Copy([data.length], { store: pixels, offset: 0, stride: [1] }, { store, offset: 0, stride: [1] });
  await finishInSlices(pacedCopies([copy], () => undefined));
  await discard(pixels);
  return new PixelBuffer(type, shape, stride, 0, store);
}
