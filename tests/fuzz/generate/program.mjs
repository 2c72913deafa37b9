// Random programs that are valid by construction.
//
// A program is `{ inputs, params, stages }`. A stage has a `name` and `variables`, and either a `boundary`
// or `definitions`; it may have a `declared` type or be an `output`.

import { ARRAYS, isFloat, valueType } from '../../interpreter/types.mjs';
import { apply, cast, coordinate, integer, named, plus, tuple } from '../expressions.mjs';
import { wholeRange } from '../intervals.mjs';
import { prune } from '../prune.mjs';
import { coerce, fitTo } from './conversions.mjs';
import { chooseStyle, readOf } from './indices.mjs';
import { addIteration, someTurns } from './iterations.mjs';
import { isUnsigned } from './literals.mjs';
import { ROLES, declareParam, nameParam } from './params.mjs';
import { update } from './updates.mjs';
import { guardedChoice, value } from './values.mjs';
import { OVERLAY_SIZES, VARIABLES, extentOf, isSpatial, wholeWindow } from './windows.mjs';

const words = (text) => text.split(' ');
const evenly = (text) => words(text).map((type) => [1, type]);

/** The element types and value types that a program draws on, and how much it leans to narrow-lane idioms. */
const PALETTES = [
  [30, { elements: words('u8'), types: evenly('i32'), narrowness: 1.5 }],
  [14, { elements: words('u8 u8 i8 u16 i16 i32'), types: evenly('i32'), narrowness: 1.5 }],
  [20, { elements: words('u8 u8 u8 u16 i16 f32'), types: evenly('i32 f32'), narrowness: 0.6 }],
  [12, { elements: words('f32 f32 f32 u8'), types: evenly('f32 f32 f32 f32 i32'), narrowness: 0.2 }],
  [7, { elements: words('u8 i32 u32 u32 u16'), types: evenly('i32 u32'), narrowness: 0.2 }],
  [17, { elements: Object.keys(ARRAYS), types: evenly('i32 i32 u32 i64 u64 f32 f64'), narrowness: 0.3 }],
];
const BOUNDARIES = words(
  'repeat_edge repeat_edge repeat_edge constant_exterior constant_exterior repeat_image mirror_image mirror_interior',
);
const FLOAT_RANGES = [
  [0, 1],
  [0, 1],
  [-4, 4],
  [0, 255],
  [-1000, 1000],
];

class ProgramBuilder {
  constructor(random) {
    this.random = random;
    this.palette = random.weighted(PALETTES);
    const rank = random.weighted([
      [1.5, 1],
      [4.5, 2],
      [4, 3],
    ]);
    this.sizes = ['w', 'h', random.pick(['ch', 'ch', 'ch', 3, 3, 4, 4, 2, 1])].slice(0, rank);
    // How often a source is read within its window, with no boundary condition.
    this.exactness = random.pick([0, 0.2, 0.2, 0.6, 1]);
    this.updating = random.pick([0, 0, 0.25, 0.5]);
    // The weight of conditions among the kinds of expression.
    this.conditioning = random.pick([0, 0, 0, 5, 15, 40]);
    // How often a boundary condition is read at a distance that a param sets.
    this.roaming = random.pick([0, 0, 0, 0, 0.1, 0.5]);
    this.isApproximate = this.palette.types.some(([, type]) => isFloat(type)) && random.chance(0.12);
    this.inputs = [];
    this.params = [];
    this.stages = [];
    this.sources = [];
    // The sources of steps that have ended, and how many steps are open.
    this.hidden = [];
    this.openSteps = 0;
    this.nameCounts = {};
  }

  freshName(prefix) {
    this.nameCounts[prefix] = (this.nameCounts[prefix] ?? 0) + 1;
    return prefix + this.nameCounts[prefix];
  }

  /** The param with one of the `ROLES`, or one that reads as the value type `kind`. */
  param(kind) {
    const name = kind in ROLES ? kind : `p_${kind}`;
    let param = this.params.find((other) => other.name === name);
    if (!param) {
      const type = kind === 'i32' ? this.random.pick(words('i32 i32 u8 i8 u16 i16')) : kind;
      param = kind in ROLES ? declareParam(this.random, name) : { name, type };
      this.params.push(param);
    }
    if (kind in ROLES) return nameParam(name);
    const { type } = param;
    return named(name, valueType(type), isFloat(type) ? [-2, 2] : wholeRange(type));
  }

