// Streams a blur of a square RGBA image that is never in memory, and prints what it found as JSON.
// usage: node huge-blur.mjs [side] [threads]

import { existsSync, readFileSync } from 'node:fs';
import { compile } from 'ambrotype';
import { blurOf } from './helpers.js';

const [side = 40_000, threads] = process.argv.slice(2).map(Number);
const ROW_BYTES = side * 4;
const SAMPLE_WIDTH = 256;

/** Each row is a different stretch of one run of noise, so that making the image costs no more than a copy. */
const noise = Uint8Array.from({ length: 2 * ROW_BYTES }, (_, at) => Math.imul(at * at + at, 0x9e3779b1) >>> 24);

/** Like a decoder, it makes a new array each time. */
function read({ left, top, width, height }) {
  const data = new Uint8Array(width * height * 4);
  for (let y = 0; y < height; y++) {
    const start = (((top + y) * 7919) % ROW_BYTES) + left * 4;
    data.set(noise.subarray(start, start + width * 4), y * width * 4);
  }
  return { data, width, height, channels: 4 };
}

const bytesOf = ({ data, offset, stride, width }, y) =>
  Buffer.from(data.buffer, data.byteOffset + offset + y * stride[1], width * 4);

/** Counts the rows of a part of a strip that differ from an ordinary run over that part and its surroundings. */
function countWrongRows(blur, strip, { top, height }, left, width) {
  const [x, y] = [Math.max(left - 2, 0), Math.max(top - 2, 0)];
  const [right, bottom] = [Math.min(left + width + 2, side), Math.min(top + height + 2, side)];
  const { out } = blur.runSync({ src: read({ left: x, top: y, width: right - x, height: bottom - y }) });
  const [direct, streamed] = [out.crop(left - x, top - y, width, height), strip.crop(left, 0, width, height)];
  const rows = Array.from({ length: height }, (_, row) => bytesOf(direct, row).equals(bytesOf(streamed, row)));
  return rows.filter((isSame) => !isSame).length;
}

/** On Linux `maxRSS` starts from the size of the parent process. */
function peakKilobytes() {
  if (!existsSync('/proc/self/status')) return process.resourceUsage().maxRSS;
  return Number(/VmHWM:\s*(\d+)/.exec(readFileSync('/proc/self/status', 'utf8'))[1]);
}

const blur = await compile(blurOf(), { threads });
const found = { rowsRead: 0, rows: 0, strips: 0, wrongRows: 0 };
const source = {
  shape: [side, side, 4],
  read(region) {
    if (region.top !== found.rowsRead) throw new Error(`row ${region.top} is out of turn`);
    found.rowsRead += region.height;
    return read(region);
  },
};
const start = performance.now();
for await (const { outputs, regions } of blur.stream({ src: source })) {
  const room = side - SAMPLE_WIDTH;
  for (const left of [0, (found.strips * 7919) % room, room]) {
    found.wrongRows += countWrongRows(blur, outputs.out, regions.out, left, SAMPLE_WIDTH);
  }
  found.rows += regions.out.height;
  found.strips++;
}
const seconds = (performance.now() - start) / 1000;
const { userCPUTime, systemCPUTime } = process.resourceUsage();
const cpuSeconds = (userCPUTime + systemCPUTime) / 1e6;
console.log(JSON.stringify({ ...found, peakMegabytes: (peakKilobytes() * 1024) / 1e6, seconds, cpuSeconds }));
