// Reads an OpenCV.js matrix without depending on that package.

import { AmbrotypeError } from '../errors.js';
import { ELEMENTS, type ElementType, type Store, type TypedArray } from './element-types.js';

/** The part of `cv.Mat` that is used. */
export interface Mat {
  readonly rows: number;
  readonly cols: number;
  readonly step: readonly number[];
  readonly data: Uint8Array;
  channels(): number;
  depth(): number;
}

const TYPE_BY_DEPTH: readonly ElementType[] = ['u8', 'i8', 'u16', 'i16', 'i32', 'f32', 'f64'];

/** Looks only at methods, because the properties of a deleted matrix throw. */
export function isMat(value: object): value is Mat {
  const { channels, depth } = value as Partial<Mat>;
  return typeof channels === 'function' && typeof depth === 'function';
}

/** OpenCV's memory can grow too, so the array is made anew at each use. */
export class MatStore implements Store {
  readonly #name: string;
  readonly #mat: Mat;
  readonly #type: ElementType;
  readonly rowStride: number;

  constructor(name: string, mat: Mat) {
    this.#name = name;
    this.#mat = mat;
    this.#checkAlive();
    const type = TYPE_BY_DEPTH.at(mat.depth());
    if (!type || mat.step.length > 2) {
      throw new AmbrotypeError(
        'argument',
        `${name} must be a two-dimensional cv.Mat with a depth from CV_8U to CV_64F`,
      );
    }
    this.#type = type;
    this.rowStride = (mat.step.at(0) ?? 0) / ELEMENTS[type].bytes;
  }

  #checkAlive(): void {
    const { isDeleted } = this.#mat as { isDeleted?: (this: Mat) => boolean };
    if (isDeleted?.call(this.#mat))
      throw new AmbrotypeError('argument', `${this.#name} is a cv.Mat that has been deleted`);
  }

  /** The `data` of a region of interest starts at the right place, but is too short to reach its last rows. */
  get data(): TypedArray {
    this.#checkAlive();
    const { rows, cols, data } = this.#mat;
    const length = rows * cols > 0 ? (rows - 1) * this.rowStride + cols * this.#mat.channels() : 0;
    return new ELEMENTS[this.#type].array(data.buffer, data.byteOffset, length);
  }
}
