// Gets pixels out of what a browser can draw.

import { createArray } from '../../buffers/element-types.js';
import type { PixelBuffer } from '../../buffers/pixel-buffer.js';
import { AmbrotypeError, causedBy } from '../../errors.js';
import { breathe, lazily } from '../../host.js';
import type { Size } from '../../image/picture.js';
import { contextOfSize, release } from '../canvas.js';
import { interleaved } from './opened.js';

export interface ReadBackOptions {
  readonly isOpaque?: boolean;
  /** Whether it is a bitmap that has never been multiplied by its alpha. */
  readonly isStraight?: boolean;
  readonly signal?: AbortSignal;
}

const TILE_WIDTH = 4096;
/** An abort is seen between tiles. */
const TILE_PIXELS = 1 << 19;
const RGBA = 4;
const FAINT = [200, 100, 50, 3];

export const STRAIGHT = { premultiplyAlpha: 'none' } as const;

async function readTiles(
  source: CanvasImageSource,
  { width, height }: Size,
  options: ReadBackOptions,
): Promise<Uint8Array> {
  const pixels = createArray('u8', RGBA * width * height, 'the image') as Uint8Array;
  const tileWidth = Math.min(width, TILE_WIDTH);
  const tileHeight = Math.min(height, TILE_WIDTH, Math.floor(TILE_PIXELS / tileWidth));
  // A canvas keeps colour multiplied by alpha, which in 8 bits spoils faint pixels. Not all browsers have more.
  const context = contextOfSize(tileWidth, tileHeight, options.isOpaque ? 'unorm8' : 'float16');
  try {
    for (let top = 0; top < height; top += tileHeight) {
      for (let left = 0; left < width; left += tileWidth) {
        await breathe();
        options.signal?.throwIfAborted();
        const [columns, rows] = [Math.min(width - left, tileWidth), Math.min(height - top, tileHeight)];
        context.clearRect(0, 0, columns, rows);
        context.drawImage(source, -left, -top, width, height);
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

function hasDeepCanvas(): boolean {
  const context = contextOfSize(1, 1, 'float16');
  context.fillStyle = `rgb(${FAINT.slice(0, 3).join(' ')} / ${FAINT[3] / 255})`;
  context.fillRect(0, 0, 1, 1);
  const { data } = context.getImageData(0, 0, 1, 1);
  release(context);
  return data.join() === FAINT.join();
}

async function copyOut(
  source: CanvasImageSource,
  { width, height }: Size,
  options?: ReadBackOptions,
): Promise<Uint8Array> {
  await breathe();
  options?.signal?.throwIfAborted();
  const pixels = createArray('u8', RGBA * width * height, 'the image') as Uint8Array;
  const frame = new VideoFrame(source, { timestamp: 0 });
  await frame.copyTo(pixels, { format: 'RGBA' }).finally(() => {
    frame.close();
  });
  return pixels;
}

/** Firefox's canvas spoils faint pixels, but its VideoFrame does not. No standard promises that, so it is tried. */
const needsVideoFrame = lazily(async () => {
  if (hasDeepCanvas() || typeof VideoFrame !== 'function') return false;
  const bitmap = await createImageBitmap(new ImageData(Uint8ClampedArray.from(FAINT), 1), STRAIGHT);
  const copied = await copyOut(bitmap, bitmap).catch(() => []);
  bitmap.close();
  return copied.join() === FAINT.join();
});

/** RGBA with straight alpha. */
export async function readBack(
  name: string,
  source: CanvasImageSource,
  size: Size,
  options: ReadBackOptions,
): Promise<PixelBuffer<'u8'>> {
  try {
    const read = options.isStraight && !options.isOpaque && (await needsVideoFrame()) ? copyOut : readTiles;
    return interleaved('u8', await read(source, size, options), [size.width, size.height, RGBA]);
  } catch (error) {
    options.signal?.throwIfAborted();
    throw error instanceof AmbrotypeError ? error : causedBy('io', `cannot read the pixels of ${name}`, error);
  }
}
