import { execFile } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { inOwnProcess } from '../wrapper/helpers.js';
import { blurOf } from './helpers.js';

const SCRIPT = fileURLToPath(new URL('huge-blur.mjs', import.meta.url));

test('a blur of 40,000 x 40,000 pixels streams through in under 256 MB', async () => {
  const { stdout } = await promisify(execFile)(process.execPath, [SCRIPT, '40000', '2'], { timeout: 170_000 });
  const found = JSON.parse(stdout);
  expect(found).toMatchObject({ rowsRead: 40_000, rows: 40_000, wrongRows: 0 });
  expect(found.peakMegabytes).toBeLessThan(256);
}, 180_000);

/** Runs each job low in memory, and again once all that is free lies at or above `floor`. */
async function runLowAndHigh({ allocate, compile }, blurSource, floor) {
  const { createHash } = await import('node:crypto');
  const { loadHeap } = await import('./dist/targets/wasm/heap.js');
  const warpSource = `input src: u8[w, h, ch]; output out: f32[w, h, ch]; output bins: i32[256]
    let edge = mirror_image(src)
    bins(v) = 0; bins(src(i, j, 0)) += 1 for i in 0..w, j in 0..h
    out(x, y, c) = edge(x + src(x, y, 1) div 8, y - x div 3, c) * pow(src(x, y, c) / 255, 2.2) + bins(src(x, y, 0))`;
  const pipelines = await Promise.all([
    compile(blurSource, { threads: 2, offload: 'always' }),
    compile(blurSource, { schedule: 'reference' }),
    compile(warpSource, { threads: 2, offload: 'always' }),
  ]);
  const [width, height] = [160, 100];
  const data = Uint8Array.from({ length: width * height * 4 }, (_, at) => Math.imul(at * at, 0x9e3779b1) >>> 24);
  const read = ({ top, height: rows }) => ({
    data: data.subarray(top * width * 4, (top + rows) * width * 4),
    width,
    height: rows,
  });

  const runAll = async () => {
    const hash = createHash('sha1');
    const resident = await allocate('u8', [width, height, 4]);
    resident.data.set(data);
    for (const pipeline of pipelines) {
      const out = await allocate(pipeline.signature.outputs[0].type, resident.shape);
      hash.update((await pipeline.run({ src: { data, width, height } })).out.data);
      await pipeline.run({ src: resident.flip(), out });
      hash.update(out.data);
      hash.update(pipeline.runSync({ src: resident }, { region: { left: 70, top: 50 } }).out.data);
      const source = { shape: resident.shape, read };
      for await (const { outputs } of pipeline.stream({ src: source }, { rows: 40 })) hash.update(outputs.out.data);
      hash.update(JSON.stringify(pipeline.trace({ src: resident.crop(0, 0, 3, 3) }).stages));
      const refusal = await pipeline.run({ src: resident, out: out.crop(0, 0, 1, 1) }).catch((error) => error.message);
      hash.update(refusal);
      out.dispose();
    }
    const address = resident.data.byteOffset;
    resident.dispose();
    return { digest: hash.digest('hex'), address };
  };

  const low = await runAll();
  // These blocks are never touched, so they take no real memory. The small ones fill the holes.
  const heap = await loadHeap();
  for (let bytes = 2 ** 24; bytes >= 1; bytes /= 2) {
    for (;;) {
      const address = heap.allocate(bytes, 'ballast');
      if (address + bytes <= floor) continue;
      heap.free(address);
      break;
    }
  }
  return { low, high: await runAll() };
}

const UNSHARED = 'delete globalThis.SharedArrayBuffer';

test.each([
  ['astride 2 GB', 2 ** 31 - 100_000, ''],
  ['near 4 GB', 2 ** 32 - 2 ** 25, ''],
  ['above 2 GB in a memory that is not shared', 2 ** 31, UNSHARED],
])('buffers, stages and descriptors may lie %s', async (_, floor, prelude) => {
  const { low, high } = await inOwnProcess(runLowAndHigh, [blurOf(), floor], { prelude });
  expect(high.address).toBeGreaterThan(floor - 128);
  expect(high.digest).toBe(low.digest);
});

/** Blurs three rows that lie 1.5 GB apart in one block, in place and staged. */
async function runOverLongStrides({ compile }, blurSource) {
  const { Allocation } = await import('./dist/buffers/allocation.js');
  const { Block, loadHeap } = await import('./dist/targets/wasm/heap.js');
  const blur = await compile(blurSource);
  const shape = [50, 3, 4];
  const dense = { data: Uint8Array.from({ length: 600 }, (_, at) => at * at), shape, stride: [4, 200, 1] };
  // Unlike `allocate`, this leaves the pages untouched.
  const block = new Allocation(new Block(await loadHeap(), 3.1e9, 'the rows'), 'u8');
  const rowsAt = (offset) => ({ data: block.data, shape, stride: [4, 1.5e9, 1], offset });
  for (let y = 0; y < 3; y++) block.data.set(dense.data.subarray(200 * y, 200 * y + 200), 1.5e9 * y);
  const lastRow = (view) => Array.from({ length: 50 }, (_, x) => view.get(x, view.height - 1, 1));
  return [
    blur.runSync({ src: dense }).out,
    blur.runSync({ src: rowsAt(0) }).out,
    blur.runSync({ src: rowsAt(0) }, { region: { top: 2 } }).out,
    blur.runSync({ src: dense, out: rowsAt(1000) }).out,
    blur.runSync({ src: rowsAt(0), out: rowsAt(0) }).out,
  ].map(lastRow);
}

test('a buffer may span over 2 GB', async () => {
  const [wanted, ...others] = await inOwnProcess(runOverLongStrides, [blurOf()]);
  expect(others).toEqual([wanted, wanted, wanted, wanted]);
});
