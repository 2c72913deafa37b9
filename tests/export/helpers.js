import { execFile } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { promisify } from 'node:util';
import { compile } from 'ambrotype';
import { ROOT } from '../wrapper/helpers.js';

// Binaryen is itself WebAssembly, and optimizing it would cost more than these short builds gain.
export const AMBROTYPE = ['--liftoff-only', path.join(ROOT, 'dist/cli/main.js')];
/** A build takes seconds, and several on a busy host. */
export const BUILD_TIMEOUT_MS = 180_000;

/** A folder outside the checkout that lasts for a whole file of tests, and ways to work in it. */
export function exportFolder() {
  const folder = mkdtempSync(path.join(tmpdir(), 'ambrotype-'));
  afterAll(() => rmSync(folder, { recursive: true }));
  const inFolder = (...names) => path.join(folder, ...names);
  const execute = async (command, ...args) =>
    (await promisify(execFile)(command, args, { cwd: folder, timeout: BUILD_TIMEOUT_MS })).stdout;
  const node = (...args) => execute(process.execPath, ...args);

  /** Gives the export's loader, pipeline and module, and the library's pipeline for the same text. */
  async function build(name, source, { output = name, flags = [] } = {}) {
    writeFileSync(inFolder(`${name}.ambro`), source);
    await node(...AMBROTYPE, 'build', `${name}.ambro`, '-o', output, ...flags);
    const loader = await import(inFolder(output, `${name}.js`));
    const module = new WebAssembly.Module(readFileSync(inFolder(output, `${name}.wasm`)));
    return { loader, module, exported: await loader.load(module), library: await compile(source) };
  }
  return { inFolder, execute, node, build };
}

export const bytesOf = (data) => Buffer.from(data.buffer, data.byteOffset, data.byteLength);

/** Gives what a caller can see of the error that the action ends in. */
export async function refusalOf(action) {
  try {
    await action();
  } catch ({ name, code, message, line, column }) {
    return { name, code, message, line, column };
  }
  throw new Error('there was no refusal');
}
