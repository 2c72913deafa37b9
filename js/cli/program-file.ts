// Reads an .ambro file, with the modules that it imports from the files beside it.

import { existsSync } from 'node:fs';
import path from 'node:path';
import { readFile } from '../codecs/files.js';
import { loadStandardModules, standardModules } from '../compiler/standard-modules.js';
import { AmbrotypeError } from '../errors.js';
import type { ProgramFile } from '../program-types.js';

const TOKEN = /\/\/[^\r\n]*|\/\*[^]*?(?:\*\/|$)|"[^"\r\n]*"|\w+/g;
const PORT_WORDS = ['input', 'output', 'param'];

export async function readText(file: string): Promise<string> {
  const bytes = await readFile(file);
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(bytes);
  } catch (cause) {
    throw new AmbrotypeError('format', `${file} is not UTF-8 text: save it again in that encoding`, { cause });
  }
}

/** Words and quoted texts, without comments. */
function wordsOf(source: string): string[] {
  return (source.match(TOKEN) ?? []).filter((token) => !token.startsWith('/'));
}

export function isModule(source: string): boolean {
  const words = wordsOf(source);
  return words.includes('def') && !PORT_WORDS.some((word) => words.includes(word));
}

function importsOf(source: string): string[] {
  const words = wordsOf(source);
  return words
    .filter((word, at) => words[at - 1] === 'import' && word.startsWith('"'))
    .map((word) => word.slice(1, -1));
}

async function isStandard(name: string): Promise<boolean> {
  await loadStandardModules();
  return standardModules.some(([bytes]) => new TextDecoder().decode(bytes) === name);
}

/** `watch` hears of each further file that counts, whether or not it is there. */
export async function readProgramFile(
  file: string,
  given: Readonly<Record<string, string>> = {},
  watch?: (file: string) => void,
): Promise<ProgramFile> {
  const source = await readText(file);
  const modules = new Map(Object.entries(given));
  const pending = [source, ...modules.values()].flatMap(importsOf);
  for (let name = pending.pop(); name !== undefined; name = pending.pop()) {
    if (modules.has(name) || path.basename(name) !== name || (await isStandard(name))) continue;
    const beside = path.join(path.dirname(file), `${name}.ambro`);
    watch?.(beside);
    // The compiler points at the import of one that is missing.
    if (!existsSync(beside)) continue;
    const text = await readText(beside);
    modules.set(name, text);
    pending.push(...importsOf(text));
  }
  return { source, modules: Object.fromEntries(modules) };
}
