// What a schedule needs to know of a program: who reads whom, which loops there are, and how much work.

import { isInteger } from '../../interpreter/types.mjs';
import { apply, expressionsOf, named, plus, walk } from '../expressions.mjs';
import { hull, lengthOf, rangeOf, wholeRange } from '../intervals.mjs';
import { printExpression } from '../print.mjs';

const COST_OF_A_READ = 6;

const isVariable = (node, name) => node.op === 'name' && node.name === name;

/** A definition that reads one source once, as boundary conditions and wrappers do. */
export function copyingDefinition(variables, name, args = variables.map((variable) => named(variable))) {
  return { pure: variables, ranges: [], reads: [{ name, args, ranges: [] }], ownReads: [], size: 4 };
}

function outlineBoundary({ variables, boundary: { kind, source, reach } }) {
  const clamps = kind === 'repeat_edge' || kind === 'constant_exterior';
  const args = variables.map((name, k) => {
    if (!reach[k]) return named(name);
    return clamps ? apply('clamp', named(name), 0, plus(reach[k], -1)) : apply('%', named(name), reach[k]);
  });
  return { ...copyingDefinition(variables, source, args), size: clamps ? 8 : 20 };
}

/** Whether the update is an integer sum, minimum or maximum, whose points may be taken in any order. */
function commutes({ declared, output, definitions }, { site, operator, value, goesOn }, ownReads) {
  const { type } = definitions[0].value;
  if (goesOn || declared || output || type === 'tuple' || !isInteger(type)) return false;
  if (operator === '+=') return ownReads.length === 0;
  const isExtreme = operator === '=' && (value.op === 'min' || value.op === 'max');
  const isSite = (args) => String(args.map(printExpression)) === String(site.map(printExpression));
  return isExtreme && ownReads.length === 1 && ownReads[0].args === value.args[0].args && isSite(ownReads[0].args);
}

function outlineDefinition(stage, definition) {
  const all = [];
  let size = 0;
  for (const root of expressionsOf(definition)) {
    walk(root, ({ op, name, args }, ranges) => {
      size++;
      if (op === 'read') all.push({ name, args, ranges });
    });
  }
  const reads = all.filter(({ name }) => name !== stage.name);
  const { site } = definition;
  if (!site) return { pure: stage.variables, ranges: [], reads, ownReads: [], size };

  const ownReads = all.filter(({ name }) => name === stage.name);
  const touched = [{ args: site, ranges: [] }, ...ownReads];
  const indexesAlone = (name) => site.some((_, k) => touched.every(({ args }) => isVariable(args[k], name)));
  // The range across a wave is offered as free, and the compiler must refuse whatever would race.
  const mayBeFree = (name) => definition.isWave && isVariable(site[0], name);
  return {
    pure: stage.variables.filter((name, k) => isVariable(site[k], name)),
    ranges: definition.ranges.map((range) => ({
      ...range,
      isOrdered: !indexesAlone(range.name) && !mayBeFree(range.name),
    })),
    stops: Boolean(definition.goesOn),
    commutes: commutes(stage, definition, ownReads),
    reads,
    ownReads: touched,
    size,
  };
}

/** The stages in order, each with `definitions` of the form `{ pure, ranges, reads, ownReads, size }`. */
export function outlineOf(program) {
  return program.stages.flatMap((stage) => {
    const { variables, boundary, opens, closes } = stage;
    if (!boundary) return { ...stage, definitions: stage.definitions.map((one) => outlineDefinition(stage, one)) };
    if (!opens && !closes) return { ...stage, definitions: [outlineBoundary(stage)] };
    // An iteration keeps its state in two stages of its own.
    const name = opens ? `${opens}.state` : `${stage.name}.next`;
    const copy = copyingDefinition(variables, boundary.source);
    if (closes) copy.reads.push({ ...copy.reads[0], name: `${stage.name}.state` });
    const edge = outlineBoundary({ variables, boundary: { ...boundary, source: name } });
    return [
      { name, variables, definitions: [copy], isAtRoot: true },
      { ...stage, definitions: [edge] },
    ];
  });
}

