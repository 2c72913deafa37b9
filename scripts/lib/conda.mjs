// Installs programs from conda-forge.

import { existsSync } from 'node:fs';
import path from 'node:path';
import { Failure, root, run, which } from './shell.mjs';

export const CONDA_PROGRAMS = ['micromamba', 'conda'];

/**
 * @param {string} conda one of CONDA_PROGRAMS
 * @param {string} prefix
 * @param {string[]} packages
 */
export async function installWithConda(conda, prefix, packages) {
  const verb = existsSync(path.join(prefix, 'conda-meta')) ? 'install' : 'create';
  const options = ['--yes', '--prefix', prefix, '--override-channels', '--channel', 'conda-forge'];
  await run([conda, verb, ...options, ...packages], { quiet: true });
}

/**
 * @param {string} environment
 * @param {string} program
 * @returns {string} where `installFromConda` puts it
 */
export function condaProgram(environment, program) {
  return path.join(root, 'build/conda', environment, 'bin', program);
}

/**
 * Installs a package in an environment of its own, unless it is there.
 * @param {string} environment
 * @param {string} wanted the package and its version
 * @param {string} program
 * @returns {Promise<string>} the program's path
 */
export async function installFromConda(environment, wanted, program) {
  const installed = condaProgram(environment, program);
  if (existsSync(installed)) return installed;
  const conda = CONDA_PROGRAMS.find(which);
  if (!conda) {
    throw new Failure(
      `This needs ${wanted} from conda-forge. Put micromamba on the PATH: https://mamba.readthedocs.io`,
    );
  }
  const prefix = path.resolve(installed, '../..');
  console.error(`Installing ${wanted} in ${path.relative(root, prefix)} with ${conda}`);
  await installWithConda(conda, prefix, [wanted]);
  return installed;
}
