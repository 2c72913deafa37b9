// The command that exports a program ahead of time.

import { existsSync } from 'node:fs';
import { mkdir, readFile, readdir } from 'node:fs/promises';
import path from 'node:path';
import { causedBy } from '../errors.js';
import { MARK } from '../export/format.js';
import { SUFFIXES, exportProgram } from '../export/index.js';
import { LAYOUT_NAMES, type LayoutName } from '../export/kernels.js';
import { replaceFile } from '../codecs/files.js';
import { type Invocation, UsageError } from './command-line.js';
import { compileText, readProgram, requestFor } from './program.js';
import { complain } from './report.js';

function layoutsIn(text: string | undefined): readonly LayoutName[] {
  if (text === undefined) return LAYOUT_NAMES;
  return text.split(',').map((word) => {
    const name = LAYOUT_NAMES.find((known) => known === word.trim().toLowerCase());
    if (name) return name;
    throw new UsageError(`--layouts takes some of ${LAYOUT_NAMES.join(',')}, but got '${text}'`);
  });
}

/** A bundle that took in a loader has its mark too, but not at the start. */
async function isFromBuild(file: string): Promise<boolean> {
  const content = await readFile(file, 'latin1').catch(() => '');
  return file.endsWith('.wasm') ? content.includes(MARK) : content.startsWith(`/* ${MARK}`);
}

async function checkReplaceable(file: string): Promise<void> {
  if (!existsSync(file) || (await isFromBuild(file))) return;
  throw new UsageError(`${file} is not from an earlier build: name another folder, or add --overwrite`);
}

/** Gives whether the folder is empty. */
async function makeFolder(folder: string): Promise<boolean> {
  try {
    await mkdir(folder, { recursive: true });
    return (await readdir(folder)).length === 0;
  } catch (error) {
    throw causedBy('io', `cannot make the folder ${folder}`, error);
  }
}

export async function build({ program, files: others, options, signal }: Invocation): Promise<boolean> {
  const { output: folder } = options;
  if (others.length > 0) throw new UsageError('build takes one program');
  if (!folder) throw new UsageError('build needs --output, with a folder');
  const layouts = layoutsIn(options.layouts);
  const { name } = path.parse(program);
  const fileFor = (suffix: string): string => path.join(folder, name + suffix);
  if (!options.overwrite) for (const suffix of SUFFIXES) await checkReplaceable(fileFor(suffix));
  const text = await readProgram(program, options);
  await compileText(text);
  const request = requestFor(text);
  const { files, warnings } = await exportProgram(name, request, layouts, signal);
  const contents = new Map(SUFFIXES.map((suffix) => [fileFor(suffix), files[suffix]]));
  signal.throwIfAborted();

  // So that Node takes the loader for an ES module. Among other files, this could change what those mean.
  if (await makeFolder(folder)) contents.set(path.join(folder, 'package.json'), '{ "type": "module" }\n');
  for (const warning of warnings) complain(program, warning);
  for (const [file, content] of contents) {
    const bytes = Buffer.from(content);
    await replaceFile(file, bytes);
    console.log(`${file}: ${bytes.length} bytes`);
  }
  return true;
}
