import { isEncoded } from '../codecs/index.js';
import { deferErrors } from '../codecs/read/streams.js';
import { AmbrotypeError, badArgument } from '../errors.js';
import { isObject } from '../options.js';

/** Refuses at once what can be no image. Pixels are looked at more closely when a result is asked for. */
export function checkSource(name: string, source: unknown): void {
  deferErrors(source);
  if (isEncoded(source) || Array.isArray(source) || ArrayBuffer.isView(source)) return;
  if (isObject(source) && 'data' in source) return;
  const wanted = "pixels in u8, u16 or f32, a path, a file's bytes, a Blob, a stream or something to draw";
  const { message } = badArgument(name, wanted, source);
  const isSharp = isObject(source) && typeof source.toBuffer === 'function';
  throw new AmbrotypeError('argument', isSharp ? `${message}: from sharp, pass 'await toBuffer()'` : message);
}
