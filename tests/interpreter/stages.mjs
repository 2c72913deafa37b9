// Stages, evaluated on demand one point at a time. No regions are inferred: a point is computed when it is read.

import { PointMap } from './point-map.mjs';
import { Refusal } from './refusal.mjs';
import { Value, convert, isLiteral, meet } from './values.mjs';

const MOST_POINTS_REMEMBERED = 2 ** 21;

/** Evaluates the indices into one array, which the next call reuses. */
export function locator(indices) {
  const runs = indices.map((index) => convert(index, 'i32').run);
  const point = new Int32Array(runs.length);
  return () => {
    for (let k = 0; k < runs.length; k++) point[k] = runs[k]();
    return point;
  };
}

/** Evaluates a stage's element: one number, or an array for a tuple. */
export function elementOf(parts) {
  return parts.length === 1 ? parts[0].run : () => parts.map((part) => part.run());
}

/** `at(point)` gives the element there, whose parts have the value types `types`. */
export class Stage {
  constructor(dimensions, types, at) {
    this.dimensions = dimensions;
    this.types = types;
    this.at = at;
  }

  read(indices) {
    if (indices.length !== this.dimensions) throw new Refusal('type', `${this.dimensions} indices are needed`);
    const { at, types } = this;
    const locate = locator(indices);
    if (types.length === 1) return new Value(types[0], () => at(locate()));
    return types.map((type, part) => new Value(type, () => at(locate())[part]));
  }
}

/** `rows` is arrays of constants inside one another. */
export function tableOf(rows) {
  const shape = [];
  for (let row = rows; Array.isArray(row); row = row[0]) shape.unshift(row.length);
  const fits = (row, k) =>
    k < 0 ? !Array.isArray(row) : row.length === shape[k] && row.every((inner) => fits(inner, k - 1));
  if (!fits(rows, shape.length - 1)) throw new Refusal('type', "a table's rows differ");
  const entries = meet(...rows.flat(Infinity));
  const at = (point) => {
    if (shape.some((extent, k) => point[k] < 0 || point[k] >= extent))
      throw new Refusal('bounds', 'a table is read outside');
    return entries[shape.reduceRight((position, extent, k) => position * extent + point[k], 0)].run();
  };
  const written = rows.flat(Infinity);
  const hasFraction = written.some((entry) => typeof entry === 'number');
  /** Undefined unless the entries and the indices are all literals. */
  const literalAt = (indices) => {
    const isInside = shape.every(
      (extent, k) => typeof indices[k] === 'bigint' && indices[k] >= 0 && indices[k] < extent,
    );
    if (!isInside || indices.length !== shape.length || !written.every(isLiteral)) return undefined;
    const entry = indices.reduceRight((row, index) => row[index], rows);
    return hasFraction ? Number(entry) : entry;
  };
  return Object.assign(new Stage(shape.length, [entries[0].type], at), { shape, literalAt });
}

/** The `at` of a first definition, whose variables are those of `frame`. */
export function firstDefinition(frame, element) {
  const known = new PointMap(frame.point.length);
  return (point) => {
    let value = known.get(point);
    if (value === undefined) {
      frame.moveTo(point);
      value = element();
      if (known.size === MOST_POINTS_REMEMBERED) known.clear();
      known.set(point, value);
    }
    return value;
  };
}

/**
 * An update, laid over the definitions before it. Its pure variables cut the stage into slices that
 * cannot affect each other, so each slice is updated when a point of it is first read.
 */
export class Update {
  constructor(stage) {
    const written = new PointMap(stage.dimensions);
    const before = stage.at;
    this.written = written;
    /** The stage as the update itself sees it, part way through. */
    this.current = (point) => written.get(point) ?? before(point);
  }

  /** The stage's new `at`. `frame` holds the range variables, and then those of `pureDimensions`. */
  finish({ frame, ranges, pureDimensions, locate, element, filter, goesOn }) {
    const { written, current } = this;
    const finished = new PointMap(pureDimensions.length);
    const slice = new Int32Array(pureDimensions.length);
    const step = () => {
      if (filter()) written.set(locate(), element());
    };
    return (point) => {
      for (let k = 0; k < slice.length; k++) slice[k] = point[pureDimensions[k]];
      if (!finished.get(slice)) {
        frame.point.set(slice, ranges.length);
        frame.sweep(ranges, step, goesOn);
        finished.set(slice, true);
      }
      return current(point);
    };
  }
}
