// The hosts and bundlers that only tests/hosts needs. They go under build/, so that `npm install` stays light.

import { cpSync, readdirSync } from 'node:fs';
import path from 'node:path';
import { condaProgram, installFromConda } from './conda.mjs';
import { filesUnder, isStale } from './files.mjs';
import { root, run } from './shell.mjs';

const MANIFESTS = path.join(root, 'tests/hosts/tools');
const PREFIX = path.join(root, 'build/hosts');

export const NODE_VERSIONS = [22, 24, 26];

/**
 * @param {number} version
 * @returns {Promise<string>} the program's path
 */
export function installNode(version) {
  return installFromConda(`node${version}`, `nodejs=${version}`, 'node');
}

async function installPackages() {
  if (!isStale(hostPackage('.package-lock.json'), filesUnder(MANIFESTS))) return;
  console.log(`Installing ${path.relative(root, MANIFESTS)} in ${path.relative(root, PREFIX)}`);
  cpSync(MANIFESTS, PREFIX, { recursive: true });
  const flags = ['--ignore-scripts', '--prefer-offline', '--no-audit', '--no-fund'];
  await run(['npm', 'ci', '--prefix', PREFIX, ...flags], { quiet: true });
}

async function installNodes() {
  for (const version of NODE_VERSIONS) await installNode(version);
}

export async function installHostTools() {
  await Promise.all([installPackages(), installNodes()]);
}

/**
 * @param {string} name a package of tests/hosts/tools, or a file in one
 * @returns {string} its path
 */
export function hostPackage(name) {
  return path.join(PREFIX, 'node_modules', name);
}

/**
 * Bun and Deno each have a package for every platform, of which npm has installed the one that fits.
 * @param {string} name 'bun', 'deno', or 'node' with one of NODE_VERSIONS
 * @returns {string} the program's path
 */
export function hostProgram(name) {
  if (name.startsWith('node')) return condaProgram(name, 'node');
  const [scope, file] = name === 'bun' ? ['@oven', 'bin/bun'] : ['@deno', 'deno'];
  const [platform] = readdirSync(hostPackage(scope));
  return hostPackage(path.join(scope, platform, file));
}
