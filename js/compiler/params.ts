// Scalar arguments: their declarations, checks and slots.

import { ELEMENTS, type ElementType } from '../buffers/element-types.js';
import type { ParamReport } from './binding.js';
import { AmbrotypeError, badArgument } from '../errors.js';

/** 64-bit integers are `bigint`s. As arguments they may also be safe integers. */
export type Scalar = number | bigint | boolean;

export interface ParamDeclaration {
  readonly name: string;
  readonly type: ElementType | 'bool';
  readonly default?: Scalar;
  readonly range?: { readonly min: number | bigint; readonly max: number | bigint; readonly inclusive: boolean };
}

function isWide(type: ParamDeclaration['type']): boolean {
  return type === 'i64' || type === 'u64';
}

export function declareParam({ name, type, default: fallback, range }: ParamReport): ParamDeclaration {
  const parse = (text: string): number | bigint => (isWide(type) ? BigInt(text) : Number(text));
  return {
    name,
    type,
    ...(fallback !== undefined && { default: type === 'bool' ? fallback === 'true' : parse(fallback) }),
    ...(range && { range: { min: parse(range.min), max: parse(range.max), inclusive: range.inclusive } }),
  };
}

function toNumber(name: string, type: ElementType, value: unknown): number | bigint {
  const { limits } = ELEMENTS[type];
  if (!limits) {
    if (typeof value !== 'number') throw badArgument(`'${name}'`, 'a number', value);
    return value;
  }
  const isInteger = typeof value === 'bigint' || Number.isSafeInteger(value);
  const integer = value as number | bigint;
  if (!isInteger || integer < limits[0] || integer > limits[1]) {
    const form = isWide(type) ? 'a bigint or a safe integer' : 'an integer';
    throw badArgument(`'${name}' (${type})`, `${form} from ${limits.join(' to ')}`, value);
  }
  return isWide(type) ? BigInt(integer) : Number(integer);
}

/** Gives the value to run with. */
export function checkParam(param: ParamDeclaration, given: unknown): Scalar {
  const { name, type, range } = param;
  if (given === undefined) {
    if (param.default !== undefined) return param.default;
    throw new AmbrotypeError('argument', `the param '${name}' (${type}) is missing, and has no default`);
  }
  if (type === 'bool') {
    if (typeof given !== 'boolean') throw badArgument(`'${name}'`, 'true or false', given);
    return given;
  }
  const value = toNumber(name, type, given);
  if (range && !isInRange(value, type, range)) {
    throw badArgument(`'${name}'`, `in ${[range.min, range.max].join(range.inclusive ? '..=' : '..')}`, given);
  }
  return value;
}

/** Generated code relies on the range, so an `f32` is compared as that code will see it. */
function isInRange(value: number | bigint, type: ElementType, range: NonNullable<ParamDeclaration['range']>): boolean {
  const seen = (number: number | bigint): number | bigint => (type === 'f32' ? Math.fround(Number(number)) : number);
  return (
    seen(value) >= seen(range.min) && (range.inclusive ? seen(value) <= seen(range.max) : seen(value) < seen(range.max))
  );
}

export function writeParam(memory: DataView, slot: number, { type }: ParamDeclaration, value: Scalar): void {
  if (typeof value === 'bigint') memory.setBigUint64(slot, value, true);
  else if (type === 'f32') memory.setFloat32(slot, Number(value), true);
  else if (type === 'f64') memory.setFloat64(slot, Number(value), true);
  else memory.setUint32(slot, Number(value), true);
}
