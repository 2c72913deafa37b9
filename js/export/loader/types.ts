// The types that all exports share. What is emitted for this file goes into each one's declarations, so it
// imports nothing.

type Numbers = readonly number[];

interface ImageSize {
  readonly width: number;
  readonly height: number;
  readonly channels?: number;
}

/** The part of OpenCV.js's `cv.Mat` that is used. */
interface Mat {
  readonly rows: number;
  readonly cols: number;
  readonly step: Numbers;
  readonly data: Uint8Array;
  channels(): number;
  depth(): number;
}

/** Element `(x, y, ...)` is `data[offset + x * stride[0] + y * stride[1] + ...]`. */
export interface View<Data> {
  readonly data: Data;
  readonly shape: Numbers;
  readonly stride: Numbers;
  readonly offset?: number;
}

export type FlatArgument<Data> = Data | View<Data> | readonly FlatArgument<Data>[];

/** An array of buffers is a stack, with one more dimension. */
export type BufferArgument<Data> =
  | View<Data>
  | (ImageSize & { readonly data: Data })
  | { readonly data: Data | Uint8Array; readonly info: ImageSize & { readonly depth?: string } }
  | Mat
  | readonly (Data | BufferArgument<Data>)[];

type ImageDataLike = typeof globalThis extends { ImageData: { prototype: infer Real } }
  ? Real
  : { readonly data: Uint8ClampedArray; readonly width: number; readonly height: number };

type Dimension = number | 'x' | 'y' | 'c';

export interface Result<Data extends ArrayLike<number | bigint>> extends Required<View<Data>>, Required<ImageSize> {
  readonly type: string;
  get(...coordinates: number[]): Data[number];
  crop(rectangle: { left: number; top: number; width: number; height: number }): Result<Data>;
  crop(left: number, top: number, width: number, height: number): Result<Data>;
  flip(dimension?: Dimension): Result<Data>;
  transpose(first?: Dimension, second?: Dimension): Result<Data>;
  toImageData(): ImageDataLike;
}

export interface RunOptions {
  readonly signal?: AbortSignal;
  /** Called now and then with a fraction that never falls, and with 1 at the end. */
  readonly onProgress?: (fraction: number) => void;
}

interface BufferDeclaration {
  readonly name: string;
  readonly type: string;
  readonly extents: readonly string[];
  readonly fixed: readonly (number | null)[];
}

interface ParamDeclaration {
  readonly name: string;
  readonly type: string;
  readonly default?: number | bigint | boolean;
  readonly range?: { readonly min: number | bigint; readonly max: number | bigint; readonly inclusive: boolean };
}

export interface Signature {
  readonly inputs: readonly BufferDeclaration[];
  readonly params: readonly ParamDeclaration[];
  readonly outputs: readonly BufferDeclaration[];
}

/** Every failure of the loader. It has the codes and messages of the library's class of this name. */
export declare class AmbrotypeError extends Error {
  readonly code: 'argument' | 'bounds' | 'require' | 'limit' | 'memory' | 'unsupported' | 'format' | 'io' | 'internal';
  readonly line?: number;
  readonly column?: number;
}
