// Random expressions of a given value type.

import { bitsOf, convertsTo, isFloat, isInteger } from '../../interpreter/types.mjs';
import { apply, cast, fraction, integer, named, tuple, typedAs } from '../expressions.mjs';
import { isWithin, magnitude } from '../intervals.mjs';
import { positional, variablesAt } from './conditions.mjs';
import { COMPARISONS, coerce, summable } from './conversions.mjs';
import { isConstantRange, reductionRanges } from './domains.mjs';
import { allOf, anyGuard, choiceOf, guardedMux, guardedRead } from './guards.mjs';
import { narrowIdiom, stencil } from './idioms.mjs';
import { anyRead } from './indices.mjs';
import { divisor, literal } from './literals.mjs';
import { lookup, overTuples } from './vectors.mjs';
import { extentOf, wholeWindow } from './windows.mjs';

const UNARY_MATH = 'exp log exp2 log2 sin cos tan asin acos atan tanh cbrt fast_exp fast_log'.split(' ');
const BINARY_MATH = 'pow atan2 hypot fast_pow'.split(' ');

function leaf(place, type) {
  const { random } = place;
  const variables = variablesAt(place);
  const node = random.oneOf([
    [place.sources.length > 0 && 30, () => anyRead(place)],
    [variables.length > 0 && 2, () => random.pick(variables)],
    [1.5, () => place.param(type)],
    [0.3, () => extentOf(wholeWindow(random.pick(place.sizes)))],
    [type !== 'bool' && 0.5, () => cast(type, literal(random, type))],
  ]);
  return coerce(random, node.op === 'literal' ? cast('i32', node) : node, type);
}

/** What may meet a value of this type: another, a literal, or a value that converts implicitly. */
function operand(place, type, depth) {
  const { random } = place;
  if (random.chance(0.25)) return literal(random, type);
  const narrower = random.weighted(place.types);
  return value(place, convertsTo(narrower, type) && random.chance(0.5) ? narrower : type, depth);
}

function binary(place, type, op, depth) {
  const operands = [value(place, type, depth), operand(place, type, depth)];
  return typedAs(type, op, ...(place.random.chance(0.25) ? operands.reverse() : operands));
}

/** A formula for each channel, as colour conversions have. */
function byChannel(place, type, depth) {
  const { random, axes } = place;
  const option = () =>
    value(random.chance(0.5) ? { ...place, channel: random.between(0, 3) } : { ...place, mixing: 1 }, type, depth);
  return typedAs(type, 'mux', axes[2].variable, ...random.several(2, 4, option));
}

function choice(place, type, depth) {
  const { random, axes } = place;
  const arms = (most) =>
    random.shuffled([value(place, type, depth), ...random.several(1, most, () => operand(place, type, 0))]);
  return random.oneOf([
    [4, () => typedAs(type, '?', value(place, 'bool', depth + 1), ...arms(1))],
    [1, () => typedAs(type, 'mux', apply('-', apply('%', value(place, 'i32', 0), 5), 1), ...arms(3))],
    [
      Boolean(axes[2]) && 1,
      () => typedAs(type, '?', typedAs('bool', '==', axes[2].variable, random.between(0, 3)), ...arms(1)),
    ],
  ]);
}

const unrelatedTo = (place) => () => (place.random.chance(0.5) ? positional(place, 0) : value(place, 'bool', 0));

/** `armAt(inner)` under a guard that makes it legal, and `other()` elsewhere. */
export function guardedChoice(place, armAt, other) {
  const { conditions, inner } = anyGuard(place);
  return choiceOf(place, conditions, armAt(inner), other, unrelatedTo(place));
}

/** A filter for some ranges, and `termOf(type, depth)`, which makes the terms that it lets through. */
export function filtered(place) {
  const { random } = place;
  const filterOf = (conditions) => allOf(place, conditions, unrelatedTo(place));
  const within = (inner) => (type, depth) => value(inner, type, depth);
  const byWindow = () => {
    const { conditions, inner } = anyGuard(place);
    return { filter: filterOf(conditions), termOf: within(inner) };
  };
  const byIndex = () => {
    const { conditions, node } = guardedRead(place);
    return { filter: filterOf(conditions), termOf: (type) => coerce(random, node, type) };
  };
  const guarding = place.sources.length > 0 && Math.min(place.conditioning, 15);
  return random.oneOf([
    [15, () => ({ termOf: within(place) })],
    [5, () => ({ filter: value(place, 'bool', 1), termOf: within(place) })],
    [guarding, byWindow],
    [guarding, byIndex],
  ]);
}

