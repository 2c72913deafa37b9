// Programs for which the compiler may find another algorithm, and near misses of them.

import { isFloat } from '../../interpreter/types.mjs';
import { apply, cast, integer, named, plus, read, redirected, typedAs } from '../expressions.mjs';
import { prune } from '../prune.mjs';
import { Kitchen, SIZES, over, reduce, typeOf } from './kitchen.mjs';
import { productsShape, resamplingShape } from './resampling-shapes.mjs';
import { RANGE_NAMES, anyBoundary, constantLike, test, windowShape } from './window-shapes.mjs';

const INPUT_TYPES = ['u8', 'u8', 'u8', 'u8', 'f32', 'f32', 'i8', 'u16', 'i16', 'i32', 'u32', 'i64', 'f64'];
/** Floats about 0 often tie, and are often -0. */
const NEAR_ZERO = [-1, 1];

/** One update that runs along an axis, each point from the one before. */
function scanUpdate(kitchen, self, source, axis) {
  const { random, point } = kitchen;
  const type = typeOf(self);
  const way = random.pick([1, 1, -1]);
  const ranges = [over(RANGE_NAMES[axis], random.pick([1, 1, 1, 0, 3]), plus(SIZES[axis], random.pick([0, 0, 0, -2])))];
  const step = named(ranges[0].name);
  const site = point.with(axis, way > 0 ? step : apply('-', plus(SIZES[axis], -1), step));
  if (random.chance(0.15)) {
    site[1 - axis] = named(RANGE_NAMES[1 - axis]);
    ranges.splice(random.between(0, 1), 0, over(site[1 - axis].name, 0, SIZES[1 - axis]));
  }
  const back = (distance) => read(self, site.with(axis, plus(site[axis], -way * distance)));
  const before = back(
    random.weighted([
      [20, 1],
      [1, 2],
      [0.5, -1],
    ]),
  );
  const term = random.oneOf([
    [5, () => read(self, site)],
    [3, () => cast(type, read(source, site))],
    [1, () => apply('+', read(self, site), cast(type, step))],
    [0.5, () => constantLike(type, 3)],
    [0.5, () => back(2)],
  ]);
  const either = (op, a, b) => apply(op, ...random.shuffled([a, b]));
  const value = random.oneOf([
    [5, () => either('+', before, term)],
    [1, () => either('-', before, term)],
    [2, () => either(random.pick(['min', 'max']), before, term)],
    [3, () => either(random.pick(['min', 'max']), plus(before, random.pick([1, 1, 3, -1, -7, 5000])), term)],
    [!isFloat(type) && 1.5, () => either(random.pick(['&', '|', '^', '*']), before, term)],
  ]);
  const filter = random.chance(0.06) ? test('>', read(source, site), 1) : undefined;
  return { site, operator: '=', value, ranges, filter };
}

function scanShape(kitchen, source) {
  const { random, point } = kitchen;
  const first = kitchen.here(source);
  const seeds = typedAs('i32', '?', test('>', first, 0), 0, 200);
  const start = random.weighted([
    [6, first],
    [2, seeds],
    [1, cast('i64', first)],
    [1, cast('u8', first)],
  ]);
  const pointwise = (self) => ({ site: point, operator: '=', value: apply('+', kitchen.here(self), 1), ranges: [] });
  const update = (self, axis) => (axis === undefined ? pointwise(self) : scanUpdate(kitchen, self, source, axis));
  const axes = random.pick([[0], [0], [1], [0, 1], [0, 1], [1, 0], [0, 0], [0, 0, 1, 1], [undefined, 0, 1]]);
  const scanned = kitchen.define(start, { updatesOf: (self) => axes.map((axis) => update(self, axis)) });
  if (start.type === 'i32' && random.chance(0.2)) kitchen.stages.at(-1).declared = random.pick(['u8', 'i16', 'u16']);
  return scanned;
}

/** A reduction of a whole picture or of each channel, whose results take turns along each row. */
function searchShape(kitchen, source) {
  const { random, point, sizes } = kitchen;
  const isPerChannel = point.length === 3 && random.chance(0.5);
  const axes = sizes.slice(0, isPerChannel ? 2 : 3).map((size, k) => over('ijk'[k], random.pick([0, 0, 0, 2]), size));
  const pixel = read(source, [...axes.map(({ name }) => named(name)), ...(isPerChannel ? [point[0]] : [])]);
  const ranges = random.chance(0.7) ? axes : random.shuffled(axes);
  const term = random.weighted([
    [5, pixel],
    [1, apply('negate', apply('abs', pixel))],
    [1, apply('min', pixel, 0)],
    [1, cast('f32', pixel)],
    [1, cast('i64', pixel)],
    [1, apply('*', cast('i64', pixel), cast('i64', pixel))],
    [1, apply('absd', pixel, cast(pixel.type, named('j')))],
  ]);
  const filter = random.weighted([
    [8, undefined],
    [1, test('<', pixel, 1)],
    [1, test('>', named('i'), named('j'))],
    [0.5, test('>', named('j'), kitchen.param('wide'))],
  ]);
  const name = random.pick(['argmax', 'argmax', 'argmin', 'argmin', 'maximum', 'minimum', 'sum', 'sum']);
  const value = { ...reduce(name, term, ranges), args: [term, filter].filter(Boolean) };
  const isPlaced = name.startsWith('arg');
  const found = kitchen.define(
    { ...value, type: isPlaced ? 'tuple' : term.type },
    { extents: isPerChannel ? [sizes[2]] : [] },
  );
  const types = [...(isPlaced ? ranges.map(() => 'i32') : []), term.type];
  found.parts = types.map((type) => ({ type, range: [0, 255] }));
  const results = types.map((_, part) => cast(term.type, read(found, isPerChannel ? [point[2]] : [], part)));
  const turn = apply('%', point[0], types.length + 1);
  return kitchen.define(typedAs(term.type, 'mux', turn, ...results, cast(term.type, kitchen.here(source))));
}

