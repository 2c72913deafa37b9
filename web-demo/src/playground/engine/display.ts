// Turns a buffer of any type and shape into something to look at.

import type { PixelBuffer, TypedArray } from 'ambrotype';

/** A buffer seen as a picture, of up to four channels. */
export interface Plane {
  readonly data: TypedArray;
  readonly width: number;
  readonly height: number;
  readonly channels: number;
  /** Across, down and between channels. */
  readonly stride: readonly [number, number, number];
  /** The coordinates of the top left pixel. */
  readonly origin: readonly number[];
}

export interface Display {
  readonly image: ImageData;
  readonly plane: Plane;
  /** The values shown as black and white, unless they are 0 and 255. */
  readonly levels?: readonly [number, number];
}

const MOST_SIDE = 16384;
/** A buffer of one dimension is shown as a band. */
const BAND_ASPECT = 4;

export function planeOf({ data, shape, stride }: PixelBuffer, across: number, origin = [0, 0]): Plane {
  const channel = across === 0 ? 2 : 0;
  const width = shape.at(across) ?? 1;
  const height = shape.at(across + 1) ?? Math.ceil(width / BAND_ASPECT);
  if (data.length === 0) throw new Error(`There is nothing to show: the result's shape is [${shape.join(', ')}].`);
  if (Math.max(width, height) > MOST_SIDE) throw new Error(`A side of over ${MOST_SIDE} pixels cannot be shown.`);
  const depth = shape.at(channel) ?? 1;
  const strides = [stride.at(across) ?? 0, stride.at(across + 1) ?? 0, stride.at(channel) ?? 0] as const;
  return { data, width, height, channels: depth > 4 ? 3 : depth, stride: strides, origin };
}

export function valuesAt({ data, channels, stride }: Plane, x: number, y: number): (number | bigint)[] {
  return Array.from({ length: channels }, (_, c) => data[x * stride[0] + y * stride[1] + c * stride[2]]);
}

function levelsOf({ data, width, height, channels, stride }: Plane): [number, number] {
  let [least, most] = [Infinity, -Infinity];
  for (let c = 0; c < Math.min(channels, 3); c++) {
    for (let y = 0; y < height; y++) {
      for (let x = 0; x < width; x++) {
        const value = Number(data[x * stride[0] + y * stride[1] + c * stride[2]]);
        if (value < least && value > -Infinity) least = value;
        if (value > most && value < Infinity) most = value;
      }
    }
  }
  return least <= most ? [least, most] : [0, 1];
}

/** Bytes are shown as they are, with any alpha. Other values are stretched from the least to the greatest. */
export function display(plane: Plane): Display {
  const { data, width, height, channels, stride } = plane;
  const image = new ImageData(width, height);
  const pixels = image.data;
  const isBytes = data instanceof Uint8Array || data instanceof Uint8ClampedArray;
  if (isBytes && stride[0] === 4 && data.length === pixels.length) {
    pixels.set(data);
    return { image, plane };
  }
  const levels = isBytes ? undefined : levelsOf(plane);
  const [black, white] = levels ?? [0, 255];
  const gain = 255 / (white - black || 1);
  pixels.fill(255);
  for (let c = 0; c < 3; c++) {
    const first = Math.min(c, channels - 1) * stride[2];
    for (let y = 0, to = c; y < height; y++) {
      for (let x = 0; x < width; x++, to += 4) {
        pixels[to] = (Number(data[first + x * stride[0] + y * stride[1]]) - black) * gain;
      }
    }
  }
  return { image, plane, levels };
}
