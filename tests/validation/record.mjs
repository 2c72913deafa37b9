// Loaded before the tests. It keeps each module that is handed to the engine, for run.mjs to validate.

import { createHash } from 'node:crypto';
import { renameSync, writeFileSync } from 'node:fs';
import path from 'node:path';

const folder = process.env.RECORD_MODULES_IN;

export function record(bytes) {
  if (!folder) return;
  // A test may kill this process, so the name is given only to a whole file.
  const name = path.join(folder, createHash('sha1').update(bytes).digest('hex'));
  writeFileSync(`${name}.${process.pid}`, bytes);
  renameSync(`${name}.${process.pid}`, `${name}.wasm`);
}

// Guards and kernels are compiled with `new`; the package's own two modules, with `WebAssembly.compile`.
if (folder) {
  WebAssembly.Module = new Proxy(WebAssembly.Module, {
    construct(Module, [bytes]) {
      record(bytes);
      return new Module(bytes);
    },
  });
}
