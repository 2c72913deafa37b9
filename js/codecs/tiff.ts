// Reads the directories of tagged fields that TIFF files and EXIF consist of. ExifReader tells what a field means,
// but follows no chain of pages, and does not give a field's bytes, which are needed to write it again.

import { hasText, viewOf } from './bytes.js';

export interface Field {
  readonly type: number;
  readonly bytes: Uint8Array;
  readonly isLittleEndian: boolean;
}

/** The bytes of one number, and the numbers in one value. */
interface Layout {
  readonly size: number;
  readonly parts: number;
}

/** By tag. */
export type Fields = Map<number, Field>;

/** What comes before EXIF's TIFF header in a JPEG, and at times in other files. */
export const EXIF_PREFIX = 'Exif\0\0';
export const JPEG_XMP_PREFIX = 'http://ns.adobe.com/xap/1.0/\0';
/** The tags under which a TIFF holds whole blocks. */
export const TIFF_BLOCKS = { xmp: 700, iptc: 33723, profile: 34675 };
export const MAGIC = 42;
const BIG_MAGIC = 43;
export const TYPE = { byte: 1, short: 3, long: 4, rational: 5, undefined: 7 };
const UTF8 = 129;
/** By type. */
const LAYOUTS = new Map<number, Layout>([
  ...[1, 2, 6, 7, UTF8].map((type) => [type, { size: 1, parts: 1 }] as const),
  ...[3, 8].map((type) => [type, { size: 2, parts: 1 }] as const),
  ...[4, 9, 11, 13].map((type) => [type, { size: 4, parts: 1 }] as const),
  ...[5, 10].map((type) => [type, { size: 4, parts: 2 }] as const),
  ...[12, 16, 18].map((type) => [type, { size: 8, parts: 1 }] as const),
]);
const MOST_VALUES = 64;

export function layoutOf(type: number): Layout {
  return LAYOUTS.get(type) ?? { size: 0, parts: 0 };
}

function integerAt(bytes: Uint8Array, at: number, size: number, isLittleEndian: boolean): number {
  const view = viewOf(bytes);
  if (size === 1) return view.getUint8(at);
  if (size === 2) return view.getUint16(at, isLittleEndian);
  if (size === 4) return view.getUint32(at, isLittleEndian);
  return Number(view.getBigUint64(at, isLittleEndian));
}

/** The first values of a field of unsigned integers or fractions. */
export function valuesOf(field: Field | undefined): number[] {
  if (!field) return [];
  const { size, parts } = layoutOf(field.type);
  const part = (index: number): number => integerAt(field.bytes, index * size, size, field.isLittleEndian);
  const length = Math.min(field.bytes.length / (size * parts), MOST_VALUES);
  return Array.from({ length }, (_, index) => (parts === 1 ? part(index) : part(2 * index) / part(2 * index + 1)));
}

/** It throws a `RangeError` for bytes that are no TIFF. */
export class Tiff {
  readonly isLittleEndian: boolean;
  /** Where the first directory is. */
  readonly start: number;
  /** 4, or 8 in a BigTIFF. A value up to this long lies in its entry, and a longer one elsewhere. */
  readonly #wordBytes: number;
  /** Directories that overlap could take quadratic time. */
  #entriesLeft: number;

  constructor(private readonly bytes: Uint8Array) {
    this.isLittleEndian = hasText(bytes, 0, 'II');
    const magic = this.#integer(2, 2);
    this.#wordBytes = magic === BIG_MAGIC ? 8 : 4;
    this.start = this.#word(this.#wordBytes);
    this.#entriesLeft = bytes.length;
    if (![MAGIC, BIG_MAGIC].includes(magic) || this.start >= bytes.length) throw new RangeError('this is no TIFF');
  }

  /** `next` is where the next directory is, or 0. What lies past the end, as some cameras leave it, is passed over. */
  directoryAt(start: number): { fields: Fields; next: number } {
    const { length } = this.bytes;
    const word = this.#wordBytes;
    const countBytes = word === 8 ? 8 : 2;
    const entryBytes = 4 + 2 * word;
    const first = start + countBytes;
    const end = first + entryBytes * (first <= length ? this.#integer(start, countBytes) : 0);
    const fields: Fields = new Map();
    for (let entry = first; entry + entryBytes <= Math.min(end, length); entry += entryBytes) {
      if (--this.#entriesLeft < 0) throw new RangeError('the directories overlap');
      const field = this.#fieldAt(entry);
      if (field) fields.set(this.#integer(entry, 2), field);
    }
    return { fields, next: end + word <= length ? this.#word(end) : 0 };
  }

  #fieldAt(entry: number): Field | undefined {
    const type = this.#integer(entry + 2, 2);
    const { size, parts } = layoutOf(type);
    const length = size * parts * this.#word(entry + 4);
    const inline = entry + 4 + this.#wordBytes;
    const at = length <= this.#wordBytes ? inline : this.#word(inline);
    if (length === 0 || at + length > this.bytes.length) return undefined;
    return { type, bytes: this.bytes.subarray(at, at + length), isLittleEndian: this.isLittleEndian };
  }

  #word(at: number): number {
    return this.#integer(at, this.#wordBytes);
  }

  #integer(at: number, size: number): number {
    return integerAt(this.bytes, at, size, this.isLittleEndian);
  }
}
