// The expression trees of generated programs. A node is plain data that is never changed:
// `{ op, type, args, range }`, with `value` for a literal, `name` for a name, read or reduction,
// `part` for one part of a tuple, the `element` type for a read, and `ranges` and any `goesOn` for a reduction.
// `range` holds the node's likely values, and `estimate`, if any, a node that spans what a guard leaves of them.

import { valueType } from '../interpreter/types.mjs';
import { rangeOf, wholeRange } from './intervals.mjs';

/** Each comparison, with its sides swapped. */
export const MIRRORED = { '<': '>', '<=': '>=', '>': '<', '>=': '<=', '==': '==', '!=': '!=' };

/** An integer literal. Like a fraction, it takes its type from the operand that it meets. */
export function integer(value) {
  return { op: 'literal', type: 'i32', args: [], value: BigInt(value), range: [Number(value), Number(value)] };
}

export const fraction = (value) => ({ op: 'literal', type: 'f32', args: [], value, range: [value, value] });
export const named = (name, type = 'i32', range = wholeRange(type)) => ({ op: 'name', type, args: [], name, range });
/** A variable or size that is about as large as the images. */
export const coordinate = (name) => named(name, 'i32', [0, 100]);
export const tuple = (args) => ({ op: 'tuple', type: 'tuple', args, range: [0, 0] });

/** An operator or built-in function whose result has the given type. Numbers stand for integer literals. */
export function typedAs(type, op, ...operands) {
  const args = operands.map((operand) => (typeof operand === 'object' ? operand : integer(operand)));
  const ranges = args.map(({ range }) => range);
  return { op, type, args, range: rangeOf(op, type, ranges) };
}

/** An operator or built-in function whose result has the type of its first operand. */
export const apply = (op, first, ...rest) => typedAs(first.type, op, first, ...rest);

export const cast = (type, operand) => typedAs(valueType(type), type, operand);

export function plus(node, offset) {
  if (offset === 0) return node;
  return offset > 0 ? apply('+', node, offset) : apply('-', node, -offset);
}

/** Reads one part of a source, which is an input or a stage. */
export function read(source, args, part = 0) {
  const { type, range } = source.parts[part];
  const { name, parts, type: element = type } = source;
  return { op: 'read', type, args, range, name, element, part: parts.length > 1 ? part : undefined };
}

/** Calls `visit(node, ranges)` on every node, with the ranges of the reductions that enclose it. */
export function walk(node, visit, ranges = []) {
  visit(node, ranges);
  const inner = node.ranges ? [...ranges, ...node.ranges] : ranges;
  for (const { start, end } of node.ranges ?? []) [start, end].forEach((bound) => walk(bound, visit, ranges));
  for (const arg of [...node.args, node.goesOn].filter(Boolean)) walk(arg, visit, inner);
}

/** The expressions of one definition of a stage. */
export function expressionsOf({ site = [], value, filter, goesOn, ranges = [] }) {
  return [...site, value, ...[filter, goesOn].filter(Boolean), ...ranges.flatMap(({ start, end }) => [start, end])];
}

/** A copy of any part of a program in which the reads of one stage go to another source. */
export function redirected(part, from, to) {
  if (Array.isArray(part)) return part.map((item) => redirected(item, from, to));
  if (typeof part !== 'object' || part === null) return part;
  const copy = Object.fromEntries(Object.entries(part).map(([key, item]) => [key, redirected(item, from, to)]));
  if (copy.op === 'read' && copy.name === from) Object.assign(copy, { name: to, part: undefined });
  if (copy.source === from) copy.source = to;
  return copy;
}
