// Turns image files into pixels, with sharp in Node and with the platform's own decoders in browsers.

import { badArgument, causedBy } from '../../errors.js';
import { FLAG, checkOptions, isIntegerIn } from '../../options.js';
import { PATHS, isOneOf } from '../classes.js';
import { type Path, pathOf, readFile } from '../files.js';
import type { OpenImage, OpenOptions } from './opened.js';

export type { OpenImage, OpenOptions, Room, SizeHint } from './opened.js';

/** A class that a project's types lack, as they may in Node or in a worker, drops out. */
type InstanceOf<Name> = Name extends keyof typeof globalThis
  ? (typeof globalThis)[Name] extends { prototype: infer Instance }
    ? Instance
    : never
  : never;
type Drawable = InstanceOf<(typeof DRAWABLES)[number]>;
type Bytes = Uint8Array | ArrayBuffer | Blob;
export type EncodedSource = Path | Bytes | Drawable;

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

const LIMIT = { wanted: 'a number, at least 1', accepts: (value: unknown) => typeof value === 'number' && value >= 1 };
const OPEN_RULES = {
  frame: { wanted: 'a whole number, at least 0', accepts: (value: unknown) => isIntegerIn(value, 0, Infinity) },
  limitPixels: LIMIT,
  limitFrames: LIMIT,
  keepsGamut: FLAG,
};

/** Whether `open` takes it. A bare `Uint8Array` counts as a file's bytes. */
export function isEncoded(source: unknown): source is EncodedSource {
  return isOneOf([...PATHS, ...BYTES, ...DRAWABLES], source);
}

function isDrawable(source: unknown): source is Drawable {
  return isOneOf(DRAWABLES, source);
}

/** Whether it has yet to be decoded. */
export function isFile(source: unknown): boolean {
  return isEncoded(source) && !isDrawable(source);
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
export async function open(source: EncodedSource, options: OpenOptions = {}, signal?: AbortSignal): Promise<OpenImage> {
  checkOptions(options, OPEN_RULES);
  if (!isEncoded(source)) throw badArgument('the image', "a path, a file's bytes, a Blob or something to draw", source);
  // The readers of headers are large, and pixels alone need none.
  const loading = import('./openers.js');
  if (isDrawable(source)) return (await loading).openDrawable(source, { ...options, signal });
  const path = isOneOf(PATHS, source) ? pathOf(source as Path) : undefined;
  const reading = path === undefined ? bytesOf(source as Bytes) : readFile(path);
  const [openers, bytes] = await Promise.all([loading, reading]);
  return openers.openBytes(bytes, path, options, signal);
}
