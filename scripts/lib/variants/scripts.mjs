// Reads the finished scripts of the wrapper, and writes a variant's. Files go by their paths in dist/.

import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { root } from '../shell.mjs';

// These are the forms that the minifiers write.
export const STATIC_IMPORT = /^import(?:(\{[^}]*\})from)?"([^"]+)";?/gm;
export const DYNAMIC_IMPORT = /\bimport\("([^"]+)"\)/g;
export const FILE_URL = /new URL\("(\.[^"]+)",import\.meta\.url\)/g;

/**
 * @param {string} script
 * @param {string} specifier as the script has it
 * @returns {string} a file, or the name of another package
 */
export function resolve(script, specifier) {
  return specifier.startsWith('.') ? path.posix.join(path.posix.dirname(script), specifier) : specifier;
}

/**
 * @param {string} script
 * @param {string} file
 * @returns {string} the string literal by which the script refers to the file
 */
export function literalFor(script, file) {
  const way = path.posix.relative(path.posix.dirname(script), file);
  return JSON.stringify(way.startsWith('../') ? way : `./${way}`);
}

export class Variant {
  /**
   * @param {string} emitted the folder of the bundled wrapper
   * @param {string} name
   */
  constructor(emitted, name) {
    this.emitted = emitted;
    this.folder = `variants/${name}`;
  }

  /** @returns {string[]} the scripts that package.json exports from this variant */
  get entries() {
    const manifest = readFileSync(path.join(root, 'package.json'), 'utf8');
    return [...manifest.matchAll(new RegExp(`"\\./dist/${this.folder}/([^"]+)"`, 'g'))].map(([, name]) => name);
  }

  /**
   * @param {string} script
   * @returns {string} the original
   */
  read(script) {
    return readFileSync(path.join(this.emitted, script), 'utf8');
  }

  /**
   * @param {string} script
   * @param {string} code
   */
  write(script, code) {
    const file = path.join(this.emitted, this.folder, script);
    mkdirSync(path.dirname(file), { recursive: true });
    writeFileSync(file, code);
  }

  /**
   * @param {string} script
   * @param {RegExp} form
   * @returns {string[]} the specifiers that it has in that form
   */
  specifiers(script, form) {
    return [...this.read(script).matchAll(form)].map((match) => match.at(-1));
  }

  /**
   * @param {string[]} scripts
   * @param {RegExp[]} forms
   * @param {Set<string>} known scripts to leave out, with all that only they lead to
   * @returns {Set<string>} those scripts, and the package's others that they lead to by these forms
   */
  reach(scripts, forms, known = new Set()) {
    const found = new Set(scripts.filter((script) => !known.has(script)));
    for (const script of found) {
      const own = forms.flatMap((form) => this.specifiers(script, form)).filter((name) => /^\..*\.js$/.test(name));
      for (const next of own.map((name) => resolve(script, name))) if (!known.has(next)) found.add(next);
    }
    return found;
  }
}
