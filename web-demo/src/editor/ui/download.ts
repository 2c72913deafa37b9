import { element } from '../../shared/dom.js';

/** A browser may read the blob some time after the click. */
const LINK_LIFE_MS = 60_000;

export function download(blob: Blob, name: string): void {
  const href = URL.createObjectURL(blob);
  element('a', { href, download: name }).click();
  setTimeout(() => {
    URL.revokeObjectURL(href);
  }, LINK_LIFE_MS);
}
