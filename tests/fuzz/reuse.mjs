// Writes a program with `def`, `const`, blocks and modules. It means the same, and its stages keep their names.

import { readFileSync, readdirSync } from 'node:fs';
import { interpret } from '../interpreter/index.mjs';
import { named } from './expressions.mjs';
import { printDeclarations, printExpression, printProgram, printStage } from './print.mjs';
import { namesIn } from './prune.mjs';
import { Random } from './random.mjs';

const STANDARD_LIBRARY = new URL('../../src/stdlib/', import.meta.url);
const STANDARD_MODULES = Object.fromEntries(
  readdirSync(STANDARD_LIBRARY).map((file) => [
    file.replace('.ambro', ''),
    readFileSync(new URL(file, STANDARD_LIBRARY), 'utf8'),
  ]),
);

class Rewriter {
  constructor({ reuse, inputs, params, stages }) {
    this.random = new Random(reuse);
    this.share = this.random.pick([0.03, 0.1, 0.3]);
    this.imports = new Set();
    /** Lines, by the name that each defines. */
    this.consts = new Map();
    this.defs = new Map();
    /** The consts that the caller overrides. */
    this.constants = {};
    const extents = inputs.flatMap((input) => input.extents);
    this.globals = new Set([...extents, ...[...inputs, ...params, ...stages].map(({ name }) => name)]);
  }

  constFor(literal) {
    const name = `k${this.consts.size + 1}`;
    const isOverridden = typeof literal.value === 'bigint' && Math.abs(literal.range[0]) < 2 ** 31;
    if (isOverridden && this.random.chance(0.3)) this.constants[name] = Number(literal.value);
    this.consts.set(name, `const ${name} = ${name in this.constants ? 77 : printExpression(literal)}`);
    this.globals.add(name);
    return named(name);
  }

  define(parameters, body) {
    const name = `d${this.defs.size + 1}_`;
    this.defs.set(name, `def ${name}(${parameters.join(', ')}) = ${body}`);
    return name;
  }

  /** The node's own operation, as a `def` or a block, with its operands named. A read's stage is one of them. */
  abstracted(node) {
    const isRead = node.op === 'read';
    const operands = isRead ? [...node.args, named(node.name)] : node.args;
    const names = operands.map((_, k) => `a${k}`);
    const args = node.args.map((_, k) => named(names[k]));
    const body = printExpression({ ...node, args, name: isRead ? names.at(-1) : node.name });
    if (this.random.chance(0.6)) return { op: this.define(names, body), args: operands };
    const lets = operands.map((operand, k) => `let ${names[k]} = ${printExpression(operand)}; `);
    return { op: 'block', text: `{ ${lets.join('')}${body} }`, args: operands };
  }

  ranges(ranges) {
    return ranges?.map((range) => ({ ...range, start: this.expression(range.start), end: this.expression(range.end) }));
  }

  expression(node) {
    const { op, args, ranges } = node;
    const isChosen = this.random.chance(this.share);
    if (op === 'literal') return isChosen ? this.constFor(node) : node;
    if (op === 'name') return node;
    const rewritten = { ...node, args: args.map((arg) => this.expression(arg)), ranges: this.ranges(ranges) };
    return isChosen && op !== 'reduce' ? this.abstracted(rewritten) : rewritten;
  }

  definition(definition) {
    const { value, filter, ranges } = definition;
    const rewritten = { value: this.expression(value), ranges: this.ranges(ranges) };
    return { ...definition, ...rewritten, filter: filter && this.expression(filter) };
  }

  stage(stage) {
    const { name, output, standard } = stage;
    if (standard && !output) {
      this.imports.add(standard.module);
      return [`let ${name} = ${standard.def}(${[standard.source, ...standard.args.map(printExpression)].join(', ')})`];
    }
    const rewritten = { ...stage, definitions: stage.definitions?.map((one) => this.definition(one)) };
    const lines = printStage(rewritten);
    if (output || stage.opens || stage.closes || !this.random.chance(0.35)) return lines;
    const captured = [...namesIn(rewritten)].filter((other) => other !== name && this.globals.has(other));
    const def = this.define(captured, `{\n  ${[...lines, name].join('\n  ')}\n}`);
    return [`let ${name} = ${def}(${captured.join(', ')})`];
  }
}

/** Gives the `source` of a program, and the `options` with which to compile it. A seed, `reuse`, decides its form. */
export function publish(program) {
  if (program.reuse === undefined) return { source: printProgram(program), options: {} };
  const rewriter = new Rewriter(program);
  const isInModule = rewriter.random.chance(0.5);
  const stages = program.stages.flatMap((stage) => rewriter.stage(stage));
  const { imports, consts, constants } = rewriter;
  const defs = [...rewriter.defs.values()];
  const modules = isInModule ? { helpers: defs.join('\n') } : {};
  const lines = [
    ...[...imports, ...Object.keys(modules)].map((name) => `import "${name}"`),
    ...consts.values(),
    ...(isInModule ? [] : defs),
    ...printDeclarations(program),
    ...stages,
  ];
  return { source: lines.join('\n'), options: { modules, constants } };
}

/** The interpreter has no standard library of its own. */
export const withStandardModules = ({ modules, constants }) => ({
  constants,
  modules: { ...STANDARD_MODULES, ...modules },
});

export function interpretProgram(program, args) {
  const { source, options } = publish(program);
  return interpret(source, args, withStandardModules(options));
}