/** Reads a shape somewhere other than at each point in turn. */
function reader(kitchen, source) {
  const { random, point } = kitchen;
  const edge = anyBoundary(kitchen, source);
  const axis = random.between(0, 1);
  const level = cast('u8', kitchen.here(source));
  const at = (index) => kitchen.at(edge, axis, index);
  const value = random.oneOf([
    [2, () => at(plus(apply('*', point[axis], random.pick([2, 3, 8])), 1))],
    [1, () => at(apply('div', point[axis], 2))],
    [1, () => kitchen.at(source, axis, apply('-', plus(SIZES[axis], -1), point[axis]))],
    [1, () => read(edge, point.with(0, point[1]).with(1, point[0]))],
    [2, () => apply('-', at(plus(point[axis], random.between(1, 5))), at(plus(point[axis], -1)))],
    [2, () => at(apply('+', point[axis], apply('&', level, 7)))],
  ]);
  return kitchen.define(value);
}

/** Nothing but the range of the extreme's terms bounds the table. */
function extremeAsIndex(kitchen, source) {
  const { random, point } = kitchen;
  const axis = random.between(0, 1);
  const range = over(RANGE_NAMES[axis], -4, integer(random.between(0, 30)));
  const term = cast('u8', kitchen.at(anyBoundary(kitchen, source), axis, apply('+', point[axis], named(range.name))));
  const table = kitchen.define(apply('*', point[0], point[0]), { extents: [integer(256)] });
  const index = apply('min', reduce('minimum', term, [range]), 255);
  return kitchen.define(read(table, [{ ...index, estimate: term }]));
}

/** Rows and columns that share samples of half size, or take turns as those of a mosaic do. */
function phaseShape(kitchen, source) {
  const { random, point } = kitchen;
  const edge = anyBoundary(kitchen, source);
  const [x, y] = [0, 1].map((axis) => plus(point[axis], random.pick([0, 0, 0, 1, -3])));
  const period = random.pick([2, 2, 2, 3, 4]);
  const shared = read(edge, [apply('div', x, 2), apply('div', y, period), ...point.slice(2)]);
  const beside = kitchen.at(edge, 1, plus(point[1], 1));
  const isFirst = test('==', apply('%', y, period), apply('%', x, random.pick([1, 2])));
  const other = random.chance(0.5) ? shared : typedAs(beside.type, '?', isFirst, shared, beside);
  const result = kitchen.define(apply('+', apply('*', other, 3), kitchen.here(source)));
  kitchen.stages.at(-1).suitsTiles = true;
  return result;
}

/** A sum of what another shape gives would often be refused, since it could outgrow 32 bits. */
function narrowed(kitchen, source) {
  if (!['i32', 'u32'].includes(typeOf(source))) return source;
  return kitchen.define(apply('&', kitchen.here(source), 255));
}

/** Rows of one stage are blended down the columns, so that a small tile of it can stay in registers. */
function tileShape(kitchen, source) {
  // A filter may have weights below 0.
  const signed = typeOf(source) === 'u32' ? kitchen.define(cast('i32', kitchen.here(source))) : source;
  const result = kitchen.filter(kitchen.filter(anyBoundary(kitchen, signed), 0), 1);
  kitchen.stages.at(-1).suitsTiles = true;
  return result;
}

const SHAPES = [
  [10, windowShape],
  [4, scanShape],
  [2.5, searchShape],
  [3.5, resamplingShape],
  [2, productsShape],
  [2, phaseShape],
  [1, tileShape],
  [0.5, extremeAsIndex],
];

export function generateShapes(random) {
  const kitchen = new Kitchen(random);
  const source = kitchen.input('src', random.pick(INPUT_TYPES), kitchen.extents, NEAR_ZERO);
  const steps = [random.weighted(SHAPES)];
  if (random.chance(0.25)) steps.push(narrowed, random.weighted(SHAPES));
  if (random.chance(0.25)) steps.push(reader);
  let last = steps.reduce((latest, step) => step(kitchen, latest), source);
  if (random.chance(0.3)) last = kitchen.define(kitchen.here(last));
  const { inputs, params, sizes } = kitchen;
  const stages = redirected(kitchen.stages, last.name, 'out');
  const output = { type: stages.at(-1).declared ?? typeOf(last), extents: sizes };
  Object.assign(stages.at(-1), { name: 'out', declared: undefined, output });
  return prune({ inputs, params, stages, smallestSize: 1, isRecipe: true, isShape: true });
}
