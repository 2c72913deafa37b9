// Canvases, which phones allow only up to 4096 x 4096 pixels.

import { createArray } from '../../buffers/element-types.js';
import { AmbrotypeError } from '../../errors.js';

const TILE_WIDTH = 4096;
const TILE_HEIGHT = 1024;
const RGBA = 4;

type Context = OffscreenCanvasRenderingContext2D;

export function contextOfSize(width: number, height: number, colorType: string): Context {
  const settings = { willReadFrequently: true, colorType };
  const context = new OffscreenCanvas(width, height).getContext('2d', settings);
  if (context) return context;
  throw new AmbrotypeError('limit', `this browser has no canvas of ${width} x ${height}`);
}

/** Phones also limit all canvases together, and count those that wait to be collected. */
export function release({ canvas }: Context): void {
  canvas.width = canvas.height = 0;
}

/** Interleaved RGBA with straight alpha, read a tile at a time. */
export function readBitmap(bitmap: ImageBitmap, isOpaque: boolean): Uint8Array {
  const { width, height } = bitmap;
  const pixels = createArray('u8', RGBA * width * height, 'the image') as Uint8Array;
  // A canvas keeps colour multiplied by alpha, which in 8 bits spoils faint pixels. Not all browsers have more.
  const colorType = isOpaque ? 'unorm8' : 'float16';
  const context = contextOfSize(Math.min(width, TILE_WIDTH), Math.min(height, TILE_HEIGHT), colorType);
  try {
    for (let top = 0; top < height; top += TILE_HEIGHT) {
      for (let left = 0; left < width; left += TILE_WIDTH) {
        const [columns, rows] = [Math.min(width - left, TILE_WIDTH), Math.min(height - top, TILE_HEIGHT)];
        context.clearRect(0, 0, columns, rows);
        context.drawImage(bitmap, -left, -top);
        const { data } = context.getImageData(0, 0, columns, rows);
        for (let y = 0; y < rows; y++) {
          pixels.set(data.subarray(RGBA * columns * y, RGBA * columns * (y + 1)), RGBA * (width * (top + y) + left));
        }
      }
    }
  } finally {
    release(context);
  }
  return pixels;
}
