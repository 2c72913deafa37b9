// Pieces of binary files.

export type Bytes = Uint8Array<ArrayBuffer>;

export function viewOf(bytes: Uint8Array): DataView {
  return new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
}

/** One character for each byte. */
export function textAt(bytes: Uint8Array, start: number, length: number): string {
  // Spreading takes several times as long.
  return Reflect.apply(String.fromCharCode, undefined, bytes.subarray(start, start + length)) as string;
}

/** One byte for each character. */
export function ascii(text: string): Bytes {
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  return bytes;
}

export function hasText(bytes: Uint8Array, at: number, text: string): boolean {
  return ascii(text).every((byte, index) => bytes[at + index] === byte);
}

export function joined(...parts: readonly ArrayLike<number>[]): Bytes {
  return allJoined(parts);
}

/** For a list that may be too long to spread. */
export function allJoined(parts: readonly ArrayLike<number>[]): Bytes {
  const whole = new Uint8Array(parts.reduce((total, { length }) => total + length, 0));
  let at = 0;
  for (const part of parts) {
    whole.set(part, at);
    at += part.length;
  }
  return whole;
}

export function littleEndian(value: number, size: number): Bytes {
  return Uint8Array.from({ length: size }, (_, index) => value >>> (8 * index));
}

export function bigEndian(value: number, size: number): Bytes {
  return littleEndian(value, size).reverse();
}

/** TIFF and RIFF start each part at an even offset. */
export function evenly(bytes: Uint8Array): Uint8Array {
  return bytes.length % 2 === 0 ? bytes : joined(bytes, [0]);
}
