// Turns image files into pixels and back, with sharp in Node and with the platform's own codecs in browsers.

import type { PixelBuffer } from '../../buffers/pixel-buffer.js';
import { AmbrotypeError, badArgument, causedBy } from '../../errors.js';
import { isNode } from '../../host.js';
import { checkOptions, isIntegerIn } from '../../options.js';
import { encodeInBrowser, openDrawable, openInBrowser } from './browser.js';
import type { EncodeOptions, OpenImage, OpenOptions } from './codec.js';
import { type Path, readFile, replaceFile } from './files.js';
import { formatNamed, formatOfPath } from './formats.js';
import { encodeWithSharp, openWithSharp } from './node.js';

export type { EncodeOptions, OpenImage, OpenOptions, SizeHint } from './codec.js';
export { type Format, formatKeepsAlpha, formatNamed, formatOfPath, mediaTypeOf } from './formats.js';

/** A class that a project's types lack, as they may in Node or in a worker, drops out. */
type InstanceOf<Name> = Name extends keyof typeof globalThis
  ? (typeof globalThis)[Name] extends { prototype: infer Instance }
    ? Instance
    : never
  : never;
type Drawable = InstanceOf<(typeof DRAWABLES)[number]>;
type Bytes = Uint8Array | ArrayBuffer | Blob;
export type EncodedSource = Path | Bytes | Drawable;

const PATHS = ['String', 'URL'];
const BLOBS = ['Blob', 'File'];
const BYTES = ['Uint8Array', 'ArrayBuffer', ...BLOBS];
const DRAWABLES = [
  'ImageBitmap',
  'HTMLCanvasElement',
  'OffscreenCanvas',
  'HTMLImageElement',
  'HTMLVideoElement',
  'VideoFrame',
] as const;

const OPEN_RULES = {
  frame: { wanted: 'a whole number, at least 0', accepts: (value: unknown) => isIntegerIn(value, 0, Infinity) },
  limitPixels: { wanted: 'a number, at least 1', accepts: (value: unknown) => typeof value === 'number' && value >= 1 },
};
const ENCODE_RULES = {
  format: { wanted: 'a string', accepts: (value: unknown) => typeof value === 'string' },
  quality: { wanted: 'a whole number from 1 to 100', accepts: (value: unknown) => isIntegerIn(value, 1, 100) },
  exif: { wanted: 'a Uint8Array', accepts: (value: unknown) => isOneOf(['Uint8Array'], value) },
};

/** Unlike `instanceof`, this works across frames and in a host that lacks the class. */
function isOneOf(classes: readonly string[], value: unknown): boolean {
  return classes.includes(Object.prototype.toString.call(value).slice('[object '.length, -1));
}

/** Whether `open` takes it. A bare `Uint8Array` counts as a file's bytes. */
export function isEncoded(source: unknown): source is EncodedSource {
  return isOneOf([...PATHS, ...BYTES, ...DRAWABLES], source);
}

async function bytesOf(source: Bytes): Promise<Uint8Array> {
  if (ArrayBuffer.isView(source)) return source;
  if (!isOneOf(BLOBS, source)) return new Uint8Array(source as ArrayBuffer);
  try {
    return new Uint8Array(await (source as Blob).arrayBuffer());
  } catch (error) {
    throw causedBy('io', 'cannot read the Blob', error);
  }
}

/** A file is read whole here, so it may be replaced before `decode` is called. */
export async function open(source: EncodedSource, options: OpenOptions = {}): Promise<OpenImage> {
  checkOptions(options, OPEN_RULES);
  if (!isEncoded(source)) throw badArgument('the image', "a path, a file's bytes, a Blob or something to draw", source);
  if (isOneOf(DRAWABLES, source)) return openDrawable(source as Drawable, options);
  const path = isOneOf(PATHS, source) ? (source as Path) : undefined;
  const bytes = await (path === undefined ? bytesOf(source as Bytes) : readFile(path));
  return (isNode ? openWithSharp : openInBrowser)(String(path ?? 'the image'), bytes, options);
}

/** Takes `u8`, or in Node `u16` too. A format without alpha gets the picture over black. */
export async function encode(pixels: PixelBuffer, options: EncodeOptions): Promise<Uint8Array> {
  checkOptions(options, ENCODE_RULES);
  const format = formatNamed(options.format);
  const { type, shape, channels } = pixels;
  const types = isNode ? ['u8', 'u16'] : ['u8'];
  if (!types.includes(type) || !isIntegerIn(shape.length, 2, 3) || channels > 4 || shape.includes(0)) {
    const wanted = `${types.join(' or ')} with 1 to 4 channels and at least one pixel`;
    throw new AmbrotypeError('argument', `an image file needs ${wanted}, but this is ${type}[${shape.join(', ')}]`);
  }
  return isNode ? encodeWithSharp(pixels, format, options) : encodeInBrowser(pixels, format, options.quality);
}

/** Never leaves half a file, even over the pixels' own source. The format is by default the suffix's. */
export async function writeImage(path: Path, pixels: PixelBuffer, options: Partial<EncodeOptions> = {}): Promise<void> {
  if (!isOneOf(PATHS, path)) throw badArgument('the path', 'a string or a file URL', path);
  checkOptions(options, ENCODE_RULES);
  await replaceFile(path, await encode(pixels, { ...options, format: options.format ?? formatOfPath(path) }));
}
