// Inline reductions. A `domain` is `{ frame, ranges, filter, goesOn }`.

import { OPERATIONS } from './arithmetic.mjs';
import { Refusal } from './refusal.mjs';
import { LIMITS } from './types.mjs';
import { Value, cast, typed } from './values.mjs';

function accumulate(name, initial, term, { frame, ranges, filter, goesOn }) {
  const combine = OPERATIONS[term.type][name];
  let total;
  const step = () => {
    if (filter()) total = combine(total, term.run());
  };
  return new Value(term.type, () => {
    total = initial;
    frame.sweep(ranges, step, goesOn);
    return total;
  });
}

/** The variables' values at the first extreme, and then the extreme. */
function search(comparison, initial, term, { frame, ranges, filter, goesOn }, enclosing) {
  const beats = OPERATIONS[term.type][comparison];
  const find = enclosing.remember(() => {
    let best = initial;
    let place;
    const step = () => {
      if (!filter()) return;
      const value = term.run();
      if (beats(value, best) || (!place && value === best)) {
        best = value;
        place = [...frame.point];
      }
    };
    frame.sweep(ranges, step, goesOn);
    return [...(place ?? ranges.map(() => 0)), best];
  });
  const types = [...ranges.map(() => 'i32'), term.type];
  return types.map((type, part) => new Value(type, () => find()[part]));
}

/** `enclosing` is the frame in which the reduction stands. */
export function reduce(name, operand, domain, enclosing) {
  if (name === 'sum' && Array.isArray(operand)) return operand.map((part) => reduce(name, part, domain, enclosing));
  const term = typed(operand);
  if (term.type === 'bool') throw new Refusal('type', `${name} does not take a bool`);
  const [lowest, highest] = LIMITS[term.type];
  switch (name) {
    case 'sum':
      return accumulate('+', cast(0n, term.type).run(), term, domain);
    case 'product':
      return accumulate('*', cast(1n, term.type).run(), term, domain);
    case 'minimum':
      return accumulate('min', highest, term, domain);
    case 'maximum':
      return accumulate('max', lowest, term, domain);
    case 'argmin':
      return search('<', highest, term, domain, enclosing);
    case 'argmax':
      return search('>', lowest, term, domain, enclosing);
    default:
      throw new Refusal('name', `${name} is not a reduction`);
  }
}
