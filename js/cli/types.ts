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
import { importerOf, isModule } from './program-file.js';
import { type ProgramText, compileText, readProgram, requestFor } from './program.js';

const HEADING = "// Written by 'ambrotype types'. Edits here are lost.";

async function declarationsFor(file: string, program: ProgramText): Promise<string> {
  if (isModule(program.source)) {
    await compileText(importerOf(file, program));
    return MODULE_DECLARATIONS;
  }
  return programDeclarations(checkProgram(await loadCompiler(), await requestFor(program)).report);
}

/** Gives the path, which is where TypeScript looks. A file that is up to date is left alone, lest it wake a watcher. */
export async function writeDeclarations(file: string, program: ProgramText, overwrite = false): Promise<string> {
  const { dir, name, ext } = path.parse(file);
  const target = path.join(dir, `${name}.d${ext}.ts`);
  const text = `${HEADING}\n${await declarationsFor(file, program)}`;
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
    console.log(await writeDeclarations(file, await readProgram(file, options), options.overwrite));
  });
}
