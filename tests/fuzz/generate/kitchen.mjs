// What the steps of a recipe are made with.

import { isFloat, valueType } from '../../interpreter/types.mjs';
import { apply, coordinate, integer, plus, read, typedAs } from '../expressions.mjs';
import { wholeRange } from '../intervals.mjs';
import { declareParam, nameParam } from './params.mjs';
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

export const SIZES = [coordinate('w'), coordinate('h')];
export const typeOf = (source) => source.parts[0].type;
export const real = (op, ...operands) => typedAs('f32', op, ...operands);
export const total = (terms) => terms.reduce((sum, term) => apply('+', sum, term));
export const over = (name, start, end) => ({ name, start: typeof start === 'number' ? integer(start) : start, end });
export const reduce = (name, term, ranges) => ({
  op: 'reduce',
  name,
  type: term.type,
  args: [term],
  ranges,
  range: LEVELS,
});
export const divided = (value, divisor) => apply(isFloat(value.type) ? '/' : 'div', value, divisor);

export class Kitchen {
  constructor(random) {
    this.random = random;
    this.extents = ['w', 'h', ...(random.chance(0.55) ? [random.pick(['ch', 'ch', 3, 4])] : [])];
    this.point = this.extents.map((_, k) => coordinate(VARIABLES[k]));
    this.sizes = this.extents.map((size) => (typeof size === 'number' ? integer(size) : coordinate(size)));
    this.inputs = [];
    this.params = [];
    this.stages = [];
  }

  input(name, type, extents, floats = LEVELS) {
    if (!this.inputs.some((input) => input.name === name))
      this.inputs.push({ name, type, extents, range: isFloat(type) ? floats : wholeRange(type) });
    return { name, parts: [{ type: valueType(type), range: LEVELS }] };
  }

  param(name) {
    if (!this.params.some((param) => param.name === name)) this.params.push(declareParam(this.random, name));
    return nameParam(name);
  }

  /** `updatesOf` is given the stage, so that its updates can read it. See `standardStep` for `standard`. */
  define(value, { extents = this.sizes, updatesOf = () => [], standard } = {}) {
    const source = { name: `g${this.stages.length + 1}`, parts: [{ type: value.type, range: LEVELS }] };
    const variables = VARIABLES.slice(0, extents.length);
    this.stages.push({
      name: source.name,
      variables,
      extents,
      standard,
      definitions: [{ value }, ...updatesOf(source)],
    });
    return source;
  }

  bounded(source, kind = this.random.pick(BOUNDARIES)) {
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
