// The variant for `vite build`. Up to version 7 that refuses a worker in which an `import()` would split the code, and
// a package cannot tell a worker's build from a page's. Importing all at once would make every page download WebGPU and
// the readers of files. So each script that loads on demand becomes an asset, or part: see js/variants/parts.ts.

import path from 'node:path';
import { DYNAMIC_IMPORT, FILE_URL, STATIC_IMPORT, Variant, literalFor, resolve } from './scripts.mjs';

const HELPERS = 'variants/parts.js';
const EXPORTS = /\bexport\{([^}]*)\};?\s*$/;

const assetFor = (script) => `parts/${script}`;
const isOwn = (specifier) => specifier.startsWith('.');

/**
 * @param {string} code a module
 * @returns {{ imports: RegExpMatchArray[], body: string, exported: string[] }} its imports, and the rest as a function
 *   that gives its exports
 */
function takeApart(code) {
  const pairs = (EXPORTS.exec(code)?.[1].split(',') ?? []).map((names) => names.split(' as '));
  const fields = pairs.map((names) => `${names.at(-1)}:${names[0]}`);
  return {
    imports: [...code.matchAll(STATIC_IMPORT)],
    body: `()=>{${code.replace(STATIC_IMPORT, '').replace(EXPORTS, '')}\nreturn{${fields}}}`,
    exported: pairs.map((names) => names.at(-1)),
  };
}

/**
 * @param {Variant} variant
 * @param {string} script
 */
function writePart(variant, script) {
  const quoted = (name) => JSON.stringify(resolve(script, name));
  const code = variant
    .read(script)
    .replace(DYNAMIC_IMPORT, (_, name) => `importPart(${quoted(name)})`)
    .replace(FILE_URL, (_, name) => `(packageFiles[${quoted(name)}])`);
  const { imports, body } = takeApart(code);
  const patterns = imports.map(([, names = '{}']) => names.replaceAll(' as ', ':'));
  const loads = imports.map(([, , name]) => `importPart(${quoted(name)})`);
  const head = `const[${patterns}]=await Promise.all([${loads}])`;
  variant.write(assetFor(script), `export default async(importPart,packageFiles)=>{${head}\nreturn${body}}`);
}

/**
 * @param {string} script one that is bundled, and is a part as well
 * @param {string} code
 * @returns {string} the same module, whose body runs only if the part's has not
 */
function sharedWithPart(script, code) {
  const { imports, body, exported } = takeApart(code);
  return [
    `import{evaluateOnce}from${literalFor(script, HELPERS)}`,
    ...imports.map(([statement]) => statement),
    `const{${exported.map((name) => `${name}:export_${name}`)}}=evaluateOnce("${script}",${body})`,
    `export{${exported.map((name) => `export_${name} as ${name}`)}}`,
  ].join('\n');
}

/**
 * @param {Variant} variant
 * @param {string} script
 * @param {string} file
 * @returns {string} the URL of a script of the variant's, or of a file that it shares with the original
 */
function urlOf(variant, script, file) {
  const place = file.endsWith('.wasm') ? path.posix.relative(variant.folder, file) : file;
  return `new URL(${literalFor(script, place)},import.meta.url)`;
}

/**
 * Writes the module that lists, for Vite to find, all that a script's `import()`s may come to need.
 * @param {Variant} variant
 * @param {string} script
 * @param {string} list the module's name
 * @returns {Set<string>} the parts in it
 */
function writeList(variant, script, list) {
  const atHand = variant.reach([script], [STATIC_IMPORT]);
  const wanted = variant.specifiers(script, DYNAMIC_IMPORT).filter(isOwn);
  const files = new Set(wanted.map((name) => resolve(script, name)));
  const packages = new Set();
  const parts = variant.reach([...files], [STATIC_IMPORT, DYNAMIC_IMPORT], atHand);
  for (const part of parts) {
    for (const name of [STATIC_IMPORT, DYNAMIC_IMPORT, FILE_URL].flatMap((form) => variant.specifiers(part, form))) {
      (isOwn(name) ? files : packages).add(resolve(part, name));
    }
  }
  const modules = [...files].filter((file) => atHand.has(file));
  const valueOf = (file) => {
    if (atHand.has(file)) return `()=>module${modules.indexOf(file)}`;
    // Vite would make a small part a `data:` URL, which a Content Security Policy may forbid.
    return urlOf(variant, list, parts.has(file) ? `${assetFor(file)}?no-inline` : file);
  };
  const lines = [
    `import{loadPart}from${literalFor(list, HELPERS)}`,
    ...modules.map((file, index) => `import*as module${index} from${literalFor(list, file)}`),
    'export const importPart=name=>loadPart(name,{',
    ...[...files].map((file) => `"${file}":${valueOf(file)},`),
    ...[...packages].map((name) => `"${name}":()=>import("${name}"),`),
    '})',
  ];
  variant.write(list, lines.join('\n'));
  return parts;
}

/** @param {string} emitted the folder of the bundled wrapper */
export function writeViteVariant(emitted) {
  const variant = new Variant(emitted, 'vite');
  const bundled = new Map();
  const parts = new Set();
  for (const script of variant.reach([...variant.entries, HELPERS], [STATIC_IMPORT, FILE_URL])) {
    let code = variant.read(script).replace(FILE_URL, (_, name) => urlOf(variant, script, resolve(script, name)));
    if (variant.specifiers(script, DYNAMIC_IMPORT).some(isOwn)) {
      const list = script.replace(/\.js$/, '-parts.js');
      for (const part of writeList(variant, script, list)) parts.add(part);
      const standIn = (call, name) => (isOwn(name) ? `importPart("${resolve(script, name)}")` : call);
      code = `import{importPart}from${literalFor(script, list)}\n${code.replace(DYNAMIC_IMPORT, standIn)}`;
    }
    bundled.set(script, code);
  }
  for (const script of parts) writePart(variant, script);
  for (const [script, code] of bundled) variant.write(script, parts.has(script) ? sharedWithPart(script, code) : code);
}
