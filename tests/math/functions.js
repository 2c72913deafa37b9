// The math functions under test: what JavaScript gives, where to sample, and how close a result must be.

import { compile } from 'ambrotype';

const { abs, exp, floor, fround, imul, log, log2, max, PI } = Math;
const SAMPLES = 8000;

export const FORMATS = {
  f32: { array: Float32Array, round: fround, least: 2 ** -149, leastNormal: 2 ** -126, most: 2 ** 128 - 2 ** 104 },
  f64: { array: Float64Array, round: Number, least: 2 ** -1074, leastNormal: 2 ** -1022, most: Number.MAX_VALUE },
};

// A sampler makes one argument list, given the format and a source of numbers in [0, 1).
const between = (low, high) => (next) => [low + (high - low) * next()];
const positive = (next, { least, most }) => [exp(between(log(least), log(most))(next)[0])];
const anySize = (next, format) => [(next() < 0.5 ? -1 : 1) * positive(next, format)[0]];
const small = (next) => [(2 * next() - 1) * 2 ** (-40 * next())];
const nearOne = (next) => [1 + small(next)[0] / 2];
const wholeExpRange = (next, { leastNormal, most }) => between(log(leastNormal) + 0.01, log(most) - 0.01)(next);
const nearRightAngles = (next) => [(floor(12732 * next()) - 6366) * (PI / 2)];
const pair = (first, second) => (next, format) => [...first(next, format), ...second(next, format)];
const whole = (low, high) => (next) => between(low, high)(next).map(floor);

/** A base, with an exponent that puts the power anywhere in the normal range. */
const anyPowerOf = (sampler) => (next, format) => {
  const base = format.round(sampler(next, format)[0]);
  return [base, base === 1 ? 1 : wholeExpRange(next, format)[0] / log(base)];
};

const EXPONENTS = [between(-1, 1), small, wholeExpRange];
const LOGARITHMS = [positive, between(0.5, 2), nearOne];
const ANGLES = [between(-7, 7), between(-1e4, 1e4), small, nearRightAngles];
const SINES = [between(-1, 1), small, (next) => [1 - abs(small(next)[0])]];
const ANY = [between(-4, 4), anySize, small];
const POINTS = [pair(between(-4, 4), between(-4, 4)), pair(anySize, anySize), pair(small, small)];
const POWERS = [
  pair(between(0, 1), between(0.1, 5)),
  pair(between(-9, 0), whole(-9, 9)),
  ...[positive, between(0.6, 1.6), between(0.1, 12), nearOne].map(anyPowerOf),
];

const fourUlp = (expected) => 4 * 2 ** (floor(log2(abs(expected))) - 23);
const wave = (expected) => max(fourUlp(expected), 1e-6);
const relative = (bound) => (expected) => bound * abs(expected);

// The f32 tolerance, the samplers, and the range that no result may leave.
const TABLE = {
  exp: [fourUlp, EXPONENTS, [0, Infinity]],
  log: [fourUlp, LOGARITHMS],
  exp2: [fourUlp, [...EXPONENTS, whole(-126, 128)], [0, Infinity]],
  log2: [fourUlp, LOGARITHMS],
  pow: [relative(1e-5), POWERS],
  sin: [wave, ANGLES, [-1, 1]],
  cos: [wave, ANGLES, [-1, 1]],
  tan: [fourUlp, ANGLES],
  asin: [fourUlp, SINES, [-PI / 2, PI / 2]],
  acos: [fourUlp, SINES, [0, PI]],
  atan: [fourUlp, ANY, [-PI / 2, PI / 2]],
  atan2: [fourUlp, POINTS, [-PI, PI]],
  tanh: [fourUlp, ANY, [-1, 1]],
  cbrt: [fourUlp, ANY],
  hypot: [fourUlp, POINTS, [0, Infinity]],
  fast_exp: [relative(1e-4), EXPONENTS, [0, Infinity]],
  fast_log: [() => 1e-4, LOGARITHMS],
  fast_pow: [relative(1e-4), POWERS],
};

export function seeded(seed) {
  let state = seed;
  const word = () => {
    state = (state + 0x9e3779b9) | 0;
    const mixed = imul(state ^ (state >>> 16), 0x21f0aaad);
    return imul(mixed ^ (mixed >>> 15), 0x735a2d97) >>> 6;
  };
  return () => (word() + word() / 2 ** 26) / 2 ** 26;
}

export const FUNCTIONS = Object.keys(FORMATS).flatMap((type) =>
  Object.entries(TABLE).map(([name, [tolerance, samplers, range]]) => {
    const format = FORMATS[type];
    const exact = name === 'exp2' ? (power) => 2 ** power : Math[name.replace('fast_', '')];
    const call = exact.length === 1 ? `${name}(a(i))` : `${name}(a(i), b(i))`;
    return {
      name,
      type,
      format,
      exact,
      range,
      tolerance: type === 'f64' ? relative(1e-12) : tolerance,
      evaluate: (argumentLists, options) => evaluate(type, call, argumentLists, options),
      samples() {
        const next = seeded(1);
        const draw = (sampler) => Array.from({ length: SAMPLES }, () => sampler(next, format).map(format.round));
        return samplers.flatMap(draw);
      },
    };
  }),
);

/** Evaluates an expression in `a(i)` and `b(i)` for each list of one or two arguments. */
export async function evaluate(type, expression, argumentLists, options) {
  const source = `input a: ${type}[n]; input b: ${type}[n]; output out: ${type}[n]; out(i) = ${expression}`;
  const column = (index) => FORMATS[type].array.from(argumentLists, (list) => list[index] ?? 0);
  const pipeline = await compile(source, options);
  return (await pipeline.run({ a: column(0), b: column(1) })).out.data;
}

/** Zeros, infinities and NaN must be exact. The bounds do not cover subnormal results. */
export function isAcceptable({ format, tolerance }, actual, expected) {
  const rounded = format.round(expected);
  if (expected === 0 || !Number.isFinite(rounded)) return Object.is(actual, rounded);
  if (abs(expected) < format.leastNormal) return abs(actual) <= format.leastNormal;
  return abs(actual - expected) <= tolerance(expected);
}

/** The first few results that are not acceptable, with their arguments. */
export function faults(spec, argumentLists, results) {
  return argumentLists
    .map((args, index) => ({ args, actual: results[index], expected: spec.exact(...args) }))
    .filter(({ actual, expected }) => !isAcceptable(spec, actual, expected))
    .slice(0, 5);
}

/** The first few places where two results differ. Any NaN equals any other. */
export function differences(argumentLists, first, second) {
  return argumentLists
    .map((args, index) => ({ args, first: first[index], second: second[index] }))
    .filter((entry) => !Object.is(entry.first, entry.second))
    .slice(0, 5);
}
