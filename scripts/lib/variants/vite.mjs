// The variant for `vite build`. Up to version 7 that refuses a worker in which an `import()` would split the code, and
// a package cannot tell a worker's build from a page's. Importing all at once would make every page download WebGPU and
// the readers of files. So each script that loads on demand becomes an asset: see js/variants/parts.ts.

import path from 'node:path';
import { DYNAMIC_IMPORT, FILE_URL, STATIC_IMPORT, Variant, literalFor, resolve } from './scripts.mjs';

const HELPERS = 'variants/parts.js';
const EXPORTS = /\bexport\{([^}]*)\};?\s*$/;

/**
 * @param {Variant} variant
 * @param {string} script
 * @param {string} file
 * @returns {string} the URL of a script of the variant's, or of a file that it shares with the original
 */
function urlOf(variant, script, file) {
  const shared = path.posix.relative(variant.folder, file);
  return `new URL(${literalFor(script, file.endsWith('.js') ? file : shared)},import.meta.url)`;
}

/**
 * Writes a module as a function that takes its imports and gives its exports.
 * @param {Variant} variant
 * @param {string} script
 */
function writePart(variant, script) {
  const quoted = (name) => JSON.stringify(resolve(script, name));
  const loads = [];
  const body = variant
    .read(script)
    .replace(STATIC_IMPORT, (_, names = '{}', name) => {
      loads.push({ names: names.replaceAll(' as ', ':'), call: `importPart(${quoted(name)})` });
      return '';
    })
    .replace(DYNAMIC_IMPORT, (_, name) => `importPart(${quoted(name)})`)
    .replace(FILE_URL, (_, name) => `(packageFiles[${quoted(name)}])`)
    .replace(EXPORTS, (_, names) => `\nreturn{${names.replace(/([\w$]+) as ([\w$]+)/g, '$2:$1')}}`);
  const imports = `const[${loads.map(({ names }) => names)}]=await Promise.all([${loads.map(({ call }) => call)}]);`;
  variant.write(script, `export default async function(importPart,packageFiles){${imports}\n${body}\n}`);
}

/**
 * Writes the module that lists, for Vite to find, all that a script's `import()`s may come to need.
 * @param {Variant} variant
 * @param {string} script
 * @param {string} list the module's name
 * @param {Set<string>} bundled the scripts that are no parts
 */
function writeList(variant, script, list, bundled) {
  const wanted = variant.specifiers(script, DYNAMIC_IMPORT).filter((name) => name.startsWith('.'));
  const files = new Set(wanted.map((name) => resolve(script, name)));
  const packages = new Set();
  const parts = variant.reach([...files], [STATIC_IMPORT, DYNAMIC_IMPORT], bundled);
  for (const part of parts) {
    writePart(variant, part);
    for (const name of [STATIC_IMPORT, DYNAMIC_IMPORT, FILE_URL].flatMap((form) => variant.specifiers(part, form))) {
      (name.startsWith('.') ? files : packages).add(resolve(part, name));
    }
  }
  const modules = [...files].filter((file) => bundled.has(file));
  const valueOf = (file) => {
    if (bundled.has(file)) return `()=>module${modules.indexOf(file)}`;
    // Vite would make a small one a `data:` URL, which a Content Security Policy may forbid.
    return urlOf(variant, list, file).replace('.js"', '.js?no-inline"');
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
}

/** @param {string} emitted the folder of the bundled wrapper */
export function writeViteVariant(emitted) {
  const variant = new Variant(emitted, 'vite');
  const bundled = variant.reach([...variant.entries, HELPERS], [STATIC_IMPORT, FILE_URL]);
  for (const script of bundled) {
    const list = script.replace(/\.js$/, '-parts.js');
    const moved = variant.read(script).replace(FILE_URL, (_, name) => urlOf(variant, script, resolve(script, name)));
    const code = moved.replace(DYNAMIC_IMPORT, (call, name) =>
      name.startsWith('.') ? `importPart("${resolve(script, name)}")` : call,
    );
    if (code !== moved) writeList(variant, script, list, bundled);
    variant.write(script, code === moved ? code : `import{importPart}from${literalFor(script, list)}\n${code}`);
  }
}
