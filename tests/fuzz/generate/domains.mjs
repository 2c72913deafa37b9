// The ranges of reductions and updates. Each function gives a range and the place inside it.

import { apply, integer, named } from '../expressions.mjs';
import { extentOf, wholeWindow } from './windows.mjs';

/** A short range, of constant or run-time length, whose variable steps round a point. */
export function offsetRange(place, dimension) {
  const { random } = place;
  const name = place.freshName('r');
  const constant = (low, high) => {
    const inclusive = random.chance(0.5);
    return { start: integer(low), end: integer(inclusive ? high : high + 1), inclusive, span: [low, high] };
  };
  const { span, ...ends } = random.oneOf([
    [5, () => constant(-random.between(1, 2), random.between(1, 2))],
    [5, () => constant(0, random.between(0, 3))],
    [0.7, () => constant(random.between(-4, 2), random.between(6, 17))],
    [0.2, () => constant(2, 1)],
    [
      2,
      () => ({
        start: apply('negate', place.param('radius')),
        end: place.param('radius'),
        inclusive: true,
        span: [-3, 3],
      }),
    ],
    [1, () => ({ start: integer(0), end: place.param('radius'), inclusive: random.chance(0.7), span: [0, 3] })],
  ]);
  const variable = named(name, 'i32', [span[0], Math.max(...span)]);
  return {
    range: { name, ...ends },
    variable,
    inner: { ...place, offsets: [...place.offsets, { variable, dimension }] },
  };
}

/** A range over a whole dimension, from `first`, whose variable takes over that axis. */
export function axisRange(place, dimension, window = wholeWindow(place.sizes[dimension] ?? 3), first = 0) {
  const name = place.freshName('r');
  const end = extentOf(window);
  const variable = named(name, 'i32', [0, Math.max(0, end.range[1])]);
  const axes = [...place.axes];
  axes[dimension] = { variable, window };
  return { range: { name, start: integer(first), end, inclusive: false }, variable, inner: { ...place, axes } };
}

/** From `fewest` to `most` ranges. They sweep the dimensions that the main source has and the place lacks. */
export function reductionRanges(place, fewest, most) {
  const { random, main } = place;
  const ranges = [];
  let inner = place;
  const count = random.between(fewest, most);
  const first = random.between(0, 1);
  for (let k = 0; k < count; k++) {
    const lacking = [...main.windows.keys()].filter((dimension) => !inner.axes[dimension]);
    const spatial = Math.min((first + k) % 2, Math.max(main.windows.length - 1, 0));
    const sweep = (dimension) => axisRange(inner, dimension, main.windows[dimension] ?? undefined);
    const next = random.oneOf([
      [8, () => offsetRange(inner, spatial)],
      [lacking.length > 0 && 30, () => sweep(random.pick(lacking))],
      [main.windows.length === 3 && 1, () => sweep(2)],
      [0.3, () => sweep(spatial)],
    ]);
    ranges.push(next.range);
    inner = next.inner;
  }
  return { ranges, inner };
}

export const isConstantRange = ({ start, end }) => start.op === 'literal' && end.op === 'literal';
