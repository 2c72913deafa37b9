// The TextMate grammar, as VS Code's own tokenizer reads it.

import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';

const require = createRequire(import.meta.url);
const { Registry } = require('vscode-textmate');
const oniguruma = require('vscode-oniguruma');

await oniguruma.loadWASM(readFileSync(require.resolve('vscode-oniguruma/release/onig.wasm')));
const grammar = await new Registry({
  onigLib: Promise.resolve(oniguruma),
  loadGrammar: async () => require('ambrotype/grammar.json'),
}).loadGrammar('source.ambrotype');

/** Each token that has a scope, with the first part of that. */
function tokensOf(text) {
  let state = null;
  return text.split('\n').flatMap((line) => {
    const { tokens, ruleStack } = grammar.tokenizeLine(line, state);
    state = ruleStack;
    const scoped = tokens.filter(({ scopes }) => scopes.length > 1);
    return scoped.map(
      ({ startIndex, endIndex, scopes }) => `${line.slice(startIndex, endIndex)} ${scopes[1].split('.')[0]}`,
    );
  });
}

test.each([
  ['input src: u8[w]', ['input storage', 'src variable', ': keyword', 'u8 storage', 'w variable']],
  [
    '0..=4 1.5e-3 .5 0xFF',
    ['0 constant', '..= keyword', '4 constant', '1.5e-3 constant', '.5 constant', '0xFF constant'],
  ],
  ['out2(x1) / 2 // if', ['out2 entity', 'x1 variable', '/ keyword', '2 constant', '// if comment']],
  [
    '/* if\nif */ import "a//b"',
    ['/* comment', ' if comment', 'if  comment', '*/ comment', 'import keyword', '"a//b" string'],
  ],
  ['n while more', ['n variable', 'while keyword', 'more variable']],
  ['= while + 1', ['= keyword', 'while variable', '+ keyword', '1 constant']],
])('%j', (text, tokens) => {
  expect(tokensOf(text)).toEqual(tokens);
});

test('each reserved word stands out', () => {
  const manual = readFileSync(new URL('../../docs/language.md', import.meta.url), 'utf8');
  const words = /Reserved:\s+`([^`]+)`/.exec(manual)[1];
  const tokens = tokensOf(words);
  expect(tokens).toHaveLength(words.split(' ').length);
  expect(tokens.filter((token) => token.endsWith('variable'))).toEqual([]);
});
