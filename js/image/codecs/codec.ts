// What the codecs of Node and of browsers have in common.

import { Copy } from '../../buffers/copy.js';
import { type ArrayOf, createArray } from '../../buffers/element-types.js';
import { PixelBuffer } from '../../buffers/pixel-buffer.js';
import { AmbrotypeError } from '../../errors.js';
import type { Format } from './formats.js';

export type Depth = 'u8' | 'u16';

export interface OpenOptions {
  /** Which frame of an animation, or page of a TIFF, counting from 0. */
  readonly frame?: number;
  /** The most pixels that the picture may have. */
  readonly limitPixels?: number;
}

/** Lets a JPEG be decoded smaller, though not below this size. */
export interface SizeHint {
  readonly atLeastWidth: number;
  readonly atLeastHeight: number;
  /** The size to draw an SVG at. */
  readonly exact?: { readonly width: number; readonly height: number };
}

export interface OpenImage {
  /** The full size, once the picture is upright. */
  readonly width: number;
  readonly height: number;
  /** As the file has it. `encode` resets the orientation. */
  readonly exif?: Uint8Array;
  /** Interleaved sRGB with straight alpha. */
  decode(hint?: SizeHint): Promise<PixelBuffer<Depth>>;
}

export interface EncodeOptions {
  readonly format: Format | 'jpg' | 'tif';
  /** From 1 to 100. Lossless formats pay it no heed. */
  readonly quality?: number;
  readonly exif?: Uint8Array;
}

/** As sharp's. */
const DEFAULT_LIMIT_PIXELS = 16383 * 16383;

export function checkPixelCount(name: string, width: number, height: number, limit = DEFAULT_LIMIT_PIXELS): void {
  if (width * height <= limit) return;
  throw new AmbrotypeError('limit', `${name} is ${width} x ${height}, which is over the limit of ${limit} pixels`);
}

export function mustPickFrame(name: string): AmbrotypeError {
  return new AmbrotypeError('format', `${name} is animated or has several pages: pick one with the option 'frame'`);
}

export function checkFrame(name: string, frame: number, count: number): void {
  if (frame < count) return;
  throw new AmbrotypeError('argument', `there is no frame ${frame} in ${name}: the last is ${count - 1}`);
}

export function interleaved<Type extends Depth>(
  type: Type,
  data: ArrayOf[Type],
  [width, height, channels]: readonly number[],
): PixelBuffer<Type> {
  return new PixelBuffer(type, [width, height, channels], [channels, channels * width, 1], 0, { data });
}

/** A dense interleaved copy, which the caller cannot change under an encoder that works in the background. */
export function snapshot(pixels: PixelBuffer): ArrayOf[Depth] {
  const { type, width, height, channels, offset } = pixels;
  const [across, down, nextChannel = 1] = pixels.stride;
  const stride = [across, down, nextChannel];
  const dense = [channels, channels * width, 1];
  const data = createArray(type, width * height * channels, 'the pixels to encode') as ArrayOf[Depth];
  new Copy(
    [width, height, channels],
    { store: pixels, offset, stride },
    { store: { data }, offset: 0, stride: dense },
  ).finish();
  return data;
}
