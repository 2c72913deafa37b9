// The parts of one of the compiler's messages.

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
