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

/** @returns {string} */
function declareImportable() {
  const modules = importableModules();
  const texts = modules.map(([name, text]) => declareText(name, text)).join('');
  const entries = modules.map(([name]) => `{"${name}", stdlib_${name}, sizeof stdlib_${name} - 1}`);
  return `#include "ambrotype.h"\n${texts}static const AmbroModule stdlib_modules[] = {${entries.join(', ')}};\n`;
}

const [part, header] = process.argv.slice(2);
const declarations = part === 'math' ? declareText('math', readModule('math')) : declareImportable();
mkdirSync(path.dirname(header), { recursive: true });
writeFileSync(header, `// Generated from src/stdlib.\n#pragma once\n${declarations}`);
