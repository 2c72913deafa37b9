// Builds dist/, redoing only what is stale.
// usage: node build.mjs [--quick] [compiler] [driver] [wrapper] [native]
// With no target it builds the first three. --quick skips Binaryen, and keeps function names.

import { existsSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import path from 'node:path';
import { parseArgs } from 'node:util';
import { generateAbi } from './lib/abi.mjs';
import { bundleWrapper } from './lib/bundle.mjs';
import { filesUnder, isStale } from './lib/files.mjs';
import { namedInOrder } from './lib/function-order.mjs';
import { bundleLibraries } from './lib/libraries.mjs';
import { bundleLoader } from './lib/loader.mjs';
import { withLock } from './lib/lock.mjs';
import { Failure, attempt, npmProgram, root, run } from './lib/shell.mjs';
import { packModules } from './lib/stdlib.mjs';
import { EMBEDDED_WASM, embedWasm, writeEmbeddedVariant } from './lib/variants/embedded.mjs';
import { writeViteVariant } from './lib/variants/vite.mjs';

const RUNTIME_PASSES = ['-O2'];
// A compiler's first kilobyte is the far end of its stack, so no address there is in use, and offsets can be folded.
const COMPILER_FACTS = ['--low-memory-unused', '--zero-filled-memory', '--traps-never-happen'];
// dae2 drops the arguments that are only passed on, even in recursion: see STATE in src/support/compiler.h.
const COMPILER_PASSES = [...COMPILER_FACTS, '--dae2', '-Oz', '--dae2', '-Oz'];
// Only so that it compresses better. Engines ignore alignment, and the levels make Binaryen write as -Oz does.
const PACKING_PASSES = ['--reorder-functions-by-name', '--dealign', '--optimize-level=2', '--shrink-level=2'];
// A function that is inlined into a recursive one makes each of its frames larger, and the engine's stack is small.
const COMMON_OPTIONS = [
  '--one-caller-inline-max-function-size=40',
  '--strip-debug',
  '--strip-producers',
  '--strip-target-features',
];
// Named one by one, so that Binaryen brings in nothing that Node 20 or Safari lacks.
const FEATURES = [
  'bulk-memory',
  'exception-handling',
  'mutable-globals',
  'nontrapping-float-to-int',
  'reference-types',
  'sign-ext',
  'simd',
  'threads',
].map((feature) => `--enable-${feature}`);

const { values: flags, positionals } = parseArgs({ options: { quick: { type: 'boolean' } }, allowPositionals: true });
const quiet = { quiet: true };

/**
 * Replaces a file of dist/ in one step, so that a running test never reads half of it.
 * @param {string} source
 * @param {string} name
 */
function publish(source, name) {
  const target = path.join(root, 'dist', name);
  const bytes = readFileSync(source);
  if (existsSync(target) && bytes.equals(readFileSync(target))) return;
  mkdirSync(path.dirname(target), { recursive: true });
  writeFileSync(`${source}.new`, bytes);
  renameSync(`${source}.new`, target);
}

/**
 * @param {string} source
 * @param {string} name
 */
function publishWasm(source, name) {
  publish(source, name);
  const script = embedWasm(source, name);
  writeFileSync(`${source}.js`, script.code);
  publish(`${source}.js`, script.name);
}

/**
 * @param {string} folder
 * @param {string[]} configure the command that configures it
 * @param {string} target
 */
async function cmake(folder, configure, target) {
  if (!existsSync(path.join(folder, 'Makefile'))) {
    await run([...configure, '-G', 'Unix Makefiles', '-S', root, '-B', folder], quiet);
  }
  const jobs = String(availableParallelism());
  await run(['cmake', '--build', folder, '--target', target, '--parallel', jobs, '--', '--silent'], quiet);
}

/**
 * @param {string[]} passes
 * @param {string} source
 * @param {string} target
 */
async function binaryen(passes, source, target) {
  await run([npmProgram('wasm-opt'), ...passes, ...COMMON_OPTIONS, ...FEATURES, source, '-o', target], quiet);
}

/** @typedef {(linked: string, optimized: string) => Promise<void>} Optimizer */

/** @type {Optimizer} */
const forSpeed = (linked, optimized) => binaryen(RUNTIME_PASSES, linked, optimized);

/** @type {Optimizer} */
async function forSize(linked, optimized) {
  const unordered = `${optimized}.unordered`;
  await binaryen(COMPILER_PASSES, linked, unordered);
  writeFileSync(unordered, namedInOrder(readFileSync(unordered)));
  await binaryen(PACKING_PASSES, unordered, optimized);
}

/**
 * @param {'compiler' | 'wgsl-compiler' | 'runtime' | 'driver'} name
 * @param {Optimizer} optimize
 */
async function buildModule(name, optimize) {
  const folder = path.join(root, 'build/wasm');
  const linked = path.join(folder, `${name}.wasm`);
  const optimized = path.join(folder, `${name}.optimized.wasm`);
  await withLock(folder, async () => {
    await cmake(folder, ['emcmake', 'cmake'], name);
    if (!flags.quick && isStale(optimized, [linked])) await optimize(linked, optimized);
    publishWasm(flags.quick ? linked : optimized, `${name}.wasm`);
  });
}

/**
 * The script of a source that has moved would be packed, and a test could import it.
 * @param {string} emitted the folder of the compiled wrapper
 */
function removeLeftovers(emitted) {
  const dist = path.join(root, 'dist');
  for (const file of filesUnder(dist)) {
    const name = path.relative(dist, file);
    const isWasm = name.endsWith('.wasm') || path.dirname(name) === EMBEDDED_WASM;
    if (!isWasm && !existsSync(path.join(emitted, name))) rmSync(file);
  }
}

async function buildStandardModules() {
  const folder = path.join(root, 'build/wasm');
  const packed = path.join(folder, 'stdlib.wasm');
  await withLock(folder, async () => {
    writeFileSync(packed, packModules());
    publishWasm(packed, 'stdlib.wasm');
  });
}

async function buildWrapper() {
  generateAbi();
  const folder = path.join(root, 'build/wrapper');
  const emitted = path.join(folder, 'js');
  const stamp = path.join(folder, 'stamp');
  const sources = filesUnder(path.join(root, 'js'));
  const manifests = ['tsconfig.json', 'package.json', 'package-lock.json'].map((name) => path.join(root, name));
  const settings = [...manifests, ...filesUnder(path.join(root, 'scripts/lib'))];
  await withLock(folder, async () => {
    if (isStale(stamp, [...sources, ...settings])) {
      writeFileSync(`${stamp}.new`, ''); // Dated now, so that an edit during the build counts as later.
      rmSync(emitted, { recursive: true, force: true });
      await run([npmProgram('tsc'), '--outDir', emitted]);
      await bundleLoader(emitted);
      await bundleWrapper(emitted);
      await bundleLibraries(emitted);
      await writeEmbeddedVariant(emitted);
      writeViteVariant(emitted);
      renameSync(`${stamp}.new`, stamp);
    }
    for (const file of filesUnder(emitted)) publish(file, path.relative(emitted, file));
    removeLeftovers(emitted);
  });
}

async function buildNative() {
  const folder = path.join(root, 'build/native');
  await withLock(folder, () => cmake(folder, ['cmake'], 'all'));
}

const TARGETS = {
  driver: () => buildModule('driver', forSpeed),
  // Neither is of use with an older build of the other.
  async wrapper() {
    await buildModule('runtime', forSpeed);
    await buildWrapper();
  },
  async compiler() {
    await buildStandardModules();
    await buildModule('compiler', forSize);
    await buildModule('wgsl-compiler', forSize);
  },
  native: buildNative,
};

await attempt(async () => {
  for (const name of positionals.length > 0 ? positionals : ['wrapper', 'driver', 'compiler']) {
    if (!Object.hasOwn(TARGETS, name)) throw new Failure(`no target '${name}': use ${Object.keys(TARGETS).join(', ')}`);
    await TARGETS[name]();
  }
});
