// The language's types. An i64 or u64 is held as a BigInt, a bool as a boolean, and the rest as Numbers.

export const ARRAYS = {
  u8: Uint8Array,
  i8: Int8Array,
  u16: Uint16Array,
  i16: Int16Array,
  u32: Uint32Array,
  i32: Int32Array,
  u64: BigUint64Array,
  i64: BigInt64Array,
  f32: Float32Array,
  f64: Float64Array,
};

const WIDER = { i32: ['i64', 'f32', 'f64'], u32: ['i64', 'u64', 'f64'], f32: ['f64'] };

export const bitsOf = (type) => ARRAYS[type].BYTES_PER_ELEMENT * 8;
export const isFloat = (type) => type === 'f32' || type === 'f64';
export const isInteger = (type) => type !== 'bool' && !isFloat(type);
export const isBig = (type) => type === 'i64' || type === 'u64';
export const convertsTo = (from, to) => from === to || (WIDER[from]?.includes(to) ?? false);

/** What an element of this type reads as. */
export const valueType = (type) => (type !== 'bool' && bitsOf(type) < 32 ? 'i32' : type);

function findLimits(type) {
  if (isFloat(type)) return [-Infinity, Infinity];
  const count = 1n << BigInt(bitsOf(type));
  const lowest = type.startsWith('u') ? 0n : -count / 2n;
  return [lowest, lowest + count - 1n].map(isBig(type) ? BigInt : Number);
}

/** The lowest and highest value of each number type. */
export const LIMITS = Object.fromEntries(Object.keys(ARRAYS).map((type) => [type, findLimits(type)]));
