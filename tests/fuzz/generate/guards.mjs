// Reads that are legal only because of the conditions round them.
//
// A guard is `{ conditions, inner }`: what must all hold, and the place where it does.

import { apply, cast, integer, plus, typedAs } from '../expressions.mjs';
import { bound, compared, contradiction, joined, negated, positional, truth, variablesAt } from './conditions.mjs';
import { coerce } from './conversions.mjs';
import { anyRead, readOf } from './indices.mjs';
import { FAR } from './params.mjs';
import { extentOf, fitOf, isSpatial, lastOf, wholeWindow } from './windows.mjs';

/** An index that its guard keeps in a window, however far it may stray elsewhere. */
const keptIn = (window, index) => ({ ...index, range: [0, 100], estimate: apply('clamp', index, 0, lastOf(window)) });

/** Now and then a guard lets one point too many through, and the run must be refused if that is read. */
const slip = ({ random }) => (random.chance(0.004) ? 1 : 0);

function chooseTarget(place) {
  const weightOf = ({ windows, isOverlay }) => (isOverlay ? 8 : 1) * (windows.some(Boolean) ? 3 : 1);
  return place.random.weighted(place.sources.map((source) => [weightOf(source), source]));
}

/** One step from a variable that is known to lie in the window, so that only one end needs a guard. */
function stepInside(place, { variable }, window) {
  const { random } = place;
  const step = random.pick([-1, -1, 1, 1, -2, 2, -5, 17]);
  const index = plus(variable, step);
  const end = step < 0 ? integer(0) : lastOf(window);
  const condition = random.oneOf([
    [Math.abs(step) === 1 && 1, () => compared(random, '!=', variable, end)],
    [step < 0 && 2, () => bound(place, '>=', variable, integer(-step - slip(place)), true)],
    [step > 0 && 2, () => bound(place, '<', index, plus(extentOf(window), slip(place)), true)],
  ]);
  return { index, conditions: [condition] };
}

/** `k * v + u`, or a uniform, with a guard at both ends. */
function moveAnywhere(place, { variable }, window, dimension) {
  const { random } = place;
  const isPlain = variable.op === 'name';
  const index = random.oneOf([
    [4, () => plus(variable, dimension === 2 ? random.between(-1, 1) : random.between(-4, 4))],
    [dimension < 2 && isPlain && 5, () => apply('-', variable, place.param(dimension === 0 ? 'left' : 'top'))],
    [1, () => apply('+', variable, place.param('shift'))],
    [1, () => apply('-', plus(lastOf(window), random.between(-3, 3)), variable)],
    [isPlain && 1, () => plus(apply('*', variable, random.between(2, 3)), random.between(-7, 2))],
    [0.5, () => place.param(random.pick(['left', 'shift']))],
  ]);
  const conditions = [
    bound(place, '>=', index, integer(-slip(place)), true),
    bound(place, '<', index, plus(extentOf(window), slip(place)), true),
  ];
  return { index, conditions: random.chance(0.8) ? conditions : conditions.reverse() };
}

/** Moves the axes, and keeps each within a window of one source, which becomes the main one. */
function windowGuard(place) {
  const { random } = place;
  const main = chooseTarget(place);
  const conditions = [];
  const axes = place.axes.map((axis, k) => {
    if (!axis || k >= main.windows.length) return axis;
    const whole = main.windows[k] ?? wholeWindow(place.sizes[k] ?? 3);
    const fit = fitOf(axis.window, whole);
    if ((fit || !main.windows[k]) && random.chance(k === 2 ? 0.75 : 0.3)) return axis;
    const isStep = fit?.scale === 1 && random.chance(0.6);
    const margin = isSpatial(whole) ? whole.margin + random.pick([0, 0, 0, 1, 2]) * whole.step : whole.margin;
    const window = isStep ? axis.window : { ...whole, margin };
    const moved = (isStep ? stepInside : moveAnywhere)(place, axis, window, k);
    conditions.push(...moved.conditions);
    return { variable: keptIn(window, moved.index), window };
  });
  return { conditions, inner: { ...place, main, axes } };
}

/** A place that is never reached, whose reads are far outside everything. */
function deadGuard(place) {
  const { random } = place;
  const main = chooseTarget(place);
  const axes = place.axes.map((axis, k) => {
    const window = main.windows[k] ?? wholeWindow(place.sizes[k] ?? 3);
    const step = axis?.variable.op === 'name' ? random.pick([FAR, -FAR, 1000, -1, 0]) : 0;
    return axis && { variable: keptIn(window, plus(axis.variable, step)), window };
  });
  return { conditions: contradiction(place, random.pick(variablesAt(place))), inner: { ...place, main, axes } };
}

