// `iterate`, with the step expanded afresh for each turn.

import { BOUNDARIES } from './boundaries.mjs';
import { Frame } from './frame.mjs';
import { PointMap } from './point-map.mjs';
import { Refusal } from './refusal.mjs';
import { Stage, elementOf } from './stages.mjs';
import { constant, convert, meet, partsOf } from './values.mjs';

const MOST_PLANES = 64;

/** The types that hold both the start and whatever the step makes of it. */
function typesOfState(step, start, edgeOf) {
  for (let { types } = start; ;) {
    const stepped = step(edgeOf(new Stage(start.dimensions, types)));
    if (
      !(stepped instanceof Stage) ||
      stepped.dimensions !== start.dimensions ||
      stepped.types.length !== types.length
    ) {
      throw new Refusal('type', 'the step must give a stage like the one that it takes');
    }
    const wider = types.map((type, k) => meet(constant(type), constant(stepped.types[k]))[0].type);
    if (String(wider) === String(types)) return types;
    types = wider;
  }
}

/** Thrown to start again, once the step has read a plane that the turns so far did not make. */
class MissingPlane extends Error {
  constructor(owner) {
    super('a plane is missing');
    this.owner = owner;
  }
}

class Iteration {
  /** Its coordinates in the dimensions that have no extents, for each plane that is computed. */
  planes = [];

  constructor(step, start, turns, extents, edgeOf) {
    Object.assign(this, { step, start, turns, extents, edgeOf, types: typesOfState(step, start, edgeOf) });
  }

  /** All of a stage's points in the planes, and a list of their values. */
  compute(source) {
    const { types, extents } = this;
    const frame = new Frame(source.dimensions);
    const parts = partsOf(source.read(Array.from(frame.point, (_, k) => frame.variable(k))));
    const element = elementOf(parts.map((part, k) => convert(part, types[k])));
    const [points, values] = [new PointMap(source.dimensions), []];
    const ranges = extents.map((end) => ({ start: 0, end }));
    for (const plane of this.planes) {
      frame.point.set(plane, extents.length);
      frame.sweep(ranges, () => {
        values.push(element());
        points.set(frame.point, values.at(-1));
      });
    }
    return { points, values: values.flat() };
  }

  demand(point) {
    if (this.planes.length === MOST_PLANES) throw new Refusal('bounds', 'each turn reads further along the state');
    this.planes.push(point.slice(this.extents.length));
    throw new MissingPlane(this);
  }

  run() {
    let state = this.compute(this.start);
    for (let turn = 0n; turn < this.turns; turn++) {
      const { points, values } = state;
      const at = (point) => points.get(point) ?? this.demand(point);
      state = this.compute(this.step(this.edgeOf(new Stage(this.start.dimensions, this.types, at))));
      if (state.values.every((value, k) => Object.is(value, values[k]))) break;
    }
    return state.points;
  }

  at(given) {
    const point = given.slice();
    for (;;) {
      try {
        if (this.planes.length > 0) this.result ??= this.run();
        return this.result?.get(point) ?? this.demand(point);
      } catch (error) {
        if (error.owner !== this) throw error;
        this.result = undefined;
      }
    }
  }
}

/** `step` is a function from a stage to a stage. */
export function iterate(step, start, turns, ...given) {
  if (!(start instanceof Stage)) throw new Refusal('type', 'iterate starts from a stage');
  if (given.length === 0 && start.dimensions > 0 && !start.shape) throw new Refusal('type', 'iterate needs extents');
  const extents = given.length > 0 ? given.map((extent) => convert(extent, 'i32').run()) : (start.shape ?? []);
  const edgeOf = (stage) => BOUNDARIES.repeat_edge(Object.assign(stage, { shape: extents }));
  start.isRead = true;
  const iteration = new Iteration(step, start, convert(turns, 'i64').run(), extents, edgeOf);
  return edgeOf(new Stage(start.dimensions, iteration.types, (point) => iteration.at(point)));
}
