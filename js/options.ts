// Checks of what callers pass, for those who have no type checker.

import { badArgument, unknownName } from './errors.js';

export type Fields = Readonly<Record<string, unknown>>;

export function isObject(value: unknown): value is Fields {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** A program may call an argument `constructor` or `valueOf`. */
export function ownField(object: object, name: string): unknown {
  return Object.hasOwn(object, name) ? (object as Fields)[name] : undefined;
}

export function isIntegerIn(value: unknown, least: number, most: number): value is number {
  return Number.isInteger(value) && (value as number) >= least && (value as number) <= most;
}

export interface Rule {
  readonly wanted: string;
  readonly accepts: (value: unknown) => boolean;
}

export const FLAG: Rule = { wanted: 'true or false', accepts: (value) => typeof value === 'boolean' };

export function oneOf(...choices: readonly string[]): Rule {
  return {
    wanted: choices.map((choice) => `'${choice}'`).join(' or '),
    accepts: (value) => choices.includes(value as string),
  };
}

/** Refuses an option that has no rule or breaks it. An option that is `undefined` counts as left out. */
export function checkOptions<Options>(options: Options, rules: Readonly<Record<keyof Options, Rule>>): void {
  if (!isObject(options)) throw badArgument('the options', 'an object', options);
  for (const name of Object.keys(options)) {
    if (!Object.hasOwn(rules, name)) throw unknownName('option', name, Object.keys(rules));
    const { wanted, accepts } = rules[name as keyof Options];
    const value = options[name];
    if (value !== undefined && !accepts(value)) throw badArgument(`the option '${name}'`, wanted, value);
  }
}
