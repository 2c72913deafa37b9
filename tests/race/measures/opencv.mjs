import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { withArguments } from '../arguments.mjs';
import { mustMatch } from '../jobs.mjs';
import { startSides } from '../opencv/sides.mjs';
import { geometricMeans, ms, orVoid, times } from '../table.mjs';
import { WORKLOADS } from '../workloads.mjs';

const GROUP = 'programs/';
const ROUNDS = 3;
const COLUMNS = {
  opencvMs: ['opencv', ms],
  ambrotypeMs: ['ambrotype', ms],
  ratio: ['ratio', times],
  node26Ms: ['in Node 26', ms],
  node26Ratio: ['ratio', times],
};

export const NAMES = WORKLOADS.flatMap(({ name }) => (name.startsWith(GROUP) ? name.slice(GROUP.length) : []));

const commentsOf = (source, key) => [...source.matchAll(new RegExp(`^// ${key}: (.*)`, 'gm'))].map(([, text]) => text);

/** Gives the params as they are, and each input as `{ type, shape, file }`. */
function saveArguments(args, folder) {
  const save = ([name, arg]) => {
    if (!arg.data) return [name, arg];
    const file = path.join(folder, name);
    writeFileSync(file, arg.data);
    return [name, { type: arg.type, shape: arg.shape, file }];
  };
  const given = Object.entries(args).filter(([name]) => name !== 'out');
  return Object.fromEntries(given.map(save));
}

async function contest({ name, source, makeArguments }, sides, folder, versions) {
  const request = {
    load: name,
    lines: commentsOf(source, 'opencv'),
    arguments: await withArguments(makeArguments(), (args) => saveArguments(args, folder)),
    result: path.join(folder, 'result.f64'),
  };
  async function resultOf(side) {
    versions.add((await side.ask(request)).version);
    return new Float64Array(new Uint8Array(readFileSync(request.result)).buffer);
  }
  const [max, mean = max] = commentsOf(source, 'within')[0].split(' ').map(Number);
  const data = await resultOf(sides.opencv);
  const expected = { data, shape: [data.length, 1], stride: [1, data.length] };
  for (const side of [sides.ours, sides.node26]) mustMatch(await resultOf(side), expected, { max, mean });

  const least = { opencv: Infinity, ours: Infinity, node26: Infinity };
  let busy = false;
  for (let round = 0; round < ROUNDS; round++) {
    for (const [key, side] of Object.entries(sides)) {
      const answer = await side.ask({ time: true });
      least[key] = Math.min(least[key], answer.ms);
      busy ||= answer.busy;
    }
  }
  const { opencv: opencvMs, ours: ambrotypeMs, node26: node26Ms } = least;
  return { opencvMs, ambrotypeMs, ratio: opencvMs / ambrotypeMs, node26Ms, node26Ratio: opencvMs / node26Ms, busy };
}

export async function measure({ kernels: names }) {
  const sides = await startSides();
  const folder = mkdtempSync(path.join(tmpdir(), 'ambrotype-race-'));
  const rows = {};
  const versions = new Set();
  for (const name of names) {
    const workload = WORKLOADS.find((candidate) => candidate.name === GROUP + name);
    rows[name] = await orVoid(contest(workload, sides, folder, versions));
  }
  for (const side of Object.values(sides)) side.stop();
  rmSync(folder, { recursive: true });
  return {
    title: 'Against native OpenCV, no schedule written: ms on one thread, no copies. Above 1x, Ambrotype is faster.',
    engine: [...versions].join(', '),
    columns: COLUMNS,
    rows,
    means: geometricMeans(rows, ['ratio', 'node26Ratio']),
  };
}
