import { AmbrotypeError } from '../errors.js';
import { ownerOf } from './allocation.js';
import { Copy } from './copy.js';
import { createArray } from './element-types.js';
import { CHANNEL, MAX_CHANNELS, type Numbers, areEqual, show } from './geometry.js';
import type { PixelBuffer } from './pixel-buffer.js';

interface PlainImageData {
  readonly data: Uint8ClampedArray;
  readonly width: number;
  readonly height: number;
  readonly colorSpace?: string;
}

/** `ImageData` where there is such a class, and otherwise an object with the same fields. */
export type ImageDataLike = typeof globalThis extends { ImageData: { prototype: infer Real } } ? Real : PlainImageData;

const OPAQUE = 255;

export function isDenseRgba({ shape, stride, width, height }: PixelBuffer): boolean {
  return areEqual(shape, [width, height, 4]) && areEqual(stride, [4, 4 * width, 1]);
}

/** `ImageData` takes neither shared memory nor memory that may be freed or detached under it. */
function canLend(buffer: PixelBuffer): boolean {
  const { data } = buffer;
  const isShared = Object.prototype.toString.call(data.buffer) !== '[object ArrayBuffer]';
  return isDenseRgba(buffer) && !isShared && !ownerOf(data);
}

export function toRgba(buffer: PixelBuffer): Uint8ClampedArray<ArrayBuffer> {
  const { data, offset, width, height, channels } = buffer;
  const length = width * height * 4;
  if (canLend(buffer)) return new Uint8ClampedArray(data.buffer as ArrayBuffer, data.byteOffset + offset, length);

  const rgba = new Uint8ClampedArray(createArray('u8', length, 'the ImageData').buffer as ArrayBuffer);
  const [across, down, nextChannel = 0] = buffer.stride;
  const copyChannels = (count: number, from: number, step: number, to: number): void => {
    const stride: Numbers = [4, 4 * width, 1];
    const source = { store: buffer, offset: offset + from * nextChannel, stride: [across, down, step] };
    new Copy([width, height, count], source, { store: { data: rgba }, offset: to, stride }).finish();
  };
  if (channels % 2 === 1) rgba.fill(OPAQUE);
  if (channels >= 3) copyChannels(channels, 0, nextChannel, 0);
  else copyChannels(3, 0, 0, 0);
  if (channels === 2) copyChannels(1, 1, 0, 3);
  return rgba;
}

export function checkIsImage(method: string, { type, shape, channels }: PixelBuffer): void {
  const isImage = shape.length === CHANNEL || (shape.length === CHANNEL + 1 && channels <= MAX_CHANNELS);
  if (type !== 'u8' || !isImage || shape.includes(0)) {
    const wanted = 'u8[w, h] or u8[w, h, 1 to 4] with at least one pixel';
    throw new AmbrotypeError('argument', `${method} needs ${wanted}, but the buffer is ${type}${show(shape)}`);
  }
}

export function toImageData(buffer: PixelBuffer): ImageDataLike {
  checkIsImage('toImageData', buffer);
  const { width, height, colorSpace } = buffer;
  const data = toRgba(buffer);
  const settings = colorSpace && { colorSpace };
  if (typeof ImageData !== 'function') return { data, width, height, ...settings } as ImageData;
  const made = new ImageData(data, width, height, settings);
  if (!colorSpace || made.colorSpace === colorSpace) return made;
  throw new AmbrotypeError('unsupported', `this browser has no ImageData in ${colorSpace}`);
}
