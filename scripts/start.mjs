// Sharpens a bundled photo, and says how long that took.

import { mkdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { compile } from 'ambrotype';
import sharp from 'sharp';
import { root } from './lib/shell.mjs';

const PROGRAM = 'examples/unsharp.ambro';
const PHOTO = 'examples/photos/coffee.png';
const RESULT = 'output/coffee-unsharp.png';
const REPEATS = 50;

/**
 * @param {string} label
 * @param {import('ambrotype').Timings} timings
 */
function report(label, { compile, run, copy }) {
  console.log(`${label} compile ${compile.toFixed(2)} ms, run ${run.toFixed(2)} ms, copy ${copy.toFixed(2)} ms`);
}

const src = await sharp(path.join(root, PHOTO)).raw().toBuffer({ resolveWithObject: true });
const pipeline = await compile(readFileSync(path.join(root, PROGRAM), 'utf8'));
const { out } = await pipeline.run({ src });
console.log(`${PROGRAM} on ${PHOTO}, ${out.width} x ${out.height}`);
report('first run:', pipeline.timings);

// The engine optimizes the code in the background while it runs.
for (let repeat = 1; repeat < REPEATS; repeat++) await pipeline.run({ src });
report(`run ${REPEATS}:   `, pipeline.timings);

mkdirSync(path.dirname(path.join(root, RESULT)), { recursive: true });
const { data, width, height, channels } = out;
await sharp(data, { raw: { width, height, channels } }).toFile(path.join(root, RESULT));
console.log(`wrote ${RESULT}`);
