// Expands a program's tree into stages, for one set of arguments. Each method handles a kind of node.

import { inputStage, literalOf, paramValue } from './arguments.mjs';
import { BOUNDARIES } from './boundaries.mjs';
import { BUILTINS } from './builtins.mjs';
import { Frame } from './frame.mjs';
import { iterate } from './iterate.mjs';
import { parse } from './parser.mjs';
import { reduce } from './reductions.mjs';
import { Refusal } from './refusal.mjs';
import { Scope } from './scope.mjs';
import { Stage, Update, elementOf, firstDefinition, locator, tableOf } from './stages.mjs';
import { binary, choose, constant, convert, isLiteral, partsOf, store, typed, unary } from './values.mjs';

const GLOBALS = new Scope(undefined, new Frame(0), Object.entries({ ...BUILTINS, ...BOUNDARIES, iterate }));

const DECIDING_OPERANDS = new Map([
  ['||', true],
  ['&&', false],
]);

class Macro {
  constructor({ parameters, defaults, body }, scope) {
    Object.assign(this, { parameters, defaults, body, scope });
  }
}

function scopeWithVariables(parent, names) {
  const frame = new Frame(names.length);
  const variables = names.map((name, position) => [name, frame.variable(position)]);
  return new Scope(parent, frame, variables);
}

export class Expander {
  constructor(args, constants, modules) {
    Object.assign(this, { args, constants, modules });
    this.imported = new Scope(GLOBALS);
    this.top = new Scope(this.imported);
    this.modulesImported = new Set();
    /** `{ type, shape }` by name. */
    this.outputs = new Map();
    this.unusedArguments = new Set(Object.keys(args));
    this.beingUpdated = undefined;
    /** The body of the innermost def. */
    this.beingExpanded = undefined;
  }

  argument(name) {
    this.unusedArguments.delete(name);
    return this.args[name];
  }

  visit(node, scope) {
    try {
      return this[node.kind](node, scope);
    } catch (error) {
      if (error instanceof Refusal) error.line ??= node.line;
      throw error;
    }
  }

  visitAll(nodes, scope) {
    return nodes.map((node) => this.visit(node, scope));
  }

  /** The value of an expression over consts, params and extents. */
  evaluate(node, scope, type = 'i32') {
    return convert(this.visit(node, scope), type).run();
  }

  /** `name`, or `name[2]` for one of a family. */
  nameOf(node, scope) {
    return node.kind === 'index' ? `${this.nameOf(node.base, scope)}[${this.visit(node.index, scope)}]` : node.name;
  }

  endsOf({ start, end, inclusive }, scope) {
    return { start: this.evaluate(start, scope), end: this.evaluate(end, scope) + (inclusive ? 1 : 0) };
  }

  /** Opens the scope of a reduction or update, whose variables are the ranges' and then `more`. */
  enterDomain({ ranges, filter, goesOn }, scope, more = []) {
    const inner = scopeWithVariables(scope, [...ranges.map(({ name }) => name), ...more]);
    const testOf = (node) => convert(node ? this.visit(node, inner) : true, 'bool').run;
    const domain = {
      frame: inner.frame,
      ranges: ranges.map((range) => this.endsOf(range, scope)),
      filter: testOf(filter),
      goesOn: testOf(goesOn),
    };
    return { inner, domain };
  }

  // Declarations

  input({ name, type, extents }, scope) {
    const stage = inputStage(name, type, extents.length, this.argument(name));
    extents.forEach((extent, k) => {
      if (extent.kind === 'name' && !scope.home.names.has(extent.name)) {
        scope.bind(extent.name, constant('i32', stage.shape[k]));
      } else if (this.evaluate(extent, scope) !== stage.shape[k]) {
        throw new Refusal('argument', `${name} has the wrong extent in dimension ${k}`);
      }
    });
    scope.bind(name, stage);
  }

  output({ name, type, extents }, scope) {
    this.outputs.set(name, { type, shape: extents.map((extent) => Math.max(0, this.evaluate(extent, scope))) });
  }

