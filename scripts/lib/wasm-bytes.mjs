// The pieces of wasm's binary format that the build writes by itself.

const CUSTOM_SECTION = 0;

/**
 * @param {number} number
 * @returns {Uint8Array}
 */
export function leb128(number) {
  const digits = [];
  let rest = number;
  for (; rest >= 0x80; rest >>= 7) digits.push(0x80 | (rest & 0x7f));
  return Uint8Array.of(...digits, rest);
}

/**
 * @param {Uint8Array[]} parts
 * @returns {Buffer} their bytes, after the count of them
 */
export function withLength(...parts) {
  const bytes = Buffer.concat(parts);
  return Buffer.concat([leb128(bytes.length), bytes]);
}

/**
 * @param {string} name
 * @param {Uint8Array[]} parts
 * @returns {Buffer}
 */
export function customSection(name, ...parts) {
  return Buffer.concat([Uint8Array.of(CUSTOM_SECTION), withLength(withLength(Buffer.from(name)), ...parts)]);
}
