// A whole case from a seed: `{ program, runs, schedule, tweaks?, layouts, threads, isSync, isInPlace, part? }`.

import { makeInputs } from '../inputs.mjs';
import { Random } from '../random.mjs';
import { interpretProgram } from '../reuse.mjs';
import { generateProgram } from './program.mjs';
import { generateRecipe } from './recipes.mjs';
import { generateRuns } from './runs.mjs';
import { generateSchedule } from './schedule.mjs';
import { generateShapeSchedule } from './shape-schedules.mjs';
import { generateShapes } from './shapes.mjs';

/** This many seeds in a row share a program and its runs, so the interpreter's work is shared too. */
export const CASES_PER_PROGRAM = 5;
const SAMPLES = 12;
const TWEAK_COUNT = 8;
const GENERATORS = [
  [65, generateProgram],
  [18, generateRecipe],
  [17, generateShapes],
];

let latest;

/** Whether samples of the last output differ. One that is all 0, 255 or NaN would hide most faults. */
function isVaried(random, program, run) {
  try {
    const { out } = interpretProgram(program, { ...makeInputs(program, run), ...run.params });
    if (out.shape.includes(0)) return false;
    const samples = Array.from({ length: SAMPLES }, () =>
      out.get(...out.shape.map((extent) => random.between(0, extent - 1))),
    );
    return out.shape.length === 0 || new Set(samples).size > (random.chance(0.8) ? 3 : 1);
  } catch {
    // It uses `random`, or the checker will say what is wrong with it.
    return true;
  }
}

function programFor(number, isAlwaysShape) {
  if (latest?.number === number && latest.isAlwaysShape === isAlwaysShape) return latest;
  const random = new Random(number);
  const generate = isAlwaysShape ? generateShapes : random.weighted(GENERATORS);
  for (;;) {
    const plain = generate(random);
    const isReused = plain.stages.some(({ standard }) => standard) || random.chance(0.3);
    const program = { ...plain, reuse: isReused ? random.word() : undefined };
    const runs = generateRuns(random, program);
    if (!runs || !(isVaried(random, program, runs[0]) || random.chance(0.05))) continue;
    latest = { number, isAlwaysShape, program, runs };
    return latest;
  }
}

function generateLayout(random) {
  const isDense = random.chance(0.5);
  const perhaps = (probability, value) => (!isDense && random.chance(probability) ? value : 0);
  return {
    order: random.weighted([
      [6, 'interleaved'],
      [3, 'planar'],
      [0.4, 'transposed'],
    ]),
    rowPadding: perhaps(0.7, random.between(1, 9)),
    gap: perhaps(0.12, random.between(1, 3)),
    pixelPadding: perhaps(0.12, 1),
    flipped: [0.15, 0.25, 0.08].flatMap((probability, dimension) => (perhaps(probability, 1) ? [dimension] : [])),
    skew: random.between(0, 15),
    memory: random.weighted([
      [17, 'allocated'],
      [2, 'ordinary'],
      [1, 'left to the library'],
    ]),
  };
}

export function generateCase(seed, { isAlwaysPart = false, isAlwaysShape = false } = {}) {
  const { program, runs } = programFor(Math.floor(seed / CASES_PER_PROGRAM), isAlwaysShape);
  const random = new Random(seed, 1);
  const schedule = random.oneOf([
    [program.isRecipe ? 200 : 34, () => 'auto'],
    [4, () => 'reference'],
    [!program.isShape && 62, () => generateSchedule(random, program, runs[0].sizes)],
    [program.isShape ? 300 : 0, () => generateShapeSchedule(random, program)],
  ]);
  const step = () => (random.chance(0.5) ? random.between(1, 9999) : 0);
  const tweaks = schedule === 'auto' && random.chance(0.4) ? Array.from({ length: TWEAK_COUNT }, step) : undefined;
  const common = random.chance(0.55) ? generateLayout(random) : undefined;
  const threads = random.pick([1, 1, 1, 2, 2, 3]);
  const buffers = [...program.inputs, ...program.stages.filter(({ output }) => output)];
  const isQuadratic = Array.isArray(schedule) && schedule.some((statement) => statement.isQuadratic);
  return {
    program,
    runs: runs.filter(({ isLarge }) => !(isLarge && isQuadratic)),
    schedule,
    tweaks,
    layouts: Object.fromEntries(buffers.map(({ name }) => [name, common ?? generateLayout(random)])),
    threads,
    isSync: random.chance(threads === 1 ? 0.95 : 0.5),
    isInPlace: random.chance(0.08),
    part: random.chance(0.2) || isAlwaysPart ? { seed: random.word(), isFar: random.chance(0.4) } : undefined,
  };
}
