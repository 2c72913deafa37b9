import { HighlightStyle, StreamLanguage, syntaxHighlighting } from '@codemirror/language';
import { tags } from '@lezer/highlight';
import { DIRECTIVES, FUNCTIONS, KEYWORDS, TYPES } from './vocabulary.js';

function kindOf(word: string, isCalled: boolean): string | null {
  if (KEYWORDS.includes(word)) return 'keyword';
  if (TYPES.includes(word)) return 'typeName';
  return isCalled && (FUNCTIONS.includes(word) || Object.hasOwn(DIRECTIVES, word)) ? 'propertyName' : null;
}

const language = StreamLanguage.define({
  languageData: { commentTokens: { line: '//' } },
  startState: () => ({ isInComment: false }),
  token(stream, state) {
    if (state.isInComment || stream.match('/*')) {
      state.isInComment = !stream.match(/^.*?\*\//);
      if (state.isInComment) stream.skipToEnd();
      return 'comment';
    }
    if (stream.match(/^\/\/.*/)) return 'comment';
    if (stream.match(/^"[^"]*"?/)) return 'string';
    if (stream.match('..')) return null;
    if (stream.match(/^(0x[\da-f]+|\d*\.?\d+(e[-+]?\d+)?)/i)) return 'number';
    if (stream.match(/^\w+/)) return kindOf(stream.current(), stream.peek() === '(');
    stream.next();
    return null;
  },
});

const style = HighlightStyle.define([
  { tag: tags.keyword, class: 'code-keyword' },
  { tag: tags.typeName, class: 'code-type' },
  { tag: tags.propertyName, class: 'code-function' },
  { tag: [tags.number, tags.string], class: 'code-literal' },
  { tag: tags.comment, class: 'code-comment' },
]);

export const highlighting = [language, syntaxHighlighting(style)];
