// Writes the directories of a TIFF file or of EXIF, with each value's bytes as they were.

import { type Bytes, ascii, bigEndian, evenly, hasText, joined, littleEndian } from '../bytes.js';
import { type Field, MAGIC, TYPE, layoutOf } from '../tiff.js';

/** By tag. */
export type Directory = Map<number, Field | Directory>;

export const HEADER_BYTES = 8;
const ENTRY_BYTES = 12;
/** A value up to this long lies in its entry, and a longer one elsewhere. */
const INLINE_BYTES = 4;
const UTF16_MARK = 'UNICODE\0';

export function numbers(type: number, ...values: readonly number[]): Field {
  const bytes = joined(...values.map((value) => littleEndian(value, layoutOf(type).size)));
  return { type, bytes, isLittleEndian: true };
}

export function header(isLittleEndian: boolean, start = HEADER_BYTES): Bytes {
  const number = isLittleEndian ? littleEndian : bigEndian;
  return joined(ascii(isLittleEndian ? 'II' : 'MM'), number(MAGIC, 2), number(start, 4));
}

function inByteOrder(field: Field, isLittleEndian: boolean): Uint8Array {
  if (field.isLittleEndian === isLittleEndian) return field.bytes;
  const bytes = new Uint8Array(field.bytes);
  const isUtf16 = field.type === TYPE.undefined && hasText(bytes, 0, UTF16_MARK);
  const size = isUtf16 ? 2 : layoutOf(field.type).size;
  for (let at = isUtf16 ? UTF16_MARK.length : 0; size > 1 && at < bytes.length; at += size) {
    bytes.subarray(at, at + size).reverse();
  }
  return bytes;
}

/** A directory that is to lie at `start`, and after it the long values and the directories that it points to. */
export function writeDirectory(directory: Directory, isLittleEndian: boolean, start = HEADER_BYTES): Bytes {
  const number = isLittleEndian ? littleEndian : bigEndian;
  const noNextDirectory = number(0, 4);
  const entries: Uint8Array[] = [];
  const appendix: Uint8Array[] = [];
  let end = start + 2 + ENTRY_BYTES * directory.size + noNextDirectory.length;
  const append = (bytes: Uint8Array): Bytes => {
    const pointer = number(end, 4);
    const padded = evenly(bytes);
    appendix.push(padded);
    end += padded.length;
    return pointer;
  };

  for (const [tag, field] of [...directory].sort(([a], [b]) => a - b)) {
    if (field instanceof Map) {
      const pointer = append(writeDirectory(field, isLittleEndian, end));
      entries.push(joined(number(tag, 2), number(TYPE.long, 2), number(1, 4), pointer));
      continue;
    }
    const bytes = inByteOrder(field, isLittleEndian);
    const { size, parts } = layoutOf(field.type);
    const value = bytes.length > INLINE_BYTES ? append(bytes) : joined(bytes, number(0, INLINE_BYTES - bytes.length));
    entries.push(joined(number(tag, 2), number(field.type, 2), number(bytes.length / (size * parts), 4), value));
  }
  return joined(number(directory.size, 2), ...entries, noNextDirectory, ...appendix);
}
