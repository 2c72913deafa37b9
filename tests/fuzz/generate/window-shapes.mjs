// Reductions over a window that moves with the point, and others that only look like one.

import { isFloat } from '../../interpreter/types.mjs';
import { apply, cast, integer, named, plus, read, tuple, typedAs } from '../expressions.mjs';
import { SIZES, over, reduce, typeOf } from './kitchen.mjs';

export const RANGE_NAMES = ['i', 'j'];
const BOUNDARIES = ['repeat_edge', 'repeat_image', 'mirror_image', 'mirror_interior', 'constant_exterior'];

export const test = (op, a, b) => typedAs('bool', op, a, b);
export const constantLike = (type, value) => (type === 'i32' ? integer(value) : cast(type, integer(value)));
export const anyBoundary = (kitchen, source) => kitchen.bounded(source, kitchen.random.pick(BOUNDARIES));

/** With two ranges, `most` keeps each short enough for the interpreter. */
function windowRange(kitchen, name, most) {
  const { random } = kitchen;
  const around = (radius) => ({ ...over(name, apply('negate', radius), radius), inclusive: true });
  const start = random.between(-most, 3);
  return random.oneOf([
    [3, () => around(integer(random.between(1, most)))],
    [3, () => over(name, start, integer(start + random.between(1, 2 * most)))],
    [3, () => around(kitchen.param(most > 8 ? 'wide' : 'narrow'))],
    [1.5, () => over(name, kitchen.param('shift'), kitchen.param('narrow'))],
    [1, () => over(name, start, kitchen.param(most > 8 ? 'wide' : 'narrow'))],
    [most > 8 && 0.3, () => over(name, 0, SIZES[random.between(0, 1)])],
  ]);
}

function movedIndex({ random, point }, axis, step) {
  const at = point[axis];
  return random.oneOf([
    [12, () => apply('+', at, step)],
    [4, () => apply('-', at, step)],
    [2, () => plus(apply('+', step, at), random.between(-4, 4))],
    [0.6, () => apply('+', at, apply('*', step, 2))],
    [0.6, () => apply('+', apply('*', at, 2), step)],
    [0.6, () => apply('*', apply('+', at, step), 2)],
    [0.6, () => apply('div', apply('+', at, step), 2)],
    [0.4, () => apply('-', step, at)],
  ]);
}

/** The parts of a window over one or both axes of a source. */
class Window {
  constructor(kitchen, source) {
    const { random, point } = kitchen;
    Object.assign(this, { kitchen, random, type: typeOf(source) });
    this.axes = random.pick([[0], [1], [0, 1], [0, 1], [1, 0]]);
    const most = this.axes.length === 1 ? random.pick([9, 9, 20, 40]) : random.pick([3, 5, 8]);
    this.ranges = this.axes.map((axis) => windowRange(kitchen, RANGE_NAMES[axis], most));
    this.steps = this.ranges.map(({ name }) => named(name));
    this.site = [...point];
    for (const [k, axis] of this.axes.entries()) this.site[axis] = movedIndex(kitchen, axis, this.steps[k]);
    this.edge = anyBoundary(kitchen, source);
    this.neighbour = read(this.edge, this.site);
  }

  asTerm(value) {
    return this.type === 'i32' ? value : cast(this.type, value);
  }

  weight() {
    const step = this.random.pick(this.steps);
    const forms = [plus(step, 2), apply('-', integer(9), apply('abs', step)), apply('&', step, 1)];
    return this.asTerm(this.random.pick([...forms, apply('*', this.steps[0], this.steps.at(-1))]));
  }

  term() {
    const { random, kitchen, neighbour, site, edge } = this;
    const beside = read(edge, site.with(0, plus(site[0], 1)));
    const isWhole = !isFloat(this.type);
    return random.oneOf([
      [10, () => neighbour],
      [2, () => apply('*', neighbour, this.weight())],
      [1, () => apply('*', apply('*', this.weight(), neighbour), this.weight())],
      [2, () => apply(random.pick(['absd', '-', 'max']), neighbour, beside)],
      [1, () => apply('negate', neighbour)],
      [1, () => typedAs('i32', '?', test('>', neighbour, beside), 1, 0)],
      [1, () => apply('+', neighbour, this.asTerm(site[this.axes[0]]))],
      [isWhole && 1, () => apply('*', cast('i64', neighbour), cast('i64', beside))],
      [isWhole && 0.5, () => cast('f32', neighbour)],
      [1, () => cast(random.pick(['u8', 'i16']), neighbour)],
      [0.7, () => apply('absd', neighbour, kitchen.here(edge))],
      [0.7, () => apply('+', neighbour, this.asTerm(random.pick([...this.steps, kitchen.point[0]])))],
    ]);
  }

