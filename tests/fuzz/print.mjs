// Writes generated programs and schedules as text.

import { PRECEDENCE } from '../interpreter/tokenizer.mjs';

const BINARY = new Set(PRECEDENCE.flat());
const UNARY = { negate: '-', '!': '!', '~': '~' };

const list = (nodes) => nodes.map(printExpression).join(', ');

function printLiteral(value) {
  if (Object.is(value, -0)) return '-0.0';
  // The lowest i64 has no positive counterpart to negate.
  if (value === -(2n ** 63n)) return `(${value + 1n} - 1)`;
  const text = String(value);
  return typeof value === 'number' && !/[.e]/.test(text) ? `${text}.0` : text;
}

function operand(node) {
  const text = printExpression(node);
  return BINARY.has(node.op) || node.op === '?' || text.startsWith('-') ? `(${text})` : text;
}

function printRange({ name, start, end, inclusive }) {
  return `${name} in ${printExpression(start)}${inclusive ? '..=' : '..'}${printExpression(end)}`;
}

function printDomain(ranges = [], filter = undefined, goesOn = undefined) {
  if (ranges.length === 0) return '';
  const clause = (word, test) => (test ? ` ${word} ${printExpression(test)}` : '');
  return ` for ${ranges.map(printRange).join(', ')}${clause('if', filter)}${clause('while', goesOn)}`;
}

export function printExpression(node) {
  const { op, args, name } = node;
  const part = node.part === undefined ? '' : `[${node.part}]`;
  if (op === 'literal') return printLiteral(node.value);
  if (op === 'name') return name;
  if (op === 'block') return node.text;
  if (op === 'lookup') return `${node.text}(${list(args)})`;
  if (op === 'read') return `${name}(${list(args)})${part}`;
  if (op === 'reduce')
    return `${name}(${printExpression(args[0])}${printDomain(node.ranges, args[1], node.goesOn)})${part}`;
  if (op === 'tuple') return `(${list(args)})`;
  if (op === '?') return `${operand(args[0])} ? ${operand(args[1])} : ${operand(args[2])}`;
  if (op in UNARY) return UNARY[op] + operand(args[0]);
  return BINARY.has(op) ? args.map(operand).join(` ${op} `) : `${op}(${list(args)})`;
}

export function printStage({ name, variables, declared, definitions, boundary, opens, closes }) {
  if (opens) return [`def ${opens}_step(${name}) = {`];
  if (closes) {
    const rest = list([closes.turns, ...boundary.extents]);
    return [`${boundary.source} }`, `let ${name} = iterate(${name}_step, ${closes.start}, ${rest})`];
  }
  if (boundary) {
    const { kind, source, fill, extents } = boundary;
    const args = [source, ...[fill, ...extents].filter(Boolean).map(printExpression)];
    return [`let ${name} = ${kind}(${args.join(', ')})`];
  }
  const [first, ...updates] = definitions;
  return [
    `${name}(${variables.join(', ')})${declared ? `: ${declared}` : ''} = ${printExpression(first.value)}`,
    ...updates.map(
      ({ site, operator, value, ranges, filter, goesOn }) =>
        `${name}(${list(site)}) ${operator} ${printExpression(value)}${printDomain(ranges, filter, goesOn)}`,
    ),
  ];
}

function printParam({ name, type, initial, limits }) {
  return `param  ${name}: ${type}${initial === undefined ? '' : ` = ${initial}`}${limits ? ` in ${limits.join('..=')}` : ''}`;
}

export function printDeclarations({ inputs, params, stages }) {
  const outputs = stages.filter(({ output }) => output);
  return [
    ...inputs.map(({ name, type, extents }) => `input  ${name}: ${type}[${extents.join(', ')}]`),
    ...params.map(printParam),
    ...outputs.map(({ name, output }) => `output ${name}: ${output.type}[${list(output.extents)}]`),
  ];
}

/** The plain form of a program. See `publish` for the one that is run. */
export const printProgram = (program) =>
  [...printDeclarations(program), ...program.stages.flatMap(printStage)].join('\n');

/** A schedule is `'auto'`, `'reference'` or a list of `{ stage, update?, directives: [{ name, args }] }`. */
export function printSchedule(schedule) {
  if (typeof schedule === 'string') return schedule;
  const lines = schedule.map(({ stage, update, directives }) => {
    const calls = directives.map(({ name, args }) => `.${name}(${args.join(', ')})`);
    return `${stage}${update === undefined ? '' : `.update(${update})`}${calls.join('')}`;
  });
  return lines.join('\n') || '// all defaults';
}
