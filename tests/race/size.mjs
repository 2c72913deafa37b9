// The files of dist/ that a host downloads for each part of the package.

import { readFileSync } from 'node:fs';
import path from 'node:path';
import { gzipSync } from 'node:zlib';
import { root } from '../../scripts/lib/shell.mjs';

const STATIC_IMPORT = /\b(?:from|import) ?["'](\.[^"']+)["']/g;

const inDist = (name) => path.join(root, 'dist', name);

function withStaticImports(...entries) {
  const files = new Set(entries.map(inDist));
  for (const file of files) {
    for (const [, name] of readFileSync(file, 'utf8').matchAll(STATIC_IMPORT))
      files.add(path.resolve(path.dirname(file), name));
  }
  return [...files];
}

const parts = {
  compiler: [inDist('compiler.wasm')],
  runtime: [inDist('runtime.wasm')],
  wrapper: withStaticImports('index.js', 'targets/wasm/worker.js'),
};
const core = Object.values(parts).flat();
const beyondCore = (...entries) => withStaticImports(...entries).filter((file) => !core.includes(file));

export const PARTS = {
  ...parts,
  core,
  'standard modules, on demand': [inDist('stdlib.wasm')],
  'stream and tune, on demand': beyondCore('run/stream.js', 'targets/wasm/tuner.js'),
  'webgpu, on demand': [...beyondCore('targets/webgpu/pipeline.js'), inDist('wgsl-compiler.wasm')],
  'video frames, on demand': beyondCore('video/index.js'),
  'ambrotype/image': beyondCore('image/index.js'),
};

/** In KB of 1,000 bytes, each file gzipped alone. */
export function sizeOf(files) {
  const contents = files.map((file) => readFileSync(file));
  const kilobytes = (all) => all.reduce((sum, { length }) => sum + length, 0) / 1000;
  return { plain: kilobytes(contents), gzipped: kilobytes(contents.map((bytes) => gzipSync(bytes, { level: 9 }))) };
}
