// What a condition tells of its arm, as docs/language.md has it, in plain intervals at the sizes of one run.
//
// `facts` is `{ uniforms, elements, spans, compared }`: the params and extents as the interpreter's values, the element
// type of each source that has one, the span of each variable, and the span of each compared expression, by its text.
// Where no point is left there are no facts. Every span here is at least as wide as the language allows.

import { BUILTINS } from '../interpreter/builtins.mjs';
import { COMPARISONS } from '../interpreter/tokenizer.mjs';
import { binary, choose, constant, typed, unary } from '../interpreter/values.mjs';
import { MIRRORED } from './expressions.mjs';
import { hull, isWithin, rangeOf, wholeRange } from './intervals.mjs';
import { printExpression } from './print.mjs';

const ANY = wholeRange('i32');
const UNBOUNDED = [-Infinity, Infinity];
/** An `f32` within this is rounded by less than 1. */
const MODEST = [-1e6, 1e6];
/** The operations through which the language promises to follow a range. */
const FOLLOWED = new Set('+ - * div % & >> negate abs min max clamp ? u8 i8 u16 i16 i32'.split(' '));
const LARGEST_SCALE = 2 ** 20;
const MAY_WRAP = new Set('+ - * << negate abs absd'.split(' '));

export const isEmpty = ([low, high]) => low > high;
const overlap = (a, b) => [Math.max(a[0], b[0]), Math.min(a[1], b[1])];

function isUniform({ op, name, args }, facts) {
  if (op === 'name') return name in facts.uniforms;
  return !['read', 'lookup', 'tuple', 'reduce', 'random'].includes(op) && args.every((arg) => isUniform(arg, facts));
}

/** A uniform as an operand of the interpreter. */
function operandOf({ op, name, value, args }, facts) {
  if (op === 'literal') return value;
  if (op === 'name') return facts.uniforms[name];
  const operands = args.map((arg) => operandOf(arg, facts));
  if (op === '?') return choose(...operands);
  if (op in BUILTINS) return BUILTINS[op](...operands);
  return (operands.length === 1 ? unary : binary)(op, ...operands);
}

const valueOf = (node, facts) => typed(operandOf(node, facts)).run();

/** Only as far as tables and resampling need. Each step is widened by more than any rounding. */
function spanOfFloat(node, facts) {
  const { op, type, args } = node;
  if (type !== 'f32') return UNBOUNDED;
  const isModest = (span) => isWithin(span, MODEST);
  if (isUniform(node, facts)) {
    const value = valueOf(node, facts);
    return isModest([value, value]) ? [value, value] : UNBOUNDED;
  }
  if (op === 'clamp' && args[1].op === 'literal' && args[2].op === 'literal') return hull(args[1].range, args[2].range);
  if (!['+', '*', 'floor', 'f32'].includes(op)) return UNBOUNDED;
  const spans = args.map((arg) => spanOf(arg, facts));
  if (!spans.every(isModest)) return UNBOUNDED;
  const [low, high] = rangeOf(op, type, spans);
  return isModest([low, high]) ? [low - 1, high + 1] : UNBOUNDED;
}

export function spanOf(node, facts) {
  const { op, type, name, args } = node;
  if (type !== 'i32') return spanOfFloat(node, facts);
  if (op === 'literal') return node.range;
  if (op === 'read') return overlap(ANY, wholeRange(facts.elements[name] ?? 'i32'));
  if (op === 'name') return facts.spans[name] ?? Array(2).fill(Number(valueOf(node, facts)));
  if (!FOLLOWED.has(op)) return ANY;
  const spans = args.map((arg) => spanOf(arg, facts));
  return rangeOf(op, type, spans);
}

function mayWrap(node, facts) {
  if (node.op === 'read') return false;
  if (MAY_WRAP.has(node.op) && node.type === 'i32' && isWithin(ANY, spanOf(node, facts))) return true;
  return node.op === 'reduce' || node.args.some((arg) => mayWrap(arg, facts));
}

