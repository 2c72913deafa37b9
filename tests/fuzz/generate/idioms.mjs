// The shapes that image code is made of, and that a compiler therefore treats specially.
// Each takes a place and a function that makes an operand of type i32.

import { isFloat } from '../../interpreter/types.mjs';
import { apply, cast, fraction, integer, plus, typedAs } from '../expressions.mjs';
import { magnitude } from '../intervals.mjs';
import { coerce, fitTo } from './conversions.mjs';
import { chooseSource, readOf } from './indices.mjs';
import { divisor, isUnsigned } from './literals.mjs';

const LANE_ENDS = [127, 255, 255, 32767, 65535, 65535];
const NARROW_TYPES = ['u8', 'u8', 'i8', 'u16', 'i16'];

const total = (terms) => terms.reduce((sum, term) => apply('+', sum, term));
const weighted = (term, weight) => (weight === 1 ? term : apply('*', term, weight));

/** Moves or stretches a value until it just fits, or just outgrows, a lane. */
function toTheBrink(random, node) {
  const end = random.pick(LANE_ENDS);
  const [low, high] = node.range;
  const reach = magnitude(node.range);
  if (reach === 0 || reach > 65535) return node;
  const factor = Math.floor(end / reach) + random.pick([0, 0, 1]);
  if (factor > 1 && random.chance(0.6)) return apply('*', node, random.chance(0.2) ? -factor : factor);
  const overshoot = random.between(0, 1);
  if (random.chance(0.7)) return plus(node, end - high + overshoot);
  return plus(node, random.pick([0, -128, -32768]) - low - overshoot);
}

function saturate(random, node) {
  return random.oneOf([
    [3, () => cast(random.pick(NARROW_TYPES), node)],
    [1, () => apply('min', node, random.pick([254, 255, 255, 256, 32767, 65535]))],
    [1, () => apply('max', node, random.pick([0, 0, -1, -128]))],
    [1, () => apply('clamp', node, random.pick([0, 0, 0, 16, -128, -32768]), random.pick([...LANE_ENDS, 235, 256]))],
  ]);
}

function scaleDown(random, node, by) {
  const shift = Math.max(1, Math.round(Math.log2(by)));
  return random.oneOf([
    [2, () => apply('>>', plus(node, 2 ** (shift - 1)), shift)],
    [1, () => apply('>>', node, shift)],
    [2, () => apply('div', plus(node, random.pick([0, by >> 1])), by)],
    [1, () => node],
  ]);
}

function blend(random, a, b, share) {
  const whole = random.pick([255, 256]);
  return scaleDown(random, apply('+', apply('*', a, share), apply('*', b, apply('-', integer(whole), share))), whole);
}

function weightedSum(random, operand) {
  const target = random.pick([16, 128, 129, 256, 257, 258]);
  const weights = random.several(1, 3, () => random.between(1, target >> 2) * (random.chance(0.15) ? -1 : 1));
  weights.push(target - weights.reduce((sum, weight) => sum + Math.abs(weight), 0));
  return scaleDown(random, total(weights.map((weight) => weighted(operand(), weight))), target);
}

export function narrowIdiom(place, operand) {
  const { random } = place;
  const pair = (op) => apply(op, operand(), operand());
  const narrowed = (type) => cast(type, fitTo(random, operand(), type));
  const square = (node) => apply('*', node, node);
  const byHand = (a, b) => typedAs('i32', '?', typedAs('bool', '>', a, b), apply('-', a, b), apply('-', b, a));
  return random.oneOf([
    [4, () => saturate(random, pair(random.pick(['+', '-'])))],
    [2, () => saturate(random, apply(random.pick(['+', '-']), operand(), place.param('amount')))],
    [1, () => saturate(random, plus(operand(), random.between(-300, 300)))],
    [2, () => apply('>>', plus(pair('+'), random.pick([0, 1, 1])), 1)],
    [1, () => apply('div', plus(pair('+'), random.pick([0, 1, 1])), 2)],
    [2, () => pair('absd')],
    [1, () => apply('abs', pair('-'))],
    [0.5, () => byHand(operand(), operand())],
    [3, () => apply(random.pick(['div', 'div', '%']), operand(), divisor(random, 'i32'))],
    [2, () => scaleDown(random, pair('*'), random.pick([255, 256, 32768, 65536]))],
    [1, () => saturate(random, apply('>>', plus(pair('*'), 16384), 15))],
    [1.5, () => total(random.several(2, 4, () => pair('*')))],
    [1, () => total(random.several(1, 3, () => square(pair('-'))))],
    [4, () => weightedSum(random, operand)],
    [1.5, () => blend(random, operand(), operand(), random.chance(0.6) ? operand() : integer(random.between(1, 254)))],
    [4, () => toTheBrink(random, operand())],
    [2, () => apply(random.pick(['>>', 'div']), toTheBrink(random, operand()), random.between(1, 8))],
    [1, () => apply('|', apply('<<', operand(), random.pick([4, 8, 16, 24])), operand())],
    [
      1,
      () =>
        apply('&', apply(random.pick(['>>', '<<']), operand(), random.between(1, 9)), random.pick([15, 255, 65535])),
    ],
    [
      1.5,
      () => cast(random.pick(NARROW_TYPES), apply('round', typedAs('f32', '/', operand(), divisor(random, 'i32')))),
    ],
    [2, () => narrowed(random.pick(NARROW_TYPES))],
  ]);
}

/** Several reads of one source: a weighted sum, or the rank filter that `min` and `max` make. */
export function stencil(place, type) {
  const { random } = place;
  const source = chooseSource(place);
  const part = random.between(0, source.parts.length - 1);
  const isAcrossChannels = source.windows.length === 3 && random.chance(place.axes[2] ? place.mixing : 0.8);
  const taps = random.several(2, random.pick([3, 3, 5, 9]), (channel) =>
    coerce(random, readOf(isAcrossChannels ? { ...place, channel } : place, source, part), type),
  );
  if (random.chance(0.15)) return taps.reduce((a, b) => apply(random.pick(['min', 'max']), a, b));
  if (isFloat(type)) return total(taps.map((tap) => apply('*', tap, fraction(random.between(-2, 8) / 10))));
  const weights = taps.map(() => random.pick([1, 1, 1, 2, 2, 3, 4, 6, isUnsigned(type) ? 5 : -1]));
  const sum = total(taps.map((tap, k) => weighted(tap, weights[k])));
  return scaleDown(
    random,
    sum,
    Math.max(
      2,
      weights.reduce((a, b) => a + b),
    ),
  );
}
