// The loops of one definition, as directives change them.

import { lengthOf } from '../intervals.mjs';

/**
 * `loops` lists, innermost first, `{ name, kind, extent, bound, isOrdered, variables, stride }`. `extent` is
 * an estimate, `bound` is the constant limit if the compiler can know one, and a loop that is `isOrdered`
 * must stay serial and keep its order among its like. The inner loop of `vectorize(v, n)` has no name.
 */
export class LoopNest {
  constructor(loops, commutes = false) {
    this.loops = loops;
    this.commutes = commutes;
    this.directives = [];
  }

  static loop(name, span, bound, isOrdered = false) {
    return { name, kind: 'serial', extent: lengthOf(span), bound, isOrdered, variables: [name], stride: 1 };
  }

  copy() {
    return new LoopNest([...this.loops], this.commutes);
  }

  find(name) {
    return this.loops.find((loop) => loop.name === name);
  }

  /** The product of the bounds of the loops of one kind. */
  width(kind) {
    return this.loops.reduce((width, loop) => (loop.kind === kind ? width * loop.bound : width), 1);
  }

  record(name, ...args) {
    this.directives.push({ name, args });
  }

  cut(loop, outerName, innerName, factor, outerKind = 'serial', innerKind = 'serial') {
    const inner = { ...loop, name: innerName, kind: innerKind, extent: Math.min(factor, loop.extent), bound: factor };
    const extent = Math.ceil(loop.extent / factor);
    const outer = { ...loop, name: outerName, kind: outerKind, extent, bound: undefined, stride: loop.stride * factor };
    this.loops.splice(this.loops.indexOf(loop), 1, inner, outer);
  }

  /** The loops after the named ones are permuted among their own positions. */
  permuted(names) {
    const queue = names.map((name) => this.find(name));
    return this.loops.map((loop) => (names.includes(loop.name) ? queue.shift() : loop));
  }

  split(loop, outer, inner, factor) {
    this.record('split', loop.name, outer, inner, factor);
    this.cut(loop, outer, inner, factor);
  }

  tile(x, y, [xo, yo], [xi, yi], [width, height]) {
    const outers = xo === x.name && yo === y.name ? [] : [xo, yo];
    this.record('tile', x.name, y.name, ...outers, xi, yi, width, height);
    this.cut(x, xo, xi, width);
    this.cut(y, yo, yi, height);
    this.loops = this.permuted([xi, yi, xo, yo]);
  }

  fuse(inner, outer, name) {
    this.record('fuse', inner.name, outer.name, name);
    const variables = [...inner.variables, ...outer.variables];
    // An infinite stride says that any part of the fused loop may cover the whole of its variables.
    const fused = {
      ...inner,
      name,
      extent: inner.extent * outer.extent,
      bound: undefined,
      variables,
      stride: Infinity,
    };
    this.loops.splice(this.loops.indexOf(inner), 2, fused);
  }

  /** Does nothing if the result could change. */
  reorder(names) {
    const loops = this.permuted(names);
    const before = this.loops.filter(({ isOrdered }) => isOrdered);
    const keepsOrder = loops.filter(({ isOrdered }) => isOrdered).every((loop, k) => loop === before[k]);
    if (names.length < 2 || !(keepsOrder || this.commutes)) return;
    this.record('reorder', ...names);
    this.loops = loops;
  }

  /** `kind` is 'vectorize', 'unroll' or 'parallel'. */
  mark(kind, loop, factor) {
    if (!factor) {
      this.record(kind, loop.name);
      this.loops[this.loops.indexOf(loop)] = { ...loop, kind };
      return;
    }
    this.record(kind, loop.name, factor);
    this.cut(loop, loop.name, undefined, factor, ...(kind === 'parallel' ? [kind, 'serial'] : ['serial', kind]));
  }

  /** `spans`, cut down to what the last iteration of the loop at `depth` covers. */
  spansInside(depth, spans) {
    const inner = { ...spans };
    for (const variable of new Set(this.loops.flatMap(({ variables }) => variables))) {
      const parts = this.loops
        .slice(0, depth)
        .filter(({ variables, extent }) => extent > 1 && variables.includes(variable));
      const reach = parts.reduce((sum, { extent, stride }) => sum + (extent - 1) * stride, 0);
      const [low, high] = spans[variable];
      inner[variable] = [Math.max(low, high - reach), high];
    }
    return inner;
  }
}
