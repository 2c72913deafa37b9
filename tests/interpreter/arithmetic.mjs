// What each operation does to plain numbers, type by type.

import { LIMITS, isBig, isFloat } from './types.mjs';

const COMMON = {
  '==': (a, b) => a === b,
  '!=': (a, b) => a !== b,
  '<': (a, b) => a < b,
  '<=': (a, b) => a <= b,
  '>': (a, b) => a > b,
  '>=': (a, b) => a >= b,
  min: (a, b) => (b < a ? b : a),
  max: (a, b) => (a < b ? b : a),
};

export function roundToEven(value) {
  const nearest = Math.round(value);
  return nearest - value === 0.5 && nearest % 2 !== 0 ? nearest - 1 : nearest;
}

function bitCounts(width, fromCount) {
  const digits = (value) => BigInt.asUintN(width, BigInt(value)).toString(2).padStart(width, '0');
  return {
    popcount: (value) => fromCount(digits(value).replaceAll('0', '').length),
    leading_zeros: (value) => fromCount(`${digits(value)}1`.indexOf('1')),
    trailing_zeros: (value) => fromCount(width - `1${digits(value)}`.lastIndexOf('1')),
  };
}

function integers32(wrap, shiftRight) {
  const remainder = (a, b) => (b === 0 ? 0 : wrap(a - Math.abs(b) * Math.floor(a / Math.abs(b))));
  return {
    ...COMMON,
    ...bitCounts(32, Number),
    '+': (a, b) => wrap(a + b),
    '-': (a, b) => wrap(a - b),
    '*': (a, b) => wrap(Math.imul(a, b)),
    div: (a, b) => (b === 0 ? 0 : wrap((a - remainder(a, b)) / b)),
    '%': remainder,
    '&': (a, b) => wrap(a & b),
    '|': (a, b) => wrap(a | b),
    '^': (a, b) => wrap(a ^ b),
    '<<': (a, count) => wrap(a << count),
    '>>': shiftRight,
    '~': (a) => wrap(~a),
    negate: (a) => wrap(-a),
    abs: (a) => wrap(Math.abs(a)),
    absd: (a, b) => wrap(Math.abs(a - b)),
  };
}

function integers64(wrap) {
  const magnitude = (a) => (a < 0n ? -a : a);
  const remainder = (a, b) => (b === 0n ? 0n : ((a % b) + magnitude(b)) % magnitude(b));
  return {
    ...COMMON,
    ...bitCounts(64, BigInt),
    '+': (a, b) => wrap(a + b),
    '-': (a, b) => wrap(a - b),
    '*': (a, b) => wrap(a * b),
    div: (a, b) => (b === 0n ? 0n : wrap((a - remainder(a, b)) / b)),
    '%': remainder,
    '&': (a, b) => a & b,
    '|': (a, b) => a | b,
    '^': (a, b) => a ^ b,
    '<<': (a, count) => wrap(a << BigInt(count)),
    '>>': (a, count) => a >> BigInt(count),
    '~': (a) => wrap(~a),
    negate: (a) => wrap(-a),
    abs: (a) => wrap(magnitude(a)),
    absd: (a, b) => wrap(magnitude(a - b)),
  };
}

// An f64 has over twice the digits of an f32, so rounding its result again gives the IEEE f32 result.
function floats(round) {
  return {
    ...COMMON,
    '+': (a, b) => round(a + b),
    '-': (a, b) => round(a - b),
    '*': (a, b) => round(a * b),
    '/': (a, b) => round(a / b),
    '%': (a, b) => round(a - round(b * Math.floor(round(a / b)))),
    negate: (a) => -a,
    abs: Math.abs,
    absd: (a, b) => Math.abs(round(a - b)),
  };
}

/** By value type, then by name. A shift's count is a Number below the type's width. */
export const OPERATIONS = {
  bool: { '==': COMMON['=='], '!=': COMMON['!='], '&&': (a, b) => a && b, '||': (a, b) => a || b, '!': (a) => !a },
  i32: integers32(
    (value) => value | 0,
    (value, count) => value >> count,
  ),
  u32: integers32(
    (value) => value >>> 0,
    (value, count) => value >>> count,
  ),
  i64: integers64((value) => BigInt.asIntN(64, value)),
  u64: integers64((value) => BigInt.asUintN(64, value)),
  f32: floats(Math.fround),
  f64: floats((value) => value),
};

/** Going through an f64 would round twice, so the bits that it cannot hold are first folded into one. */
function bigToF32(value) {
  if (Number.isSafeInteger(Number(value))) return Math.fround(Number(value));
  const sticky = (value & 0xfffn) === 0n ? 0n : 1n;
  return Math.fround(Number((value >> 12n) | sticky) * 4096);
}

/** The function that casts a value: into an integer type it drops the fraction and saturates. */
export function caster(from, to) {
  if (to === 'f32' && isBig(from)) return bigToF32;
  if (isFloat(to)) return to === 'f32' ? Math.fround : Number;
  const [lowest, highest] = LIMITS[to];
  const represent = isBig(to) ? BigInt : Number;
  // Adding 0 turns -0 into 0.
  const whole = isFloat(from) ? (value) => Math.trunc(value) + 0 : (value) => value;
  return (value) => {
    if (value <= lowest) return lowest;
    if (value >= highest) return highest;
    return represent(Number.isNaN(value) ? 0 : whole(value));
  };
}
