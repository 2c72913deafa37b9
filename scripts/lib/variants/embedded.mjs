// The variant for bundlers that leave `new URL('./file', import.meta.url)` alone, or have no use for it on a server.
// It is all scripts: each .wasm is one that loads on demand, and the workers start from a string.

import { readFileSync } from 'node:fs';
import path from 'node:path';
import { DYNAMIC_IMPORT, FILE_URL, STATIC_IMPORT, Variant, literalFor, resolve } from './scripts.mjs';

const HELPERS = 'variants/embedding.js';
const PEER_URL = /new URL\(("@[^"]+"),import\.meta\.url\)/g;
const WORKER = 'targets/wasm/worker.js';

/** The scripts here are written with each .wasm, and not with the wrapper. */
export const EMBEDDED_WASM = 'variants/embedded/wasm';

const scriptFor = (wasm) => `wasm/${path.parse(wasm).name}.js`;

/**
 * @param {string} script
 * @param {string} file
 * @returns {string} what stands for the file's URL: see `EmbeddedFile` in js/host.ts
 */
function standIn(script, file) {
  if (file === WORKER) return 'embeddedWorker()';
  return `{href:"${file}",read:async()=>(await import(${literalFor(script, scriptFor(file))})).read()}`;
}

/**
 * Vite 8's development server takes the name of a package for a relative path as it joins a dependency's scripts.
 * Brackets hide the URL from that step, which drops them, so that a later one finds the package.
 * @param {string} plain the URL of a file of another package
 * @param {string} name its string literal
 * @returns {string} one that also serves once the script has been moved
 */
function movablePeerUrl(plain, name) {
  return `(import.meta.url.includes("/variants/embedded/")?${plain}:new URL(${name},(import.meta.url)))`;
}

/** @param {Variant} variant */
async function embedWorker(variant) {
  const { build } = await import('rolldown');
  const input = path.join(variant.emitted, WORKER);
  const output = { minify: true, comments: false };
  const bundle = await build({ input, write: false, platform: 'neutral', output });
  const lines = [
    `import{scriptUrl}from${literalFor(WORKER, HELPERS)}`,
    'let url',
    `export const embeddedWorker=()=>url??=scriptUrl(${JSON.stringify(bundle.output[0].code)})`,
  ];
  variant.write(WORKER, lines.join('\n'));
}

/**
 * @param {string} source a finished .wasm
 * @param {string} name its name in dist/
 * @returns {{ name: string, code: string }} the script that holds it
 */
export function embedWasm(source, name) {
  const script = scriptFor(name);
  const head = `import{fromBase64}from${literalFor(script, HELPERS)}`;
  const code = `${head}\nexport const read=()=>fromBase64("${readFileSync(source, 'base64')}")`;
  return { name: `${EMBEDDED_WASM}/${path.basename(script)}`, code };
}

/** @param {string} emitted the folder of the bundled wrapper */
export async function writeEmbeddedVariant(emitted) {
  const variant = new Variant(emitted, 'embedded');
  for (const script of variant.reach([...variant.entries, HELPERS], [STATIC_IMPORT, DYNAMIC_IMPORT])) {
    const code = variant
      .read(script)
      .replace(PEER_URL, movablePeerUrl)
      .replace(FILE_URL, (_, name) => `(${standIn(script, resolve(script, name))})`)
      .replaceAll('createRequire(import.meta.url)', 'createRequire(bundleLocation())');
    const imports = Object.entries({ embeddedWorker: WORKER, bundleLocation: HELPERS })
      .filter(([name]) => code.includes(`${name}()`))
      .map(([name, file]) => `import{${name}}from${literalFor(script, file)}\n`);
    variant.write(script, imports.join('') + code);
  }
  await embedWorker(variant);
}
