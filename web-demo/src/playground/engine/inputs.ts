// Makes whatever inputs a program declares out of one photo.

import { type BufferDeclaration, type PixelBuffer, type Signature, allocate, compile } from 'ambrotype';
import { clamp } from '../../shared/clamp.js';
import { type Recipe, type Role, acrossDimension, isThePhoto, recipeFor } from './recipes.js';

export type Photo = Pick<ImageData, 'data' | 'width' | 'height'>;

export interface InputNote {
  readonly name: string;
  readonly description: string;
}

interface Input {
  readonly name: string;
  readonly role: Role;
  readonly recipe: Recipe;
  readonly buffer: PixelBuffer;
}

/** For an extent that the photo does not settle. */
const CHANNELS = 4;
const LAYERS = 4;
const TABLE_SIZE = 8;
const MOST_ELEMENTS = 2 ** 28;
const COPY = 'input frame: u8[w, h, 4]; output out: u8[w, h, 4]; out(x, y, c) = frame(x, y, c)';

async function fill({ recipe, buffer }: Input, photo: Photo): Promise<void> {
  const isCopy = buffer.type === 'u8' && buffer.shape.join() === [photo.width, photo.height, 4].join();
  if (isCopy && isThePhoto(recipe)) (buffer.data as Uint8Array).set(photo.data);
  else await (await compile(recipe.program)).run({ photo, made: buffer });
}

/** Inputs live in the pipelines' memory, and are kept for as long as their declarations and the photo's size stay. */
export class Inputs {
  #photo: Photo;
  #earlier: Photo | undefined;
  #key = '';
  #inputs: Input[] = [];
  #areFilled = false;

  constructor(photo: Photo) {
    this.#photo = photo;
  }

  get photo(): Photo {
    return this.#photo;
  }

  /** For those that are not simply the photo. */
  get notes(): InputNote[] {
    const madeUp = this.#inputs.filter(({ recipe }) => !isThePhoto(recipe));
    return madeUp.map(({ name, recipe }) => ({ name, description: recipe.description }));
  }

  /** `earlier` is the frame before, in a video. */
  setPhoto(photo: Photo, earlier?: Photo): void {
    this.#photo = photo;
    this.#earlier = earlier;
    this.#areFilled = false;
  }

  async for({ inputs }: Signature): Promise<Record<string, PixelBuffer>> {
    const key = JSON.stringify([inputs, this.#photo.width, this.#photo.height, this.#earlier === undefined]);
    if (key !== this.#key) {
      this.dispose();
      await this.#allocate(inputs);
      this.#key = key;
    }
    if (!this.#areFilled) {
      const earlier = this.#earlier ?? this.#photo;
      for (const input of this.#inputs) await fill(input, input.role === 'earlier' ? earlier : this.#photo);
      this.#areFilled = true;
    }
    return Object.fromEntries(this.#inputs.map(({ name, buffer }) => [name, buffer]));
  }

  dispose(): void {
    for (const { buffer } of this.#inputs.splice(0)) buffer.dispose();
    this.#key = '';
    this.#areFilled = false;
  }

  async #allocate(inputs: readonly BufferDeclaration[]): Promise<void> {
    const first = inputs.find(({ extents }) => extents.includes('w')) ?? inputs.find(({ fixed }) => fixed.length > 1);
    const [width, height] = first?.extents.slice(acrossDimension(first)) ?? [];
    const sizes = new Map([
      [width, this.#photo.width],
      [height, this.#photo.height],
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
      let role: Role = this.#earlier ? 'earlier' : 'second';
      if (input === first) role = 'first';
      if (!isPicture) role = 'table';
      const buffer = await allocate(input.type, shape);
      this.#inputs.push({ name: input.name, role, recipe: recipeFor(input, shape, role), buffer });
    }
  }
}

/** Closes the frame. */
export async function readFrame(frame: VideoFrame): Promise<Photo> {
  try {
    const { out } = await (await compile(COPY)).run({ frame });
    return out.toImageData();
  } finally {
    frame.close();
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
