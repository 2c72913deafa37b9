// For dist/variants/embedded, whose scripts hold the package's other files as text.

import { isNode } from '../thread-host.js';

export function fromBase64(text: string): Uint8Array {
  if (isNode) return Buffer.from(text, 'base64');
  const letters = atob(text);
  const bytes = new Uint8Array(letters.length);
  for (let at = 0; at < bytes.length; at++) bytes[at] = letters.charCodeAt(at);
  return bytes;
}

/** Node starts no worker from a Blob, and a browser shares no memory with one from a `data:` URL. */
export function scriptUrl(script: string): URL {
  if (isNode) return new URL(`data:text/javascript,${encodeURIComponent(script)}`);
  return new URL(URL.createObjectURL(new Blob([script], { type: 'text/javascript' })));
}

declare const __webpack_require__: unknown;

/**
 * From where to look for other packages. A CommonJS bundle has no `import.meta`. webpack fixes that at a path on the
 * machine that builds, and Turbopack makes up a `__filename`.
 */
export function bundleLocation(): string {
  if (typeof __webpack_require__ === 'function' && typeof __filename === 'string') return __filename;
  return import.meta.url || __filename;
}
