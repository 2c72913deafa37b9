// Turns a buffer of any type and shape into something to look at.

import type { PixelBuffer, TypedArray } from 'ambrotype';
import { type Cut, type View, cutsOf } from './view.js';

/** A buffer seen as a picture, of one, three or four channels. */
export interface Plane {
  readonly data: TypedArray;
  readonly width: number;
  readonly height: number;
  readonly channels: number;
  /** Across, down and between channels. */
  readonly stride: readonly [number, number, number];
  /** The coordinates of the top left pixel. */
  readonly origin: readonly number[];
  /** Where each other axis is cut. */
  readonly cuts: readonly Cut[];
}

export interface Display {
  readonly image: ImageData;
  readonly plane: Plane;
  /** The values shown as black and white, if they are stretched. */
  readonly levels?: readonly [number, number];
}

const MOST_SIDE = 16384;
/** A buffer of one dimension is shown as a band. */
const BAND_ASPECT = 4;

export function planeOf({ data, shape, stride }: PixelBuffer, across: number, slices: View['slices'] = {}): Plane {
  const width = shape.at(across) ?? 1;
  const height = shape.at(across + 1) ?? Math.ceil(width / BAND_ASPECT);
  if (data.length === 0) throw new Error(`There is nothing to show: the result's shape is [${shape.join(', ')}].`);
  if (Math.max(width, height) > MOST_SIDE) throw new Error(`A side of over ${MOST_SIDE} pixels cannot be shown.`);
  const others = [...shape.keys()].filter((dimension) => dimension < across || dimension > across + 1);
  const axes = others.map((dimension, index) => ({
    name: index === 0 ? 'Channel' : `Dimension ${dimension}`,
    first: 0,
    count: shape[dimension],
  }));
  const cuts = cutsOf(axes, slices);
  let [offset, channels, channelStride] = [0, 1, 0];
  for (const [index, { slice, count }] of cuts.entries()) {
    if (slice === 'colour') [channels, channelStride] = [count, stride[others[index]]];
    else offset += slice * stride[others[index]];
  }
  const strides = [stride.at(across) ?? 0, stride.at(across + 1) ?? 0, channelStride] as const;
  return { data: data.subarray(offset), width, height, channels, stride: strides, origin: [0, 0], cuts };
}

export const isBytes = ({ data }: Plane): boolean => data instanceof Uint8Array || data instanceof Uint8ClampedArray;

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

/** Values are stretched from the least to the greatest, and lose any alpha. Bytes may be shown as they are. */
export function display(plane: Plane, stretchesBytes = false): Display {
  const { data, width, height, channels, stride } = plane;
  const image = new ImageData(width, height);
  const pixels = image.data;
  const levels = stretchesBytes || !isBytes(plane) ? levelsOf(plane) : undefined;
  const hasAlpha = !levels && channels === 4;
  if (hasAlpha && stride.join() === [4, 4 * width, 1].join()) {
    pixels.set((data as Uint8Array).subarray(0, pixels.length));
    return { image, plane };
  }
  const [black, white] = levels ?? [0, 255];
  const gain = 255 / (white - black || 1);
  pixels.fill(255);
  for (let c = 0; c < (hasAlpha ? 4 : 3); c++) {
    const first = Math.min(c, channels - 1) * stride[2];
    for (let y = 0, to = c; y < height; y++) {
      for (let x = 0; x < width; x++, to += 4) {
        pixels[to] = (Number(data[first + x * stride[0] + y * stride[1]]) - black) * gain;
      }
    }
  }
  return { image, plane, levels };
}

export function isAllTransparent({ data }: Pick<ImageData, 'data'>): boolean {
  for (let alpha = 3; alpha < data.length; alpha += 4) if (data[alpha] > 0) return false;
  return true;
}
