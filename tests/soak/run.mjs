// Runs and compiles for a long time with nothing disposed, and prints as JSON what was wrong and what memory was held.
// usage: node --expose-gc tests/soak/run.mjs [--runs 5000] [--compiles 5000] [--overlapping 200]

import { setTimeout } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { allocate, compile } from 'ambrotype';
import { loadHeap } from '../../dist/targets/wasm/heap.js';
import { seededRandom } from '../wrapper/helpers.js';
import { LAYOUT_COUNT, bufferOf, isRight, pictureOf, programNumbered } from './workload.mjs';

const count = (fallback) => ({ type: 'string', default: String(fallback) });
const { values } = parseArgs({ options: { runs: count(5000), compiles: count(5000), overlapping: count(200) } });

const MANNERS = [{ threads: 1 }, { threads: 2 }, { threads: 2, offload: 'always' }];
const random = seededRandom(7);
const megabytes = (bytes) => Number((bytes / 2 ** 20).toFixed(2));
const wrong = [];
let workers = 0;
process.on('worker', () => workers++);
const heap = await loadHeap();

/** Walks the headers of wasm-runtime/heap.c. The memory's size would hide a small leak. */
function bytesInUse() {
  const [HEADER_BYTES, SIZE, SIZE_BEFORE, IS_FREE] = [64, 0, 4, 8];
  const field = (block, offset) => heap.fields.getUint32(block + offset, true);
  const probe = heap.allocate(0, 'the probe');
  let block = probe - HEADER_BYTES;
  while (field(block, SIZE_BEFORE) > 0) block -= field(block, SIZE_BEFORE);
  let bytes = 0;
  for (; field(block, SIZE) > 0; block += field(block, SIZE)) {
    if (heap.fields.getUint8(block + IS_FREE) === 0) bytes += field(block, SIZE);
  }
  heap.free(probe);
  return bytes;
}

async function measure() {
  for (let round = 0; round < 3; round++) {
    globalThis.gc();
    await setTimeout(1);
  }
  const { heapUsed, arrayBuffers, rss } = process.memoryUsage();
  return {
    wasmBytesInUse: bytesInUse(),
    wasmMB: megabytes(heap.buffer.byteLength),
    heapMB: megabytes(heapUsed),
    arraysMB: megabytes(arrayBuffers),
    rssMB: megabytes(rss),
  };
}

/** Collects only after a fifth, by when the caches are full, and at the end. In between the library is on its own. */
async function repeat(times, step) {
  let early;
  for (let index = 0; index < times; index++) {
    if (index === Math.floor(times / 5)) early = await measure();
    await step(index);
  }
  return { early, late: await measure() };
}

async function argumentsUpTo(side, seed) {
  const shape = [1 + random(side), 1 + random(side), 3 + random(2)];
  const layout = random(LAYOUT_COUNT);
  const out = random(2) === 0 ? await bufferOf(shape, layout) : undefined;
  return { src: await pictureOf(shape, layout, seed), out };
}

const regulars = [];
for (let salt = 0; salt < 9; salt++) {
  const program = programNumbered(salt);
  regulars.push({ program, pipeline: await compile(program.source, MANNERS[Math.floor(salt / 3)]) });
}
const anyRegular = () => regulars[random(regulars.length)];

async function runOnce(index) {
  const { program, pipeline } = anyRegular();
  const args = await argumentsUpTo(random(2) === 0 ? 40 : 480, index);
  const { out } = index % 4 === 0 ? pipeline.runSync(args) : await pipeline.run(args);
  if (!isRight(program, args.src, out, 37)) wrong.push(`run ${index}`);
  if (index % 25 === 0) await allocate('u8', [random(8 << 20)]);
}

async function compileOnce(index) {
  const program = programNumbered(regulars.length + index);
  const pipeline = await compile(program.source, MANNERS[1 + random(2)]);
  const args = await argumentsUpTo(24, index);
  const { out } = await pipeline.run(args);
  if (!isRight(program, args.src, out)) wrong.push(`compile ${index}`);
}

/** All are started before any is awaited. */
async function overlap(times) {
  const calls = [];
  for (let index = 0; index < times; index++) calls.push({ ...anyRegular(), args: await argumentsUpTo(200, index) });
  const results = await Promise.all(calls.map(({ pipeline, args }) => pipeline.run(args)));
  for (const [index, { program, args }] of calls.entries()) {
    if (!isRight(program, args.src, results[index].out)) wrong.push(`overlapping run ${index}`);
  }
  return results.length;
}

const { program, pipeline } = regulars.at(-1);
const src = await pictureOf([300, 200, 4], 0, 1);
const kept = {
  result: (await pipeline.run({ src })).out,
  // Only its array holds this one.
  allocated: { ...(await pipeline.run({ src, out: await allocate('u8', src.shape) })).out },
};

const runs = await repeat(Number(values.runs), runOnce);
const compiles = await repeat(Number(values.compiles), compileOnce);
const overlapping = await overlap(Number(values.overlapping));
for (const [name, out] of Object.entries(kept)) if (!isRight(program, src, out)) wrong.push(`the first ${name}`);
console.log(JSON.stringify({ wrong, workers, overlapping, runs, compiles }, undefined, 2));
