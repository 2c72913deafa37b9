// Turns the caller's arguments into inputs and params.

import { Refusal } from './refusal.mjs';
import { Stage } from './stages.mjs';
import { ARRAYS, LIMITS, isFloat, valueType } from './types.mjs';
import { cast, constant } from './values.mjs';

function denseStrides(shape) {
  return shape.map((_, dimension) => shape.slice(0, dimension).reduce((count, extent) => count * extent, 1));
}

function viewOf(buffer, dimensions) {
  if (ArrayBuffer.isView(buffer)) return { data: buffer, shape: [buffer.length] };
  if (!buffer?.data || buffer.shape) return buffer ?? {};
  const { data, width, height, channels = data.length / (width * height) } = buffer;
  if (dimensions === 2 && channels === 1) return { data, shape: [width, height] };
  return { data, shape: [width, height, channels], stride: [channels, channels * width, 1] };
}

export function inputStage(name, type, dimensions, buffer) {
  const { data, shape, stride = shape && denseStrides(shape), offset = 0 } = viewOf(buffer, dimensions);
  if (data?.[Symbol.toStringTag]?.replace('Clamped', '') !== ARRAYS[type].name || shape?.length !== dimensions) {
    throw new Refusal('argument', `${name} must be a buffer of ${type} with ${dimensions} dimensions`);
  }
  const stage = new Stage(dimensions, [valueType(type)], (point) => {
    let address = offset;
    for (let k = 0; k < dimensions; k++) {
      if (point[k] < 0 || point[k] >= shape[k]) throw new Refusal('bounds', `${name}(${point}) is outside [${shape}]`);
      address += point[k] * stride[k];
    }
    return data[address];
  });
  return Object.assign(stage, { shape, inputType: type });
}

/** A JavaScript value as a literal of the language. */
export const literalOf = (given) => (Number.isInteger(given) && !Object.is(given, -0) ? BigInt(given) : given);

export function paramValue(name, type, given) {
  if (type === 'bool' && typeof given === 'boolean') return constant(type, given);
  const isNumber = typeof given === 'number' || typeof given === 'bigint';
  if (isNumber && isFloat(type)) return cast(given, type);
  const whole = literalOf(given);
  if (typeof whole === 'bigint' && whole >= LIMITS[type]?.[0] && whole <= LIMITS[type][1]) return cast(whole, type);
  throw new Refusal('argument', `${name} needs a value of type ${type}`);
}