  param({ name, type, initial, range }, scope) {
    const value = paramValue(name, type, this.argument(name) ?? (initial && this.visit(initial, scope)));
    const holds = (comparison, end) => binary(comparison, value, this.visit(end, scope)).run();
    if (range && !(holds('>=', range.start) && holds(range.inclusive ? '<=' : '<', range.end))) {
      throw new Refusal('argument', `${name} is outside its range`);
    }
    scope.bind(name, value);
  }

  const({ target, value }, scope) {
    const name = this.nameOf(target, scope);
    const written = this.visit(value, scope);
    if (!isLiteral(written) && value.kind !== 'table')
      throw new Refusal('type', `${name} is not known at compile time`);
    const given = scope.home === this.top ? this.constants[name] : undefined;
    scope.bind(name, (typeof written === 'number' ? given : literalOf(given)) ?? written);
  }

  let({ target, value }, scope) {
    const shared = scope.frame.share(this.visit(value, scope));
    if (target.kind !== 'tuple') {
      scope.bind(this.nameOf(target, scope), shared);
      return;
    }
    if (shared.length !== target.items.length) throw new Refusal('type', 'the tuple has another size');
    target.items.forEach((item, part) => scope.bind(this.nameOf(item, scope), shared[part]));
  }

  def(node, scope) {
    scope.bind(node.name, new Macro(node, scope));
  }

  import({ name }) {
    if (this.modules[name] === undefined) throw new Refusal('name', `there is no module ${name}`);
    if (this.modulesImported.has(name)) return;
    this.modulesImported.add(name);
    this.visitAll(parse(this.modules[name]), this.imported);
  }

  for({ range, body }, scope) {
    const { start, end } = this.endsOf(range, scope);
    for (let value = start; value < end; value++) this.visitAll(body, scope.forLoop(range.name, BigInt(value)));
  }

  if({ condition, body, otherwise }, scope) {
    const truth = this.visit(condition, scope);
    if (typeof truth !== 'boolean') throw new Refusal('type', 'an if statement needs a const condition');
    this.visitAll(truth ? body : otherwise, scope);
  }

  require({ condition, message }, scope) {
    if (!this.evaluate(condition, scope, 'bool')) throw new Refusal('require', message);
  }

  schedule() {
    // No schedule changes a result.
  }

  // Stages

  define(node, scope) {
    const name = this.nameOf(node.target, scope);
    const existing = scope.home.names.get(name);
    if (existing?.variables) {
      this.update(existing, node, scope);
      return;
    }
    if (node.operator !== '=' || node.domain || node.site.some(({ kind }) => kind !== 'name')) {
      throw new Refusal('name', `${name} has no first definition`);
    }
    const declared = (scope.home === this.top && this.outputs.get(name)?.type) || node.declared;
    const variables = node.site.map((variable) => variable.name);
    const inner = scopeWithVariables(scope, variables);
    const parts = partsOf(this.visit(node.value, inner)).map((part) =>
      declared ? store(part, declared) : typed(part),
    );
    const types = parts.map(({ type }) => type);
    const stage = new Stage(variables.length, types, firstDefinition(inner.frame, elementOf(parts)));
    scope.bind(name, Object.assign(stage, { variables, declared }));
  }

  update(stage, { site, operator, value, domain: written = { ranges: [] } }, scope) {
    if (stage.isRead) throw new Refusal('name', 'an update comes after another stage has read this one');
    const isPure = ({ kind, name }, k) =>
      kind === 'name' && name === stage.variables[k] && !written.ranges.some((range) => range.name === name);
    const pureDimensions = [...site.keys()].filter((k) => isPure(site[k], k));
    const pureNames = pureDimensions.map((k) => stage.variables[k]);

    const update = new Update(stage);
    stage.at = update.current;
    this.beingUpdated = stage;
    const { inner, domain } = this.enterDomain(written, scope, pureNames);
    const indices = inner.frame.share(this.visitAll(site, inner));
    const operand = this.visit(value, inner);
    const given = partsOf(operator === '=' ? operand : binary(operator[0], stage.read(indices), operand));
    this.beingUpdated = undefined;

    if (given.length !== stage.types.length) throw new Refusal('type', "the first definition fixes a tuple's size");
    const parts = given.map((part, k) =>
      stage.declared ? store(part, stage.declared) : convert(part, stage.types[k]),
    );
    stage.at = update.finish({ ...domain, pureDimensions, locate: locator(indices), element: elementOf(parts) });
  }

