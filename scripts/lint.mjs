// Runs the linters and the type checker.
// usage: node lint.mjs [clang-format] [clang-tidy] [eslint] [prettier] [flake8] [types]

import { availableParallelism } from 'node:os';
import path from 'node:path';
import { generateAbi } from './lib/abi.mjs';
import { filesUnder } from './lib/files.mjs';
import { Failure, attempt, npmProgram, root, run, runSteps } from './lib/shell.mjs';

const RUNTIME_FLAGS = ['--target=wasm32', '-std=c11', '-ffreestanding', '-matomics', '-mbulk-memory'];
/** On a compiler's recursive functions the analyzer uses all the steps that it is allowed, by default 225,000. */
const ANALYZER_FLAGS = ['-Xclang', '-analyzer-config', '-Xclang', 'max-nodes=40000'].map(
  (flag) => `--extra-arg=${flag}`,
);

/**
 * @param {string[]} folders
 * @param {RegExp} pattern
 * @returns {string[]}
 */
function sources(folders, pattern) {
  return folders.flatMap((folder) => filesUnder(path.join(root, folder))).filter((file) => pattern.test(file));
}

async function clangTidy() {
  // This writes the compile commands and the generated header.
  await run([process.execPath, 'scripts/build.mjs', 'native']);
  const pending = [
    ...sources(['src', 'tests'], /\.c$/).map((file) => [file, '-p', 'build/native']),
    ...sources(['wasm-runtime'], /\.c$/).map((file) => [file, '--', ...RUNTIME_FLAGS]),
  ];
  let failures = 0;
  const drain = async () => {
    for (let args = pending.pop(); args; args = pending.pop()) {
      if (!(await attempt(() => run(['clang-tidy', '--quiet', ...ANALYZER_FLAGS, ...args], { quiet: true }))))
        failures++;
    }
  };
  await Promise.all(Array.from({ length: availableParallelism() }, drain));
  if (failures > 0) throw new Failure(`${failures} files have warnings`);
}

generateAbi();
await runSteps(
  {
    'clang-format': () =>
      run(['clang-format', '--dry-run', '--Werror', ...sources(['src', 'wasm-runtime', 'tests'], /\.[ch]$/)]),
    'clang-tidy': clangTidy,
    eslint: () => run([npmProgram('eslint'), '--max-warnings=0', '.']),
    prettier: () => run([npmProgram('prettier'), '--check', 'js', 'scripts', 'web-demo']),
    flake8: () => run(['flake8', ...sources(['tests'], /\.py$/)]),
    async types() {
      for (const project of ['.', 'web-demo']) await run([npmProgram('tsc'), '--noEmit', '--project', project]);
    },
  },
  process.argv.slice(2),
);
