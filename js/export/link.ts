// Joins modules into one, and optimizes it, with Binaryen.

import { execFile } from 'node:child_process';
import { mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { promisify } from 'node:util';
import type Binaryen from 'binaryen';
import { AmbrotypeError, causedBy } from '../errors.js';
import { EXPORTS } from './entry.js';
import { MARK } from './format.js';

/** Named one by one, so that Binaryen brings in nothing that Node 20 or Safari lacks. */
const FEATURE_FLAGS = ['bulk-memory', 'multivalue', 'nontrapping-float-to-int', 'sign-ext', 'simd'];
const NO_MAXIMUM = -1;

export async function loadBinaryen(user: string): Promise<typeof Binaryen> {
  const { default: binaryen } = await import('binaryen').catch((cause: unknown) => {
    const message = `${user} needs the package binaryen, which could not be loaded: run 'npm install binaryen'`;
    throw new AmbrotypeError('unsupported', message, { cause });
  });
  return binaryen;
}

/** Each module is bytes or text, under the name that the others import it by. */
type Modules = readonly (readonly [name: string, content: Uint8Array | string])[];

/** Binaryen's library cannot merge modules, but its command can. */
async function merge(modules: Modules, signal: AbortSignal): Promise<Uint8Array> {
  const command = createRequire(import.meta.url).resolve('binaryen/bin/wasm-merge');
  const folder = await mkdtemp(path.join(tmpdir(), 'ambrotype-'));
  try {
    for (const [name, content] of modules) await writeFile(path.join(folder, name), content);
    const inputs = modules.flatMap(([name]) => [name, name]);
    // Each module has a memory of its own until the imports are resolved.
    const features = [...FEATURE_FLAGS, 'multimemory'].map((feature) => `--enable-${feature}`);
    const args = [command, ...inputs, ...features, '--rename-export-conflicts', '--output', 'merged'];
    await promisify(execFile)(process.execPath, args, { cwd: folder, signal });
    return await readFile(path.join(folder, 'merged'));
  } finally {
    await rm(folder, { recursive: true });
  }
}

function optimize(binaryen: typeof Binaryen, merged: Uint8Array): Uint8Array {
  const { BulkMemory, BulkMemoryOpt, Multivalue, NontrappingFPToInt, SignExt, SIMD128 } = binaryen.Features;
  const module = binaryen.readBinary(merged);
  try {
    module.setFeatures(BulkMemory | BulkMemoryOpt | Multivalue | NontrappingFPToInt | SignExt | SIMD128);
    // With no maximum of its own, the import fits any memory that is not shared.
    const memory = binaryen.getExportInfo(module.getExport('memory')).value;
    module.setMemory(1, NO_MAXIMUM, null, [], false, false, memory);
    module.addMemoryImport(memory, 'host', 'memory');
    const names = Array.from(
      { length: module.getNumExports() },
      (_, index) => binaryen.getExportInfo(module.getExportByIndex(index)).name,
    );
    for (const name of names.filter((name) => !EXPORTS.includes(name))) module.removeExport(name);
    // Engines optimize a function only for its next call, so a row's body must stay out of the loop that calls it.
    binaryen.setOneCallerInlineMaxSize(0);
    binaryen.setOptimizeLevel(2);
    binaryen.setShrinkLevel(0);
    module.optimize();
    module.addCustomSection('ambrotype', new TextEncoder().encode(MARK));
    if (!module.validate()) throw new Error('the module is not valid');
    return module.emitBinary();
  } finally {
    module.dispose();
  }
}

export async function link(modules: Modules, signal: AbortSignal): Promise<Uint8Array> {
  const binaryen = await loadBinaryen('build');
  try {
    return optimize(binaryen, await merge(modules, signal));
  } catch (error) {
    throw causedBy((error as NodeJS.ErrnoException).path ? 'io' : 'internal', 'cannot link the module', error);
  }
}
