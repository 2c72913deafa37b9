// Jobs that run in a process of their own, on a file.

import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { root } from '../../scripts/lib/shell.mjs';

/** Calls `use` with the path of a file that holds the bytes meanwhile. */
export async function withFile(bytes, use) {
  const folder = mkdtempSync(path.join(tmpdir(), 'race-'));
  try {
    writeFileSync(path.join(folder, 'photo'), bytes);
    return await use(path.join(folder, 'photo'));
  } finally {
    rmSync(folder, { recursive: true });
  }
}

/** Calls the function `job`, which can use nothing outside itself, in a new process. Gives its result, and the ms. */
export function inNewProcess(job, ...args) {
  const code = `console.log(JSON.stringify((await (${job})(...${JSON.stringify(args)})) ?? null))`;
  const start = performance.now();
  const output = execFileSync(process.execPath, ['--input-type=module', '-e', code], { cwd: root, encoding: 'utf8' });
  return { result: JSON.parse(output), ms: performance.now() - start };
}
