// Comments are a sixth of the wrapper's download. Editors show those of the .d.ts files, which stay.

import { readFileSync, writeFileSync } from 'node:fs';
import { filesUnder } from './files.mjs';

/** @param {string} emitted the folder of the compiled wrapper */
export async function removeComments(emitted) {
  const { default: typescript } = await import('typescript');
  const compilerOptions = { removeComments: true, target: 'esnext', module: 'esnext' };
  for (const file of filesUnder(emitted).filter((name) => name.endsWith('.js'))) {
    const text = readFileSync(file, 'utf8');
    // Bundlers act on this one.
    if (text.includes('@vite-ignore')) continue;
    writeFileSync(file, typescript.transpileModule(text, { compilerOptions }).outputText);
  }
}
