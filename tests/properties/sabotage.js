// Spoils one part of a good buffer argument, and checks what a run then does.

import fc from 'fast-check';
import { outcomeOf } from './settings.js';
import * as views from './views.js';

const { MARGIN, WINDOW, areDistinct, arenaOf, argumentOf, elementOf, isInside, pipelineFor, placesOf } = views;

const isGood = ({ shape, src, out }) =>
  isInside(placesOf(shape, src)) && isInside(placesOf(shape, out)) && areDistinct(placesOf(shape, out));
export const goodRuns = views.runs.filter(isGood);
export const victims = fc.constantFrom('src', 'out');

const ODD_NUMBERS = [
  NaN,
  Infinity,
  -Infinity,
  -0,
  0.5,
  -1,
  2 ** 31 - 1,
  2 ** 31,
  -(2 ** 31),
  2 ** 32 + 1,
  2 ** 53,
  1e300,
];
export const oddNumbers = fc.oneof(fc.constantFrom(...ODD_NUMBERS), fc.integer({ min: -3, max: 9 }));
export const junk = fc.oneof(
  { weight: 3, arbitrary: oddNumbers },
  fc.array(oddNumbers, { maxLength: 7 }),
  fc.constantFrom(null, undefined, '2', 2n, Symbol.iterator, Math.abs, new DataView(new ArrayBuffer(8)), Array(3)),
  fc.anything({ maxDepth: 1, withBigInt: true, withBoxedValues: true, withNullPrototype: true, withTypedArray: true }),
);

/** Every `[holder, key]` in an argument, itself included. */
export function fieldsOf(holder, key) {
  const value = holder[key];
  const isLeaf = typeof value !== 'object' || ArrayBuffer.isView(value);
  return [[holder, key], ...(isLeaf ? [] : Object.keys(value).flatMap((inner) => fieldsOf(value, inner)))];
}

/** From now on the field gives these values in turn. */
export function flicker(holder, key, values) {
  let reads = 0;
  Object.defineProperty(holder, key, {
    enumerable: true,
    configurable: true,
    get: () => values[reads++ % values.length],
  });
}

/**
 * `start(args, run, arenas)` spoils the arguments and calls `run`. Whatever it does, the run is refused as an
 * `argument` error with nothing written, or writes only inside the output's array. Gives the error, if any.
 */
export async function checkSabotage({ type, shape, src, out, homes, method }, start) {
  const pipeline = await pipelineFor(type, shape.length);
  const arenas = { src: await arenaOf(type, homes[0], 0), out: await arenaOf(type, homes[1], 50) };
  const before = { src: [...arenas.src], out: [...arenas.out] };
  const args = { src: argumentOf(type, arenas.src, shape, src), out: argumentOf(type, arenas.out, shape, out) };
  const { error } = await outcomeOf(() => start(args, () => pipeline[method](args), arenas));

  if (error) expect(error.code).toBe('argument');
  const mayChange = (name, index) => !error && name === 'out' && index >= MARGIN && index < MARGIN + WINDOW;
  for (const [name, arena] of Object.entries(arenas)) {
    // A detached array has no methods that work.
    const isSpoilt = (_, index) =>
      index < arena.length && arena[index] !== before[name][index] && !mayChange(name, index);
    expect([name, before[name].findIndex(isSpoilt)]).toEqual([name, -1]);
  }

  const one = {
    data: views.ARRAYS[type].of(elementOf(type, 5)),
    shape: shape.map(() => 1),
    stride: shape.map(() => 1),
  };
  expect(String((await pipeline.run({ src: one })).out.data)).toBe('6');
  return error;
}
