// Boundary conditions.

import { caster } from './arithmetic.mjs';
import { Refusal } from './refusal.mjs';
import { Stage } from './stages.mjs';
import { cast, constant, convert, meet } from './values.mjs';

const modulo = (value, period) => ((value % period) + period) % period;

/** Where each condition finds the coordinate `at`, for an extent of 1 or more. */
const FOLDS = {
  repeat_edge: (at, extent) => Math.max(0, Math.min(at, extent - 1)),
  repeat_image: modulo,
  mirror_image(at, extent) {
    const phase = modulo(at, 2 * extent);
    return Math.min(phase, 2 * extent - 1 - phase);
  },
  mirror_interior(at, extent) {
    const period = Math.max(2 * extent - 2, 1);
    const phase = modulo(at, period);
    return Math.min(phase, period - phase);
  },
};

function extentsOf(source, given) {
  if (!(source instanceof Stage)) throw new Refusal('type', 'a boundary condition takes a stage or an input');
  if (given.length > source.dimensions) throw new Refusal('type', 'there are more extents than dimensions');
  if (given.length === 0 && !source.shape) throw new Refusal('type', 'a boundary condition on a stage needs extents');
  source.isRead = true;
  return given.length > 0 ? given.map((extent) => convert(extent, 'i32').run()) : source.shape;
}

function folded(fold, source, ...given) {
  const extents = extentsOf(source, given);
  const isEmpty = extents.some((extent) => extent <= 0);
  const { at, dimensions, types } = source;
  const inside = new Int32Array(dimensions);
  return new Stage(dimensions, types, (point) => {
    if (isEmpty && given.length === 0) throw new Refusal('bounds', 'a boundary condition is read over an empty input');
    if (isEmpty) throw new Refusal('unsupported', 'the language does not say what lies round an empty part of a stage');
    for (let k = 0; k < dimensions; k++) inside[k] = k < extents.length ? fold(point[k], extents[k]) : point[k];
    return at(inside);
  });
}

function constantExterior(source, fill, ...given) {
  const extents = extentsOf(source, given);
  const { at, dimensions, types } = source;
  if (types.length > 1) throw new Refusal('unsupported', 'constant_exterior of a tuple');
  const [{ type }] = meet(constant(types[0]), fill);
  const outside = cast(fill, type).run;
  const widen = type === types[0] ? (value) => value : caster(types[0], type);
  return new Stage(dimensions, [type], (point) => {
    for (let k = 0; k < extents.length; k++) {
      if (point[k] < 0 || point[k] >= extents[k]) return outside();
    }
    return widen(at(point));
  });
}

export const BOUNDARIES = {
  ...Object.fromEntries(Object.entries(FOLDS).map(([name, fold]) => [name, folded.bind(undefined, fold)])),
  constant_exterior: constantExterior,
};
