import { AmbrotypeError, badArgument } from '../errors.js';
import { isIntegerIn, isObject } from '../options.js';
import { Allocation } from './allocation.js';
import type { VideoFrameLike } from './drawables.js';
import type { ArrayOf, ElementType, Store } from './element-types.js';
import { type Numbers, Shaped } from './geometry.js';
import { type ImageDataLike, toImageData } from './image-data.js';
import { type FrameTiming, toVideoFrame } from './video-frame.js';

export interface Rectangle {
  readonly left: number;
  readonly top: number;
  readonly width: number;
  readonly height: number;
}

/** A dimension's number, or a name for one of the first three. */
export type Dimension = number | 'x' | 'y' | 'c';

const DIMENSION_NAMES: readonly unknown[] = ['x', 'y', 'c'];

export function checkInteger(name: string, value: unknown, least: number, most: number): number {
  if (isIntegerIn(value, least, most)) return value;
  throw badArgument(name, `a whole number from ${least} to ${most}`, value);
}

/** A strided array. Element `(x, y, ...)` is `data[offset + x * stride[0] + y * stride[1] + ...]`. */
export class PixelBuffer<Type extends ElementType = ElementType> extends Shaped {
  readonly type: Type;
  readonly shape: Numbers;
  readonly stride: Numbers;
  readonly offset: number;
  /** If the buffer came from `allocate`, read this afresh after any call into the library. */
  declare readonly data: ArrayOf[Type];
  /** Only an image chain's result in Display P3 has it, and that result's views. */
  declare readonly colorSpace?: 'display-p3';
  readonly #store: Store;

  /** @internal */
  constructor(type: Type, shape: Numbers, stride: Numbers, offset: number, store: Store) {
    super();
    this.type = type;
    this.shape = shape;
    this.stride = stride;
    this.offset = offset;
    this.#store = store;
    // Either way it is an own property, so that the buffer can be spread or posted to a worker.
    if (Object.hasOwn(store, 'data')) this.data = store.data as ArrayOf[Type];
    else Object.defineProperty(this, 'data', { enumerable: true, get: () => store.data });
  }

  get isDisposed(): boolean {
    return this.#store instanceof Allocation && this.#store.isDisposed;
  }

  /** Takes one coordinate for each dimension. */
  get(...coordinates: number[]): ArrayOf[Type][number] {
    const { shape, stride } = this;
    if (coordinates.length !== shape.length)
      throw badArgument('the coordinates', `${shape.length} numbers`, coordinates);
    let index = this.offset;
    for (let dimension = 0; dimension < shape.length; dimension++) {
      index += checkInteger('a coordinate', coordinates[dimension], 0, shape[dimension] - 1) * stride[dimension];
    }
    return this.data[index];
  }

  /** A view of a rectangle in the first two dimensions. */
  crop(rectangle: Rectangle): PixelBuffer<Type>;
  crop(left: number, top: number, width: number, height: number): PixelBuffer<Type>;
  crop(first: Rectangle | number, ...rest: number[]): PixelBuffer<Type> {
    if (this.shape.length < 2) throw new AmbrotypeError('argument', 'crop needs a buffer with at least two dimensions');
    const given = isObject(first) ? [first.left, first.top, first.width, first.height] : [first, ...rest];
    const left = checkInteger('left', given[0], 0, this.width);
    const top = checkInteger('top', given[1], 0, this.height);
    const width = checkInteger('width', given[2], 0, this.width - left);
    const height = checkInteger('height', given[3], 0, this.height - top);
    const offset = this.offset + left * this.stride[0] + top * this.stride[1];
    return this.#view([width, height, ...this.shape.slice(2)], this.stride, offset);
  }

  /** A view with one dimension reversed: by default, top to bottom. */
  flip(dimension: Dimension = Math.min(this.shape.length - 1, 1)): PixelBuffer<Type> {
    const index = this.#indexOf(dimension);
    const step = this.stride[index];
    const offset = this.offset + Math.max(this.shape[index] - 1, 0) * step;
    return this.#view(this.shape, this.stride.with(index, 0 - step), offset);
  }

  /** A view with two dimensions exchanged. */
  transpose(first: Dimension = 0, second: Dimension = 1): PixelBuffer<Type> {
    const [a, b] = [this.#indexOf(first), this.#indexOf(second)];
    const exchange = (numbers: Numbers): Numbers => numbers.with(a, numbers[b]).with(b, numbers[a]);
    return this.#view(exchange(this.shape), exchange(this.stride), this.offset);
  }

  /** RGBA for a canvas, from `u8` grey, grey and alpha, RGB or RGBA. Dense RGBA results are not copied. */
  toImageData(): ImageDataLike {
    return toImageData(this);
  }

  /** An RGBA frame with a copy of the same pixels, which the caller must close. `timing` may be an earlier frame. */
  toVideoFrame(timing: FrameTiming): VideoFrameLike {
    return toVideoFrame(this, timing);
  }

  /** Frees a buffer from `allocate`, and so all its views. It does nothing to any other. */
  dispose(): void {
    if (this.#store instanceof Allocation) this.#store.dispose();
  }

  #indexOf(dimension: Dimension): number {
    const index = DIMENSION_NAMES.includes(dimension) ? DIMENSION_NAMES.indexOf(dimension) : dimension;
    return checkInteger('the dimension', index, 0, this.shape.length - 1);
  }

  #view(shape: Numbers, stride: Numbers, offset: number): PixelBuffer<Type> {
    const { type, colorSpace } = this;
    return Object.assign(new PixelBuffer(type, shape, stride, offset, this.#store), colorSpace && { colorSpace });
  }
}
