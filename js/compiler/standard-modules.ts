// The modules of src/stdlib, which are downloaded only for a program that may import one.

import { lazily, loadModule } from '../host.js';
import type { Request } from './binding.js';

const IMPORT = /\bimport\b(?:\s*"([^"\n]*)")?/g;

/** In UTF-8. Empty until they are loaded. */
export const standardModules: (readonly [name: Uint8Array, text: Uint8Array])[] = [];

export const loadStandardModules = lazily(async () => {
  const packed = await loadModule(new URL('../stdlib.wasm', import.meta.url));
  const [json] = WebAssembly.Module.customSections(packed, 'modules');
  const encoder = new TextEncoder();
  for (const [name, text] of JSON.parse(new TextDecoder().decode(json)) as Request['modules']) {
    standardModules.push([encoder.encode(name), encoder.encode(text)]);
  }
});

/** It errs only towards yes, as for the word in a comment. */
export function mayImportStandardModule(source: string, modules: Request['modules']): boolean {
  const supplied = new Set(modules.map(([name]) => name));
  const texts = [source, ...modules.map(([, text]) => text)];
  return texts.some((text) => [...text.matchAll(IMPORT)].some(([, name]) => !supplied.has(name)));
}