/** Like `filtered`, for terms that are read where a loop's own `state` says. The guard may also be a `while`'s test. */
export function chased(place, state) {
  const { random } = place;
  const { conditions, node } = guardedRead(place, coerce(random, state, 'i32'));
  const guard = () => allOf(place, conditions, unrelatedTo(place));
  const termOf = (type) => coerce(random, node, type);
  const orElse = (type) => choiceOf(place, conditions, termOf(type), () => value(place, type, 0), unrelatedTo(place));
  return random.oneOf([
    [1, () => ({ filter: guard(), termOf })],
    [2, () => ({ goesOn: guard(), termOf })],
    [2, () => ({ termOf: orElse })],
  ]);
}

/** The test of a `while`. Most seldom fail, so that lanes stop at different steps. */
export function goesOnAt(place) {
  const { random } = place;
  const bitsOfData = () => apply('&', coerce(random, anyRead(place), 'i32'), random.pick([3, 7, 15]));
  return random.oneOf([
    [place.sources.length > 0 && 4, () => typedAs('bool', '!=', bitsOfData(), 1)],
    [1, () => positional(place)],
    [2, () => value(place, 'bool', 1)],
  ]);
}

/** A choice whose arm is worth skipping. Its condition is seldom true, or true for whole stretches. */
function costlyChoice(place, type) {
  const { random } = place;
  const data = anyRead(place);
  const rare = () => typedAs('bool', '==', apply('&', coerce(random, data, 'i32'), random.pick([15, 63])), 1);
  const condition = random.oneOf([
    [2, rare],
    [2, () => coerce(random, data, 'bool')],
    [1, () => typedAs('bool', random.pick(['&&', '||']), positional(place), rare())],
    [2, () => positional(place)],
  ]);
  const calm = { ...place, conditioning: place.conditioning / 4 };
  const isLoop = type !== 'bool' && place.mayReduce && random.chance(0.5);
  const arms = [isLoop ? reduction(calm, type, 1) : value(calm, type, 3), value(place, type, 0)];
  return typedAs(type, '?', condition, ...(random.chance(0.75) ? arms : arms.reverse()));
}

function conditional(place, type, depth) {
  const { random } = place;
  const armAt = (inner) => value(inner, type, depth);
  const other = () => (type === 'bool' ? value : operand)(place, type, random.between(0, depth));
  const plain = () => (type === 'bool' ? place.param(type) : literal(random, type));
  const byIndex = () => {
    const { conditions, node } = guardedRead(place);
    return choiceOf(place, conditions, coerce(random, node, type), other, unrelatedTo(place));
  };
  return random.oneOf([
    [9, () => guardedChoice(place, armAt, other)],
    [4, byIndex],
    [3, () => choiceOf(place, [positional(place)], armAt(place), other, unrelatedTo(place))],
    // No other read here then covers up a region that was narrowed too far.
    [3, () => choiceOf(place, [positional(place, 0)], armAt(place), plain, unrelatedTo(place))],
    [type !== 'bool' && place.axes.some(Boolean) && 2, () => guardedMux(place, type, armAt)],
    [2, () => costlyChoice(place, type)],
  ]);
}

function clamped(place, type, depth) {
  const { random } = place;
  const inner = value(place, type, depth);
  const [low, high] = inner.range;
  if (!isWithin(inner.range, [-1e6, 1e6]) || random.chance(0.3)) {
    return apply('clamp', inner, operand(place, type, 0), value(place, type, 0));
  }
  const at = (share) => (isFloat(type) ? fraction : integer)(Math.round(low + (high - low) * share));
  return apply('clamp', inner, at(0.1), at(0.8));
}