  addInput(name, extents, more = {}) {
    const type = this.random.pick(this.palette.elements);
    const range = isFloat(type) ? this.random.pick(FLOAT_RANGES) : wholeRange(type);
    this.inputs.push({ name, type, extents, range });
    const source = {
      name,
      type,
      isInput: true,
      windows: extents.map(wholeWindow),
      parts: [{ type: valueType(type), range }],
    };
    this.sources.push({ ...source, ...more });
    return this.sources.at(-1);
  }

  addBoundary(source) {
    const { random } = this;
    const [{ type }] = source.parts;
    const canFill = source.parts.length === 1 && type !== 'bool';
    const kind = random.pick(BOUNDARIES.filter((name) => canFill || name !== 'constant_exterior'));
    const isWhole = source.isInput && random.chance(0.9);
    const count = isWhole || random.chance(0.4) ? source.windows.length : Math.min(source.windows.length, 2);
    const windows = source.windows.slice(0, count).map((window, k) => window ?? wholeWindow(this.sizes[k] ?? 3));
    const boundary = {
      kind,
      source: source.name,
      extents: isWhole ? [] : windows.map(extentOf),
      reach: windows.map(extentOf),
    };
    let { parts } = source;
    if (kind === 'constant_exterior') {
      const fill = integer(random.pick([0, 0, 0, 255, 7, 300, isUnsigned(type) ? 1 : -5]));
      boundary.fill = random.chance(0.85) ? fill : this.param(type);
      parts = [{ type, range: apply('mux', named('', type), boundary.fill, parts[0]).range }];
    }
    const name = this.freshName('edge');
    this.stages.push({ name, variables: VARIABLES.slice(0, source.windows.length), boundary });
    this.sources.push({
      name,
      parts,
      foldedDimensions: count,
      windows: source.windows.map((window, k) => (k < count ? null : window)),
    });
    return this.sources.at(-1);
  }

  /** The windows of a new stage, narrowed so that a stencil or a downsampling of `main` stays inside it. */
  windowsAfter(main, rank, style) {
    const windows = Array.from({ length: rank }, (_, k) => {
      const window = main.windows[k] ?? null;
      if (!isSpatial(window)) return window;
      const step = window.step === 1 && style.maps[k] === 'down' ? style.factor : window.step;
      return { size: window.size, margin: window.margin + style.reaches[k] * window.step, step };
    });
    return style.isTransposed && rank > 1 ? [windows[1], windows[0], ...windows.slice(2)] : windows;
  }

  placeFor(main, windows, style, sources = [...this.sources]) {
    const { random, sizes, palette, isApproximate, conditioning, roaming } = this;
    return {
      random,
      sizes,
      main,
      style,
      sources,
      isApproximate,
      conditioning,
      roaming,
      types: palette.types,
      narrowness: palette.narrowness,
      axes: windows.map((window, k) => ({ variable: coordinate(VARIABLES[k]), window })),
      offsets: [],
      // How often a read takes another channel than the one being computed.
      mixing: random.pick([0, 0, 0, 0.15, 0.5]),
      mayGather: sources.length > 0,
      mayReduce: true,
      param: (kind) => this.param(kind),
      freshName: (prefix) => this.freshName(prefix),
    };
  }

  outputExtent(window, dimension) {
    const { random } = this;
    if (window) return extentOf(window);
    const size = this.sizes[dimension];
    if (!size) return integer(random.between(1, 5));
    const whole = extentOf(wholeWindow(size));
    if (dimension === 2) return random.chance(0.8) ? whole : integer(random.between(1, 4));
    return random.oneOf([
      [16, () => whole],
      [2, () => plus(whole, random.pick([-2, -1, 1, 2, 5]))],
      [1, () => apply('*', whole, 2)],
      [1, () => apply('div', plus(whole, 1), 2)],
      [dimension === 0 && this.sizes.length > 1 && 0.3, () => extentOf(wholeWindow('h'))],
      [0.4, () => integer(random.pick([1, 2, 3, 4, 8, 16, 19]))],
    ]);
  }

