export const PATHS = ['String', 'URL'];

/** Unlike `instanceof`, this works across frames and in a host that lacks the class. */
export function isOneOf(classes: readonly string[], value: unknown): boolean {
  return classes.includes(Object.prototype.toString.call(value).slice('[object '.length, -1));
}
