// Constants, chosen near the edges where arithmetic and its shortcuts go wrong.

import { LIMITS, isBig, isFloat } from '../../interpreter/types.mjs';
import { fraction, integer } from '../expressions.mjs';

const FRACTIONS = [0.5, 0.25, 0.1, 0.7, 1.5, 2.5, -0.5, -1.25, 0.299, 0.587, 3.3, 1 / 255, 1.0, 2.0, -1.0];
const RARE_FRACTIONS = [0, -0, 1e-40, 1e30, 16777217, 2147483648, 4294967296, 0.49999997, 8388607.5];
const DIVISORS = [2, 3, 3, 4, 5, 6, 7, 8, 9, 10, 12, 16, 25, 49, 64, 100, 127, 255, 255, 256, 257, 641, 1000, 65535];

export const isUnsigned = (type) => type.startsWith('u');

/** A BigInt that fits the integer type, and is not beyond the literals' own i64. */
export function edgeInteger(random, type) {
  const [lowest, highest] = LIMITS[type].map(BigInt);
  const power =
    1n << BigInt(random.pick(isBig(type) ? [8, 16, 31, 32, 33, 53, 62, 63] : [7, 8, 8, 15, 16, 24, 31, 32]));
  const value = (power + BigInt(random.between(-1, 1))) * (lowest < 0n && random.chance(0.3) ? -1n : 1n);
  const top = highest < LIMITS.i64[1] ? highest : LIMITS.i64[1];
  if (value < lowest) return lowest;
  return value > top ? top : value;
}

export function literal(random, type) {
  if (isFloat(type) && random.chance(0.75))
    return fraction(random.pick(random.chance(0.04) ? RARE_FRACTIONS : FRACTIONS));
  return random.oneOf([
    [6, () => integer(random.between(1, 9))],
    [2, () => integer(random.between(0, 300))],
    [!isUnsigned(type), () => integer(-random.between(1, 130))],
    [!isFloat(type) && 1.5, () => integer(edgeInteger(random, type))],
  ]);
}

export function divisor(random, type) {
  return random.oneOf([
    [14, () => integer(random.pick(DIVISORS))],
    [2, () => integer(random.between(1, 70000))],
    [!isUnsigned(type), () => integer(-random.pick([1, ...DIVISORS]))],
    [0.6, () => integer(edgeInteger(random, type))],
    [0.2, () => integer(0)],
  ]);
}

/** A literal that splits the likely values of `node`. */
export function threshold(random, { type, range: [low, high] }) {
  const share = random.between(20, 70) / 100;
  const isHuge = high - low > 2 ** 24;
  const value = isHuge ? Math.min(Math.max(low, random.between(0, 40)), high) : low + (high - low) * share;
  if (!(Math.abs(value) < 2 ** 31)) return integer(1);
  return isFloat(type) ? fraction(Math.round(value * 16) / 16) : integer(Math.round(value));
}
