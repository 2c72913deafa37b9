// Installs the opponents at first need: Halide from Debian's packages, and the rest under build/race.

import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { Failure, root, run, which } from '../../scripts/lib/shell.mjs';

export const CACHE = path.join(root, 'build/race');

/** Debian's Halide is installed for Debian's Python, whichever is first on the PATH. */
const PYTHON = '/usr/bin/python3';
/** sharp and OpenCV.js are among the project's own devDependencies. */
const PEERS = { '@silvia-odwyer/photon-node': '0.3.4', pica: '10.0.3', 'wasm-vips': '0.0.19' };

async function installWithApt(packages) {
  if (!which('apt-get')) throw new Failure(`This needs Debian's packages ${packages.join(', ')}.`);
  console.error(`Installing ${packages.join(', ')} with apt-get`);
  const apt = [...(process.getuid() === 0 ? [] : ['sudo']), 'env', 'DEBIAN_FRONTEND=noninteractive', 'apt-get'];
  await run([...apt, 'update'], { quiet: true });
  await run([...apt, 'install', '--yes', '--no-install-recommends', ...packages], { quiet: true });
}

export async function installPeers() {
  const manifest = JSON.stringify({ private: true, dependencies: PEERS });
  const stamp = path.join(CACHE, 'installed.json');
  if (existsSync(stamp) && readFileSync(stamp, 'utf8') === manifest) return;
  console.error(`Installing ${Object.keys(PEERS).join(', ')} in ${path.relative(root, CACHE)}`);
  mkdirSync(CACHE, { recursive: true });
  writeFileSync(path.join(CACHE, 'package.json'), manifest);
  await run(['npm', 'install', '--prefix', CACHE, '--ignore-scripts', '--no-audit', '--no-fund'], { quiet: true });
  writeFileSync(stamp, manifest);
}

/** Builds whatever is missing or stale, and gives `{ file, packed, compileMs, wasmOpt }` for each kernel. */
export async function buildHalide(kernels) {
  const hasHalide = spawnSync(PYTHON, ['-c', 'import halide']).status === 0;
  if (!hasHalide || !which('wasm-ld') || !which('wasm-opt'))
    await installWithApt(['python3-halide', 'lld', 'binaryen']);
  const script = path.join(root, 'tests/race/halide/build.py');
  return JSON.parse(execFileSync(PYTHON, ['-B', script, CACHE, ...kernels], { stdio: ['ignore', 'pipe', 'inherit'] }));
}

/** Gives the path of `chromium` or `firefox`. The variables CHROMIUM and FIREFOX come first. */
export async function findBrowser(name) {
  const debianName = name === 'firefox' ? 'firefox-esr' : name;
  const find = () => process.env[name.toUpperCase()] ?? which(debianName) ?? which(name);
  if (!find()) await installWithApt([debianName]);
  return find();
}
