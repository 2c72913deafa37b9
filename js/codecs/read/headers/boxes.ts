// The boxes that an AVIF is made of, and the items that they describe.

import { allJoined, textAt, viewOf } from '../../bytes.js';

export interface Box {
  readonly type: string;
  readonly content: Uint8Array;
  readonly isCutShort: boolean;
}

/** A version and flags, which start most boxes. */
export const VERSION_BYTES = 4;

const LONGEST_NAMES = 256;

/** Reads big-endian numbers one after another. */
export class Fields {
  #at = 0;

  constructor(private readonly content: Uint8Array) {}

  get rest(): Uint8Array {
    return this.content.subarray(this.#at);
  }

  next(bytes: number): number {
    if (this.#at + bytes > this.content.length) throw new RangeError('a box ends too soon');
    let value = 0;
    for (const end = this.#at + bytes; this.#at < end; this.#at++) value = 256 * value + this.content[this.#at];
    return value;
  }
}

export function* boxesIn(bytes: Uint8Array | undefined): Generator<Box> {
  const [TO_THE_END, LONG_SIZE] = [0, 1];
  for (let at = 0; bytes && at + 8 <= bytes.length;) {
    const short = viewOf(bytes).getUint32(at);
    const start = at + (short === LONG_SIZE ? 16 : 8);
    const size = short === LONG_SIZE ? new Fields(bytes.subarray(at + 8)).next(8) : short;
    const end = short === TO_THE_END ? bytes.length : Math.max(at + size, start);
    yield { type: textAt(bytes, at + 4, 4), content: bytes.subarray(start, end), isCutShort: end > bytes.length };
    at = end;
  }
}

export function boxIn(bytes: Uint8Array | undefined, wanted: string): Uint8Array | undefined {
  for (const { type, content } of boxesIn(bytes)) if (type === wanted) return content;
  return undefined;
}

/** The box's version, and its fields after the flags. A box that is missing counts as cut short. */
export function versioned(content: Uint8Array = new Uint8Array()): [version: number, fields: Fields, flags: number] {
  const fields = new Fields(content);
  return [fields.next(1), fields, fields.next(3)];
}

export function primaryItem(meta: Uint8Array): number {
  const [version, fields] = versioned(boxIn(meta, 'pitm'));
  return fields.next(version === 0 ? 2 : 4);
}

/** By item. For one of the type 'mime', its media type. */
export function itemTypes(meta: Uint8Array): Map<number, string> {
  const [listVersion, list] = versioned(boxIn(meta, 'iinf'));
  list.next(listVersion === 0 ? 2 : 4);
  const types = new Map<number, string>();
  for (const { content } of boxesIn(list.rest)) {
    const [version, fields] = versioned(content);
    const item = fields.next(version === 3 ? 4 : 2);
    const type = textAt(fields.rest, 2, 4);
    // After the type come the item's name and its media type, each ended by a zero.
    types.set(item, type === 'mime' ? (textAt(fields.rest, 6, LONGEST_NAMES).split('\0').at(1) ?? type) : type);
  }
  return types;
}

/** The first of the items that an item is made from. */
export function firstPartOf(meta: Uint8Array, item: number): number | undefined {
  const references = boxIn(meta, 'iref');
  const idBytes = references?.[0] ? 4 : 2;
  for (const { type, content } of boxesIn(references?.subarray(VERSION_BYTES))) {
    const fields = new Fields(content);
    if (type === 'dimg' && fields.next(idBytes) === item && fields.next(2) > 0) return fields.next(idBytes);
  }
  return undefined;
}

export function allProperties(meta: Uint8Array): Box[] {
  return [...boxesIn(boxIn(boxIn(meta, 'iprp'), 'ipco'))];
}

export function propertiesOf(meta: Uint8Array, item: number): Box[] {
  const all = allProperties(meta);
  const [version, fields, flags] = versioned(boxIn(boxIn(meta, 'iprp'), 'ipma'));
  // The top bit of each index says only whether the property is essential.
  const nextIndex = (): number => (flags & 1 ? fields.next(2) & 0x7fff : fields.next(1) & 0x7f);
  for (let entries = fields.next(4); entries > 0; entries--) {
    const id = fields.next(version === 0 ? 2 : 4);
    const indices = Array.from({ length: fields.next(1) }, nextIndex);
    if (id === item) return indices.flatMap((index) => all[index - 1] ?? []);
  }
  return [];
}

export function dataOf(file: Uint8Array, meta: Uint8Array, item: number): Uint8Array | undefined {
  const [version, fields] = versioned(boxIn(meta, 'iloc'));
  const sizes = fields.next(2);
  const [offsetBytes, lengthBytes, baseBytes, indexBytes] = [12, 8, 4, 0].map((shift) => (sizes >> shift) & 15);
  const idBytes = version < 2 ? 2 : 4;
  for (let entries = fields.next(idBytes); entries > 0 && lengthBytes > 0; entries--) {
    const id = fields.next(idBytes);
    const isInMeta = version > 0 && fields.next(2) === 1;
    fields.next(2); // Which file holds it.
    const base = fields.next(baseBytes);
    const extents = Array.from({ length: fields.next(2) }, () => {
      fields.next(version > 0 ? indexBytes : 0);
      return { start: base + fields.next(offsetBytes), length: fields.next(lengthBytes) };
    });
    if (id !== item) continue;
    const store = isInMeta ? boxIn(meta, 'idat') : file;
    if (!store || extents.reduce((sum, { length }) => sum + length, 0) > store.length) return undefined;
    return allJoined(extents.map(({ start, length }) => store.subarray(start, start + length)));
  }
  return undefined;
}
