// Copies the numbers of src/abi.h into the wrapper's sources.

import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { root } from './shell.mjs';

/** Leaves the file alone if it is up to date, so that the wrapper does not look stale. */
export function generateAbi() {
  const header = readFileSync(path.join(root, 'src/abi.h'), 'utf8');
  const numbers = [...header.matchAll(/^ +(?:AMBRO_)?(\w+) = (-?\d+),/gm)];
  const lines = numbers.map(([, name, value]) => `export const ${name} = ${value};\n`);
  const text = `// The build makes this file from src/abi.h.\n\n${lines.join('')}`;
  const target = path.join(root, 'js/compiler/abi.ts');
  if (!existsSync(target) || readFileSync(target, 'utf8') !== text) writeFileSync(target, text);
}
