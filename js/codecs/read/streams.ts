// Streams of a file's bytes, Node's and the web's. Each is read once, and its bytes serve every result.

import { AmbrotypeError, badArgument, causedBy } from '../../errors.js';
import { isObject } from '../../options.js';
import { isOneOf } from '../classes.js';

interface StreamReader {
  read(): Promise<{ done: boolean; value?: Uint8Array }>;
  cancel(): Promise<void>;
}

/** Safari's streams are not iterable. */
interface WebStream {
  getReader(): StreamReader;
}

export type ByteStream = WebStream | AsyncIterable<Uint8Array>;

const DEFAULT_LIMIT_BYTES = 256 * 2 ** 20;

const readings = new WeakMap<ByteStream, Promise<Uint8Array>>();

/** sharp's pipelines are streams too, but may give raw pixels. */
export function isStream(source: unknown): source is ByteStream {
  return isObject(source) && ('getReader' in source || Symbol.asyncIterator in source) && !('toBuffer' in source);
}

/** One of Node's that failed before it was read would end the process. This leaves the error for its reader. */
export function deferErrors(source: unknown): void {
  if (!isStream(source) || !('on' in source)) return;
  const emitter = source as unknown as NodeJS.EventEmitter;
  if (emitter.listenerCount('error') === 0) emitter.on('error', () => undefined);
}

async function* chunksOf(stream: ByteStream): AsyncGenerator {
  if (!('getReader' in stream)) {
    yield* stream;
    return;
  }
  const reader = stream.getReader();
  try {
    for (let next = await reader.read(); !next.done; next = await reader.read()) yield next.value;
  } finally {
    reader.cancel().catch(() => undefined);
  }
}

function checkLength(length: number, limit: number): void {
  if (length > limit) throw new AmbrotypeError('limit', `the stream is over the limit of ${limit} bytes`);
}

/** Chunks are copied as they come, since a list of many tiny ones would take far more memory than the limit. */
async function readToTheEnd(stream: ByteStream, limit: number): Promise<Uint8Array> {
  let store = new Uint8Array();
  let length = 0;
  try {
    for await (const chunk of chunksOf(stream)) {
      if (!isOneOf(['Uint8Array'], chunk)) throw badArgument('each chunk of the stream', 'bytes', chunk);
      const bytes = chunk as Uint8Array;
      const end = length + bytes.length;
      checkLength(end, limit);
      if (end > store.length) {
        const larger = new Uint8Array(Math.min(2 * end, limit));
        larger.set(store.subarray(0, length));
        store = larger;
      }
      store.set(bytes, length);
      length = end;
    }
  } catch (error) {
    throw error instanceof AmbrotypeError ? error : causedBy('io', 'cannot read the stream', error);
  }
  return store.subarray(0, length);
}

export async function bytesOfStream(stream: ByteStream, limit = DEFAULT_LIMIT_BYTES): Promise<Uint8Array> {
  const reading = readings.get(stream) ?? readToTheEnd(stream, limit);
  readings.set(stream, reading);
  const bytes = await reading;
  checkLength(bytes.length, limit);
  return bytes;
}
