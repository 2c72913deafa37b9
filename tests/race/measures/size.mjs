import { readFileSync } from 'node:fs';
import path from 'node:path';
import { gzipSync } from 'node:zlib';
import { root } from '../../../scripts/lib/shell.mjs';
import { plain } from '../table.mjs';

const inDist = (name) => path.join(root, 'dist', name);

const isForGpu = (file) => file.startsWith(inDist('targets/webgpu') + path.sep);

/** Follows static and dynamic imports, to the files that `isWanted` accepts. */
function withImports(entries, isWanted) {
  const files = new Set(entries);
  for (const file of files) {
    for (const [, name] of readFileSync(file, 'utf8').matchAll(/(?:from |import\()'(\.[^']+)'/g)) {
      const imported = path.resolve(path.dirname(file), name);
      if (isWanted(imported)) files.add(imported);
    }
  }
  return [...files];
}

function sizeOf(files) {
  const contents = files.map((file) => readFileSync(file));
  const kilobytes = (parts) => parts.reduce((sum, { length }) => sum + length, 0) / 1000;
  return { plain: kilobytes(contents), gzipped: kilobytes(contents.map((bytes) => gzipSync(bytes, { level: 9 }))) };
}

export function measure() {
  const parts = {
    compiler: [inDist('compiler.wasm')],
    runtime: [inDist('runtime.wasm')],
    wrapper: withImports([inDist('index.js'), inDist('targets/wasm/worker.js')], (file) => !isForGpu(file)),
  };
  const core = Object.values(parts).flat();
  const gpuScripts = withImports([inDist('targets/webgpu/pipeline.js')], (file) => !core.includes(file));
  const all = { ...parts, core, 'webgpu, on demand': [...gpuScripts, inDist('wgsl-compiler.wasm')] };
  const rows = Object.fromEntries(Object.entries(all).map(([name, files]) => [name, sizeOf(files)]));
  const columns = { plain: ['plain', plain], gzipped: ['gzipped', plain] };
  return { title: 'Size in KB of 1,000 bytes: each file gzipped alone, and the scripts not minified.', columns, rows };
}