  filter() {
    const { random, neighbour, steps, site, axes } = this;
    const place = site[axes[0]];
    return random.oneOf([
      [16, () => undefined],
      [1.5, () => test(random.pick(['>', '!=']), neighbour, 1)],
      [1.5, () => test('&&', test('>=', place, 0), test('<', place, SIZES[axes[0]]))],
      [0.5, () => test('>', this.kitchen.param('shift'), -2)],
      [1, () => test('<', apply('+', apply('abs', steps[0]), apply('abs', steps.at(-1))), 6)],
    ]);
  }

  reduction(term = this.term(), name = this.random.pick(['sum', 'sum', 'minimum', 'maximum'])) {
    const goesOn = this.random.chance(0.02) ? test('!=', this.neighbour, 3) : undefined;
    return { ...reduce(name, term, this.ranges), args: [term, this.filter()].filter(Boolean), goesOn };
  }
}

function asUpdate(kitchen, window) {
  const { random, point } = kitchen;
  const term = window.term();
  const op = random.pick(['+=', '+=', '-=', 'min', 'max', ...(isFloat(term.type) ? [] : ['&', '|', '^'])]);
  const update = (self) => ({
    site: point,
    ...(op.endsWith('=')
      ? { operator: op, value: term }
      : { operator: '=', value: apply(op, ...random.shuffled([kitchen.here(self), term])) }),
    ranges: window.ranges,
    filter: window.filter(),
  });
  const first = random.chance(0.5) ? integer(random.pick([0, 7, 255])) : kitchen.here(window.edge);
  return kitchen.define(cast(term.type, first), { updatesOf: (self) => [update(self)] });
}

function ofTuples(kitchen, window) {
  const terms = [window.term(), window.term()];
  const sums = window.reduction(tuple(terms), 'sum');
  const [first, second] = terms.map(({ type }, part) => ({ ...sums, type, part }));
  return kitchen.define(apply('-', first, cast(first.type, second)));
}

/** The window lies inside a search over another range. */
function stereo(kitchen, window) {
  const { random } = kitchen;
  const { neighbour, edge, site } = window;
  const shifted = read(edge, site.with(0, apply('-', site[0], named('d'))));
  const cost = window.reduction(apply('absd', neighbour, shifted));
  const range = over('d', 1, random.chance(0.5) ? integer(random.between(2, 6)) : kitchen.param('radius'));
  if (random.chance(0.3)) return kitchen.define(reduce('minimum', cost, [range]));
  return kitchen.define({ ...reduce('argmin', cost, [range]), type: 'i32', part: 0 });
}

function underCondition(kitchen, window) {
  const value = window.reduction();
  const subject = kitchen.random.chance(0.6) ? kitchen.param('shift') : kitchen.point[0];
  const other = cast(value.type, kitchen.here(window.edge));
  return kitchen.define(typedAs(value.type, '?', test('>', subject, -1), value, other));
}

/** A window over each axis in turn, which may be taken as one. */
function inTwoStages(kitchen, { edge }) {
  const { random, point } = kitchen;
  const along = (source, axis, name) => {
    const range = windowRange(kitchen, RANGE_NAMES[axis], 12);
    const term = kitchen.at(source, axis, movedIndex(kitchen, axis, named(range.name)));
    return kitchen.define(reduce(name, term, [range]));
  };
  const axes = random.shuffled([0, 1]);
  const first = along(edge, axes[0], 'sum');
  const second = along(first, axes[1], random.chance(0.85) ? 'sum' : 'maximum');
  return random.chance(0.85) ? second : kitchen.define(apply('-', read(second, point), read(first, point)));
}

/** A rounded quotient, which an odd divisor turns into a product. */
function mean(kitchen, window) {
  const { random } = kitchen;
  const pixel = cast(random.pick(['u8', 'u8', 'i16', 'u16']), window.neighbour);
  const divisor = random.oneOf([
    [2, () => integer(random.pick([3, 9, 25, 49, 121, 10201, 6, 10]))],
    [2, () => plus(apply('*', kitchen.param('narrow'), 2), 1)],
    [1, () => kitchen.param('wide')],
  ]);
  const rounded = typedAs('f32', 'round', typedAs('f32', '/', window.reduction(pixel, 'sum'), divisor));
  return kitchen.define(cast(random.pick(['u8', 'u8', 'i16', 'u16', 'i32']), rounded));
}

export function windowShape(kitchen, source) {
  const { random } = kitchen;
  const window = new Window(kitchen, source);
  const term = window.term();
  const spread = () => apply('-', window.reduction(term, 'maximum'), window.reduction(term, 'minimum'));
  return random.oneOf([
    [10, () => kitchen.define(window.reduction())],
    [3, () => asUpdate(kitchen, window)],
    [2, () => inTwoStages(kitchen, window)],
    [3, () => mean(kitchen, window)],
    [1, () => kitchen.define(spread())],
    [1.2, () => ofTuples(kitchen, window)],
    [1.2, () => stereo(kitchen, window)],
    [1, () => underCondition(kitchen, window)],
    [0.4, () => kitchen.define(window.reduction(term, 'product'))],
    [0.4, () => kitchen.define({ ...window.reduction(term, 'argmax'), type: 'i32', part: 0 })],
  ]);
}
