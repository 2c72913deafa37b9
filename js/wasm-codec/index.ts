// Reads and writes files with no native addon, through the jSquash packages.

import { PATHS, isOneOf } from '../codecs/classes.js';
import { CODEC_FORMATS, type Codec } from '../codecs/codec.js';
import { isNode } from '../host.js';
import { checkOptions } from '../options.js';
import { avif } from './avif.js';
import { ANY, type FormatCodec } from './format.js';
import { jpeg } from './jpeg.js';
import { Parts } from './parts.js';
import { png } from './png.js';
import { webp } from './webp.js';

const FORMATS: Readonly<Record<string, FormatCodec>> = { jpeg, png, webp, avif };

export interface WasmCodecOptions {
  /** The URL of the folder that holds `@jsquash`, for a page that is built with no bundler, or with esbuild. */
  readonly packages?: string | URL;
}

const RULES = {
  packages: {
    wanted: isNode ? 'a file URL' : 'a URL',
    accepts: (value: unknown) => isOneOf(PATHS, value) && (!isNode || String(value).startsWith('file:')),
  },
};

function folderAt(packages: string | URL): URL {
  return new URL(String(packages).replace(/\/?$/, '/'), isNode ? undefined : location.href);
}

export function createCodec(options: WasmCodecOptions = {}): Required<Codec> {
  checkOptions(options, RULES);
  const parts = new Parts(options.packages === undefined ? undefined : folderAt(options.packages));
  return {
    name: 'the wasm codec',
    reads: Object.keys(FORMATS),
    writes: CODEC_FORMATS,
    writesDeepPng: true,
    honours(format, option, value) {
      const values: typeof ANY | readonly unknown[] = FORMATS[format].options[option] ?? [];
      return values === ANY || values.includes(value);
    },
    decode: async (file, request) => FORMATS[request.format].decode(parts, file, request),
    encode: async (pixels, request) => FORMATS[request.format].encode(parts, pixels, request),
  };
}

/** For `image(source, { codec })`. */
export const codec = createCodec();
