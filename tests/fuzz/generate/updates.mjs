// Random updates: accumulations, scans, scatters, slices and filtered sweeps.

import { isFloat, isInteger } from '../../interpreter/types.mjs';
import { apply, fraction, integer, plus, read, tuple, typedAs } from '../expressions.mjs';
import { coerce, fitTo, summable } from './conversions.mjs';
import { axisRange, reductionRanges } from './domains.mjs';
import { dataIndex } from './indices.mjs';
import { chased, filtered, goesOnAt, value } from './values.mjs';
import { extentOf, lastOf, wholeWindow } from './windows.mjs';

/** What each dimension of the site does. Only a dimension with no window can be written anywhere. */
function chooseRoles(random, windows) {
  const roles = windows.map(() => 'pure');
  const dimensions = [...windows.keys()];
  const spatial = dimensions.slice(0, 2);
  const open = dimensions.filter((dimension) => !windows[dimension]);
  const perhaps = (role) => roles.map(() => (random.chance(0.3) ? role : 'pure'));
  return random.oneOf([
    [7, () => roles],
    [
      spatial.length > 0 && 4,
      () => perhaps('sweep').with(random.pick(spatial), random.pick(['scan', 'scan', 'scan back'])),
    ],
    [spatial.length > 1 && 0.7, () => roles.map((role, dimension) => (dimension < 2 ? 'scan' : role))],
    [spatial.length > 1 && 1.5, () => roles.with(0, 'wave').with(1, random.pick(['scan', 'scan back']))],
    [dimensions.length > 0 && 1.5, () => perhaps('sweep').with(random.pick(dimensions), 'sweep')],
    [open.length > 0 && 2, () => roles.with(random.pick(open), 'scatter')],
    [open.length > 0 && 1.5, () => roles.with(random.pick(open), 'slice')],
  ]);
}

/** The site, its ranges and the place inside them. `before(k)` is the index of an earlier point along `k`. */
function layOut(place, self, roles) {
  const { random } = place;
  let inner = { ...place, axes: place.axes.map((axis, k) => (roles[k] === 'pure' ? axis : undefined)) };
  let ranges = [];
  const site = roles.map((role, k) => {
    if (role === 'pure') return place.axes[k].variable;
    if (role === 'slice')
      return random.chance(0.8) ? integer(random.between(0, 3)) : plus(extentOf(wholeWindow('w')), -1);
    if (role === 'scatter') return undefined;
    const window = self.windows[k] ?? wholeWindow(self.tableLength ?? place.sizes[k] ?? 3);
    const next = axisRange(inner, k, window, role.startsWith('scan') ? 1 : 0);
    inner = next.inner;
    ranges.push(next.range);
    return role === 'scan back' ? apply('-', lastOf(window), next.variable) : next.variable;
  });

  const isScatter = roles.includes('scatter');
  if (isScatter || random.chance(ranges.length > 0 || roles.includes('slice') ? 0.1 : 0.8)) {
    const more = reductionRanges(inner, 1, 2);
    inner = more.inner;
    ranges.push(...more.ranges);
  }
  if (isScatter) site[roles.indexOf('scatter')] = dataIndex(inner, (self.tableLength ?? random.pick([4, 8, 16])) - 1);
  if (random.chance(0.3)) ranges = random.shuffled(ranges);

  const elsewhere = () =>
    site.map((index, k) => {
      if (roles[k] === 'pure') return index;
      // Across a scan, to either side.
      if (roles[k] === 'wave') {
        const beside = plus(index, random.between(-2, 2));
        return self.windows[k] ? apply('clamp', beside, 0, lastOf(self.windows[k])) : beside;
      }
      const step = { scan: -1, 'scan back': 1 }[roles[k]] ?? 0;
      if (!self.windows[k] && random.chance(step ? 0.2 : 0.3)) return plus(index, random.between(-2, 2));
      return plus(index, random.chance(0.9) ? step : 0);
    });
  return { site, ranges, inner, elsewhere };
}

