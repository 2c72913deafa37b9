// The built-in functions of values.

import { caster, roundToEven } from './arithmetic.mjs';
import { Refusal } from './refusal.mjs';
import { ARRAYS, isBig } from './types.mjs';
import {
  Value,
  apply,
  applyNamed,
  binary,
  cast,
  convert,
  floatTypeFor,
  isLiteral,
  meet,
  overItems,
  partsOf,
  typed,
  unary,
} from './values.mjs';

const APPROXIMATE = 'exp log log2 pow sin cos tan asin acos atan atan2 tanh cbrt hypot'.split(' ');

function asFloats(...operands) {
  const values = meet(...operands);
  return values.map((value) => convert(value, floatTypeFor(value.type)));
}

/** Computes in f64, and rounds once to the arguments' type. */
function ofFloats(operation) {
  return (...operands) => {
    const values = asFloats(...operands);
    const { type } = values[0];
    const round = caster('f64', type);
    return apply(type, (a, b) => round(values.length === 1 ? operation(a) : operation(a, b)), ...values);
  };
}

function reinterpret(operand, type) {
  const value = typed(operand);
  if (!value.type.endsWith('32')) throw new Refusal('type', `as_${type} takes 32 bits`);
  const written = new ARRAYS[value.type](1);
  const read = new ARRAYS[type](written.buffer);
  return new Value(type, () => {
    written[0] = value.run();
    return read[0];
  });
}

function mux(index, ...operands) {
  const position = typed(index).run;
  const options = meet(...operands);
  const last = options.at(-1);
  return new Value(last.type, () => (options[position()] ?? last).run());
}

function random() {
  return new Value('f32', () => {
    throw new Refusal('unsupported', 'the language does not say which hash `random` is');
  });
}

function sign(operand) {
  const value = typed(operand);
  return apply(value.type, isBig(value.type) ? (whole) => BigInt(Math.sign(Number(whole))) : Math.sign, value);
}

const clamp = (value, low, high) => binary('min', high, binary('max', low, value));
const dot = (a, b) => partsOf(binary('*', a, b)).reduce((total, product) => binary('+', total, product));

function smoothstep(low, high, value) {
  const t = clamp(binary('/', binary('-', value, low), binary('-', high, low)), 0n, 1n);
  return binary('*', binary('*', t, t), binary('-', 3n, binary('*', 2n, t)));
}

function length(vector) {
  const floats = asFloats(...partsOf(vector));
  return ofFloats(Math.sqrt)(dot(floats, floats));
}

const floor = ofFloats(Math.floor);
const family = (names, prefix, make) => Object.fromEntries(names.map((name) => [prefix + name, make(name)]));

const OF_NUMBERS = {
  ...family(Object.keys(ARRAYS), '', (type) => (value) => cast(value, type)),
  ...family(['i32', 'u32', 'f32'], 'as_', (type) => (value) => reinterpret(value, type)),
  ...family(
    ['min', 'max'],
    '',
    (name) =>
      (first, ...rest) =>
        rest.reduce((a, b) => binary(name, a, b), first),
  ),
  ...family(['popcount', 'leading_zeros', 'trailing_zeros'], '', (name) => (value) => applyNamed(name, typed(value))),
  ...family(['sqrt', 'ceil', 'trunc', ...APPROXIMATE], '', (name) => ofFloats(Math[name])),
  ...family(['exp', 'log', 'pow'], 'fast_', (name) => ofFloats(Math[name])),
  exp2: ofFloats((power) => 2 ** power),
  floor,
  round: ofFloats(roundToEven),
  fract: (value) => binary('-', asFloats(value)[0], floor(value)),
  abs: (value) => unary('abs', value),
  absd: (a, b) => binary('absd', ...meet(a, b)),
  clamp,
  sign,
  smoothstep,
  lerp: (a, b, t) => binary('+', a, binary('*', binary('-', b, a), t)),
  is_nan: (value) => apply('bool', Number.isNaN, asFloats(value)[0]),
  is_const: isLiteral,
  tuple: (count, item) => Array.from({ length: Number(count) }, (_, position) => item(BigInt(position))),
  mux,
};

export const BUILTINS = {
  ...family(Object.keys(OF_NUMBERS), '', (name) => overItems(OF_NUMBERS[name])),
  pi: Math.PI,
  dot,
  length,
  dimensions: (source) => BigInt(source.dimensions ?? source.parameters.length),
  is_byte_input: (source) => source.inputType === 'u8',
  random,
};
