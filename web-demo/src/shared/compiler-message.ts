// The parts of one of the compiler's messages.

import { element } from './dom.js';

export interface MessageParts {
  readonly headline: string;
  /** The line of source, with carets beneath it. */
  readonly excerpt: string;
  readonly carets: number;
  readonly mend: string;
}

export function partsOf(message: string): MessageParts {
  const match = /^(.*)\n( +\d+ \| .*\n +\| +(\^+)) ?([^]*)/.exec(message);
  if (!match) return { headline: message, excerpt: '', carets: 1, mend: '' };
  const [, headline, excerpt, carets, mend] = match;
  return { headline, excerpt, carets: carets.length, mend };
}

/** Words wrap, but an excerpt must stay above its carets. */
export function layOut(message: string): HTMLElement[] {
  const { headline, excerpt, mend } = partsOf(message);
  const parts = [element('p', {}, headline), element('pre', {}, excerpt), element('p', { class: 'mend' }, mend)];
  return parts.filter(({ textContent }) => textContent !== '');
}