  /** An expression that is sure to depend on the stage's main source. */
  body(place, type, depth) {
    const { random, main } = place;
    const node = value(place, type, depth);
    const mentions = ({ name, args }) => name === main.name || args.some(mentions);
    if (mentions(node) || type === 'bool') return node;
    return apply(random.pick(['+', '-']), node, coerce(random, readOf(place, main), type));
  }

  define(name, place, windows, { isOutput = false, updateCount = 0, more = {} }) {
    const { random, palette } = this;
    const randomType = () => random.weighted(palette.types);
    const type = place.main && !isOutput && updateCount === 0 && random.chance(0.03) ? 'bool' : randomType();
    const isStored = isOutput || (type !== 'bool' && random.chance(0.2));
    const stored = isStored
      ? random.chance(updateCount > 0 ? 0.6 : 0.25)
        ? type
        : random.pick(palette.elements)
      : undefined;
    const depth = random.pick([1, 1, 1, 2, 2, 3]);
    const startsFlat = updateCount > 0 && (more.tableLength || random.chance(0.35));
    const first = (partType) => {
      if (startsFlat) return cast(partType, integer(random.pick([0, 0, 1, 7])));
      return place.main
        ? this.body(place, partType, depth)
        : apply('+', value(place, partType, depth), cast(partType, coordinate('x')));
    };
    const isTuple = !stored && type !== 'bool' && random.chance(0.08);
    const nodes = [first(type), ...(isTuple ? random.several(1, 2, () => first(randomType())) : [])];
    if (stored) nodes[0] = fitTo(random, nodes[0], stored);

    const parts = nodes.map((node) => {
      const part = stored ? cast(stored, node) : node;
      if (updateCount === 0) return { type: part.type, range: part.range };
      return { type: part.type, range: cast(stored ?? part.type, apply('*', apply('mux', part, part, 200), 3)).range };
    });
    const self = { name, type: stored, windows, parts, ...more };
    const updates = Array.from({ length: updateCount }, () => update(place, self, stored));
    const like = (inner) => tuple(nodes.map((node) => value(inner, node.type, 1)));
    const whole = () =>
      this.conditioning > 0 && place.main && random.chance(0.5)
        ? guardedChoice(place, like, () => tuple(nodes))
        : tuple(nodes);
    const stage = {
      name,
      variables: VARIABLES.slice(0, windows.length),
      definitions: [{ value: isTuple ? whole() : nodes[0] }, ...updates],
    };
    const extents = windows.map((window, k) =>
      more.tableLength ? integer(more.tableLength) : this.outputExtent(window, k),
    );
    // Every stage keeps `extents`, since the shrinker may make it the output.
    this.stages.push({
      ...stage,
      extents,
      ...(isOutput ? { output: { type: stored, extents } } : { declared: stored }),
    });
    this.sources.push(self);
    return self;
  }

  /** A lookup table: an input, a function of its index alone, or a histogram, perhaps cumulative. */
  addTable(main) {
    const { random } = this;
    const more = { tableLength: random.pick([256, 256, 16, 64]) };
    const style = chooseStyle(random);
    const histogram = () => {
      const tableRoles = [['scatter'], ['scan']];
      const place = { ...this.placeFor(main, [null], style), tableRoles };
      return this.define(this.freshName('hist'), place, [null], {
        more,
        updateCount: random.between(1, 2),
        isOutput: this.openSteps === 0 && random.chance(0.2),
      });
    };
    return random.oneOf([
      [1, () => this.addInput(this.freshName('table'), [more.tableLength], more)],
      [1, () => this.define(this.freshName('curve'), this.placeFor(undefined, [null], style, []), [null], { more })],
      [this.updating * 5, histogram],
    ]);
  }

