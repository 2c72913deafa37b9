// Turns image files into pixels, with the caller's codec, or else sharp in Node and the platform's own in browsers.

import { DRAWABLES, type Drawable, isDrawable } from '../../buffers/drawables.js';
import { badArgument, causedBy } from '../../errors.js';
import { FLAG, checkOptions, isIntegerIn, oneOf } from '../../options.js';
import { PATHS, isOneOf } from '../classes.js';
import { CODEC_RULE } from '../codec.js';
import { type Ends, type Path, pathOf, readEnds, readFile } from '../files.js';
import type { ImageMetadata } from './describe.js';
import type { OpenImage, OpenOptions } from './opened.js';
import { type ByteStream, bytesOfStream, isStream } from './streams.js';

export type { ImageMetadata } from './describe.js';
export type { OpenImage, OpenOptions, Room, SizeHint } from './opened.js';

type Bytes = Uint8Array | ArrayBuffer | Blob;
export type EncodedSource = Path | Bytes | ByteStream | Drawable;

const BLOBS = ['Blob', 'File'];
const BYTES = ['Uint8Array', 'ArrayBuffer', ...BLOBS];

/** Enough for the header of nearly any JPEG, with a camera's EXIF and its preview, and for most chunks of a PNG. */
const END_BYTES = 128 << 10;

export const FAIL_ON = oneOf('none', 'truncated', 'error', 'warning');
const LIMIT = { wanted: 'a number, at least 1', accepts: (value: unknown) => typeof value === 'number' && value >= 1 };
/** Those that a caller of `image` may give. */
export const READING_RULES = {
  frame: { wanted: 'a whole number, at least 0', accepts: (value: unknown) => isIntegerIn(value, 0, Infinity) },
  limitPixels: LIMIT,
  limitFrames: LIMIT,
  limitBytes: LIMIT,
  failOn: FAIL_ON,
  codec: CODEC_RULE,
};

/** Whether `open` takes it. A bare `Uint8Array` counts as a file's bytes. */
export function isEncoded(source: unknown): source is EncodedSource {
  return isOneOf([...PATHS, ...BYTES, ...DRAWABLES], source) || isStream(source);
}

/** Whether it has yet to be decoded. */
export function isFile(source: unknown): boolean {
  return isEncoded(source) && !isDrawable(source);
}

function pathIn(source: EncodedSource): Path | undefined {
  return isOneOf(PATHS, source) ? pathOf(source as Path) : undefined;
}

async function bytesOf(source: EncodedSource, { limitBytes }: OpenOptions): Promise<Uint8Array> {
  const path = pathIn(source);
  if (path !== undefined) return readFile(path);
  if (isStream(source)) return bytesOfStream(source, limitBytes);
  if (ArrayBuffer.isView(source)) return source;
  if (!isOneOf(BLOBS, source)) return new Uint8Array(source as ArrayBuffer);
  try {
    return new Uint8Array(await (source as Blob).arrayBuffer());
  } catch (error) {
    throw causedBy('io', 'cannot read the Blob', error);
  }
}

async function endsOf(source: EncodedSource, options: OpenOptions): Promise<Ends | undefined> {
  const path = pathIn(source);
  if (path !== undefined) return readEnds(path, END_BYTES);
  if (isOneOf(BLOBS, source)) {
    const blob = source as Blob;
    const [start, end] = await Promise.all(
      [blob.slice(0, END_BYTES), blob.slice(-END_BYTES)].map((part) => bytesOf(part, options)),
    );
    return { start, end, size: blob.size };
  }
  const bytes = await bytesOf(source, options);
  return { start: bytes.subarray(0, END_BYTES), end: bytes.subarray(-END_BYTES), size: bytes.length };
}

/** Takes a source for which `isFile` holds. */
export async function readMetadata(source: EncodedSource, options: OpenOptions = {}): Promise<ImageMetadata> {
  const path = pathIn(source);
  const [openers, ends] = await Promise.all([import('./openers.js'), endsOf(source, options)]);
  const early = ends && (await openers.describeEnds(ends, path, options));
  return early ?? openers.describeBytes(await bytesOf(source, options), path, options);
}

/** A file is read whole here, so it may be replaced before `decode` is called. */
export async function open(source: EncodedSource, options: OpenOptions = {}, signal?: AbortSignal): Promise<OpenImage> {
  checkOptions(options, { ...READING_RULES, keepsGamut: FLAG });
  if (!isEncoded(source)) throw badArgument('the image', "a path, a file's bytes, a Blob or something to draw", source);
  // The readers of headers are large, and pixels alone need none.
  const loading = import('./openers.js');
  if (isDrawable(source)) return (await loading).openDrawable(source, { ...options, signal });
  const [openers, bytes] = await Promise.all([loading, bytesOf(source, options)]);
  return openers.openBytes(bytes, pathIn(source), options, signal);
}
