import { readFileSync } from 'node:fs';
import { compile } from 'ambrotype';
import { ms, times } from '../table.mjs';

export const STENCILS = readFileSync(new URL('stencils.ambro', import.meta.url), 'utf8');
const DEPTHS = [20, 200];
const ROUNDS = 7;

/** Each round has other weights, so that neither the library nor the engine has met its code before. */
async function compileMs(depth, round) {
  const source = STENCILS.replace('(k + ', `(k + ${2 * round} + `);
  const pipeline = await compile(source, { constants: { depth }, threads: 1 });
  pipeline.runSync({ src: { data: new Uint16Array(16 * 16), width: 16, height: 16 } });
  return pipeline.timings.compile;
}

export async function measure() {
  const least = DEPTHS.map(() => Infinity);
  for (let round = 0; round < ROUNDS; round++) {
    for (const [index, depth] of DEPTHS.entries()) least[index] = Math.min(least[index], await compileMs(depth, round));
  }
  const rows = {};
  for (const [index, depth] of DEPTHS.entries()) {
    const eachMs = least[index] / depth;
    rows[`${depth} stencils`] = { compileMs: least[index], eachMs, ratio: eachMs / (least[0] / DEPTHS[0]) };
  }
  const columns = { compileMs: ['compile', ms], eachMs: ['per stencil', ms], ratio: ['against the first', times] };
  return {
    title: `Compiling chains of stencils: the least ms of ${ROUNDS}, the engine's part included.`,
    columns,
    rows,
  };
}
