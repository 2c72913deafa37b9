// Turns each form of buffer argument into checked views.

import type { BufferDeclaration } from '../compiler/binding.js';
import { AmbrotypeError, badArgument } from '../errors.js';
import { type Fields, isObject } from '../options.js';
import type { Heap } from '../targets/wasm/heap.js';
import { isDrawable } from './drawables.js';
import {
  type ArrayOf,
  ELEMENTS,
  type ElementType,
  type Store,
  type TypedArray,
  checkUndisguised,
  elementTypeOf,
} from './element-types.js';
import { CHANNEL, type Numbers, areEqual, show } from './geometry.js';
import { type Mat, MatStore, isMat } from './opencv.js';
import { PixelBuffer } from './pixel-buffer.js';
import { elementsOf } from './sharp.js';
import { View, checkShape, describeLength } from './view.js';

interface ImageSize {
  readonly width: number;
  readonly height: number;
  readonly channels?: number;
}

export type BufferArgument<Type extends ElementType = ElementType> =
  | ArrayOf[Type]
  | PixelBuffer<Type>
  | (ImageSize & { readonly data: ArrayOf[Type] })
  | { readonly data: ArrayOf[Type] | Uint8Array; readonly info: ImageSize & { readonly depth?: string } }
  | { readonly data: ArrayOf[Type]; readonly shape: Numbers; readonly stride: Numbers; readonly offset?: number }
  | Mat
  | readonly BufferArgument<Type>[];

/** One view, or for a stack one for each layer, in the order of the outer dimensions. */
export interface Supplied {
  readonly shape: Numbers;
  readonly views: readonly View[];
  readonly isStack: boolean;
}

const FORMS =
  '{ data, width, height }, { data, info }, { data, shape, stride }, a cv.Mat, a typed array or an array of these';

export function isOnDevice(value: object): boolean {
  return (value as TypedArray)[Symbol.toStringTag] === ('DeviceBuffer' as string);
}

/** Reads the argument, or one layer of it, that must supply the first `rank` dimensions of a declaration. */
class Reader {
  constructor(
    readonly heap: Heap,
    readonly declaration: BufferDeclaration,
    readonly name: string,
    readonly rank: number,
  ) {}

  read(value: unknown): Supplied {
    if (Array.isArray(value)) return this.#stack(value);
    const view = this.#single(value);
    return { shape: view.shape, views: [view], isStack: false };
  }

