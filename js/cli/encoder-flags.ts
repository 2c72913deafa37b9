// The encoders' options as flags of `run`: `chromaSubsampling` is `--chroma-subsampling`, and a switch has a `--no-`.

import type { Format } from '../codecs/index.js';
import { ENCODER_RULES, type EncoderOptions, FORMATS, encoderOptionsFor } from '../codecs/write/encoder-options.js';
import { AmbrotypeError } from '../errors.js';
import { FLAG, type Rule } from '../options.js';

export type Flags = Readonly<Record<string, unknown>>;

const OTHER_SPELLINGS = /optimize|quantization|colors/i;
const HELP_COLUMNS = 78;
const HELP_INDENT = 8;

function rulesOf(format: Format): [name: string, rule: Rule][] {
  return Object.entries<Rule>(ENCODER_RULES[format]);
}

function flagOf(name: string): string {
  return name.replace(/[A-Z]/g, (capital) => `-${capital.toLowerCase()}`);
}

function flagsOf([name, rule]: [string, Rule]): string[] {
  return rule === FLAG ? [flagOf(name), `no-${flagOf(name)}`] : [flagOf(name)];
}

/** For `parseArgs`. */
export const ENCODER_FLAGS = Object.fromEntries(
  FORMATS.flatMap(rulesOf).flatMap((entry) =>
    flagsOf(entry).map((flag) => [flag, { type: entry[1] === FLAG ? 'boolean' : 'string' }] as const),
  ),
);

function helpOf(format: Format): string {
  const lines = [`  ${format}`.padEnd(HELP_INDENT - 1)];
  for (const [name, rule] of rulesOf(format)) {
    if (name === 'quality' || OTHER_SPELLINGS.test(name)) continue;
    const text = ` --${flagOf(name)}${rule === FLAG ? '' : '=X'}`;
    if (lines[lines.length - 1].length + text.length > HELP_COLUMNS) lines.push(' '.repeat(HELP_INDENT - 1));
    lines[lines.length - 1] += text;
  }
  return lines.join('\n');
}

export const ENCODER_HELP = FORMATS.map(helpOf).join('\n');

function numberOrText(text: string): number | string {
  return /^(\d+\.?\d*|\.\d+)$/.test(text) ? Number(text) : text;
}

function valueOf(flags: Flags, name: string, rule: Rule): unknown {
  const flag = flagOf(name);
  const given = flags[flag];
  if (flags[`no-${flag}`]) {
    if (given) throw new AmbrotypeError('argument', `--${flag} and --no-${flag} are both given`);
    return false;
  }
  if (typeof given !== 'string') return given;
  const value = given.includes(',') ? given.split(',').map(numberOrText) : numberOrText(given);
  if (rule.accepts(value)) return value;
  throw new AmbrotypeError('argument', `--${flag} takes ${rule.wanted}, but got '${given}'`);
}

/** Those that the format takes. */
export function encoderOptionsIn(flags: Flags, format: Format): EncoderOptions {
  const values = rulesOf(format).map(([name, rule]) => [name, valueOf(flags, name, rule)] as const);
  return encoderOptionsFor(format, Object.fromEntries(values));
}

/** In a batch of several formats, a flag need be for only one of them. */
export function checkEncoderFlags(flags: Flags, written: readonly (Format | 'json')[]): void {
  const formats = FORMATS.filter((format) => written.includes(format));
  for (const format of formats) encoderOptionsIn(flags, format);
  const taken = ['quality', ...formats.flatMap(rulesOf).flatMap(flagsOf)];
  const stranger = Object.keys(flags).find((flag) => Object.hasOwn(ENCODER_FLAGS, flag) && !taken.includes(flag));
  if (!stranger) return;
  const owners = FORMATS.filter((format) => rulesOf(format).flatMap(flagsOf).includes(stranger));
  throw new AmbrotypeError('argument', `--${stranger} is for ${owners.join(' and ')}, and no result is in that format`);
}
