// The command that writes TypeScript declarations for .ambro files.

import { readFile } from 'node:fs/promises';
import path from 'node:path';
import { replaceFile } from '../codecs/files.js';
import { loadCompiler } from '../compiler/binding.js';
import { checkProgram } from '../compiler/check.js';
import { AmbrotypeError } from '../errors.js';
import { MODULE_DECLARATIONS, programDeclarations } from '../export/declarations.js';
import type { Invocation, Options } from './command-line.js';
import { forEachProgram } from './inspect.js';
import { isModule, readText } from './program-file.js';
import { loadRequest } from './program.js';

const HEADING = "// Written by 'ambrotype types'. Edits here are lost.";

async function declarationsFor(file: string, options: Options): Promise<string> {
  if (isModule(await readText(file))) return MODULE_DECLARATIONS;
  return programDeclarations(checkProgram(await loadCompiler(), await loadRequest(file, options)).report);
}

/** Gives the path, which is where TypeScript looks. A file that is up to date is left alone, lest it wake a watcher. */
export async function writeDeclarations(file: string, options: Options = {}): Promise<string> {
  const { dir, name, ext } = path.parse(file);
  const target = path.join(dir, `${name}.d${ext}.ts`);
  const text = `${HEADING}\n${await declarationsFor(file, options)}`;
  const old = await readFile(target, 'utf8').catch(() => HEADING);
  if (!old.includes(HEADING) && !options.overwrite) {
    throw new AmbrotypeError('io', `${target} is not from 'ambrotype types': remove it, or run that with --overwrite`);
  }
  if (old !== text) await replaceFile(target, Buffer.from(text));
  return target;
}

export function types(invocation: Invocation): Promise<boolean> {
  return forEachProgram(invocation, async (file) => {
    console.log(await writeDeclarations(file, invocation.options));
  });
}
