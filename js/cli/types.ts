// The command that writes TypeScript declarations for .ambro files.

import { readFile } from 'node:fs/promises';
import path from 'node:path';
import { replaceFile } from '../codecs/files.js';
import { loadCompiler } from '../compiler/binding.js';
import { checkProgram } from '../compiler/check.js';
import { AmbrotypeError } from '../errors.js';
import { MODULE_DECLARATIONS, programDeclarations } from '../export/declarations.js';
import type { Invocation } from './command-line.js';
import { forEachProgram } from './inspect.js';
import { isModule } from './program-file.js';
import { type ProgramText, compileFile, readProgram, requestFor } from './program.js';

const HEADING = "// Written by 'ambrotype types'. Edits here are lost.";

async function declarationsFor(program: ProgramText): Promise<string> {
  if (isModule(program.source)) return MODULE_DECLARATIONS;
  return programDeclarations(checkProgram(await loadCompiler(), requestFor(program)).report);
}

/**
 * For a program that compiles. Gives the path, which is where TypeScript looks. A file that is up to date is left
 * alone, lest it wake a watcher.
 */
export async function writeDeclarations(file: string, program: ProgramText, overwrite = false): Promise<string> {
  const { dir, name, ext } = path.parse(file);
  const target = path.join(dir, `${name}.d${ext}.ts`);
  const text = `${HEADING}\n${await declarationsFor(program)}`;
  const old = await readFile(target, 'utf8').catch(() => HEADING);
  if (!old.includes(HEADING) && !overwrite) {
    throw new AmbrotypeError('io', `${target} is not from 'ambrotype types': remove it, or run that with --overwrite`);
  }
  if (old !== text) await replaceFile(target, Buffer.from(text));
  return target;
}

export function types(invocation: Invocation): Promise<boolean> {
  const { options } = invocation;
  return forEachProgram(invocation, async (file) => {
    const program = await readProgram(file, options);
    await compileFile(file, program);
    console.log(await writeDeclarations(file, program, options.overwrite));
  });
}