  addStage(previous, isLast) {
    const { random } = this;
    const style = chooseStyle(random);
    const isPointwise = style.reaches.every((reach) => reach === 0);
    const hasWindow = previous.windows.some(isSpatial);
    const needsBoundary = hasWindow ? !random.chance(isPointwise ? 0.7 : this.exactness) : random.chance(0.05);
    const main = needsBoundary && previous.windows.length > 0 ? this.addBoundary(previous) : previous;
    if (random.chance(0.1)) this.addTable(main);
    const isOutput = isLast || (this.openSteps === 0 && random.chance(0.08));
    const rank = random.weighted([
      [main.windows.length === this.sizes.length ? 0 : 12, this.sizes.length],
      [14, main.windows.length],
      [1.2, Math.max(0, main.windows.length - 1)],
      [0.2, 0],
      [0.4, Math.min(3, main.windows.length + 1)],
    ]);
    const windows = this.windowsAfter(main, rank, style);
    const updateCount = random.chance(this.updating) ? random.pick([1, 1, 1, 2, 2, 3]) : 0;
    const name = isLast ? 'out' : this.freshName(isOutput ? 'out' : 'g');
    return this.define(name, this.placeFor(main, windows, style), windows, { isOutput, updateCount });
  }

  addStep(edge, windows) {
    const { random } = this;
    const count = this.sources.length;
    this.sources.push(edge);
    this.openSteps++;
    let latest = edge;
    for (let k = random.between(0, 2); k > 0; k--) latest = this.addStage(this.perhapsIterated(latest), false);
    const place = this.placeFor(latest, windows, chooseStyle(random));
    const values = edge.parts.map(({ type }) => this.body(place, type, random.between(1, 2)));
    const name = this.freshName('g');
    const definitions = [{ value: values.length > 1 ? tuple(values) : values[0] }];
    this.stages.push({
      name,
      variables: VARIABLES.slice(0, windows.length),
      extents: windows.map(extentOf),
      definitions,
    });
    this.openSteps--;
    this.hidden.push(...this.sources.splice(count));
    return { name };
  }

  perhapsIterated(start) {
    const { random } = this;
    const rank = start.windows.length;
    if (rank === 0 || this.openSteps > 1 || !random.chance(0.06)) return start;
    const windows = start.windows.map((window, k) => window ?? wholeWindow(this.sizes[k] ?? 3));
    const parts = start.parts.map(({ type, range }) => ({ type, range: isFloat(type) ? range : wholeRange(type) }));
    const sourceNamed = (name) => ({ name, parts, foldedDimensions: rank, windows: windows.map(() => null) });
    const name = this.freshName('turned');
    const turns = someTurns(random, (role) => this.param(role));
    const iteration = { name, start, rank, extents: windows.map(extentOf), turns };
    addIteration(this.stages, iteration, (edge) => this.addStep(sourceNamed(edge), windows));
    this.sources.push(sourceNamed(name));
    return this.sources.at(-1);
  }

  /** A small input with extents of its own, and perhaps a stage made from it. Guards seek these out. */
  addOverlay() {
    const { random } = this;
    const more = { isOverlay: true };
    const extents = this.sizes.map((size, k) => OVERLAY_SIZES[k] ?? size);
    const main = this.addInput('logo', extents, more);
    if (random.chance(0.5)) return;
    const style = chooseStyle(random);
    const windows = this.windowsAfter(main, extents.length, style);
    this.define(this.freshName('g'), this.placeFor(main, windows, style), windows, { more });
  }

  build() {
    const { random, sizes } = this;
    let latest = this.addInput('src', sizes);
    if (random.chance(0.35)) {
      const other = this.addInput(
        'other',
        random.chance(0.85) ? sizes : sizes.slice(0, random.between(1, sizes.length)),
      );
      if (!random.chance(this.exactness)) this.addBoundary(other);
    }
    if (this.conditioning > 0 && random.chance(0.35)) this.addOverlay();
    const count = random.pick([1, 1, 2, 2, 2, 3, 3, 3, 4, 4, 5, 6]);
    for (let k = 1; k <= count; k++) {
      const images = this.sources.filter(({ tableLength, isOverlay }) => !tableLength && !isOverlay);
      const previous = k < count && random.chance(0.15) ? random.pick(images) : latest;
      latest = this.addStage(this.perhapsIterated(previous), k === count);
    }
    const windows = [...this.sources, ...this.hidden].flatMap((source) => source.windows).filter(isSpatial);
    // The least width and height at which no window is empty.
    const smallestSize = Math.max(...windows.map(({ margin, step }) => margin + step));
    const { inputs, params, stages } = this;
    return prune({ inputs, params, stages, smallestSize, hasConditions: this.conditioning > 0 });
  }
}

export const generateProgram = (random) => new ProgramBuilder(random).build();
