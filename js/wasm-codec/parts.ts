// Calls the parts of the jSquash packages.

import type { CodecPixels, DecodeRequest, EncodeRequest } from '../codecs/codec.js';
import { AmbrotypeError } from '../errors.js';
import { lazily } from '../host.js';
import { type Part, type PartName, cannotLoad, loadPart, packageOf } from './packages.js';
import { inWorker } from './pool.js';
import type { Failure, Job } from './worker.js';

type Request = Partial<Pick<DecodeRequest, 'signal' | 'warn'>>;

function errorOf(name: PartName, { kind, reason }: Failure): Error {
  if (kind === 'loading') return cannotLoad(name, reason);
  if (kind === 'memory') {
    return new AmbrotypeError('memory', `out of memory: the picture is too large for ${packageOf(name)}`);
  }
  return new Error(`${packageOf(name)} failed: ${reason}`);
}

/** Each part is loaded at first need. */
export class Parts {
  readonly #loaders = new Map<PartName, () => Promise<Part>>();

  constructor(private readonly folder: URL | undefined) {}

  decode(name: PartName, file: Uint8Array, request: DecodeRequest, ...args: unknown[]): Promise<CodecPixels> {
    const call = name === 'png' && request.isDeep ? 'decode_rgba16' : 'decode';
    return this.#run(name, call, file, args, request) as Promise<CodecPixels>;
  }

  encode(
    name: PartName,
    { data, width, height }: CodecPixels,
    request: EncodeRequest,
    settings: unknown,
  ): Promise<Uint8Array> {
    const bytes = new Uint8Array(data.buffer, data.byteOffset, data.byteLength);
    return this.#run(name, 'encode', bytes, [width, height, settings], request) as Promise<Uint8Array>;
  }

  async #run(
    name: PartName,
    call: Job['call'],
    input: Uint8Array,
    args: unknown[],
    { signal, warn }: Request,
  ): Promise<CodecPixels | Uint8Array> {
    const load = this.#loaders.get(name) ?? lazily(() => loadPart(name, this.folder));
    this.#loaders.set(name, load);
    const answer = await inWorker({ ...(await load()), call, args }, input, signal);
    if ('failure' in answer) throw errorOf(name, answer.failure);
    for (const complaint of answer.complaints) warn?.(complaint);
    return answer.result;
  }
}
