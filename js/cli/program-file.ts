// Reads an .ambro file, with the modules that it imports from the files beside it.

import { existsSync } from 'node:fs';
import { readdir } from 'node:fs/promises';
import path from 'node:path';
import { readFile } from '../codecs/files.js';
import { loadStandardModules, standardModules } from '../compiler/standard-modules.js';
import { AmbrotypeError } from '../errors.js';
import type { ProgramFile } from '../program-types.js';

export const SUFFIX = /\.ambro$/i;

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

/** Its suffix may be in either case. */
async function findModule(folder: string, name: string): Promise<string | undefined> {
  const plain = path.join(folder, `${name}.ambro`);
  if (existsSync(plain)) return plain;
  const files = await readdir(folder).catch(() => []);
  const found = files.find((file) => SUFFIX.test(file) && file.replace(SUFFIX, '') === name);
  return found && path.join(folder, found);
}

export interface Listeners {
  /** Hears of each further file that counts, whether or not it is there. */
  readonly watch?: (file: string) => void;
  /** Hears why an import will not get the file that it seems to mean. */
  readonly warn: (text: string) => void;
}

export async function readProgramFile(
  file: string,
  given: Readonly<Record<string, string>>,
  { watch, warn }: Listeners,
): Promise<ProgramFile> {
  const folder = path.dirname(file);

  async function readBeside(name: string): Promise<string | undefined> {
    if (path.basename(name) !== name || SUFFIX.test(name)) {
      warn(`import "${name}" takes no path or suffix: write "${path.parse(name).name}", with that file in this folder`);
      return undefined;
    }
    const found = await findModule(folder, name);
    if (await isStandard(name)) {
      const isHidden = found !== undefined && isModule(await readText(found).catch(() => ''));
      if (isHidden) warn(`import "${name}" gets the standard module, and not ${found}: give that file another name`);
      return undefined;
    }
    const beside = found ?? path.join(folder, `${name}.ambro`);
    watch?.(beside);
    if (found !== undefined) return readText(found);
    // The compiler gives the error, since it can point at the import.
    warn(`import "${name}" looks for ${beside}, which is not there`);
    return undefined;
  }

  const source = await readText(file);
  const modules = new Map(Object.entries(given));
  // A set's loop also visits what is added on the way.
  const names = new Set([source, ...modules.values()].flatMap(importsOf));
  for (const name of names) {
    const text = modules.get(name) ?? (await readBeside(name));
    if (text === undefined) continue;
    modules.set(name, text);
    for (const further of importsOf(text)) names.add(further);
  }
  return { source, modules: Object.fromEntries(modules) };
}

/** Compiling this parses the module in that file. Its `def`s are checked only where they are called. */
export function importerOf(file: string, { source, modules }: ProgramFile): ProgramFile {
  // With its suffix, the name is that of no other module.
  const name = `${path.parse(file).name.replace(/["\r\n]/g, '')}.ambro`;
  return { source: `import "${name}"; output out: u8[]; out() = 0`, modules: { ...modules, [name]: source } };
}
