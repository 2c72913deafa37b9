// Programs shaped like real ones, which are what the automatic scheduler looks for: a few whole-image
// steps in a row. Each step takes a source whose values are about 0..255, and gives another.

import { apply, cast, coordinate, fraction, integer, named, plus, read, typedAs } from '../expressions.mjs';
import { wholeRange } from '../intervals.mjs';
import { prune } from '../prune.mjs';
import { VARIABLES } from './windows.mjs';

const LEVELS = [0, 255];
const KERNELS = [
  [1, 1],
  [1, 1, 1],
  [1, 2, 1],
  [-1, 0, 3],
  [1, 4, 6, 4, 1],
  [1, 6, 15, 20, 15, 6, 1],
];
const BOUNDARIES = ['repeat_edge', 'repeat_edge', 'repeat_edge', 'mirror_interior', 'constant_exterior'];

const SIZES = [coordinate('w'), coordinate('h')];
const typeOf = (source) => source.parts[0].type;
const real = (op, ...operands) => typedAs('f32', op, ...operands);
const total = (terms) => terms.reduce((sum, term) => apply('+', sum, term));
const over = (name, start, end) => ({ name, start: typeof start === 'number' ? integer(start) : start, end });
const reduce = (name, term, ranges) => ({ op: 'reduce', name, type: term.type, args: [term], ranges, range: LEVELS });
const divided = (value, divisor) => apply(value.type === 'f32' ? '/' : 'div', value, divisor);

class Kitchen {
  constructor(random) {
    this.random = random;
    this.extents = ['w', 'h', ...(random.chance(0.55) ? [random.pick(['ch', 'ch', 3, 4])] : [])];
    this.point = this.extents.map((_, k) => coordinate(VARIABLES[k]));
    this.sizes = this.extents.map((size) => (typeof size === 'number' ? integer(size) : coordinate(size)));
    this.inputs = [];
    this.params = [];
    this.stages = [];
  }

  input(name, type, extents) {
    if (!this.inputs.some((input) => input.name === name))
      this.inputs.push({ name, type, extents, range: type === 'f32' ? LEVELS : wholeRange(type) });
    return { name, parts: [{ type: type === 'f32' ? 'f32' : 'i32', range: LEVELS }] };
  }

  param(name, limits) {
    if (!this.params.some((param) => param.name === name)) this.params.push({ name, type: 'i32', limits });
    return named(name, 'i32', limits);
  }

  /** `updatesOf` is given the stage, so that its updates can read it. */
  define(value, { extents = this.sizes, updatesOf = () => [] } = {}) {
    const source = { name: `g${this.stages.length + 1}`, parts: [{ type: value.type, range: LEVELS }] };
    const variables = VARIABLES.slice(0, extents.length);
    this.stages.push({ name: source.name, variables, extents, definitions: [{ value }, ...updatesOf(source)] });
    return source;
  }

  bounded(source) {
    const kind = this.random.pick(BOUNDARIES);
    const fill = kind === 'constant_exterior' ? integer(0) : undefined;
    const name = `edge${this.stages.length + 1}`;
    const boundary = { kind, source: source.name, fill, extents: SIZES, reach: SIZES };
    this.stages.push({ name, variables: VARIABLES.slice(0, this.point.length), boundary });
    return { ...source, name };
  }

  here(source) {
    return read(source, this.point);
  }

  /** Reads at this point, but for one axis. */
  at(source, axis, index) {
    return read(source, this.point.with(axis, index));
  }

  /** A weighted mean along one axis. */
  filter(source, axis, centre = this.point[axis]) {
    const weights = this.random.pick(KERNELS);
    const tap = (weight, k) => apply('*', this.at(source, axis, plus(centre, k - (weights.length >> 1))), weight);
    const weight = weights.reduce((a, b) => a + b);
    return this.define(divided(total(weights.map(tap)), weight));
  }
}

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
  const radius = random.chance(0.5) ? kitchen.param('radius', [0, 3]) : integer(random.between(1, 2));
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
  const quarters = kitchen.param('quarters', [1, 9]);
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

const STEPS = [
  [4, stencils],
  [2, window],
  [1.5, pyramid],
  [1.5, equalization],
  [2, scans],
  [1.5, matrixProduct],
  [2, resampling],
  [2, grading],
];

export function generateRecipe(random) {
  const kitchen = new Kitchen(random);
  const type = random.pick(['u8', 'u8', 'u8', 'f32']);
  const steps = random.several(1, 3, () => random.weighted(STEPS));
  const last = steps.reduce((source, step) => step(kitchen, source), kitchen.input('src', type, kitchen.extents));
  kitchen.define(kitchen.here(last));
  const { inputs, params, stages, sizes } = kitchen;
  Object.assign(stages.at(-1), { name: 'out', output: { type: random.pick([type, type, 'f32']), extents: sizes } });
  return prune({ inputs, params, stages, smallestSize: 1, isRecipe: true });
}
