// Installs whatever is missing for building, and with any of `test`, `hosts`, `lint` and `libfuzzer` for that too.
// It runs before anything is installed, so it uses only what Node has.

import { spawnSync } from 'node:child_process';
import { mkdirSync } from 'node:fs';
import path from 'node:path';
import { CONDA_PROGRAMS, installWithConda } from './lib/conda.mjs';
import { isStale } from './lib/files.mjs';
import { installHostTools } from './lib/host-tools.mjs';
import { Failure, attempt, root, run, toolsPrefix, which } from './lib/shell.mjs';

/**
 * A tool is present if its `program` is on the PATH, unless it has a test of its own.
 * @typedef {{ program: string, apt: string, brew?: string, conda?: string, isPresent?: () => boolean }} Tool
 */

/** @type {Tool[]} */
const BUILD_TOOLS = [
  { program: 'emcc', apt: 'emscripten', brew: 'emscripten', conda: 'emscripten' },
  { program: 'cmake', apt: 'cmake', brew: 'cmake', conda: 'cmake' },
  { program: 'make', apt: 'make', brew: 'make', conda: 'make' },
];

/** @type {Tool} */
const NATIVE_COMPILER = { program: 'cc', apt: 'build-essential', conda: 'c-compiler' };

/** @returns {boolean} */
function canLinkFuzzer() {
  mkdirSync(path.join(root, 'build'), { recursive: true });
  const flags = ['-fsanitize=fuzzer,address,undefined', '-x', 'c', '-', '-o', path.join(root, 'build/empty-fuzzer')];
  return spawnSync('clang', flags, { input: 'int LLVMFuzzerTestOneInput(void) { return 0; }' }).status === 0;
}

/**
 * On Linux, WebGPU in Node reaches Chromium's software driver through it.
 * @returns {boolean}
 */
function hasVulkanLoader() {
  return process.platform !== 'linux' || String(spawnSync('/sbin/ldconfig', ['-p']).stdout).includes('libvulkan.so.1');
}

/** @type {Record<string, Tool[]>} */
const EXTRA_TOOLS = {
  test: [
    NATIVE_COMPILER,
    ...(process.env.CHROMIUM ? [] : [{ program: 'chromium', apt: 'chromium' }]),
    ...(process.env.FIREFOX || which('firefox') ? [] : [{ program: 'firefox-esr', apt: 'firefox-esr' }]),
    { program: 'redis-server', apt: 'redis-server', brew: 'redis', conda: 'redis-server' },
    { program: 'the Vulkan loader', apt: 'libvulkan1', isPresent: hasVulkanLoader },
    { program: 'git', apt: 'git', brew: 'git', conda: 'git' },
  ],
  lint: [
    NATIVE_COMPILER,
    { program: 'clang-format', apt: 'clang-format', brew: 'clang-format', conda: 'clang-format' },
    { program: 'clang-tidy', apt: 'clang-tidy', conda: 'clang-tools' },
    { program: 'flake8', apt: 'flake8', brew: 'flake8', conda: 'flake8' },
  ],
  libfuzzer: [
    NATIVE_COMPILER,
    { program: 'clang', apt: 'clang' },
    { program: 'libFuzzer', apt: 'libclang-rt-dev', isPresent: canLinkFuzzer },
  ],
};

/** @param {string[]} packages */
async function installWithApt(packages) {
  const sudo = process.getuid?.() === 0 ? [] : ['sudo', ...(process.stdin.isTTY ? [] : ['--non-interactive'])];
  const apt = [...sudo, 'env', 'DEBIAN_FRONTEND=noninteractive', 'apt-get'];
  await run([...apt, 'update'], { quiet: true });
  await run([...apt, 'install', '--yes', '--no-install-recommends', ...packages], { quiet: true });
}

const MANAGERS = [
  { program: 'apt-get', names: 'apt', install: installWithApt },
  { program: 'brew', names: 'brew', install: (packages) => run(['brew', 'install', ...packages]) },
  ...CONDA_PROGRAMS.map((program) => ({
    program,
    names: 'conda',
    install: (packages) => installWithConda(program, toolsPrefix, packages),
  })),
];

/** @param {Tool[]} tools */
async function installTools(tools) {
  const missing = () => tools.filter(({ program, isPresent }) => !(isPresent?.() ?? which(program)));
  for (const { program, names, install } of MANAGERS) {
    const packages = missing().flatMap((tool) => tool[names] ?? []);
    if (packages.length === 0 || !which(program)) continue;
    console.log(`Installing ${packages.join(', ')} with ${program}`);
    try {
      await install(packages);
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      console.error(error.message);
    }
  }
  if (missing().length === 0) return;
  const [command, names] = process.platform === 'darwin' ? ['brew install', 'brew'] : ['sudo apt-get install', 'apt'];
  const programs = missing().map(({ program }) => program);
  const packages = missing().map((tool) => tool[names] ?? tool.program);
  throw new Failure(`Could not install ${programs.join(', ')}. This would:\n  ${command} ${packages.join(' ')}`);
}

await attempt(async () => {
  if (isStale(path.join(root, 'node_modules/.package-lock.json'), [path.join(root, 'package-lock.json')])) {
    await run(['npm', 'install', '--include=dev', '--no-save', '--ignore-scripts', '--no-audit', '--no-fund']);
  }
  const purposes = process.argv.slice(2);
  await installTools([...BUILD_TOOLS, ...purposes.flatMap((purpose) => EXTRA_TOOLS[purpose] ?? [])]);
  if (purposes.includes('hosts')) await installHostTools();
});
