// Gets pixels out of what a browser can draw.

import { type Store, createArray } from '../../buffers/element-types.js';
import { PixelBuffer } from '../../buffers/pixel-buffer.js';
import { AmbrotypeError, causedBy } from '../../errors.js';
import { lazily } from '../../host.js';
import type { Size } from '../../image/picture.js';
import { checkReadBack, contextOfSize, release } from '../canvas.js';
import type { Room } from './opened.js';
import { type Place, largestTile, putTile, tilesOf } from './tiles.js';

export interface ReadBackOptions {
  readonly isOpaque?: boolean;
  /** Whether it is a bitmap that has never been multiplied by its alpha. */
  readonly isStraight?: boolean;
  /** What the browser is to convert the colours to. By default, sRGB. */
  readonly colorSpace?: 'display-p3';
  readonly signal?: AbortSignal;
  readonly room?: Room;
}

const RGBA = 4;
const FAINT = [200, 100, 50, 3];
const OPAQUE = [200, 100, 50, 255];

export const STRAIGHT = { premultiplyAlpha: 'none' } as const;

/** Chromium keeps a bitmap as its file has it. It is to be turned clockwise, and then flipped left to right. */
type TurnedFrame = VideoFrame & { readonly rotation?: number; readonly flip?: boolean };

async function readByCanvas(
  source: CanvasImageSource,
  size: Size,
  options: ReadBackOptions,
  store: Store,
): Promise<void> {
  const largest = largestTile(size);
  // A canvas keeps colour multiplied by alpha, which in 8 bits spoils faint pixels. Not all browsers have more.
  const context = contextOfSize(
    largest.width,
    largest.height,
    options.isOpaque ? 'unorm8' : 'float16',
    options.colorSpace,
  );
  try {
    for await (const tile of tilesOf(size, largest, options.signal)) {
      context.clearRect(0, 0, tile.width, tile.height);
      context.drawImage(source, -tile.left, -tile.top, size.width, size.height);
      putTile(store, (x, y) => size.width * y + x, tile, context.getImageData(0, 0, tile.width, tile.height).data);
    }
  } finally {
    release(context);
  }
}

function uprightPlace({ rotation = 0, flip }: TurnedFrame, { width, height }: Size): Place {
  const [right, bottom] = [width - 1, height - 1];
  return (x, y) => {
    const turns = [
      [x, y],
      [right - y, x],
      [right - x, bottom - y],
      [y, bottom - x],
    ];
    const [column, row] = turns[rotation / 90];
    return width * row + (flip ? right - column : column);
  };
}

async function readByFrame(
  source: CanvasImageSource,
  size: Size,
  options: ReadBackOptions,
  store: Store,
): Promise<void> {
  checkReadBack();
  const frame: TurnedFrame = new VideoFrame(source, { timestamp: 0 });
  try {
    const stored = (frame.rotation ?? 0) % 180 === 0 ? size : { width: size.height, height: size.width };
    // Faint pixels are read so only in Firefox, which converts the whole frame for any part of it.
    const largest = options.isOpaque ? largestTile(stored) : stored;
    const data = createArray('u8', RGBA * largest.width * largest.height, 'the image');
    for await (const tile of tilesOf(stored, largest, options.signal)) {
      const { left: x, top: y, width, height } = tile;
      await frame.copyTo(data, { format: 'RGBA', rect: { x, y, width, height } });
      putTile(store, uprightPlace(frame, size), tile, data);
    }
  } finally {
    frame.close();
  }
}

function hasDeepCanvas(): boolean {
  const context = contextOfSize(1, 1, 'float16');
  context.fillStyle = `rgb(${FAINT.slice(0, 3).join(' ')} / ${FAINT[3] / 255})`;
  context.fillRect(0, 0, 1, 1);
  const { data } = context.getImageData(0, 0, 1, 1);
  release(context);
  return data.join() === FAINT.join();
}

/** No standard promises that a VideoFrame gives back a bitmap's pixel, so it is tried. */
async function frameKeeps(pixel: readonly number[]): Promise<boolean> {
  const bitmap = await createImageBitmap(new ImageData(Uint8ClampedArray.from(pixel), 1), STRAIGHT);
  const data = new Uint8Array(RGBA);
  await readByFrame(bitmap, bitmap, {}, { data }).catch(() => undefined);
  bitmap.close();
  return data.join() === pixel.join();
}

/** Firefox's canvas spoils faint pixels, but its VideoFrame does not. */
const suitsFaintPixels = lazily(async () => !hasDeepCanvas() && frameKeeps(FAINT));
/** In Chromium, a frame takes a third of a canvas's time. It will do only if it says how it is turned. */
const suitsOpaquePixels = lazily(
  async () => typeof VideoFrame === 'function' && 'rotation' in VideoFrame.prototype && frameKeeps(OPAQUE),
);

/** RGBA with straight alpha. */
export async function readBack(
  name: string,
  source: CanvasImageSource,
  size: Size,
  options: ReadBackOptions,
): Promise<PixelBuffer<'u8'>> {
  const { width, height } = size;
  try {
    const bytes = RGBA * width * height;
    const store = (await options.room?.(bytes)) ?? { data: createArray('u8', bytes, 'the image') };
    const suitsFrame = await (options.isOpaque ? suitsOpaquePixels() : options.isStraight && suitsFaintPixels());
    await (suitsFrame && !options.colorSpace ? readByFrame : readByCanvas)(source, size, options, store);
    return new PixelBuffer('u8', [width, height, RGBA], [RGBA, RGBA * width, 1], 0, store);
  } catch (error) {
    options.signal?.throwIfAborted();
    throw error instanceof AmbrotypeError ? error : causedBy('io', `cannot read the pixels of ${name}`, error);
  }
}
