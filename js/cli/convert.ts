// Changes a picture's element type and channels, between what files hold and what programs declare.

import type { ElementType } from '../buffers/element-types.js';
import { CHANNEL, MAX_CHANNELS, type Numbers } from '../buffers/geometry.js';
import type { PixelBuffer } from '../buffers/pixel-buffer.js';
import { type EncodeOptions, formatKeepsAlpha } from '../codecs/index.js';
import { compile } from '../compile.js';
import type { PixelType } from '../image/planes.js';
import { LEAST_ALPHA } from '../image/results.js';

const WHITE: Partial<Record<ElementType, number>> = { u8: 255, u16: 65535, f32: 1, f64: 1 };

export const PICTURE = 'u8, u16, f32 or f64, as [w, h] or with 1 to 4 channels';

/** An extent of `null` is one that is not known yet. */
export function isPicture(type: ElementType, shape: readonly (number | null)[]): boolean {
  const hasChannels = shape.length === CHANNEL + 1 && (shape[CHANNEL] ?? 1) <= MAX_CHANNELS;
  return type in WHITE && (shape.length === CHANNEL || hasChannels);
}

/** Dropping alpha lays the picture over black. Grey is luma, with Rec. 709's weights. */
function conversion(from: PixelBuffer, type: ElementType, channels: number): string {
  const hasAlpha = from.channels % 2 === 0;
  const keepsAlpha = channels % 2 === 0;
  const value = (channel: number): string => `f64(src(x, y${from.shape.length > CHANNEL ? `, ${channel}` : ''}))`;
  const white = String(WHITE[from.type]);
  const alpha = hasAlpha ? value(from.channels - 1) : white;
  const rgb = from.channels >= 3 ? [0, 1, 2].map(value) : [0, 0, 0].map(value);
  const grey = from.channels >= 3 ? `(0.2126 * ${rgb[0]} + 0.7152 * ${rgb[1]} + 0.0722 * ${rgb[2]})` : value(0);
  const colours = channels >= 3 ? rgb : [grey];
  const values = keepsAlpha ? [...colours, alpha] : colours.map((colour) => `${colour} * (${alpha} / ${white})`);
  return `
    input  src: ${from.type}[w, h${from.shape.length > CHANNEL ? ', ch' : ''}]
    output out: ${type}[w, h, ${channels}]
    out(x, y, c) = ${channels > 1 ? `mux(c, ${values.join(', ')})` : values[0]} * ${String(WHITE[type])} / ${white}`;
}

export async function convert(
  src: PixelBuffer,
  type: ElementType,
  channels: number,
  signal?: AbortSignal,
): Promise<PixelBuffer> {
  if (src.type === type && src.channels === channels) return src;
  return (await (await compile(conversion(src, type, channels))).run({ src }, { signal })).out;
}

/** As `convert`, but leaves no colour where alpha is 0, and makes grey floats RGB. */
export async function convertForFile(
  src: PixelBuffer,
  type: PixelType,
  { format, settings, signal }: EncodeOptions,
): Promise<PixelBuffer> {
  const colours = type === 'f32' || src.channels >= 3 ? 3 : 1;
  const hasAlpha = src.channels % 2 === 0 && formatKeepsAlpha(format, settings);
  const channels = colours + (hasAlpha ? 1 : 0);
  const stored = await convert(src, type, channels, signal);
  if (!hasAlpha || settings?.exact) return stored;
  const clear = await compile(`
    import "pixels"
    input  src: ${type}[w, h, ${channels}]
    output out: ${type}[w, h, ${channels}]
    let visible = without_hidden_colour(src, ${channels - 1}, ${LEAST_ALPHA[type]})
    out(x, y, c) = visible(x, y, c)`);
  return (await clear.run({ src: stored, out: stored }, { signal })).out;
}

export function describe(type: ElementType, shape: Numbers | readonly string[]): string {
  return `${type}[${shape.join(', ')}]`;
}
