// Cuts program text into tokens. A line end that closes a statement becomes a `;`.

import { Refusal } from './refusal.mjs';

const words = (text) => text.split(' ');

export const COMPARISONS = words('== != < <= > >=');
export const ASSIGNMENTS = words('= += -= *= /=');
/** Binary operators, loosest first. */
export const PRECEDENCE = [
  ['||'],
  ['&&'],
  COMPARISONS,
  ['|'],
  ['^'],
  ['&'],
  ['<<', '>>'],
  ['+', '-'],
  words('* / div %'),
];

const RESERVED = new Set(
  words('input output param const let def import for in if else div require schedule true false'),
);
const CONTINUES_A_LINE = new Set([...PRECEDENCE.flat(), ...words('. ? : else')]);
const LEAVES_A_LINE_OPEN = new Set([...CONTINUES_A_LINE, ...ASSIGNMENTS, ',']);

const PATTERNS = {
  newline: /\n/,
  blank: /[^\S\n]+|\/\/.*|\/\*[^]*?\*\//,
  number: /0[xX][\da-fA-F]+|(?:\d*\.\d+|\d+)(?:[eE][-+]?\d+)?/,
  name: /[A-Za-z_]\w*/,
  string: /"[^"\n]*"/,
  symbol: /\.\.=?|<<|>>|&&|\|\||[-+*/=!<>]=|[-+*/%&|^~!<>=?:;,.()[\]{}]/,
  stray: /[^]/,
};
const KINDS = Object.keys(PATTERNS);
const TOKEN = new RegExp(KINDS.map((kind) => `(${PATTERNS[kind].source})`).join('|'), 'g');

export function tokenize(source) {
  const tokens = [];
  const openBrackets = ['{'];
  let line = 1;
  let mayEndStatement = false;

  for (const match of source.matchAll(TOKEN)) {
    const text = match[0];
    const kind = KINDS[match.indexOf(text, 1) - 1];
    if (kind === 'stray') throw new Refusal('syntax', `stray character ${text}`, line);
    if (kind === 'blank') {
      if (text.startsWith('/*')) line += text.split('\n').length - 1;
      continue;
    }
    if (kind === 'newline') {
      mayEndStatement = openBrackets.at(-1) === '{' && !LEAVES_A_LINE_OPEN.has(tokens.at(-1)?.text);
      line++;
      continue;
    }
    if (mayEndStatement && !CONTINUES_A_LINE.has(text)) tokens.push({ kind: 'symbol', text: ';', line });
    mayEndStatement = false;
    tokens.push({ kind: RESERVED.has(text) ? 'symbol' : kind, text, line });
    if ('([{'.includes(text)) openBrackets.push(text);
    if (')]}'.includes(text)) openBrackets.pop();
  }
  return [...tokens, { kind: 'end', text: 'the end', line }];
}
