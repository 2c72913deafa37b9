// Narrows what a run should give to a random region of each output, with each input cut to the window that the
// package says it needs.

import { ARRAYS } from '../interpreter/types.mjs';
import { elementsOfInput, shapeOf } from './inputs.mjs';
import { printProgram } from './print.mjs';
import { Random } from './random.mjs';
import { interpretProgram } from './reuse.mjs';

/** Added to `w` and `h`, these take a window's addresses past 2^32. */
const ENLARGEMENTS = [
  [2 ** 28, 2 ** 21],
  [2 ** 21, 2 ** 28],
  [0, 2 ** 28],
];
const MOST_FAR_ELEMENTS = 40_000;
const MOST_FAR_WORK = 1e7;
/** Such a range, or an iteration, would take the interpreter over the whole of an enlarged image. */
const RANGE_OVER_EXTENT = /\bfor\b.*\b[wh]\b|\biterate\(/;

const count = (shape) => shape.reduce((product, extent) => product * extent, 1);
const mapValues = (object, change) =>
  Object.fromEntries(Object.entries(object).map(([key, value]) => [key, change(value, key)]));

/** A first coordinate and an extent of at most `most`. It often touches an end, and seldom cuts the channels. */
function randomSpan(random, whole, most, dimension) {
  const longest = Math.min(whole, most);
  if (whole === longest && random.chance(dimension === 2 ? 0.75 : 0.2)) return [0, whole];
  const extent = random.chance(0.02) ? 0 : random.between(Math.min(longest, 1), longest);
  const room = whole - extent;
  return [random.pick([0, room, Math.min(room, 1), random.between(0, room), random.between(0, room)]), extent];
}

function randomRegion(random, shape, longest) {
  const spans = shape.map((whole, dimension) => randomSpan(random, whole, longest[dimension], dimension));
  return { origin: spans.map(([first]) => first), shape: spans.map(([, extent]) => extent) };
}

/** The elements of a region, with the first dimension innermost. */
function gather(type, { origin, shape }, at) {
  const data = new ARRAYS[type](count(shape));
  for (let index = 0; index < data.length; index++) {
    const along = (first, dimension) =>
      first + (Math.floor(index / count(shape.slice(0, dimension))) % shape[dimension]);
    data[index] = at(...origin.map(along));
  }
  return { type, shape: [...shape], data };
}

function narrow(random, planner, program, run, params, outputs) {
  const outlines = Object.fromEntries(program.inputs.map((input) => [input.name, { shape: shapeOf(input, run) }]));
  const region = mapValues(outputs, ({ shape, longest = shape }) => randomRegion(random, shape, longest));
  const args = { ...params, ...outlines };
  const needs = planner.pipeline.regions(args, { region });
  const isAffordable = program.inputs.every(({ name }) => count(needs[name].shape) <= MOST_FAR_ELEMENTS);
  // A stage that is read at both ends of a huge image is huge itself.
  if (run.isFar && !(isAffordable && planner.workOf(args, region) <= MOST_FAR_WORK)) return undefined;
  const windowOf = (input) => {
    const pixels = gather(input.type, needs[input.name], elementsOfInput(input, run));
    return [input.name, { ...pixels, window: { origin: needs[input.name].origin, ...outlines[input.name] } }];
  };
  return {
    params,
    region,
    isFar: run.isFar,
    wholes: mapValues({ ...outlines, ...outputs }, ({ shape }) => shape),
    inputs: Object.fromEntries(program.inputs.map(windowOf)),
    outputs: mapValues(outputs, ({ type, get }, name) => gather(type, region[name], get)),
  };
}

/** An input of any size, whose elements are made as the interpreter reads them. */
function lazyInput(input, run) {
  const shape = shapeOf(input, run);
  const [width, height = 1] = shape;
  const at = elementsOfInput(input, run);
  const get = (_, key) => {
    if (key === Symbol.toStringTag) return ARRAYS[input.type].name;
    const address = Number(key);
    const row = (address - (address % width)) / width;
    return ARRAYS[input.type].of(at(address % width, row % height, Math.floor(row / height)))[0];
  };
  return [input.name, { shape, data: new Proxy({}, { get }) }];
}

function farPart(random, planner, program, run, { params, outputs }) {
  const [w, h] = random.pick(ENLARGEMENTS);
  const far = { ...run, isFar: true, sizes: { ...run.sizes, w: run.sizes.w + w, h: run.sizes.h + h } };
  const inputs = Object.fromEntries(program.inputs.map((input) => lazyInput(input, far)));
  try {
    const lazy = mapValues(interpretProgram(program, { ...inputs, ...params }), (output, name) => ({
      ...output,
      longest: outputs[name].shape,
    }));
    return narrow(random, planner, program, far, params, lazy);
  } catch (error) {
    // A program may rightly be refused at such a size.
    if (['bounds', 'limit', 'unsupported'].includes(error.code)) return undefined;
    throw error;
  }
}

/**
 * Gives `{ params, inputs, outputs, region, wholes, isFar }`, where each input has its `window`. `wanted` holds the outputs of the
 * whole run. With `isFar` the region is of a huge image, if the interpreter can afford that.
 */
export function partOf({ seed, isFar }, planner, program, run, expectation, wanted) {
  const random = new Random(seed, run.seed);
  const mayBeFar = isFar && expectation.judge === 'the interpreter' && !RANGE_OVER_EXTENT.test(printProgram(program));
  const far = mayBeFar && farPart(random, planner, program, run, expectation);
  if (far) return far;
  const outputs = mapValues(wanted, ({ type, shape, data }) => ({
    type,
    shape,
    get: (x = 0, y = 0, c = 0) => data[x + (shape[0] ?? 1) * (y + (shape[1] ?? 1) * c)],
  }));
  return narrow(random, planner, program, run, expectation.params, outputs);
}
