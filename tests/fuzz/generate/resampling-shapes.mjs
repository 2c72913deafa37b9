// Resamplers, whose places and weights vary with one axis each, and sums of products.

import { isFloat } from '../../interpreter/types.mjs';
import { apply, cast, fraction, integer, named, plus, read, typedAs } from '../expressions.mjs';
import { SIZES, over, real, reduce, total, typeOf } from './kitchen.mjs';
import { anyBoundary, test } from './window-shapes.mjs';

/** Gives the `first` tap's index along one axis, and the fraction of a pixel `beyond` it. */
function placeAlong(kitchen, axis) {
  const { random, point } = kitchen;
  const at = random.chance(0.1) ? apply('-', SIZES[axis], point[axis]) : point[axis];
  const inFloats = (scale) => {
    const place = real('-', real('*', real('+', at, fraction(0.5)), scale), fraction(0.5));
    return { first: cast('i32', real('floor', place)), beyond: real('fract', place) };
  };
  const inParts = (times, parts) => {
    const place = apply('*', at, times);
    return { first: apply('div', place, parts), beyond: real('/', apply('%', place, parts), parts) };
  };
  return random.oneOf([
    [3, () => inFloats(fraction(random.pick([0.3, 0.5, 0.77, 1.4, 2.5])))],
    [3, () => inFloats(real('/', kitchen.param('quarters'), 4))],
    [2, () => inParts(integer(random.between(1, 5)), integer(random.between(2, 4)))],
    [1, () => inParts(integer(3), kitchen.param('quarters'))],
    [0.5, () => ({ first: at, beyond: fraction(0.25) })],
  ]);
}

export function resamplingShape(kitchen, source) {
  const { random, point } = kitchen;
  const places = [0, 1].map((axis) => placeAlong(kitchen, axis));
  // A shear is a near miss: its rows, or its columns, differ from point to point.
  const sheared = random.weighted([
    [12, undefined],
    [1, 0],
    [1, 1],
  ]);
  const isClamped = random.chance(0.3);
  const edge = isClamped ? source : anyBoundary(kitchen, source);
  const indexOf = (step, axis) => {
    const index = apply('+', places[axis].first, axis === sheared ? apply('+', step, point[1 - axis]) : step);
    return isClamped ? apply('clamp', index, 0, plus(SIZES[axis], -1)) : index;
  };
  const isWhole = !isFloat(typeOf(source)) && random.chance(0.35);
  const tap = (...steps) => cast(isWhole ? 'i16' : 'f32', read(edge, [...steps.map(indexOf), ...point.slice(2)]));
  const weighted = (axis, step, value) => {
    const tent = real('max', real('-', 2, real('abs', real('-', step, places[axis].beyond))), 0);
    return apply('*', isWhole ? cast('u8', real('*', tent, 16)) : tent, value);
  };
  const [across, down] = [0, 1].map((axis) => {
    const steps = random
      .pick([
        [0, 1],
        [0, 1],
        [-1, 0, 1, 2],
      ])
      .map(integer);
    const range = over('ij'[axis], -1, random.chance(0.6) ? integer(3) : kitchen.param('radius'));
    if (random.chance(0.6)) return (valueAt) => total(steps.map((step) => weighted(axis, step, valueAt(step))));
    return (valueAt) => reduce('sum', weighted(axis, named(range.name), valueAt(named(range.name))), [range]);
  });
  const resampled = down((row) => across((column) => tap(column, row)));
  const isCut = random.chance(0.12);
  const inside = test('<', places[random.between(0, 1)].first, 9);
  const result = kitchen.define(isCut ? typedAs(resampled.type, '?', inside, resampled, 0) : resampled);
  kitchen.stages.at(-1).isResampler = true;
  return result;
}

/** A convolution whose weights are an input. Products of 16 bits may be taken in pairs. */
export function productsShape(kitchen, source) {
  const { random, point } = kitchen;
  const type = random.pick(['i8', 'i8', 'u8', 'i16', 'u16']);
  const weights = kitchen.input(`${type}s`, type, [40, 3]);
  const edge = anyBoundary(kitchen, source);
  const axis = random.between(0, 1);
  const end = random.chance(0.5) ? integer(random.between(2, 40)) : apply('min', kitchen.param('wide'), 40);
  const ranges = [over('k', random.pick([0, 0, 1]), end), ...(random.chance(0.3) ? [over('m', 0, integer(3))] : [])];
  const [k, m = integer(0)] = ranges.map(({ name }) => named(name));
  const first = random.weighted([
    [5, point[axis]],
    [1, apply('*', point[axis], 2)],
    [1, integer(0)],
  ]);
  const site = point.with(axis, apply('+', first, k)).with(1 - axis, apply('+', point[1 - axis], m));
  const pixel = cast(type.endsWith('8') ? random.pick(['u8', 'i16', 'u16']) : 'u8', read(edge, site));
  return kitchen.define(reduce('sum', apply('*', pixel, read(weights, [k, m])), random.shuffled(ranges)));
}
