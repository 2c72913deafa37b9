// Writes the C header that holds the standard modules' text.
// usage: node embed-stdlib.mjs HEADER MODULE.ambro...

import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';

const STRING_OR_COMMENT = /"(?:[^"\\\n]|\\.)*"|\/\/.*|\/\*[^]*?\*\//g;

/**
 * Drops comments and indentation. Lines keep their numbers, for diagnostics.
 * @param {string} text
 * @returns {string}
 */
function strip(text) {
  const code = text.replace(STRING_OR_COMMENT, (match) =>
    match.startsWith('"') ? match : ` ${match.replace(/[^\n]/g, '')}`,
  );
  return code
    .split('\n')
    .map((line) => line.trim())
    .join('\n');
}

/**
 * @param {string} file
 * @returns {string}
 */
function declare(file) {
  const bytes = [...Buffer.from(strip(readFileSync(file, 'utf8'))), 0];
  const characters = bytes.map((byte) => (byte < 128 ? byte : `'\\x${byte.toString(16)}'`));
  return `static const char stdlib_${path.basename(file, '.ambro')}[] = {${characters.join(', ')}};\n`;
}

const [header, ...modules] = process.argv.slice(2);
mkdirSync(path.dirname(header), { recursive: true });
const entries = modules.map((file) => path.basename(file, '.ambro')).map((name) => `{"${name}", stdlib_${name}}`);
const table = `static const struct { const char *name, *text; } stdlib_modules[] = {${entries.join(', ')}};\n`;
writeFileSync(header, `// Generated from src/stdlib.\n#pragma once\n${modules.map(declare).join('')}${table}`);
