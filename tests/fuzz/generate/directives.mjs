// Random legal loop directives for one definition.

const VECTOR_WIDTHS = [4, 4, 4, 8, 8, 8, 16, 16, 16, 32, 2, 3, 5, 6, 7, 12, 17, 24, 1, 64];
const SPLIT_FACTORS = [2, 2, 3, 3, 4, 4, 5, 7, 8, 8, 13, 16, 32, 1, 50];
const MOST_LANES = 128;
const MOST_UNROLLED = 8;

/** Roughly how many times the definition's code is written out. */
export const copiesIn = (nest) => Math.ceil(nest.width('vectorize') / 4) * nest.width('unroll');

class Director {
  constructor(random, nest, freshName, mostCopies) {
    Object.assign(this, { random, nest, freshName, mostCopies });
  }

  /** The loops that a directive may still name and change. */
  get plain() {
    return this.nest.loops.filter(({ name, kind }) => name && kind === 'serial');
  }

  get free() {
    return this.plain.filter(({ isOrdered }) => !isOrdered);
  }

  freeLoop(name) {
    return this.free.find((loop) => loop.name === name);
  }

  /** Vectorizes or unrolls, unless that would make too much code. With no factor, the loop needs a bound. */
  widen(kind, loop, factor) {
    const width = loop && (factor ?? loop.bound);
    if (!width) return;
    const lanes = this.nest.width('vectorize') * (kind === 'vectorize' ? width : 1);
    const unrolled = this.nest.width('unroll') * (kind === 'unroll' ? width : 1);
    const isModest =
      lanes <= MOST_LANES && unrolled <= MOST_UNROLLED && Math.ceil(lanes / 4) * unrolled <= this.mostCopies;
    if (isModest) this.nest.mark(kind, loop, factor);
  }

  outerName(loop) {
    return this.random.chance(0.65) ? loop.name : this.freshName('o');
  }

  split(loop) {
    const inner = this.freshName('n');
    const outer = this.outerName(loop);
    this.nest.split(loop, outer, inner, this.random.pick(SPLIT_FACTORS));
    return { inner, outer };
  }

  tile(x, y) {
    const { random } = this;
    const inner = [this.freshName('n'), this.freshName('n')];
    const outer = [this.outerName(x), this.outerName(y)];
    this.nest.tile(x, y, outer, inner, [random.pick(VECTOR_WIDTHS), random.pick(SPLIT_FACTORS)]);
    return { inner, outer };
  }

  fuse() {
    const { plain, nest } = this;
    const pairs = plain
      .map((inner) => [inner, nest.loops[nest.loops.indexOf(inner) + 1]])
      .filter(
        ([inner, outer]) =>
          plain.includes(outer) && inner.isOrdered === outer.isOrdered && inner.isRange === outer.isRange,
      );
    if (pairs.length > 0) nest.fuse(...this.random.pick(pairs), this.freshName('u'));
  }

  reorder() {
    const names = this.random.shuffled(this.nest.loops.map(({ name }) => name).filter(Boolean));
    this.nest.reorder(names.slice(0, this.random.between(2, 5)));
  }

  parallel(loop) {
    if (loop) this.nest.mark('parallel', loop, this.random.chance(0.3) ? this.random.pick(SPLIT_FACTORS) : undefined);
  }

  anyDirective() {
    const { random, plain, free } = this;
    const factorFor = ({ bound }, factors) => (bound && random.chance(0.6) ? undefined : random.pick(factors));
    const widenAny = (kind, loops, factors) => {
      const loop = random.chance(0.5) ? loops[0] : random.pick(loops);
      this.widen(kind, loop, factorFor(loop, factors));
    };
    random.oneOf([
      [plain.length > 0 && 4, () => this.split(random.pick(plain))],
      [free.length > 1 && 1, () => this.tile(...random.shuffled(free))],
      [1.5, () => this.fuse()],
      [3, () => this.reorder()],
      [free.length > 0 && 4, () => widenAny('vectorize', free, VECTOR_WIDTHS)],
      [plain.length > 0 && 2, () => widenAny('unroll', plain, [2, 2, 3, 4])],
      [free.length > 0 && 1.5, () => this.parallel(random.chance(0.5) ? free.at(-1) : random.pick(free))],
    ]);
  }

  /** What an expert might write: channels innermost, strips or tiles, vectors along x. */
  usualDirectives() {
    const { random, nest } = this;
    const [x, y, c] = ['x', 'y', 'c'].map((name) => this.freeLoop(name));
    if (x && c && random.chance(0.6)) {
      nest.reorder(y ? ['c', 'x', 'y'] : ['c', 'x']);
      if (random.chance(0.85)) this.widen(random.pick(['vectorize', 'vectorize', 'unroll']), c);
    }
    const [innermost] = nest.loops;
    if (x && innermost.isOrdered && innermost.name && random.chance(0.5)) nest.reorder(['x', innermost.name]);
    const shape = y ? random.pick(['rows', 'rows', 'strips', 'strips', x ? 'tiles' : 'rows']) : 'rows';
    if (shape === 'tiles') {
      const { inner, outer } = this.tile(x, y);
      this.widen('vectorize', this.freeLoop(inner[0]), random.chance(0.7) ? undefined : random.pick([4, 8]));
      if (random.chance(0.25)) this.widen('unroll', this.freeLoop(inner[1]));
      if (random.chance(0.4)) this.parallel(this.freeLoop(outer[1]));
      return;
    }
    const strips = shape === 'strips' ? this.split(y) : undefined;
    if (strips && random.chance(0.2)) this.widen('unroll', this.freeLoop(strips.inner));
    if (random.chance(strips ? 0.6 : 0.15)) this.parallel(this.freeLoop(strips?.outer ?? 'y'));
    this.widen('vectorize', x ?? this.free[0], random.pick(VECTOR_WIDTHS));
  }
}

export function direct(random, nest, freshName, mostCopies) {
  const director = new Director(random, nest, freshName, mostCopies);
  const [isUsual, extras] = random.weighted([
    [1.5, [false, 0]],
    [4.5, [true, 0]],
    [1.5, [true, 2]],
    [3, [false, 5]],
  ]);
  if (isUsual) director.usualDirectives();
  if (extras > 0) random.several(1, extras, () => director.anyDirective());
}
