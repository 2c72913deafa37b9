// Takes in a picture of RGBA bytes a tile at a time, so that the thread is never kept for long.

import type { Store } from '../../buffers/element-types.js';
import type { Rectangle } from '../../buffers/pixel-buffer.js';
import { breathe } from '../../host.js';
import type { Size } from '../../image/picture.js';

const TILE_WIDTH = 4096;
const TILE_PIXELS = 1 << 19;

/** Where the pixel (x, y) of the tiles belongs, counted in pixels. It is linear in both. */
export type Place = (x: number, y: number) => number;

export function largestTile({ width, height }: Size): Size {
  const tileWidth = Math.min(width, TILE_WIDTH);
  return { width: tileWidth, height: Math.min(height, TILE_WIDTH, Math.floor(TILE_PIXELS / tileWidth)) };
}

/** Other tasks have the thread before each, and an abort is seen. */
export async function* tilesOf(size: Size, { width, height }: Size, signal?: AbortSignal): AsyncGenerator<Rectangle> {
  for (let top = 0; top < size.height; top += height) {
    for (let left = 0; left < size.width; left += width) {
      await breathe();
      signal?.throwIfAborted();
      yield { left, top, width: Math.min(size.width - left, width), height: Math.min(size.height - top, height) };
    }
  }
}

function wordsOf({ buffer, byteOffset, byteLength }: ArrayBufferView): Int32Array {
  return new Int32Array(buffer, byteOffset, byteLength / Int32Array.BYTES_PER_ELEMENT);
}

/** `data` holds the tile's rows, one after another. */
export function putTile(
  store: Store,
  place: Place,
  { left, top, width, height }: Rectangle,
  data: ArrayBufferView,
): void {
  const [source, target] = [wordsOf(data), wordsOf(store.data)];
  const first = place(left, top);
  const [across, down] = [place(left + 1, top) - first, place(left, top + 1) - first];
  if (across === 1) {
    for (let y = 0; y < height; y++) target.set(source.subarray(width * y, width * (y + 1)), first + down * y);
    return;
  }
  // A phone's photo lies on its side, so a column is what lands in one stretch.
  for (let x = 0; x < width; x++) {
    for (let y = 0, to = first + across * x; y < height; y++, to += down) target[to] = source[width * y + x];
  }
}
