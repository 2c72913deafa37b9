// Changes of type that keep values varied, where a bare cast or store would saturate nearly all of them.

import { bitsOf, isFloat } from '../../interpreter/types.mjs';
import { apply, cast, fraction, plus, typedAs } from '../expressions.mjs';
import { isWithin, magnitude, wholeRange } from '../intervals.mjs';
import { isUnsigned, threshold } from './literals.mjs';

export const COMPARISONS = ['<', '<', '<=', '>', '>', '>=', '==', '!='];

function scaleFloat(random, node, type) {
  const reach = bitsOf(type) < 32 ? wholeRange(type)[1] : random.pick([100, 1000, 2 ** 24, wholeRange(type)[1]]);
  const factor = reach / magnitude(node.range);
  if (!(factor > 1e-30 && factor < 1e30) || (factor > 0.4 && factor < 2)) return node;
  return apply('*', node, fraction(Number((factor * random.pick([1, 1, 1.3, 2])).toPrecision(3))));
}

function scaleInteger(random, node, type) {
  const [lowest, highest] = wholeRange(type);
  const overshoot = magnitude(node.range) / highest;
  if (overshoot < 2.5) return node;
  const shift = Math.round(Math.log2(overshoot));
  if (overshoot > 1100 || highest > 65535) {
    const mask = random.pick([highest - lowest, 2 * (highest - lowest) + 1]);
    if (mask >= 2 ** 31) return apply('>>', node, Math.min(shift, 33));
    const wrapped = random.chance(0.7) ? apply('&', node, mask) : apply('%', node, mask - 4);
    return isUnsigned(node.type) ? wrapped : plus(wrapped, lowest);
  }
  return random.oneOf([
    [2, () => apply('>>', node, shift)],
    [2, () => apply('>>', plus(node, 2 ** (shift - 1)), shift)],
    [2, () => apply('div', node, Math.round(overshoot))],
    [node.type === 'i32' && 2, () => typedAs('f32', '/', node, Math.round(overshoot))],
  ]);
}

/** A number, of any type, that mostly lies in the range of `type`. */
export function fitTo(random, node, type) {
  if (node.type === 'bool') return cast(type, node);
  if (isFloat(type) || isWithin(node.range, wholeRange(type))) {
    return isFloat(node.type) && !isFloat(type) ? scaleFloat(random, node, type) : node;
  }
  if (random.chance(0.06)) return node;
  const [low, high] = node.range;
  const signed = isUnsigned(type) && -low > 1.5 * high ? apply('abs', node) : node;
  return isFloat(node.type) ? scaleFloat(random, signed, type) : scaleInteger(random, signed, type);
}

/** An expression of exactly the value type `type`. */
export function coerce(random, node, type) {
  if (node.type === type) return node;
  if (type !== 'bool') return cast(type, fitTo(random, node, type));
  if (!isFloat(node.type) && random.chance(0.3)) {
    return typedAs('bool', random.pick(['==', '!=']), apply(random.pick(['&', '%']), node, random.between(2, 5)), 0);
  }
  return typedAs('bool', random.pick(COMPARISONS.slice(0, -2)), node, threshold(random, node));
}

/** A sum is refused if its terms' known range could overflow 32 bits. A range that is not known may wrap. */
export function summable(random, term) {
  // Whatever its likely values, a u32 that was an i32 is known to lie under 2^31.
  const isRisky = term.type === 'u32' || (term.type === 'i32' && magnitude(term.range) >= 2 ** 18);
  if (!isRisky) return term;
  return random.chance(0.9) ? apply('&', term, 4095) : term;
}
