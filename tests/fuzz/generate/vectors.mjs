// Tables, and arithmetic on tuples.

import { isFloat } from '../../interpreter/types.mjs';
import { apply, cast, tuple, typedAs } from '../expressions.mjs';
import { hull } from '../intervals.mjs';
import { printExpression } from '../print.mjs';
import { literal } from './literals.mjs';

/** A read of a table that is written in place. `valueOf(type)` makes an expression. */
export function lookup(random, type, valueOf) {
  const shape = random.several(1, 3, () => random.pick([1, 2, 3, 4, 7]));
  const ranges = [];
  const entry = () => {
    const node = cast(type, literal(random, type));
    ranges.push(node.range);
    return printExpression(node);
  };
  const rows = (k) => (k < 0 ? entry() : `[${Array.from({ length: shape[k] }, () => rows(k - 1)).join(', ')}]`);
  const text = rows(shape.length - 1);
  const indexFor = (extent) =>
    random.chance(0.6) ? apply('%', valueOf('i32'), extent) : apply('clamp', valueOf('i32'), 0, extent - 1);
  return { op: 'lookup', text, type, args: shape.map(indexFor), range: ranges.reduce(hull) };
}

/** A number made from tuples that are combined element by element. */
export function overTuples(random, type, valueOf) {
  const size = random.between(2, 4);
  const plain = () => tuple(Array.from({ length: size }, () => valueOf(type)));
  const either = () => (random.chance(0.5) ? plain() : valueOf(type));
  const vector = () =>
    random.oneOf([
      [2, plain],
      [3, () => typedAs('tuple', random.pick(['+', '-', '*', 'min', 'max']), ...random.shuffled([plain(), either()]))],
      [1, () => typedAs('tuple', random.pick(['negate', 'abs', 'sign']), plain())],
      [1, () => typedAs('tuple', random.pick(['clamp', 'lerp']), ...random.shuffled([plain(), either(), either()]))],
      [isFloat(type) && 1, () => typedAs('tuple', 'smoothstep', either(), either(), plain())],
    ]);
  return isFloat(type) && random.chance(0.4)
    ? typedAs(type, 'length', vector())
    : typedAs(type, 'dot', vector(), vector());
}
