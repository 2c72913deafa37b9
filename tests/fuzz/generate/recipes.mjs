// Programs shaped like real ones, which are what the automatic scheduler looks for: a few whole-image
// steps in a row. Each step takes a source whose values are about 0..255, and gives another.

import { apply, cast, fraction, integer, named, plus, read } from '../expressions.mjs';
import { prune } from '../prune.mjs';
import { guardedStencil, guardedWindow, optionalStep, overlay } from './guarded-steps.mjs';
import { addIteration, someTurns } from './iterations.mjs';
import { Kitchen, SIZES, divided, over, real, reduce, total, typeOf } from './kitchen.mjs';
import { standardStep } from './standard-steps.mjs';

function stencils(kitchen, source) {
  const { random } = kitchen;
  let latest = kitchen.bounded(source);
  for (let count = random.between(1, 3); count > 0; count--) {
    for (const axis of random.shuffled([0, 1])) latest = kitchen.filter(latest, axis);
  }
  return random.chance(0.6) ? latest : sharpened(kitchen, source, latest);
}

const sharpened = (kitchen, source, blurred) =>
  kitchen.define(apply('-', apply('*', kitchen.here(source), 2), kitchen.here(blurred)));

function window(kitchen, source) {
  const { random, point } = kitchen;
  const edge = kitchen.bounded(source);
  const radius = random.chance(0.5) ? kitchen.param('radius') : integer(random.between(1, 2));
  const range = (name) => ({ ...over(name, apply('negate', radius), radius), inclusive: true });
  const moved = (axis, name) => apply('+', point[axis], named(name));
  const name = random.pick(['sum', 'sum', 'maximum', 'minimum']);
  const finish = (value) => kitchen.define(name === 'sum' ? divided(value, 5) : value);
  if (random.chance(0.5)) {
    const rows = finish(reduce(name, kitchen.at(edge, 0, moved(0, 'i')), [range('i')]));
    return finish(reduce(name, kitchen.at(rows, 1, moved(1, 'j')), [range('j')]));
  }
  const neighbour = read(edge, point.with(0, moved(0, 'i')).with(1, moved(1, 'j')));
  const term = random.chance(0.5) ? neighbour : apply('absd', neighbour, kitchen.here(edge));
  return finish(reduce(name, term, [range('i'), range('j')]));
}

function pyramid(kitchen, source) {
  const { random, point } = kitchen;
  const down = (from, axis) => kitchen.filter(from, axis, apply('*', point[axis], 2));
  const up = (from, axis) => {
    const taps = [0, 1].map((k) => kitchen.at(from, axis, apply('div', plus(point[axis], k), 2)));
    return kitchen.define(divided(total(taps), 2));
  };
  const level = (fine, depth) => {
    if (depth === 0) return fine;
    const coarse = level([1, 0].reduce(down, fine), depth - 1);
    return sharpened(kitchen, fine, [0, 1].reduce(up, coarse));
  };
  return level(kitchen.bounded(source), random.between(1, 2));
}

function equalization(kitchen, source) {
  const { random, point, sizes } = kitchen;
  const binOf = (site) => cast('u8', read(source, site));
  const extents = [integer(256)];
  const ranges = ['i', 'j', 'k'].slice(0, point.length).map((name, k) => over(name, 0, sizes[k]));
  const site = [binOf(ranges.map(({ name }) => named(name)))];
  const counts = kitchen.define(integer(0), {
    extents,
    updatesOf: () => [{ site, operator: '+=', value: integer(1), ranges }],
  });
  const bin = named('k');
  const step = (self) => apply('+', read(self, [plus(bin, -1)]), read(counts, [bin]));
  const running = kitchen.define(integer(0), {
    extents,
    updatesOf: (self) => [{ site: [bin], operator: '=', value: step(self), ranges: [over('k', 0, integer(256))] }],
  });
  const count = read(random.chance(0.8) ? running : counts, [binOf(point)]);
  return kitchen.define(
    apply(
      'div',
      apply('*', count, 255),
      sizes.reduce((a, b) => apply('*', a, b)),
    ),
  );
}

function scans(kitchen, source) {
  const { random, point } = kitchen;
  const along = (from, axis) => {
    const pass = (self, direction) => {
      const index = direction > 0 ? named('k') : apply('-', plus(SIZES[axis], -1), named('k'));
      const both = [index, plus(index, -direction)].map((at) => kitchen.at(self, axis, at));
      const ranges = [over('k', 1, SIZES[axis])];
      return { site: point.with(axis, index), operator: '=', value: divided(total(both), 2), ranges };
    };
    const directions = random.pick([[1], [1, -1]]);
    return kitchen.define(kitchen.here(from), { updatesOf: (self) => directions.map((way) => pass(self, way)) });
  };
  return random.pick([[0], [1], [0, 1], [1, 0]]).reduce(along, source);
}

