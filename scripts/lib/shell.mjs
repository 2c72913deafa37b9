// Runs other programs from the repository's root.

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';

export const root = fileURLToPath(new URL('../..', import.meta.url));

/** Where tools from conda-forge go, on a machine whose package manager cannot be used. */
export const toolsPrefix = path.join(root, 'build/tools');

// Last on the PATH, because the prefix also holds a Node of its own.
process.env.PATH += path.delimiter + path.join(toolsPrefix, 'bin');

/** A failure that needs no stack trace. */
export class Failure extends Error {}

/**
 * @param {string} name
 * @returns {string | undefined} the program's full path, if it is on the PATH
 */
export function which(name) {
  const folders = process.env.PATH?.split(path.delimiter) ?? [];
  return folders.map((folder) => path.join(folder, name)).find(existsSync);
}

/**
 * Throws unless the command succeeds. A quiet command's output is shown only if it fails.
 * @param {string[]} command
 * @param {{ quiet?: boolean, env?: Record<string, string> }} options
 * @returns {Promise<void>}
 */
export async function run([program, ...args], { quiet = false, env = {} } = {}) {
  const stdio = quiet ? ['ignore', 'pipe', 'pipe'] : 'inherit';
  const child = spawn(program, args, { cwd: root, stdio, env: { ...process.env, ...env } });
  const output = [];
  child.stdout?.on('data', (chunk) => output.push(chunk));
  child.stderr?.on('data', (chunk) => output.push(chunk));
  const [status] = await once(child, 'close').catch((error) => {
    throw new Failure(`cannot run ${program}: ${error.message}`);
  });
  if (status === 0) return;
  process.stderr.write(Buffer.concat(output));
  throw new Failure(`${path.basename(program)} failed`);
}

/**
 * @param {string} name
 * @returns {string} the path of a program that npm installed
 */
export function npmProgram(name) {
  return path.join(root, 'node_modules/.bin', name);
}

/**
 * Runs one step of a script, and turns its `Failure` into a message and an exit status.
 * @param {() => Promise<unknown>} step
 * @returns {Promise<boolean>} whether it succeeded
 */
export async function attempt(step) {
  try {
    await step();
    return true;
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    console.error(error.message);
    process.exitCode = 1;
    return false;
  }
}

/**
 * Runs every step, even after one has failed, and then lists the verdicts.
 * @param {Record<string, () => Promise<unknown>>} steps
 * @param {string[]} names those to run, or none for all
 */
export async function runSteps(steps, names) {
  const verdicts = [];
  for (const name of names.length > 0 ? names : Object.keys(steps)) {
    console.log(`\n== ${name}`);
    const start = performance.now();
    const hasPassed = await attempt(async () => {
      if (!Object.hasOwn(steps, name)) throw new Failure(`no such step: use ${Object.keys(steps).join(', ')}`);
      await steps[name]();
    });
    const seconds = Math.round((performance.now() - start) / 1000);
    verdicts.push(`${hasPassed ? 'passed' : 'FAILED'}  ${name} (${seconds} s)`);
  }
  console.log(`\n${verdicts.join('\n')}`);
}
