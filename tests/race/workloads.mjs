// Every program that is timed with no schedule, at a size that takes some milliseconds.

import { readFileSync, readdirSync } from 'node:fs';
import { compile } from 'ambrotype';
import * as examples from '../examples/arguments.js';
import { residentArguments } from './arguments.mjs';
import { loadTile, sourceOf } from './files.mjs';
import { KERNELS, makeJob } from './jobs.mjs';
import { PAIRS } from './shapes/index.mjs';

const OPTIONS = { schedule: 'auto', threads: 1 };
const PROGRAMS = new URL('programs/', import.meta.url);

const EXAMPLE_SIZE = [1200, 800];
const OTHER_EXAMPLE_SIZES = {
  bilateral: [400, 300],
  brighten: [4000, 3000],
  conv_layer: [300, 200],
  equalize: [2000, 1500],
  local_laplacian: [800, 600],
  mandelbrot: [600, 400],
  ray_marcher: [600, 400],
  median: [2000, 1500],
  nl_means: [400, 300],
  sobel: [2000, 1500],
  stack_mean: [2000, 1500],
  unsharp: [2000, 1500],
};

/** `given` is as for `residentArguments`, but is called for, since its buffers are large. */
function workload(name, source, given, order) {
  const makeArguments = async (...how) => residentArguments({ source, options: OPTIONS, order }, await given(...how));
  return { name, source, options: OPTIONS, makeArguments };
}

const kernel = (name) => workload(`kernels/${name}`, sourceOf(name), async () => makeJob(name, await loadTile()).args);

function example(name) {
  const size = OTHER_EXAMPLE_SIZES[name] ?? EXAMPLE_SIZE;
  return workload(`examples/${name}`, examples.sourceOf(name), () => examples.argumentsFor(name, ...size));
}

function program(file) {
  const source = readFileSync(new URL(file, PROGRAMS), 'utf8');
  const [, given] = source.match(/^\/\/ with: (.*)/m);
  return workload(`programs/${file.replace('.ambro', '')}`, source, () => JSON.parse(given));
}

/** Its `makeArguments` may be given a function that changes each named extent. */
function side(pair, label) {
  const { source, extents: usual, order, formulas, params } = { ...pair, ...pair.sides[label] };
  async function given(resize = (_, extent) => extent) {
    const extents = Object.fromEntries(Object.entries(usual).map(([name, extent]) => [name, resize(name, extent)]));
    const { inputs } = (await compile(source, OPTIONS)).signature;
    const buffers = inputs.map((input) => {
      const shape = input.extents.map((text, dimension) => input.fixed[dimension] ?? extents[text]);
      return [input.name, { shape, of: formulas?.[input.name] }];
    });
    return { ...Object.fromEntries(buffers), ...params?.(extents) };
  }
  return workload(`shapes/${pair.name}/${label}`, source, given, order);
}

export const sidesOf = (pair) => Object.keys(pair.sides).map((label) => side(pair, label));

/**
 * Each is `{ name, source, options, makeArguments }`. A name starts with its group, as `examples/blur` does.
 * `await makeArguments()` gives the params, the inputs and `out`, and `withArguments` frees them.
 */
export const WORKLOADS = [
  ...KERNELS.map(kernel),
  ...examples.EXAMPLES.map(example),
  ...readdirSync(PROGRAMS).map(program),
  ...PAIRS.flatMap(sidesOf),
];
