// Makes whatever inputs a program declares out of one photo.

import { type BufferDeclaration, type PixelBuffer, type Signature, allocate } from 'ambrotype';

export type Photo = Pick<ImageData, 'data' | 'width' | 'height'>;
type Filler = (point: readonly number[]) => number;

/** For an extent that the photo does not settle. */
const CHANNELS = 4;
const LAYERS = 4;
const TABLE_SIZE = 8;
const MOST_ELEMENTS = 2 ** 28;
const NOISE_LEVELS = 40;
const MOTION = [3, -2];

const clamp = (value: number, least: number, most: number): number => Math.min(Math.max(value, least), most);

/** From -0.5 to 0.5, and the same for the same point. */
function noiseAt(point: readonly number[]): number {
  const mix = (hash: number, value: number): number => Math.imul(hash ^ (hash >>> 15) ^ value, 0x9e3779b1);
  return mix(point.reduce(mix, 12345), 0) / 2 ** 32;
}

/** Which dimension runs across the picture. The next one runs down it. */
export function acrossDimension({ extents }: BufferDeclaration): number {
  return clamp(extents.indexOf('w'), 0, Math.max(extents.length - 2, 0));
}

function photoFiller({ data, width, height }: Photo, input: BufferDeclaration, isMoved: boolean): Filler {
  const across = acrossDimension(input);
  const [channel, layer] = [...input.extents.keys()].filter((index) => index < across || index > across + 1);
  const dimensions = input.extents.length;
  const [dx, dy] = isMoved ? MOTION : [0, 0];
  const white = { u8: 255, i8: 127, u16: 65535, f32: 1, f64: 1 }[input.type as string] ?? 255;
  return (point) => {
    const [x, y] = [point[across], point[across + 1]];
    const at = 4 * (clamp(y - dy, 0, height - 1) * width + clamp(x - dx, 0, width - 1));
    if (input.name === 'raw' && input.type === 'u16') return 4095 * (data[at + (x % 2) + (y % 2)] / 255) ** 2.2;
    const isGrey = dimensions === 2 || input.fixed[channel] === 1;
    const level = isGrey
      ? (77 * data[at] + 150 * data[at + 1] + 29 * data[at + 2] + 128) >> 8
      : data[at + (point[channel] % 4)];
    const isNoisy = dimensions > 3 && point[channel] < 3 && point[layer] > 0;
    return (clamp(level + (isNoisy ? NOISE_LEVELS * noiseAt(point) : 0), 0, 255) * white) / 255;
  };
}

function tableFiller({ name, type }: BufferDeclaration, shape: readonly number[]): Filler {
  if (name === 'cube' && shape.length === 4) {
    return ([channel, ...entry]) => {
      const [red, green, blue] = entry.map((index) => index / (shape[1] - 1));
      const warmth = 0.3 * red + 0.6 * green + 0.1 * blue - 0.4;
      return [red + 0.3 * warmth, green, blue - 0.35 * warmth][channel];
    };
  }
  return type.startsWith('f') ? noiseAt : (point) => (point[0] * 255) / Math.max(shape[0] - 1, 1);
}

function fill({ data, shape, stride }: PixelBuffer, valueAt: Filler): void {
  const isWide = data instanceof BigInt64Array || data instanceof BigUint64Array;
  const point = shape.map(() => 0);
  for (let left = data.length, at = 0; left > 0; left--) {
    const value = valueAt(point);
    data[at] = isWide ? BigInt(Math.round(value)) : value;
    for (let dimension = 0; dimension < shape.length; dimension++) {
      at += stride[dimension];
      if (++point[dimension] < shape[dimension]) break;
      at -= stride[dimension] * shape[dimension];
      point[dimension] = 0;
    }
  }
}

/** Inputs live in the pipelines' memory, and are kept for as long as their declarations and the photo stay. */
export class Inputs {
  #key = '';
  #buffers = new Map<string, PixelBuffer>();

  constructor(readonly photo: Photo) {}

  async for({ inputs }: Signature): Promise<Record<string, PixelBuffer>> {
    const key = JSON.stringify(inputs);
    if (key !== this.#key) {
      this.dispose();
      await this.#make(inputs);
      this.#key = key;
    }
    return Object.fromEntries(this.#buffers);
  }

  dispose(): void {
    for (const buffer of this.#buffers.values()) buffer.dispose();
    this.#buffers.clear();
    this.#key = '';
  }

  async #make(inputs: readonly BufferDeclaration[]): Promise<void> {
    const { photo } = this;
    const first = inputs.find(({ extents }) => extents.includes('w')) ?? inputs.find(({ fixed }) => fixed.length > 1);
    const [width, height] = first?.extents.slice(acrossDimension(first)) ?? [];
    const sizes = new Map([
      [width, photo.width],
      [height, photo.height],
    ]);
    for (const input of inputs) {
      const isPicture = input.extents.length > 1 && input.extents[acrossDimension(input)] === width;
      const shape = input.extents.map((extent, dimension) => {
        const guess = isPicture ? (dimension < 3 ? CHANNELS : LAYERS) : TABLE_SIZE;
        if (!sizes.has(extent)) sizes.set(extent, guess);
        return input.fixed[dimension] ?? sizes.get(extent) ?? guess;
      });
      if (shape.reduce((product, extent) => product * extent, 1) > MOST_ELEMENTS) {
        throw new Error(`The input '${input.name}' is too large for the playground to fill.`);
      }
      const buffer = await allocate(input.type, shape);
      this.#buffers.set(input.name, buffer);
      const isPlainPhoto = input.type === 'u8' && shape.join() === [photo.width, photo.height, 4].join();
      if (input === first && isPlainPhoto) (buffer.data as Uint8Array).set(photo.data);
      else fill(buffer, isPicture ? photoFiller(photo, input, input !== first) : tableFiller(input, shape));
    }
  }
}

/** The middle of a photo. */
export function middleOf(photo: Photo, width: number, height: number): Photo {
  const data = new Uint8ClampedArray(4 * width * height).map((_, index) => {
    const x = ((index >> 2) % width) + ((photo.width - width) >> 1);
    const y = Math.floor((index >> 2) / width) + ((photo.height - height) >> 1);
    return photo.data[4 * (clamp(y, 0, photo.height - 1) * photo.width + clamp(x, 0, photo.width - 1)) + (index % 4)];
  });
  return { data, width, height };
}