export function anyGuard(place) {
  const isDead = variablesAt(place).length > 0 && place.random.chance(0.12);
  const { conditions, inner } = (isDead ? deadGuard : windowGuard)(place);
  return { conditions: conditions.length > 0 ? conditions : [positional(place)], inner };
}

/** An `i32` that is not `k * v + u`: data, or a blend of variables. */
function crookedIndex(place, dimension) {
  const { random } = place;
  const variable = place.axes[dimension]?.variable ?? cast('i32', integer(2));
  const others = variablesAt(place).filter((other) => other !== variable);
  const data = () => coerce(random, anyRead({ ...place, mayGather: false }), 'i32');
  return random.oneOf([
    [place.offsets.length > 0 && 20, () => apply('+', variable, random.pick(place.offsets).variable)],
    [others.length > 0 && 2, () => apply(random.pick(['+', '-']), variable, random.pick(others))],
    [dimension === 0 ? 3 : 0.5, data],
    [3, () => apply('+', variable, plus(apply('%', data(), 7), -3))],
    [2, () => plus(apply('&', data(), random.pick([7, 63])), -2)],
    [1, () => apply('div', plus(variable, -3), 2)],
    [1, () => apply('%', apply('*', variable, 37), 101)],
  ]);
}

/** One read, as `node`, with conditions on the very expressions that index it. One of those may be `given`. */
export function guardedRead(place, given) {
  const { random } = place;
  const source = chooseTarget(place);
  const node = readOf(place, source);
  const conditions = [];
  const surely = random.between(0, Math.max(node.args.length - 1, 0));
  const args = node.args.map((usual, k) => {
    if (k !== surely && random.chance(0.7)) return usual;
    const window = source.windows[k] ?? wholeWindow(source.tableLength ?? place.sizes[k] ?? 3);
    const side = k === surely && given ? given : crookedIndex(place, k);
    const shift = random.chance(0.8) ? integer(random.between(1, 5)) : place.param('shift');
    const end = plus(extentOf(window), slip(place));
    const [index, low, high] = random.oneOf([
      [6, () => [side, integer(-slip(place)), end]],
      [2, () => [apply('+', side, shift), apply('negate', shift), apply('-', end, shift)]],
      [1, () => [apply('-', shift, side), plus(apply('-', shift, end), 1), plus(shift, 1)]],
    ]);
    conditions.push(...random.shuffled([bound(place, '>=', side, low), bound(place, '<', side, high)]));
    return keptIn(window, index);
  });
  return { conditions: conditions.length > 0 ? conditions : [positional(place)], node: { ...node, args } };
}

/** One condition that narrows as much as all of these. `unrelated()` makes one that may be anything. */
export function allOf(place, conditions, unrelated) {
  const { random } = place;
  const all = (more) => joined(random, '&&', conditions.toSpliced(random.between(0, conditions.length), 0, ...more));
  return random.oneOf([
    [10, () => all([])],
    [2, () => all([unrelated()])],
    [1, () => truth('||', all([positional(place, 0)]), all([positional(place, 0)]))],
    [1, () => truth('!', negated(random, all([])))],
  ]);
}

/** `arm` where the conditions hold, and `other()` elsewhere. */
export function choiceOf(place, conditions, arm, other, unrelated) {
  const { random } = place;
  const cut = conditions.length > 1 && random.chance(0.25) ? random.between(1, conditions.length - 1) : undefined;
  const condition = allOf(place, conditions.slice(0, cut), unrelated);
  const chosen = cut ? choiceOf(place, conditions.slice(cut), arm, other, unrelated) : arm;
  const isTruth = arm.type === 'bool';
  return random.oneOf([
    [5, () => typedAs(arm.type, '?', condition, chosen, other())],
    [3, () => typedAs(arm.type, '?', negated(random, condition), other(), chosen)],
    [isTruth && 10, () => truth('&&', condition, chosen)],
    [isTruth && 10, () => truth('||', negated(random, condition), chosen)],
  ]);
}

/** A `mux` on a variable. The arms but the last are for one point each, and read as if that were the first. */
export function guardedMux(place, type, armAt) {
  const { random } = place;
  const dimension = random.pick([...place.axes.keys()].filter((k) => place.axes[k]));
  const { variable, window } = place.axes[dimension];
  const count = random.between(1, 3);
  const first = random.pick([0, 0, 0, 1, 9]);
  const movedBy = (step) => {
    if (!window) return place;
    const axis = { variable: keptIn(window, plus(variable, -step)), window };
    return { ...place, axes: place.axes.with(dimension, axis) };
  };
  const arms = Array.from({ length: count }, (_, k) => armAt(movedBy(first + k)));
  return typedAs(type, 'mux', plus(variable, -first), ...arms, armAt(movedBy(first === 0 ? count : 0)));
}