/** Mixes the stage's own value with a new one, so that the order of the steps shows in the result. */
function recurrence(random, own, term, declared) {
  const { type } = own;
  if (isFloat(type)) return apply('+', apply('*', own, fraction(random.pick([0.5, 0.7, -0.25, 1]))), term);
  return random.oneOf([
    [declared ? 0.3 : 3, () => apply('+', own, summable(random, term))],
    [declared ? 0.3 : 2, () => apply(random.pick(['+', '^']), apply('*', own, random.pick([3, 5, 31])), term)],
    [declared ? 3 : 1, () => apply('>>', apply('+', own, term), 1)],
    [1, () => apply('-', term, own)],
    [1, () => apply(random.pick(['min', 'max']), plus(own, 1), term)],
  ]);
}

/** An update of `self`, the stage as a source. `declared` is its element type, if stores saturate. */
export function update(place, self, declared) {
  const { random } = place;
  const roles = self.tableLength ? place.tableRoles.shift() : chooseRoles(random, self.windows);
  const { site, ranges, inner, elsewhere } = layOut({ ...place, mayReduce: random.chance(0.1) }, self, roles);
  const domain = random.oneOf([
    [ranges.length === 0 && 1, () => ({ termOf: (type, depth) => value(inner, type, depth) })],
    [ranges.length > 0 && 7, () => filtered(inner)],
    [ranges.length > 0 && inner.sources.length > 0 && 1, () => chased(inner, read(self, site))],
  ]);
  const termFor = ({ type }) => {
    const term = domain.termOf(type, random.between(0, 2));
    return declared ? coerce(random, fitTo(random, term, declared), type) : term;
  };
  const byOwnValue = () => typedAs('bool', random.pick(['<', '>']), read(self, site), termFor(self.parts[0]));
  const filter = domain.filter ?? (ranges.length > 0 && random.chance(0.06) ? byOwnValue() : undefined);
  const byOwnBits = () => typedAs('bool', '!=', apply('&', coerce(random, read(self, elsewhere()), 'i32'), 7), 1);
  const isWave = roles.includes('wave');
  const stops = ranges.length > 0 && random.chance(0.25);
  const goesOn = domain.goesOn ?? (stops ? random.pick([byOwnBits, () => goesOnAt(inner)])() : undefined);
  const finish = (operator, node) => ({ site, operator, value: node, ranges, filter, goesOn, isWave });
  const recur = (part, from = part) => {
    const own = coerce(random, read(self, elsewhere(), from), self.parts[part].type);
    return recurrence(random, own, termFor(own), declared);
  };

  const [first] = self.parts;
  if (self.parts.length > 1) {
    if (random.chance(0.3)) return finish('+=', tuple(self.parts.map(termFor)));
    return finish('=', tuple(self.parts.map((_, part) => recur(part, random.between(0, self.parts.length - 1)))));
  }
  const isScan = roles.some((role) => role.startsWith('scan'));
  const small = (term) => (declared && isInteger(first.type) && ranges.length > 0 ? apply('>>', term, 3) : term);
  const factor = (term) => (isFloat(term.type) ? apply('+', apply('fract', term), fraction(0.5)) : apply('|', term, 1));
  return random.oneOf([
    [isScan ? 0 : 6, () => finish(random.pick(['+=', '+=', '+=', '-=']), small(summable(random, termFor(first))))],
    [roles.includes('scatter') && 5, () => finish('+=', integer(1))],
    [!isScan && !declared && 0.5, () => finish('*=', factor(termFor(first)))],
    [isFloat(first.type) && 0.5, () => finish('/=', factor(termFor(first)))],
    [isScan ? 0 : 2, () => finish('=', apply(random.pick(['min', 'max']), read(self, site), termFor(first)))],
    [roles.every((role) => role === 'pure') || isScan ? 0 : 2, () => finish('=', termFor(first))],
    [isScan && 2, () => finish('+=', declared ? apply('min', read(self, elsewhere()), 2) : read(self, elsewhere()))],
    [3, () => finish('=', recur(0))],
  ]);
}