function reduction(place, type, depth) {
  const { random } = place;
  const { ranges, inner } = reductionRanges({ ...place, mayReduce: random.chance(0.15) }, 1, 2);
  const name = random.pick(['sum', 'sum', 'sum', 'sum', 'sum', 'product', 'minimum', 'maximum', 'argmin', 'argmax']);
  const { filter: condition, termOf } = filtered(inner);
  const filter = condition ? [condition] : [];
  const makeTerm = (termType) => {
    const term = termOf(termType, depth);
    if (name === 'product')
      return isFloat(termType) ? apply('+', apply('fract', term), fraction(0.5)) : apply('|', term, 1);
    return name === 'sum' ? summable(random, term) : term;
  };
  const term = makeTerm(type);
  const count = ranges.every(isConstantRange) ? 3 ** ranges.length : 12;
  const { range } =
    name === 'product' && !isFloat(type) ? named('', type) : apply('*', term, name === 'sum' ? count : 1);
  const goesOn = random.chance(0.25) ? goesOnAt(inner) : undefined;
  const node = { op: 'reduce', name, type, args: [term, ...filter], ranges, range, goesOn };
  if (name.startsWith('arg')) {
    const part = random.between(0, ranges.length);
    return part === ranges.length ? { ...node, part } : cast(type, { ...node, part, type: 'i32', range: [-2, 8] });
  }
  if (name !== 'sum' || random.chance(0.9)) return node;
  const other = makeTerm(random.weighted(place.types));
  const both = { ...node, args: [tuple([term, other]), ...filter] };
  const second = { ...both, part: 1, type: other.type, range: apply('*', other, count).range };
  return apply('+', { ...both, part: 0 }, coerce(random, second, type));
}

function boolean(place, depth) {
  const { random } = place;
  const type = random.weighted(place.types);
  const truth = () => value(place, 'bool', depth);
  return random.oneOf([
    [5, () => coerce(random, value(place, type, depth), 'bool')],
    [4, () => typedAs('bool', random.pick(COMPARISONS), value(place, type, depth), value(place, type, 0))],
    [2, () => positional(place, 0)],
    [place.sources.length > 0 && place.conditioning / 4, () => conditional(place, 'bool', depth)],
    [2, () => apply(random.pick(['&&', '&&', '||', '||', '==', '!=']), truth(), truth())],
    [0.7, () => apply('!', truth())],
    [0.2, () => apply('?', truth(), truth(), truth())],
    [isFloat(type) && 0.3, () => typedAs('bool', 'is_nan', apply('sqrt', value(place, type, depth)))],
  ]);
}

function integerOperation(place, type, depth) {
  const { random } = place;
  const first = () => value(place, type, depth);
  const count = () =>
    random.oneOf([
      [6, () => integer(random.between(1, 7))],
      [1, () => integer(random.pick([0, 8, 15, 16, 31, 32, 33, 63, 64]))],
      [1, () => apply('&', value(place, type, 0), 7)],
      [0.7, () => value(place, random.pick([type, 'i32']), 0)],
      [0.5, () => place.param('shift')],
    ]);
  const by = () =>
    random.oneOf([
      [5, () => divisor(random, type)],
      [1, () => place.param(type)],
      [1, () => apply('&', value(place, type, 0), 15)],
      [0.7, () => value(place, type, 0)],
    ]);
  // A NaN's bits are not promised, so none is reinterpreted.
  const bitsOfFloat = (node) =>
    typedAs(type, `as_${type}`, typedAs('f32', '?', typedAs('bool', 'is_nan', node), 1, node));
  const usesFloats = place.types.some(([, other]) => other === 'f32');
  return random.oneOf([
    [10, () => binary(place, type, random.pick(['+', '+', '+', '-', '-', '*']), depth)],
    [2.5, () => apply(random.pick(['div', 'div', '%']), first(), by())],
    [2.5, () => binary(place, type, random.pick(['&', '|', '^', '^']), depth)],
    [2.5, () => apply(random.pick(['<<', '>>']), first(), count())],
    [1.2, () => apply(random.pick(['negate', '~', 'abs']), first())],
    [0.5, () => apply(random.pick(['popcount', 'leading_zeros', 'trailing_zeros']), first())],
    [bitsOf(type) === 32 && 0.2, () => typedAs(type, `as_${type}`, value(place, random.pick(['i32', 'u32']), depth))],
    [bitsOf(type) === 32 && usesFloats && 0.3, () => bitsOfFloat(value(place, 'f32', depth))],
    [
      type === 'i32' && 16 * place.narrowness,
      () => narrowIdiom(place, () => value(place, 'i32', random.between(0, depth))),
    ],
  ]);
}

