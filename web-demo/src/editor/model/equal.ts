function isPlain(value: unknown): value is Record<string, unknown> {
  return Array.isArray(value) || (value instanceof Object && Object.getPrototypeOf(value) === Object.prototype);
}

/**
 * Compares arrays and plain objects by what they hold, and anything else by identity. A field that is `undefined`
 * counts as missing. Blobs are passed over: each has an id beside it.
 */
export function isEqual(first: unknown, second: unknown): boolean {
  if (first === second || (first instanceof Blob && second instanceof Blob)) return true;
  if (Array.isArray(first) && Array.isArray(second)) {
    return first.length === second.length && first.every((item, index) => isEqual(item, second[index]));
  }
  if (!isPlain(first) || !isPlain(second)) return false;
  return Object.keys({ ...first, ...second }).every((key) => isEqual(first[key], second[key]));
}

export function startsWith<Item>(list: readonly Item[], start: readonly Item[]): boolean {
  return isEqual(list.slice(0, start.length), start);
}
