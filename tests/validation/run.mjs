// Has Binaryen validate every module in a folder.
// usage: node run.mjs FOLDER

import { copyFileSync, readFileSync, readdirSync } from 'node:fs';
import path from 'node:path';
import { isValid } from './validate.mjs';

const [folder] = process.argv.slice(2);
const names = readdirSync(folder).filter((name) => name.endsWith('.wasm'));
const invalid = names.filter((name) => !isValid(readFileSync(path.join(folder, name))));
for (const name of invalid) {
  const kept = path.join(folder, '..', `invalid-${name}`);
  copyFileSync(path.join(folder, name), kept);
  console.log(`invalid: ${kept}`);
}
console.log(`${names.length - invalid.length} of ${names.length} modules are valid`);
process.exitCode = names.length > 0 && invalid.length === 0 ? 0 : 1;
