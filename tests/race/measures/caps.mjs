import { compile } from 'ambrotype';
import { race } from '../clock.mjs';
import { loadTile } from '../files.mjs';
import { picturesFrom } from '../filters/index.mjs';
import { photo } from '../jobs.mjs';
import { geometricMeans, ms, orVoid, times } from '../table.mjs';

const [WIDTH, HEIGHT] = [1000, 700];
const CAP = 200;
const RACE_MS = 300;

/** In each, every point stops well within the cap. */
const LOOPS = {
  collatz: `s(x, y) = (src(x, y, 0) + 1, 0)
    s(x, y) = (s(x, y)[0] % 2 == 0 ? s(x, y)[0] div 2 : 3 * s(x, y)[0] + 1, s(x, y)[1] + 1) for i in 0..cap while s(x, y)[0] != 1
    out(x, y) = s(x, y)[1]`,
  run: `let edge = repeat_edge(src)
    out(x, y) = sum(1 for i in 0..cap while absd(edge(x + i, y, 0), src(x, y, 0)) < 16 - i)`,
  escape: `z(x, y) = (0.0, 0.0, 0)
    z(x, y) = {
      let (re, im, taken) = z(x, y)
      (re * re - im * im + 0.3 + x / w, 2 * re * im + 0.7 + y / h, taken + 1)
    } for i in 0..cap while z(x, y)[0] * z(x, y)[0] + z(x, y)[1] * z(x, y)[1] < 4
    out(x, y) = z(x, y)[2]`,
  scatter: `bins(v, y) = 0
    bins(src(i % w, y, 0), y) += 1 for i in 0..cap while i < 150
    out(x, y) = bins(x & 255, y)`,
};
const KINDS = { const: (cap) => `const cap = ${cap}`, param: (cap) => `param cap: i32 = ${cap}` };

export const NAMES = Object.keys(LOOPS);

async function contest(loop, declareCap, src) {
  const runs = [];
  for (const cap of [CAP, 100 * CAP]) {
    const source = `input src: u8[w, h, 1]; output out: u8[w, h]; ${declareCap(cap)}\n${loop}`;
    const pipeline = await compile(source, { threads: 1 });
    runs.push(() => pipeline.runSync({ src }).out.data);
  }
  if (Buffer.compare(runs[0](), runs[1]()) !== 0) throw new Error('some point reaches the lower cap');
  const { best, busy } = await race(runs, RACE_MS);
  return { low: best[0], high: best[1], ratio: best[1] / best[0], busy };
}

export async function measure({ kernels: names }) {
  const { data } = photo(await loadTile(), [WIDTH, HEIGHT], 3);
  const { grey } = picturesFrom({ data, width: WIDTH, height: HEIGHT });
  const rows = {};
  for (const name of names) {
    for (const [kind, declareCap] of Object.entries(KINDS))
      rows[`${name}, ${kind}`] = await orVoid(contest(LOOPS[name], declareCap, grey));
  }
  const columns = { low: [`cap ${CAP}`, ms], high: [`cap ${100 * CAP}`, ms], ratio: ['ratio', times] };
  const title = `A while loop under two caps: ms for ${WIDTH} x ${HEIGHT}, one thread, no schedule.`;
  return { title, columns, rows, means: geometricMeans(rows, ['ratio']) };
}