function transcendental(place, type, depth) {
  const { random } = place;
  const argument = () => {
    const node = value(place, type, depth);
    const reach = magnitude(node.range);
    return reach > 8 && reach < 1e30 ? apply('/', node, fraction(Math.ceil(reach))) : node;
  };
  const seeds = () => [value(place, 'i32', 0), ...variablesAt(place)];
  return random.oneOf([
    [6, () => apply(random.pick(UNARY_MATH), argument())],
    [
      3,
      () => apply(random.pick(BINARY_MATH), apply('abs', argument()), random.chance(0.5) ? fraction(2.2) : argument()),
    ],
    [1, () => coerce(random, typedAs('f32', 'random', ...seeds()), type)],
  ]);
}

function floatOperation(place, type, depth) {
  const { random } = place;
  const first = () => value(place, type, depth);
  const nonZero = () =>
    random.chance(0.85) ? apply('+', apply('abs', value(place, type, 0)), fraction(0.5)) : first();
  const whole = type === 'f32' ? 'i32' : random.pick(['u32', 'i64', 'u64']);
  return random.oneOf([
    [11, () => binary(place, type, random.pick(['+', '+', '-', '*', '*']), depth)],
    [
      2,
      () => apply(random.pick(['/', '/', '/', '%']), first(), random.chance(0.5) ? nonZero() : literal(random, type)),
    ],
    [
      2,
      () =>
        typedAs(
          type,
          '/',
          value(place, whole, depth),
          random.chance(0.8) ? divisor(random, whole) : value(place, whole, 0),
        ),
    ],
    [
      2.5,
      () =>
        apply(
          random.pick(['floor', 'ceil', 'trunc', 'round', 'fract']),
          apply('*', first(), fraction(random.pick([0.5, 2.5, 10]))),
        ),
    ],
    [1, () => apply(random.pick(['negate', 'abs']), first())],
    [1, () => apply('sqrt', random.chance(0.9) ? apply('abs', first()) : first())],
    [
      1,
      () => apply('lerp', first(), first(), random.chance(0.5) ? fraction(0.3) : apply('fract', value(place, type, 0))),
    ],
    [
      type === 'f32' && 0.2,
      () => typedAs('f32', 'as_f32', apply('+', apply('&', value(place, 'i32', depth), 0xffffff), 0x3f000000)),
    ],
    [place.isApproximate && 12, () => transcendental(place, type, depth)],
  ]);
}

/** An expression of exactly this value type, never a bare literal, with operations about `depth` deep. */
export function value(place, type, depth) {
  const { random } = place;
  if (depth <= 0) return leaf(place, type);
  const below = random.chance(0.6) ? depth - 1 : random.between(0, depth - 1);
  if (type === 'bool') return boolean(place, below);
  const hasSources = place.sources.length > 0;
  const twice = (node) =>
    apply(random.pick(['+', '-', '*', 'max']), node, apply(random.pick(['+', '*']), node, literal(random, type)));
  const converted = () =>
    coerce(random, value(place, random.chance(0.1) ? 'bool' : random.weighted(place.types), below), type);
  return random.oneOf([
    [24, () => (isInteger(type) ? integerOperation : floatOperation)(place, type, below)],
    [hasSources && 7, () => stencil(place, type)],
    [3, () => binary(place, type, random.pick(['min', 'max', 'absd']), below)],
    [0.3, () => apply(random.pick(['min', 'max']), ...random.several(3, 4, () => value(place, type, 0)))],
    [1, () => clamped(place, type, below)],
    [3, () => choice(place, type, below)],
    [hasSources && place.conditioning, () => conditional(place, type, below)],
    [Boolean(place.axes[2]) && place.mixing < 1 && 70 * place.mixing, () => byChannel(place, type, below)],
    [3, converted],
    [0.8, () => lookup(random, type, (other) => value(place, other, 0))],
    [0.8, () => overTuples(random, type, (other) => value(place, other, 0))],
    [0.3, () => apply('sign', value(place, type, below))],
    [0.7, () => twice(value(place, type, below))],
    [
      hasSources && place.mayReduce && (place.axes.length < place.main.windows.length ? 25 : 4),
      () => reduction(place, type, below),
    ],
  ]);
}
