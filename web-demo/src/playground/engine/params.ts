import type { ParamDeclaration } from 'ambrotype';
import { clamp } from '../../shared/clamp.js';
import type { ParamValues } from '../work.js';

export interface Span {
  readonly min: number;
  readonly max: number;
  readonly step: number;
}

const SLIDER_STEPS = 200;

/** What a slider may give. A param that declares no range has none. */
export function spanOf({ type, range }: ParamDeclaration): Span | undefined {
  if (!range) return undefined;
  const [min, max] = [Number(range.min), Number(range.max)];
  const step = type.startsWith('f') ? 10 ** Math.floor(Math.log10((max - min) / SLIDER_STEPS)) : 1;
  return Number.isFinite(step) && step > 0 ? { min, max: range.inclusive ? max : max - step, step } : undefined;
}

/** The chosen value, made to fit a declaration that may have been edited since. */
export function valueOf(param: ParamDeclaration, values: ParamValues): number | boolean {
  const chosen = Object.hasOwn(values, param.name) ? values[param.name] : undefined;
  if (param.type === 'bool') return Boolean(chosen ?? param.default);
  if (chosen === undefined) return Number(param.default ?? param.range?.min ?? 0);
  const { min = -Infinity, max = Infinity } = spanOf(param) ?? {};
  const value = clamp(Number(chosen), min, max);
  return param.type.startsWith('f') ? value : Math.round(value);
}
