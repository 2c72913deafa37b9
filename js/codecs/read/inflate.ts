import { allJoined, joined } from '../bytes.js';

/** Gives whether the data was whole, and `use` wanted all of it. */
async function inflate(
  bytes: Uint8Array,
  format: CompressionFormat,
  use: (part: Uint8Array) => boolean,
): Promise<boolean> {
  const reader = new Blob([joined(bytes)]).stream().pipeThrough(new DecompressionStream(format)).getReader();
  try {
    for (let next = await reader.read(); !next.done; next = await reader.read()) {
      if (use(next.value)) continue;
      await reader.cancel();
      return false;
    }
    return true;
  } catch {
    return false;
  }
}

/** Gives nothing if the data is damaged, or holds over `mostBytes`. */
export async function inflated(
  bytes: Uint8Array,
  format: CompressionFormat,
  mostBytes: number,
): Promise<Uint8Array | undefined> {
  const parts: Uint8Array[] = [];
  let length = 0;
  const isWhole = await inflate(bytes, format, (part) => {
    parts.push(part);
    length += part.length;
    return length <= mostBytes;
  });
  return isWhole ? allJoined(parts) : undefined;
}

/** Whether the data ends too soon, or is damaged, before it has given `enough` bytes. No more are inflated. */
export async function isCutShort(bytes: Uint8Array, enough: number): Promise<boolean> {
  let length = 0;
  const isWhole = await inflate(bytes, 'deflate', (part) => (length += part.length) < enough);
  return !isWhole && length < enough;
}