/** If the node is `scale * name + offset`, for one variable and a constant scale, gives those. */
function lineOf(node, facts) {
  const { op, name, args } = node;
  if (node.type !== 'i32') return undefined;
  if (isUniform(node, facts)) return { scale: 0, offset: Number(valueOf(node, facts)) };
  if (op === 'name') return { name, scale: 1, offset: 0 };
  if (!['+', '-', '*', 'negate'].includes(op)) return undefined;
  const lines = args.map((arg) => lineOf(arg, facts));
  if (lines.includes(undefined) || lines.filter((line) => line.name).length > 1) return undefined;
  const times = (line, factor) => ({ ...line, scale: line.scale * factor, offset: line.offset * factor });
  if (op === 'negate') return times(lines[0], -1);
  if (op === '*') {
    const factor = args.findIndex((arg) => arg.op === 'literal');
    return factor < 0 ? undefined : times(lines[1 - factor], lines[factor].offset);
  }
  const [a, b] = [lines[0], times(lines[1], op === '-' ? -1 : 1)];
  return { name: a.name ?? b.name, scale: a.scale + b.scale, offset: a.offset + b.offset };
}

/** The part of a span that passes a test, whose answer changes at most once along it. */
function passing([low, high], test) {
  const passesLow = test(low);
  if (passesLow === test(high)) return passesLow ? [low, high] : [1, 0];
  let [last, next] = [low, high];
  while (next - last > 1) {
    const middle = Math.floor((last + next) / 2);
    if (test(middle) === passesLow) last = middle;
    else next = middle;
  }
  return passesLow ? [low, last] : [next, high];
}

/** The part of a span where `compare(op, at)` is `holds`. */
function solve(span, op, holds, compare) {
  const where = (other, wanted) => passing(span, (at) => compare(other, at) === wanted);
  if (op !== '==' && op !== '!=') return where(op, holds);
  if ((op === '==') === holds) return overlap(where('>=', true), where('<=', true));
  const [low, high] = span;
  return [compare('==', low) ? low + 1 : low, compare('==', high) ? high - 1 : high];
}

function underComparison(op, side, limit, holds, facts) {
  if (side.type !== 'i32' || mayWrap(side, facts) || mayWrap(limit, facts)) return facts;
  const operand = operandOf(limit, facts);
  const compare = (other, value) => binary(other, constant('i32', value), operand).run();
  const isUnordered = !compare('<', 0) && !compare('>=', 0);
  if (isUnordered) return facts;
  const { name, scale, offset } = lineOf(side, facts) ?? {};
  if (scale && Math.abs(scale) <= LARGEST_SCALE) {
    const span = solve(facts.spans[name], op, holds, (other, at) => compare(other, scale * at + offset));
    return isEmpty(span) ? undefined : { ...facts, spans: { ...facts.spans, [name]: span } };
  }
  const text = printExpression(side);
  const known = facts.compared[text] ?? ANY;
  if (isEmpty(known)) return facts;
  return { ...facts, compared: { ...facts.compared, [text]: solve(known, op, holds, compare) } };
}

function either(a, b) {
  if (!a || !b) return a ?? b;
  const joined = (key) =>
    Object.fromEntries(Object.entries(a[key]).map(([name, span]) => [name, hull(span, b[key][name] ?? ANY)]));
  return { ...a, spans: joined('spans'), compared: joined('compared') };
}

/** The facts where a condition is `holds`. */
export function under(condition, holds, facts) {
  if (!facts) return undefined;
  const { op, args } = condition;
  const [left, right] = args;
  if (isUniform(condition, facts)) return valueOf(condition, facts) === holds ? facts : undefined;
  if (op === '!') return under(left, !holds, facts);
  if (op === (holds ? '&&' : '||')) return under(right, holds, under(left, holds, facts));
  if (op === '&&' || op === '||') return either(under(left, holds, facts), under(right, holds, facts));
  if (!COMPARISONS.includes(op)) return facts;
  if (isUniform(right, facts)) return underComparison(op, left, right, holds, facts);
  return isUniform(left, facts) ? underComparison(MIRRORED[op], right, left, holds, facts) : facts;
}

/** An index, unlike its parts, is also narrowed by a comparison of itself, give or take a uniform. */
export function spanOfIndex(index, facts) {
  const { op, args } = index;
  const known = (node) => overlap(spanOf(node, facts), facts.compared[printExpression(node)] ?? ANY);
  if ((op !== '+' && op !== '-') || !args.some((arg) => isUniform(arg, facts))) return known(index);
  const spans = args.map(known);
  return spans.find(isEmpty) ?? overlap(known(index), rangeOf(op, 'i32', spans));
}
