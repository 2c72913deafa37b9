import { execFile } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { open } from '../../dist/codecs/index.js';
import { drawn, scratchFolder } from '../codecs/files.js';
import { ROOT } from '../wrapper/helpers.js';

export const MANIFEST = JSON.parse(readFileSync(path.join(ROOT, 'package.json'), 'utf8'));
export const BIN = path.join(ROOT, MANIFEST.bin.ambrotype);
export const example = (name) => path.join(ROOT, 'examples', `${name}.ambro`);

/** A folder that is new for each test, and ways to work in it. */
export function workplace() {
  const scratch = scratchFolder();
  const node = (...args) =>
    new Promise((resolve) => {
      execFile(process.execPath, args, { cwd: scratch(), timeout: 50_000 }, (error, stdout, stderr) => {
        resolve({ status: error ? error.code : 0, stdout, stderr });
      });
    });
  return {
    scratch,
    node,
    /** A string is split into words, and a list is not. */
    ambrotype: (...parts) => node(BIN, ...parts.flatMap((part) => (Array.isArray(part) ? part : part.split(' ')))),
    write: (name, content) => writeFileSync(scratch(name), content),
    writePixel(name, values, space = values.length > 2 ? 'srgb' : 'b-w') {
      const Elements = space.endsWith('16') ? Uint16Array : Uint8Array;
      return drawn(1, 1, () => values, Elements)
        .toColourspace(space)
        .toFile(scratch(name));
    },
    pixelsOf: async (name) => [...(await (await open(scratch(name))).decode()).data],
  };
}
