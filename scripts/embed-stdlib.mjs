// Writes a C header that holds the text of standard modules: "math" for the compiler, or the others for native tests.
// usage: node embed-stdlib.mjs math|importable HEADER

import { mkdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { importableModules, readModule } from './lib/stdlib.mjs';

/**
 * @param {string} name
 * @param {string} text
 * @returns {string}
 */
function declareText(name, text) {
  const characters = [...Buffer.from(text), 0].map((byte) => (byte < 128 ? byte : `'\\x${byte.toString(16)}'`));
  return `static const char stdlib_${name}[] = {${characters.join(', ')}};\n`;
}

/**
 * With a table of its top-level statements, each of which has those that it names as a string of their places, from 1.
 * @returns {string}
 */
function declareMath() {
  const text = readModule('math');
  const heads = [...text.matchAll(/^(?:def|const) (\w+)/gm)];
  const entries = heads.map(({ index: start }, place) => {
    const end = heads[place + 1]?.index ?? text.length;
    const words = new Set(text.slice(start, end).match(/\w+/g));
    const uses = heads.flatMap(([, name], other) => (other !== place && words.has(name) ? other + 1 : []));
    return `{${start}, ${end}, "${uses.map((use) => `\\x${use.toString(16)}`).join('')}"}`;
  });
  const type = 'typedef struct { unsigned short start, end; const char *uses; } MathStatement;';
  return `${declareText('math', text)}${type}\nstatic const MathStatement math_statements[] = {${entries.join(', ')}};\n`;
}

/** @returns {string} */
function declareImportable() {
  const modules = importableModules();
  const texts = modules.map(([name, text]) => declareText(name, text)).join('');
  const entries = modules.map(([name]) => `{"${name}", stdlib_${name}, sizeof stdlib_${name} - 1}`);
  return `#include "ambrotype.h"\n${texts}static const AmbroModule stdlib_modules[] = {${entries.join(', ')}};\n`;
}

const [part, header] = process.argv.slice(2);
const declarations = part === 'math' ? declareMath() : declareImportable();
mkdirSync(path.dirname(header), { recursive: true });
writeFileSync(header, `// Generated from src/stdlib.\n#pragma once\n${declarations}`);
