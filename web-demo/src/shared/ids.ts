/** `crypto.randomUUID` is missing where the site is served without HTTPS. */
export function newId(): string {
  return [...crypto.getRandomValues(new BigUint64Array(2))].map((part) => part.toString(36)).join('-');
}