function matrixProduct(kitchen, source) {
  const { random, point } = kitchen;
  const isFloat = typeOf(source) === 'f32';
  const matrix = kitchen.input(isFloat ? 'reals' : 'bytes', isFloat ? 'f32' : 'i8', ['h', 'h']);
  const k = named('k');
  const factor = read(matrix, random.shuffled([k, point[1]]));
  const term = apply('*', isFloat ? kitchen.at(source, 1, k) : cast('u8', kitchen.at(source, 1, k)), factor);
  const ranges = [over('k', 0, SIZES[1])];
  const product = random.chance(0.5)
    ? kitchen.define(reduce('sum', term, ranges))
    : kitchen.define(cast(term.type, integer(0)), {
        updatesOf: () => [{ site: point, operator: '+=', value: term, ranges }],
      });
  return kitchen.define(divided(kitchen.here(product), apply('*', SIZES[1], 64)));
}

/** The count of taps and their places are known only at run time. */
function resampling(kitchen, source) {
  const { random, point } = kitchen;
  const quarters = kitchen.param('quarters');
  const taps = apply('+', apply('div', quarters, 2), 2);
  const centre = (at) => real('*', real('+', at, fraction(0.5)), real('/', quarters, 4));
  const first = (at) => cast('i32', real('floor', centre(at)));
  const [x, y] = point;
  const distance = real('-', apply('+', first(x), y), centre(x));
  const tent = real('max', real('-', 1, real('/', real('abs', distance), taps)), 0);
  const weights = kitchen.define(real('/', tent, taps), { extents: [SIZES[0], integer(4)] });
  const along = (from, axis) => {
    const tap = kitchen.at(from, axis, apply('+', first(point[axis]), named('k')));
    const term = real('*', read(weights, [point[axis], named('k')]), tap);
    return kitchen.define(reduce('sum', term, [over('k', 0, taps)]));
  };
  return random.shuffled([0, 1]).reduce(along, kitchen.bounded(source));
}

function grading(kitchen, source) {
  const { random, point, sizes } = kitchen;
  const curve = (value) => real('*', real('sqrt', real('/', value, real('+', real('sqrt', value), 3))), 60);
  const channel = (c) => kitchen.at(source, 2, apply('min', integer(c), plus(sizes[2], -1)));
  const mixed = () => divided(total([kitchen.here(source), channel(0), apply('*', channel(2), 2)]), 4);
  const level = cast('u8', point.length === 3 && random.chance(0.6) ? mixed() : kitchen.here(source));
  if (random.chance(0.5)) return kitchen.define(curve(level));
  return kitchen.define(read(kitchen.define(curve(point[0]), { extents: [integer(256)] }), [level]));
}

/** Any other step again and again, or a spread that settles. Channels have no extent. */
function repetition(kitchen, source) {
  const { random, point, stages } = kitchen;
  const settles = random.chance(0.4);
  const spread = (edge) => {
    const beside = [0, 1].map((axis) => kitchen.at(edge, axis, plus(point[axis], random.pick([-1, 1]))));
    return kitchen.define(apply('max', kitchen.here(edge), ...beside.map((near) => apply('-', near, 20))));
  };
  const other = (edge) => {
    const stepped = random.weighted(STEPS.filter(([, step]) => step !== repetition))(kitchen, edge);
    return kitchen.define(cast(typeOf(source) === 'f32' ? 'f32' : 'u8', kitchen.here(stepped)));
  };
  const name = `turned${stages.length + 1}`;
  const turns = settles ? integer(1e9) : someTurns(random, (role) => kitchen.param(role));
  // Bytes, so that the spread ends within a few turns.
  const start = settles ? kitchen.define(cast('u8', kitchen.here(source))) : source;
  addIteration(stages, { name, start, rank: point.length, extents: SIZES, turns }, (edge) =>
    (settles ? spread : other)({ ...start, name: edge }),
  );
  return { ...start, name };
}

const STEPS = [
  [4, repetition],
  [4, stencils],
  [2, window],
  [1.5, pyramid],
  [1.5, equalization],
  [2, scans],
  [1.5, matrixProduct],
  [2, resampling],
  [2, grading],
  [2, guardedStencil],
  [1.5, guardedWindow],
  [2, overlay],
  [2, (kitchen, source) => optionalStep(kitchen, source, kitchen.random.weighted(STEPS))],
  [3, standardStep],
];

export function generateRecipe(random) {
  const kitchen = new Kitchen(random);
  const type = random.pick(['u8', 'u8', 'u8', 'f32']);
  const steps = random.several(1, 3, () => random.weighted(STEPS));
  const last = steps.reduce((source, step) => step(kitchen, source), kitchen.input('src', type, kitchen.extents));
  kitchen.define(kitchen.here(last));
  const { inputs, params, stages, sizes } = kitchen;
  Object.assign(stages.at(-1), { name: 'out', output: { type: random.pick([type, type, 'f32']), extents: sizes } });
  return prune({ inputs, params, stages, smallestSize: 1, isRecipe: true, hasConditions: true });
}