// In what follows, `spans` gives the range of each name, and a box is a list of ranges, one for each dimension.

function spanOf(node, spans) {
  if (node.estimate) return spanOf(node.estimate, spans);
  if (node.op === 'name') return spans[node.name] ?? node.range;
  if (node.op === 'literal') return node.range;
  if (node.op === 'read' || node.op === 'reduce') return wholeRange(node.element ?? node.type);
  const ranges = node.args.map((arg) => spanOf(arg, spans));
  return rangeOf(node.op, node.type, ranges);
}

function spanOfRange({ start, end, inclusive }, spans) {
  const [low] = spanOf(start, spans);
  return [low, Math.max(low, spanOf(end, spans)[1] - (inclusive ? 0 : 1))];
}

const withRanges = (spans, ranges) => {
  if (ranges.length === 0) return spans;
  const inner = { ...spans };
  for (const range of ranges) inner[range.name] = spanOfRange(range, spans);
  return inner;
};

/** Estimates the regions and the work of an outline at one set of sizes. */
export class Estimator {
  constructor(stages, sizes) {
    this.stages = stages;
    this.sizes = Object.fromEntries(Object.entries(sizes).map(([name, size]) => [name, [size, size]]));
  }

  spansIn(stage, definition, box) {
    const spans = { ...withRanges(this.sizes, [...(definition.rangesBeforeSplit ?? []), ...definition.ranges]) };
    for (const name of definition.pure) spans[name] = box[stage.variables.indexOf(name)];
    return spans;
  }

  static include(boxes, name, { args, ranges }, spans) {
    const inner = withRanges(spans, ranges);
    const known = boxes.get(name);
    boxes.set(
      name,
      args.map((arg, k) => (known ? hull(known[k], spanOf(arg, inner)) : spanOf(arg, inner))),
    );
  }

  /** Grows `boxes`, by stage name, to hold all that the stages in it read. */
  spread(boxes) {
    for (const stage of this.stages.toReversed()) {
      if (!boxes.has(stage.name)) continue;
      for (const definition of stage.definitions.toReversed()) {
        const spans = this.spansIn(stage, definition, boxes.get(stage.name));
        for (const read of definition.reads) Estimator.include(boxes, read.name, read, spans);
        for (const read of definition.ownReads) Estimator.include(boxes, stage.name, read, spans);
      }
    }
    return boxes;
  }

  boxesAtRoot() {
    const boxOf = ({ extents }) => extents.map((extent) => [0, Math.max(0, spanOf(extent, this.sizes)[1] - 1)]);
    return this.spread(
      new Map(this.stages.filter(({ output }) => output).map(({ name, output }) => [name, boxOf(output)])),
    );
  }

  /** The boxes that one definition needs while its variables stay within `spans`. */
  boxesWithin(definition, spans) {
    const boxes = new Map();
    for (const read of definition.reads) Estimator.include(boxes, read.name, read, spans);
    return this.spread(boxes);
  }

  countOf(ranges) {
    return ranges.reduce((count, range) => count * lengthOf(spanOfRange(range, this.sizes)), 1);
  }

  pointsOf(stage, definition, box) {
    const slices = definition.pure.reduce((count, name) => count * lengthOf(box[stage.variables.indexOf(name)]), 1);
    return slices * this.countOf(definition.ranges);
  }

  costOfPoint({ size, reads }) {
    return reads.reduce((cost, { ranges }) => cost + COST_OF_A_READ * this.countOf(ranges), size);
  }

  costOf(stage, box) {
    return stage.definitions.reduce((cost, one) => cost + this.pointsOf(stage, one, box) * this.costOfPoint(one), 0);
  }

  /** With every stage at root, and boundary conditions inlined. */
  totalCost() {
    const boxes = this.boxesAtRoot();
    return this.stages.reduce(
      (cost, stage) => (stage.boundary ? cost : cost + this.costOf(stage, boxes.get(stage.name))),
      0,
    );
  }
}