  #single(value: unknown): View {
    if (ArrayBuffer.isView(value)) {
      const store = this.#store(value);
      const shape = this.rank === 0 && store.data.length === 1 ? [] : checkShape(this.name, [store.data.length]);
      return this.#view(store, shape, shape.length > 0 ? [1] : [], 0);
    }
    if (isObject(value)) {
      if (value instanceof PixelBuffer && value.isDisposed) {
        throw new AmbrotypeError('argument', `${this.name} has been disposed`);
      }
      if (isOnDevice(value)) {
        const mend = "only a 'webgpu' pipeline takes one, as a whole argument; elsewhere use what its read() gives";
        throw new AmbrotypeError('argument', `${this.name} is on the GPU: ${mend}`);
      }
      if (isDrawable(value)) {
        const mend =
          "only a compiled pipeline's async run takes one, as an input; here pass 'await image(it).toPixels()'";
        throw new AmbrotypeError('argument', `${this.name} is a video frame, a canvas or an image: ${mend}`);
      }
      if (value instanceof PixelBuffer && this.rank === CHANNEL && areEqual(value.shape.slice(CHANNEL), [1])) {
        const { data, shape, stride, offset } = value as PixelBuffer;
        return this.#strided({ data, shape: shape.slice(0, CHANNEL), stride: stride.slice(0, CHANNEL), offset });
      }
      if (value.shape !== undefined && 'data' in value) return this.#strided(value);
      if (isObject(value.info)) return this.#image(elementsOf(this.name, value), value.info);
      if (value.width !== undefined) return this.#image(value.data, value);
      if (isMat(value)) return this.#mat(value);
    }
    throw badArgument(this.name, `a buffer: ${FORMS}`, value);
  }

  #store(data: unknown): Store {
    const { type } = this.declaration;
    checkUndisguised(this.name, data);
    if (elementTypeOf(data) !== type) {
      throw badArgument(`the data of ${this.name}`, `${type} (${ELEMENTS[type].array.name})`, data);
    }
    return { data: data as TypedArray };
  }

  #view(store: Store, shape: Numbers, stride: Numbers, offset: number): View {
    if (shape.length !== this.rank) {
      const declared = show(this.declaration.extents.slice(0, this.rank));
      throw new AmbrotypeError('argument', `${this.name} must have the dimensions ${declared}, but has ${show(shape)}`);
    }
    return new View(this.heap, this.name, store, shape, stride, offset);
  }

  #strided({ data, shape, stride, offset = 0 }: Fields): View {
    const store = this.#store(data);
    const extents = checkShape(this.name, shape);
    const strides = Array.isArray(stride) ? Array.from(stride as unknown[]) : undefined;
    if (strides?.length !== extents.length || !strides.every(Number.isSafeInteger)) {
      throw badArgument(`the stride of ${this.name}`, `a list of ${extents.length} integers`, stride);
    }
    if (!Number.isSafeInteger(offset)) throw badArgument(`the offset of ${this.name}`, 'an integer', offset);
    return this.#view(store, extents, strides as Numbers, offset as number);
  }

  #interleaved(store: Store, [width, height, channels]: Numbers, rowStride: number): View {
    if (this.rank === CHANNEL && channels === 1) return this.#view(store, [width, height], [1, rowStride], 0);
    return this.#view(store, [width, height, channels], [channels, rowStride, 1], 0);
  }

  #image(data: unknown, size: Fields): View {
    const store = this.#store(data);
    const { length } = store.data;
    const shape = checkShape(this.name, [size.width, size.height, size.channels ?? 1]);
    const [width, height] = shape;
    const pixels = width * height;
    if (size.channels === undefined) {
      // An image of no pixels has as many channels as the program wants.
      const declared = this.rank > CHANNEL ? (this.declaration.fixed[CHANNEL] ?? 4) : 1;
      shape[CHANNEL] = pixels > 0 ? Math.max(Math.floor(length / pixels), 1) : declared;
    }
    if (length !== pixels * shape[CHANNEL]) {
      const needs = size.channels === undefined ? `a multiple of ${pixels}` : pixels * shape[CHANNEL];
      const image = `${this.name} is ${width} x ${height} and needs ${needs} elements`;
      throw new AmbrotypeError('argument', `${image}, but ${describeLength(store)}`);
    }
    return this.#interleaved(store, shape, width * shape[CHANNEL]);
  }

  #mat(mat: Mat): View {
    const store = new MatStore(this.name, mat);
    this.#store(store.data);
    return this.#interleaved(store, store.shape, store.rowStride);
  }

  #stack(values: readonly unknown[]): Supplied {
    const { heap, declaration, name, rank } = this;
    if (rank === 0 || typeof values[0] === 'number') {
      throw badArgument(name, `a buffer over ${declaration.type} (${ELEMENTS[declaration.type].array.name})`, values);
    }
    const layers = Array.from(values, (value, index) =>
      new Reader(heap, declaration, `${name}[${index}]`, rank - 1).read(value),
    );
    const shape = layers.at(0)?.shape ?? declaration.fixed.slice(0, rank - 1).map((extent) => extent ?? 0);
    const odd = layers.findIndex((layer) => !areEqual(layer.shape, shape));
    if (odd >= 0)
      throw badArgument(`the shape of ${name}[${odd}]`, `${show(shape)}, like the first layer's`, layers[odd].shape);
    return { shape: [...shape, layers.length], views: layers.flatMap((layer) => layer.views), isStack: true };
  }
}

/** Gives a function that checks an argument for this declaration. */
export function bufferReader(heap: Heap, declaration: BufferDeclaration): (value: unknown) => Supplied {
  const reader = new Reader(heap, declaration, `'${declaration.name}'`, declaration.extents.length);
  return (value) => reader.read(value);
}
