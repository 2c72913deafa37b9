import { compile } from 'ambrotype';
import { ARRAYS, LIMITS, isBig, isFloat } from '../interpreter/types.mjs';
import { Random } from '../fuzz/random.mjs';
import { valuesOf } from '../wrapper/helpers.js';

/** A template's lines, without the first line end and the indent that they share. */
export function dedent([text]) {
  const lines = text.replace(/^\n/, '').split('\n');
  const indent = lines[0].search(/\S/);
  return lines.map((line) => line.slice(indent)).join('\n');
}

function element(random, type) {
  if (isFloat(type)) {
    if (random.chance(0.1)) return random.pick([NaN, Infinity, -Infinity, 0, -0, 3e9, -3e9]);
    return random.between(-1200, 1200) / 4;
  }
  if (random.chance(0.25)) return random.pick(LIMITS[type]);
  return isBig(type) ? (BigInt(random.word()) << 32n) | BigInt(random.word()) : random.word();
}

/** Seeded values, with the type's extremes among them. `order` lists the dimensions, innermost first. */
export function noise(type, shape, { seed = 1, order = shape.map((_, dimension) => dimension) } = {}) {
  const random = new Random(seed);
  const stride = [];
  let length = 1;
  for (const dimension of order) {
    stride[dimension] = length;
    length *= shape[dimension];
  }
  return { data: ARRAYS[type].from({ length }, () => element(random, type)), shape, stride };
}

export const grey = (width, height) => ({ src: noise('u8', [width, height]) });

export async function expectSameAsReference(pipeline, source, runs) {
  const reference = await compile(source, { schedule: 'reference' });
  for (const args of runs) expect(valuesOf(pipeline.runSync(args).out)).toEqual(valuesOf(reference.runSync(args).out));
}

/** The error with which compiling or the first run fails, if either does. */
export async function errorOf(source, options, args) {
  try {
    (await compile(source, options)).runSync(args);
    return undefined;
  } catch (error) {
    return error;
  }
}

export const sameBytes = (a, b) => Buffer.compare(a, b) === 0;
