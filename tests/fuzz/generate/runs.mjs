// The sizes, params and pixels with which a program is run.

import { LIMITS, isBig, isFloat } from '../../interpreter/types.mjs';
import { edgeInteger } from './literals.mjs';
import { Estimator, outlineOf } from './outline.mjs';

// In the estimator's units. The interpreter's time is about proportional to it.
const MOST_WORK = 3e5;
// A few programs get this much more, so that work is shared among threads and strips.
const LARGE = 12;
// Only 'reference' can judge a run with this much, which has room for many strips and for rings to wrap.
const MOST_WORK_UNINTERPRETED = 3e7;

function paramValue(random, { type, usual, reach }) {
  if (reach && random.chance(0.2)) return random.chance(0.5) ? random.pick(reach) : random.between(...reach);
  if (usual) return random.between(...usual);
  if (type === 'bool') return random.chance(0.5);
  if (isFloat(type)) return random.between(-20, 40) / 16 + random.pick([0, 0.01]);
  const small = BigInt(random.between(Math.max(Number(LIMITS[type][0]), -9), 20));
  return (isBig(type) ? BigInt : Number)(random.chance(0.25) ? edgeInteger(random, type) : small);
}

function runAt(random, program, sizes) {
  const fillOf = ({ type }) =>
    random.weighted([
      [6, 'noise'],
      [2.5, 'extremes'],
      [program.hasConditions ? 3 : 0.3, 'patches'],
      [type.endsWith('8') ? 0.7 : 4, 'small'],
    ]);
  return {
    sizes,
    params: Object.fromEntries(program.params.map((param) => [param.name, paramValue(random, param)])),
    fills: Object.fromEntries(program.inputs.map((input) => [input.name, fillOf(input)])),
    seed: random.word(),
  };
}

/** Sizes that reach the interiors of vector loops, cut down until the work is affordable. */
function roomySizes(random, program, channels) {
  const least = program.smallestSize;
  const isLarge = random.chance(program.isRecipe && !program.isShape ? 0.15 : 0.02);
  const isFlat = !program.inputs[0].extents.includes('h');
  let [w, h] = random.weighted([
    [6, [random.between(40, 150), random.between(1, 9)]],
    [1, [16 * random.between(1, 6), random.pick([2, 4, 8])]],
    [2, [random.between(10, 40), random.between(8, 24)]],
    [isFlat ? 0 : 1, [random.between(3, 20), random.between(30, 80)]],
  ]);
  if (isLarge) [w, h] = [random.between(100, 300) * (isFlat ? 20 : 1), random.between(40, 140)];
  const stages = outlineOf(program);
  const overlay = { ow: least + random.between(0, 50), oh: least + random.between(0, 6) };
  for (;;) {
    const sizes = { w: Math.max(w, least), h: h + least - 1, ch: channels, ...overlay };
    if (new Estimator(stages, sizes).totalCost() <= MOST_WORK * (isLarge ? LARGE : 1)) return sizes;
    if (w <= 12 && h <= 3) return undefined;
    if (h > 3 && (w < 70 || h > 12) && !isFlat) h = Math.ceil(h * 0.7);
    else [w, h] = [Math.floor(w * 0.75), isFlat ? 1 : h];
  }
}

function largeSizes(random, program, roomy) {
  const stages = outlineOf(program);
  const sizes = { ...roomy, w: random.between(20, 400), h: random.between(20, 300) };
  while (new Estimator(stages, sizes).totalCost() > MOST_WORK_UNINTERPRETED) {
    const side = random.pick(['w', 'h']);
    sizes[side] = Math.ceil(sizes[side] * 0.75);
  }
  return sizes;
}

/** One roomy run and one tiny one, with the same channels so that they share their code. None if too costly. */
export function generateRuns(random, program) {
  const channels = random.pick([1, 2, 3, 3, 3, 3, 4, 4, 4, 4, 5]);
  const roomy = roomySizes(random, program, channels);
  if (!roomy) return undefined;
  const tiny = (most) => (random.chance(0.07) ? 0 : random.between(1, Math.min(most, random.pick([2, 5, 20]))));
  const small = { w: tiny(roomy.w), h: tiny(Math.min(roomy.h, 6)), ch: random.chance(0.01) ? 0 : channels };
  Object.assign(small, { ow: tiny(roomy.ow), oh: tiny(roomy.oh) });
  const runs = [roomy, small].map((sizes) => runAt(random, program, sizes));
  if (program.isShape) runs.push({ ...runAt(random, program, largeSizes(random, program, roomy)), isLarge: true });
  return runs;
}