  // Expressions

  literal({ value }) {
    return value;
  }

  name({ name }, scope) {
    const value = scope.find(name);
    if (value === undefined) throw new Refusal('name', `${name} is not defined`);
    return value;
  }

  member() {
    throw new Refusal('syntax', 'only a schedule can name a member');
  }

  tuple({ items }, scope) {
    return this.visitAll(items, scope);
  }

  table(node, scope) {
    const rowsOf = (row) => (row.kind === 'table' ? row.items.map(rowsOf) : this.visit(row, scope));
    return tableOf(rowsOf(node));
  }

  block({ body }, scope) {
    return this.visitAll(body, new Scope(scope)).at(-1);
  }

  index(node, scope) {
    const member = scope.find(this.nameOf(node, scope));
    if (member !== undefined) return member;
    const whole = this.visit(node.base, scope);
    const part = Array.isArray(whole) ? whole[this.visit(node.index, scope)] : undefined;
    if (part === undefined) throw new Refusal('type', 'there is no such element');
    return part;
  }

  unary({ operator, operand }, scope) {
    return unary(operator === '-' ? 'negate' : operator, this.visit(operand, scope));
  }

  binary({ operator, left, right }, scope) {
    const first = this.visit(left, scope);
    if (first === DECIDING_OPERANDS.get(operator) && this.recurs(right, scope)) return first;
    return binary(operator, first, this.visit(right, scope));
  }

  choice({ condition, whenTrue, whenFalse }, scope) {
    const test = this.visit(condition, scope);
    if (test === true && this.recurs(whenFalse, scope)) return this.visit(whenTrue, scope);
    if (test === false && this.recurs(whenTrue, scope)) return this.visit(whenFalse, scope);
    return choose(test, ...this.visitAll([whenTrue, whenFalse], scope));
  }

  /** Whether a tree names the def that is being expanded, itself or through other defs. */
  recurs(tree, scope, hidden = [], seen = new Set()) {
    if (typeof tree !== 'object' || tree === null) return false;
    if (tree.kind !== 'name') return Object.values(tree).some((part) => this.recurs(part, scope, hidden, seen));
    const macro = scope.find(tree.name);
    if (!(macro instanceof Macro) || hidden.includes(tree.name) || seen.has(macro)) return false;
    return macro.body === this.beingExpanded || this.recurs(macro.body, macro.scope, macro.parameters, seen.add(macro));
  }

  expand({ parameters, defaults, body, scope: home }, args, { frame }) {
    if (args.length > parameters.length || !defaults.slice(args.length).every(Boolean)) {
      throw new Refusal('type', 'the count of arguments is wrong');
    }
    const inner = new Scope(home, frame);
    parameters.forEach((name, k) => inner.bind(name, frame.share(args[k] ?? this.visit(defaults[k], inner))));
    const outer = this.beingExpanded;
    this.beingExpanded = body;
    const result = this.visit(body, inner);
    this.beingExpanded = outer;
    return result;
  }

  call(node, scope) {
    const callee = this.visit(node.callee, scope);
    const args = this.visitAll(node.args, scope);
    if (callee instanceof Stage) {
      callee.isRead ||= callee !== this.beingUpdated;
      return callee.literalAt?.(args) ?? callee.read(args);
    }
    if (callee instanceof Macro) return this.expand(callee, args, scope);
    if (callee === iterate) {
      if (!(args[0] instanceof Macro)) throw new Refusal('type', 'iterate takes a def');
      return iterate((state) => this.expand(args[0], [state], scope), ...args.slice(1));
    }
    if (typeof callee !== 'function') throw new Refusal('type', 'this cannot be called');
    return callee(...args);
  }

  reduction(node, scope) {
    const { inner, domain } = this.enterDomain(node.domain, scope);
    return reduce(node.name, this.visit(node.term, inner), domain, scope.frame);
  }
}
