// sharp's raw output, which holds elements of any type in a Buffer of bytes.

import { badArgument } from '../errors.js';
import { type Fields, isObject } from '../options.js';
import { ELEMENTS, type ElementType, checkUndisguised, elementTypeOf } from './element-types.js';

const TYPE_BY_DEPTH = new Map<unknown, ElementType>([
  ['uchar', 'u8'],
  ['char', 'i8'],
  ['ushort', 'u16'],
  ['short', 'i16'],
  ['uint', 'u32'],
  ['int', 'i32'],
  ['float', 'f32'],
  ['double', 'f64'],
]);

/** A buffer's `data`. Bytes that come with an `info.depth` are seen as that type, in the same memory. */
export function elementsOf(name: string, { data, info }: Fields): unknown {
  checkUndisguised(name, data);
  if (!isObject(info) || info.depth === undefined || elementTypeOf(data) !== 'u8') return data;
  const type = TYPE_BY_DEPTH.get(info.depth);
  if (!type) throw badArgument(`the depth of ${name}`, `one of ${[...TYPE_BY_DEPTH.keys()].join(', ')}`, info.depth);
  const { buffer, byteOffset, byteLength } = data as Uint8Array;
  // An empty array may be a detached one, over which no view can be made.
  if (type === 'u8' || byteLength === 0) return data;
  const { array, bytes } = ELEMENTS[type];
  for (const [field, value] of Object.entries({ byteOffset, byteLength })) {
    if (value % bytes !== 0) throw badArgument(`the ${field} of ${name}`, `a multiple of ${bytes} for ${type}`, value);
  }
  return new array(buffer, byteOffset, byteLength / bytes);
}
