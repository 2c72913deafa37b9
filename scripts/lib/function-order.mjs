// Finds an order of a module's functions in which like ones are near, since gzip looks back only 32 KB.

import { customSection, leb128, withLength } from './wasm-bytes.mjs';

const HEADER_BYTES = 8;
const CODE_SECTION = 10;
const FUNCTION_NAMES = 1;
// Of the values tried, these gave the smallest compiler.
const RUN_BYTES = 5;
const MOST_SHARERS = 100;
const FADING = 0.95;
const LENGTH_POWER = 0.7;

/**
 * @param {Buffer} module
 * @returns {string[]} each function's code, a character to a byte
 */
function bodiesOf(module) {
  let at = HEADER_BYTES;
  const readNumber = () => {
    const byte = module[at++];
    return byte < 0x80 ? byte : (byte & 0x7f) + 0x80 * readNumber();
  };
  const readSized = () => {
    const length = readNumber();
    at += length;
    return module.toString('latin1', at - length, at);
  };
  while (module[at++] !== CODE_SECTION) readSized();
  readNumber();
  return Array.from({ length: readNumber() }, readSized);
}

/**
 * @param {string} body
 * @returns {Set<string>}
 */
function runsOf(body) {
  return new Set(Array.from({ length: body.length - RUN_BYTES + 1 }, (_, at) => body.slice(at, at + RUN_BYTES)));
}

/**
 * Each next function is the one that shares the most rare runs of bytes with the last few.
 * @param {string[]} bodies
 * @returns {number[]} the place of each
 */
function placesOf(bodies) {
  const sharersOf = new Map();
  for (const [index, body] of bodies.entries()) {
    for (const run of runsOf(body)) {
      if (!sharersOf.has(run)) sharersOf.set(run, []);
      sharersOf.get(run).push(index);
    }
  }
  const likeness = bodies.map(() => 0);
  const places = [];
  for (let place = 0; place < bodies.length; place++) {
    const next = likeness.indexOf(Math.max(...likeness));
    places[next] = place;
    likeness[next] = -Infinity;
    for (const index of likeness.keys()) likeness[index] *= FADING;
    for (const run of runsOf(bodies[next])) {
      const sharers = sharersOf.get(run);
      if (sharers.length > MOST_SHARERS) continue;
      for (const index of sharers) likeness[index] += sharers.length ** -0.5 / bodies[index].length ** LENGTH_POWER;
    }
  }
  return places;
}

/**
 * Names each function by its place in that order, for Binaryen's --reorder-functions-by-name.
 * @param {Buffer} module one that has no names, and imports only functions
 * @returns {Buffer}
 */
export function namedInOrder(module) {
  const first = WebAssembly.Module.imports(new WebAssembly.Module(module)).length;
  const places = placesOf(bodiesOf(module));
  const names = places.flatMap((place, index) => [
    leb128(first + index),
    withLength(Buffer.from(String(place).padStart(6, '0'))),
  ]);
  const section = customSection('name', Uint8Array.of(FUNCTION_NAMES), withLength(leb128(places.length), ...names));
  return Buffer.concat([module, section]);
}
