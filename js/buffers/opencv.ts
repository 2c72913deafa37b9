// Reads an OpenCV.js matrix without depending on that package.

import { AmbrotypeError } from '../errors.js';
import { type Fields, isIntegerIn } from '../options.js';
import { ELEMENTS, type ElementType, type Store, type TypedArray, checkUndisguised } from './element-types.js';
import { MAX_EXTENT, type Numbers } from './geometry.js';
import { checkShape } from './view.js';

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
  readonly shape: Numbers;
  readonly rowStride: number;

  constructor(name: string, mat: Mat) {
    this.#name = name;
    this.#mat = mat;
    this.#checkAlive();
    const { depth: getDepth, channels: getChannels, step } = mat as unknown as Fields;
    const [depth, channels] = [getDepth, getChannels].map((get): unknown => typeof get === 'function' && get.call(mat));
    const rowBytes: unknown = Array.isArray(step) && step.length <= 2 && (step[0] ?? 0);
    if (!isIntegerIn(depth, 0, TYPE_BY_DEPTH.length - 1) || !isIntegerIn(rowBytes, 0, MAX_EXTENT)) {
      throw this.#fault('must be a two-dimensional cv.Mat with a depth from CV_8U to CV_64F');
    }
    this.#type = TYPE_BY_DEPTH[depth];
    this.shape = checkShape(name, [mat.cols, mat.rows, channels]);
    this.rowStride = rowBytes / ELEMENTS[this.#type].bytes;
    if (!Number.isInteger(this.rowStride)) throw this.#fault('has a step that is no whole number of elements');
  }

  #fault(what: string): AmbrotypeError {
    return new AmbrotypeError('argument', `${this.#name} ${what}`);
  }

  #checkAlive(): void {
    const { isDeleted } = this.#mat as { isDeleted?: unknown };
    if (typeof isDeleted === 'function' && isDeleted.call(this.#mat))
      throw this.#fault('is a cv.Mat that has been deleted');
  }

  /** The `data` of a region of interest starts at the right place, but is too short to reach its last rows. */
  get data(): TypedArray {
    this.#checkAlive();
    const [cols, rows, channels] = this.shape;
    const { data } = this.#mat;
    const length = rows * cols > 0 ? (rows - 1) * this.rowStride + cols * channels : 0;
    checkUndisguised(this.#name, data);
    try {
      // An array whose memory has shrunk away is empty, and says that it starts at 0.
      const isThere = ArrayBuffer.isView(data) && (data.byteLength > 0 || length === 0);
      if (isThere && this.#mat.rows === rows && this.#mat.cols === cols) {
        return new ELEMENTS[this.#type].array(data.buffer, data.byteOffset, length);
      }
    } catch {
      // The memory is detached, too short or misaligned.
    }
    throw this.#fault(`is a cv.Mat whose data does not hold its ${cols} x ${rows} pixels`);
  }
}
