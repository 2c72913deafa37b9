import { existsSync, readdirSync, statSync } from 'node:fs';
import path from 'node:path';

/**
 * @param {string} output
 * @param {string[]} inputs
 * @returns {boolean}
 */
export function isStale(output, inputs) {
  return !existsSync(output) || inputs.some((input) => statSync(input).mtimeMs > statSync(output).mtimeMs);
}

/**
 * @param {string} folder
 * @returns {string[]} the paths of all files under it
 */
export function filesUnder(folder) {
  const paths = readdirSync(folder, { recursive: true }).map((name) => path.join(folder, name));
  return paths.filter((file) => statSync(file).isFile());
}
