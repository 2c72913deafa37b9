// The text of the modules in src/stdlib, as the compiler is given it.

import { readFileSync, readdirSync } from 'node:fs';
import path from 'node:path';
import { root } from './shell.mjs';
import { customSection } from './wasm-bytes.mjs';

const FOLDER = path.join(root, 'src/stdlib');
const STRING_OR_COMMENT = /"(?:[^"\\\n]|\\.)*"|\/\/.*|\/\*[^]*?\*\//g;
const WASM_HEADER = [0x00, 0x61, 0x73, 0x6d, 1, 0, 0, 0];

/**
 * Drops comments and indentation. Lines keep their numbers, for diagnostics.
 * @param {string} name
 * @returns {string}
 */
export function readModule(name) {
  const text = readFileSync(path.join(FOLDER, `${name}.ambro`), 'utf8');
  const code = text.replace(STRING_OR_COMMENT, (match) =>
    match.startsWith('"') ? match : ` ${match.replace(/[^\n]/g, '')}`,
  );
  return code
    .split('\n')
    .map((line) => line.trim())
    .join('\n');
}

/** @returns {[name: string, text: string][]} all but "math", which is a part of the compiler */
export function importableModules() {
  const names = readdirSync(FOLDER).flatMap((file) => /^(.*)\.ambro$/.exec(file)?.[1] ?? []);
  const importable = names.filter((name) => name !== 'math').sort();
  return importable.map((name) => [name, readModule(name)]);
}

/**
 * A wasm module with only a custom section, so that whatever bundles, serves and compresses the compiler does as much
 * for this. A script would need `import()`, which service workers lack, and which browsers never try twice.
 * @returns {Buffer}
 */
export function packModules() {
  const section = customSection('modules', Buffer.from(JSON.stringify(importableModules())));
  return Buffer.concat([Uint8Array.of(...WASM_HEADER), section]);
}
