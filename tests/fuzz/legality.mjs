// Whether the language promises that a run is not refused for its bounds. The compiler may well accept more.

import { paramValue } from '../interpreter/arguments.mjs';
import { constant } from '../interpreter/values.mjs';
import { integer, typedAs } from './expressions.mjs';
import { shapeOf } from './inputs.mjs';
import { hull, isWithin } from './intervals.mjs';
import { isEmpty, spanOf, spanOfIndex, under } from './narrowing.mjs';

const COORDINATES = [1 - 2 ** 30, 2 ** 30 - 1];

/** The facts inside some ranges, or none if one is empty. */
function inside(ranges, facts) {
  const spans = { ...facts.spans };
  for (const { name, start, end, inclusive } of ranges) {
    spans[name] = [spanOf(start, facts)[0], spanOf(end, facts)[1] - (inclusive ? 0 : 1)];
    if (isEmpty(spans[name])) return undefined;
  }
  return { ...facts, spans };
}

/** The box that is needed of each stage and input, by name. */
class Needs extends Map {
  /** `under` gives the facts in an arm. */
  constructor(facts, under) {
    super();
    Object.assign(this, { facts, under });
  }

  include(name, box) {
    if (box.some(isEmpty)) return;
    this.set(name, this.get(name)?.map((span, k) => hull(span, box[k])) ?? box);
  }

  visitFiltered(node, filter, goesOn, facts) {
    if (goesOn) this.visit(goesOn, facts);
    if (filter) this.visit(filter, facts);
    this.visit(node, filter ? this.under(filter, true, facts) : facts);
  }

  visitOptions([index, ...options], facts) {
    this.visit(index, facts);
    let rest = facts;
    for (const [k, option] of options.slice(0, -1).entries()) {
      const isChosen = typedAs('bool', '==', index, integer(k));
      this.visit(option, this.under(isChosen, true, facts));
      rest = this.under(isChosen, false, rest);
    }
    this.visit(options.at(-1), rest);
  }

  visit(node, facts) {
    if (!facts) return;
    const { op, name, args } = node;
    if (op === 'reduce') this.visitFiltered(args[0], args[1], node.goesOn, inside(node.ranges, facts));
    else if (op === 'mux') this.visitOptions(args, facts);
    else if (op === '?' || op === '&&' || op === '||') {
      this.visit(args[0], facts);
      this.visit(args[1], this.under(args[0], op !== '||', facts));
      if (op === '?') this.visit(args[2], this.under(args[0], false, facts));
    } else for (const arg of args) this.visit(arg, facts);
    const spanIn = (index) => spanOfIndex(index, facts);
    if (op === 'read') this.include(name, args.map(spanIn));
  }

  visitDefinition({ name, variables }, { site, value, filter, goesOn, ranges = [] }) {
    const spans = Object.fromEntries(this.get(name).map((span, k) => [variables[k], span]));
    const facts = inside(ranges, { ...this.facts, spans });
    if (site) this.visit({ op: 'read', name, args: site }, facts);
    this.visitFiltered(value, filter, goesOn, facts);
  }

  /** Gives false if there is no element to repeat. */
  visitBoundary({ name, boundary: { kind, source, reach }, closes }) {
    const spanAlong = (span, k) => (reach[k] ? [0, spanOf(reach[k], this.facts)[1] - 1] : span);
    const box = this.get(name).map(spanAlong);
    this.include(source, box);
    if (closes) this.include(closes.edge, box);
    return kind === 'constant_exterior' || !box.some(isEmpty);
  }

  /** Gives false if the stage cannot be computed. */
  visitStage(stage) {
    if (stage.boundary) return this.visitBoundary(stage);
    // Updates grow their stage, and each definition covers all of it.
    for (const definition of [...stage.definitions.slice(1), ...stage.definitions.toReversed()])
      this.visitDefinition(stage, definition);
    return this.get(stage.name).every((span) => isWithin(span, COORDINATES));
  }
}

function factsOf({ inputs, params, stages }, run) {
  const sizes = Object.entries(run.sizes).map(([name, size]) => [name, constant('i32', size)]);
  const values = params.map(({ name, type }) => [name, paramValue(name, type, run.params[name])]);
  const elementOf = ({ name, type, declared, output }) => [name, type ?? declared ?? output?.type];
  const elements = Object.fromEntries([...inputs, ...stages].map(elementOf));
  for (const { name, boundary, opens, closes } of stages)
    if (boundary && !boundary.fill && !opens && !closes) elements[name] = elements[boundary.source];
  return { uniforms: Object.fromEntries([...sizes, ...values]), elements, spans: {}, compared: {} };
}

/** With `narrows` false, every arm counts. */
export function isPromised(program, run, { narrows = true } = {}) {
  const facts = factsOf(program, run);
  const needs = new Needs(facts, narrows ? under : (condition, holds, same) => same);
  const boxOf = (shape) => shape.map((extent) => [0, extent - 1]);
  for (const stage of program.stages.toReversed()) {
    if (stage.output) needs.include(stage.name, boxOf(stage.output.extents.map((extent) => spanOf(extent, facts)[1])));
    if (needs.has(stage.name) && !needs.visitStage(stage)) return false;
  }
  return program.inputs.every((input) => {
    const supplied = boxOf(shapeOf(input, run));
    return (needs.get(input.name) ?? []).every((span, k) => isWithin(span, supplied[k]));
  });
}
