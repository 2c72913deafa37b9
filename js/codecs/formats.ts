// The formats that can be written, and their names.

import { AmbrotypeError, badArgument } from '../errors.js';
import type { EncoderOptions } from './write/encoder-options.js';

export type Format = 'jpeg' | 'png' | 'webp' | 'avif' | 'tiff' | 'gif';

const FORMATS = new Map<string, Format>([
  ['jpeg', 'jpeg'],
  ['jpg', 'jpeg'],
  ['png', 'png'],
  ['webp', 'webp'],
  ['avif', 'avif'],
  ['tiff', 'tiff'],
  ['tif', 'tiff'],
  ['gif', 'gif'],
]);
const NAMES = [...FORMATS.keys()].join(', ');

/** Takes any letter case, and `jpg` and `tif`. */
export function formatNamed(name: unknown): Format {
  const format = typeof name === 'string' ? FORMATS.get(name.toLowerCase()) : undefined;
  if (format) return format;
  throw badArgument('the format', `one of ${NAMES}`, name);
}

export function formatOfPath(path: string | URL): Format {
  const suffix = /\.(\w+)$/.exec(String(path))?.[1] ?? '';
  const format = FORMATS.get(suffix.toLowerCase());
  if (format) return format;
  throw new AmbrotypeError('argument', `the suffix of ${String(path)} names no format that can be written: ${NAMES}`);
}

export function isSameFormat(name: string | undefined): boolean {
  return name?.toLowerCase() === 'same';
}

/** What 'same' stands for. PNG loses nothing of a source whose own format cannot be written. */
export function formatLike(source: string | undefined): Format {
  return FORMATS.get(source ?? '') ?? 'png';
}

export function formatKeepsAlpha(format: string, { compression }: EncoderOptions = {}): boolean {
  return formatNamed(format) !== 'jpeg' && compression !== 'jpeg' && compression !== 'ccittfax4';
}

export function mediaTypeOf(format: string): string {
  return `image/${formatNamed(format)}`;
}
