import { compile } from 'ambrotype';
import { mustAgree, residentArguments, withArguments } from '../arguments.mjs';
import { race } from '../clock.mjs';
import { ms, orVoid, times } from '../table.mjs';

const RADII = [5, 50];
const OPTIONS = { schedule: 'auto', threads: 1 };
const SHAPE = [2000, 1500];
/** The reference schedule visits the whole window for each point, so results are checked at a small, odd size. */
const CHECKED_SHAPE = [131, 113];
const RACE_MS = 500;

const WINDOWS = {
  sum: { type: 'i32', reduction: 'sum' },
  minimum: { type: 'u8', reduction: 'minimum' },
};

export const NAMES = Object.keys(WINDOWS);

const sourceOf = ({ type, reduction }) => `
  input  src: u8[w, h]
  param  r: i32 = 1 in 0..=100
  output out: ${type}[w, h]

  let edge = repeat_edge(src)
  out(x, y) = ${reduction}(edge(x + i, y + j) for i in -r..=r, j in -r..=r)`;

async function contest(source) {
  const pipeline = await compile(source, OPTIONS);
  const reference = await compile(source, { ...OPTIONS, schedule: 'reference' });
  const argumentsOf = (src) => residentArguments({ source, options: OPTIONS }, { src });
  await withArguments(argumentsOf(CHECKED_SHAPE), (args) => {
    for (const r of RADII) mustAgree([pipeline, reference], { ...args, r }, 'it differs from the reference schedule');
  });
  const { best, busy } = await withArguments(argumentsOf(SHAPE), (args) => {
    const runs = RADII.map((r) => () => pipeline.runSync({ ...args, r }));
    return race(runs, RACE_MS);
  });
  const [smallMs, largeMs] = best;
  return { smallMs, largeMs, ratio: largeMs / smallMs, busy };
}

export async function measure({ kernels: names }) {
  const rows = {};
  for (const name of names) rows[name] = await orVoid(contest(sourceOf(WINDOWS[name])));
  const columns = { smallMs: [`radius ${RADII[0]}`, ms], largeMs: [`radius ${RADII[1]}`, ms], ratio: ['ratio', times] };
  return { title: 'Square windows on 3 MP of u8: ms on one thread, no copies, no schedule written.', columns, rows };
}
