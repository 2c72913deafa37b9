// Typed expressions, and the rules by which they combine.
//
// An operand is a Value or a literal: a boolean, a BigInt (an integer) or a Number (a fraction).
// A tuple is an array of operands.

import { OPERATIONS, caster, roundToEven } from './arithmetic.mjs';
import { Refusal } from './refusal.mjs';
import { COMPARISONS } from './tokenizer.mjs';
import { LIMITS, bitsOf, convertsTo, isFloat, isInteger, valueType } from './types.mjs';

/** `run()` evaluates the expression at the point where the enclosing frames stand. */
export class Value {
  constructor(type, run) {
    this.type = type;
    this.run = run;
  }
}

const LITERAL_TYPES = {
  boolean: { exact: 'bool', alone: 'bool' },
  bigint: { exact: 'i64', alone: 'i32' },
  number: { exact: 'f64', alone: 'f32' },
};

export const isLiteral = (operand) => (typeof operand) in LITERAL_TYPES;
export const constant = (type, value) => new Value(type, () => value);
export const partsOf = (value) => (Array.isArray(value) ? value : [value]);

export function apply(type, operation, first, second) {
  const a = first.run;
  const b = second?.run;
  return new Value(type, b ? () => operation(a(), b()) : () => operation(a()));
}

function fits(literal, type) {
  if (typeof literal === 'boolean' || type === 'bool') return typeof literal === 'boolean' && type === 'bool';
  if (isFloat(type)) return true;
  return typeof literal === 'bigint' && literal >= LIMITS[type][0] && literal <= LIMITS[type][1];
}

function typeAlone(operand) {
  if (operand instanceof Value) return operand.type;
  if (!isLiteral(operand)) throw new Refusal('type', 'a tuple or a stage stands where a value is needed');
  return LITERAL_TYPES[typeof operand].alone;
}

export function cast(operand, type) {
  const from = isLiteral(operand) ? LITERAL_TYPES[typeof operand].exact : typeAlone(operand);
  if (isLiteral(operand)) return constant(valueType(type), type === 'bool' ? operand : caster(from, type)(operand));
  return from === type ? operand : apply(valueType(type), caster(from, type), operand);
}

/** An implicit conversion. */
export function convert(operand, type) {
  const isAllowed = isLiteral(operand) ? fits(operand, type) : convertsTo(typeAlone(operand), type);
  if (!isAllowed) throw new Refusal('type', `this ${typeAlone(operand)} does not convert to ${type}`);
  return cast(operand, type);
}

export const typed = (operand) => convert(operand, typeAlone(operand));

/** Brings the operands to the type of one of them. */
export function meet(...operands) {
  const given = operands.filter((operand) => !isLiteral(operand)).map(typeAlone);
  const misfits = operands.filter((operand) => isLiteral(operand) && !given.some((type) => fits(operand, type)));
  const types = [...given, ...misfits.map(typeAlone)];
  const common = types.find((candidate) => types.every((type) => convertsTo(type, candidate)));
  if (!common) throw new Refusal('type', `${[...new Set(types)].join(' and ')} do not meet`);
  return operands.map((operand) => convert(operand, common));
}

export const floatTypeFor = (type) => (type === 'i32' || type === 'f32' ? 'f32' : 'f64');

export function store(operand, type) {
  if (typeAlone(operand) === 'bool') throw new Refusal('type', 'a bool cannot be stored');
  if (isLiteral(operand) && fits(operand, type)) return cast(operand, type);
  const value = typed(operand);
  return cast(isFloat(value.type) && !isFloat(type) ? apply(value.type, roundToEven, value) : value, type);
}

function operationOn(type, name) {
  const operation = OPERATIONS[type][name];
  if (!operation) throw new Refusal('type', `${name} does not take ${type}`);
  return operation;
}

const isShift = (name) => name === '<<' || name === '>>';

/** Arithmetic among literals is done in i64 or f64, and gives a literal. */
function fold(name, a, b) {
  const isFraction = name === '/' || typeof a === 'number' || typeof b === 'number';
  if ((typeof a === 'boolean') !== (typeof b === 'boolean')) throw new Refusal('type', 'a bool meets a number');
  if (isFraction) return operationOn('f64', name)(Number(a), Number(b));
  return operationOn(LITERAL_TYPES[typeof a].exact, name)(a, isShift(name) ? Number(b & 63n) : b);
}

function shift(name, left, right) {
  const value = isLiteral(left) ? meet(left, right)[0] : typed(left);
  const operation = operationOn(value.type, name);
  const count = typeof right === 'bigint' ? constant('i64', right) : typed(right);
  if (!isInteger(count.type)) throw new Refusal('type', 'a shift count is an integer');
  const mask = bitsOf(value.type) - 1;
  const wrapCount = (by) => (typeof by === 'bigint' ? Number(by & 63n) : by) & mask;
  return apply(value.type, (a, by) => operation(a, wrapCount(by)), value, count);
}

/** Makes a function of values go element by element over tuples. */
export function overItems(operation) {
  const mapped = (...operands) => {
    const tuples = operands.filter(Array.isArray);
    if (tuples.length === 0) return operation(...operands);
    if (tuples.some(({ length }) => length !== tuples[0].length))
      throw new Refusal('type', 'the tuples differ in size');
    return tuples[0].map((_, k) =>
      mapped(...operands.map((operand) => (Array.isArray(operand) ? operand[k] : operand))),
    );
  };
  return mapped;
}

const TESTS = [...COMPARISONS, '&&', '||', '!'];

/** A binary operator, or `min`, `max` or `absd`. */
export function binary(name, left, right) {
  if ([left, right].some(Array.isArray) && !TESTS.includes(name)) {
    return overItems((a, b) => binary(name, a, b))(left, right);
  }
  if (isLiteral(left) && isLiteral(right)) return fold(name, left, right);
  if (isShift(name)) return shift(name, left, right);
  if (name === '&&') return choose(left, convert(right, 'bool'), false);
  if (name === '||') return choose(left, true, convert(right, 'bool'));
  let [a, b] = meet(left, right);
  if (name === '/' && isInteger(a.type)) [a, b] = [a, b].map((value) => cast(value, floatTypeFor(value.type)));
  return apply(COMPARISONS.includes(name) ? 'bool' : a.type, operationOn(a.type, name), a, b);
}

/** `negate`, `!`, `~` or `abs`. */
export function unary(name, operand) {
  if (Array.isArray(operand) && !TESTS.includes(name)) return operand.map((part) => unary(name, part));
  if (isLiteral(operand)) return operationOn(LITERAL_TYPES[typeof operand].exact, name)(operand);
  return applyNamed(name, typed(operand));
}

export const applyNamed = (name, value) => apply(value.type, operationOn(value.type, name), value);

export function choose(condition, whenTrue, whenFalse) {
  const hasTypedArm = whenTrue instanceof Value || whenFalse instanceof Value;
  if (Array.isArray(whenTrue) && whenFalse.length === whenTrue.length) {
    return whenTrue.map((part, k) => choose(condition, part, whenFalse[k]));
  }
  if (typeof condition === 'boolean' && !hasTypedArm) return condition ? whenTrue : whenFalse;
  const test = convert(condition, 'bool').run;
  const [{ type, run: first }, { run: second }] = meet(whenTrue, whenFalse);
  return new Value(type, () => (test() ? first() : second()));
}
