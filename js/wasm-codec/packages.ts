// Finds the parts of the jSquash packages, each a script and a module. The packages' own entries are passed over,
// since they cannot load in Node, and would keep the calling thread for as long as a picture takes.

import type * as NodeUrl from 'node:url';
import { requireOfPeers } from '../codecs/peers.js';
import { AmbrotypeError } from '../errors.js';
import { importFromNode, isNode, loadModule } from '../host.js';

type Files<Place> = readonly [script: Place, module: Place];

const PATHS = {
  jpegDecoder: ['@jsquash/jpeg/codec/dec/mozjpeg_dec.js', '@jsquash/jpeg/codec/dec/mozjpeg_dec.wasm'],
  jpegEncoder: ['@jsquash/jpeg/codec/enc/mozjpeg_enc.js', '@jsquash/jpeg/codec/enc/mozjpeg_enc.wasm'],
  png: ['@jsquash/png/codec/pkg/squoosh_png.js', '@jsquash/png/codec/pkg/squoosh_png_bg.wasm'],
  webpDecoder: ['@jsquash/webp/codec/dec/webp_dec.js', '@jsquash/webp/codec/dec/webp_dec.wasm'],
  webpEncoder: ['@jsquash/webp/codec/enc/webp_enc_simd.js', '@jsquash/webp/codec/enc/webp_enc_simd.wasm'],
  avifDecoder: ['@jsquash/avif/codec/dec/avif_dec.js', '@jsquash/avif/codec/dec/avif_dec.wasm'],
  avifEncoder: ['@jsquash/avif/codec/enc/avif_enc.js', '@jsquash/avif/codec/enc/avif_enc.wasm'],
} as const;

export type PartName = keyof typeof PATHS;

/** The same again, in the only form from which bundlers copy a file to a site. */
const BUNDLED: Readonly<Record<PartName, () => Files<URL>>> = {
  jpegDecoder: () => [
    new URL('@jsquash/jpeg/codec/dec/mozjpeg_dec.js', import.meta.url),
    new URL('@jsquash/jpeg/codec/dec/mozjpeg_dec.wasm', import.meta.url),
  ],
  jpegEncoder: () => [
    new URL('@jsquash/jpeg/codec/enc/mozjpeg_enc.js', import.meta.url),
    new URL('@jsquash/jpeg/codec/enc/mozjpeg_enc.wasm', import.meta.url),
  ],
  png: () => [
    new URL('@jsquash/png/codec/pkg/squoosh_png.js', import.meta.url),
    new URL('@jsquash/png/codec/pkg/squoosh_png_bg.wasm', import.meta.url),
  ],
  webpDecoder: () => [
    new URL('@jsquash/webp/codec/dec/webp_dec.js', import.meta.url),
    new URL('@jsquash/webp/codec/dec/webp_dec.wasm', import.meta.url),
  ],
  webpEncoder: () => [
    new URL('@jsquash/webp/codec/enc/webp_enc_simd.js', import.meta.url),
    new URL('@jsquash/webp/codec/enc/webp_enc_simd.wasm', import.meta.url),
  ],
  avifDecoder: () => [
    new URL('@jsquash/avif/codec/dec/avif_dec.js', import.meta.url),
    new URL('@jsquash/avif/codec/dec/avif_dec.wasm', import.meta.url),
  ],
  avifEncoder: () => [
    new URL('@jsquash/avif/codec/enc/avif_enc.js', import.meta.url),
    new URL('@jsquash/avif/codec/enc/avif_enc.wasm', import.meta.url),
  ],
};

/** What a worker needs to start a part. */
export interface Part {
  /** Its URL. */
  readonly script: string;
  readonly module: WebAssembly.Module;
}

export function packageOf(name: PartName): string {
  return PATHS[name][0].split('/', 2).join('/');
}

export function cannotLoad(name: PartName, cause: unknown): AmbrotypeError {
  const [reason] = (cause instanceof Error ? cause.message : String(cause)).split('\n');
  const needs = `the wasm codec needs the package ${packageOf(name)}, which could not be loaded (${reason})`;
  return new AmbrotypeError('unsupported', `${needs}: run 'npm install ${packageOf(name)}'`, { cause });
}

async function filesOf(name: PartName, folder: URL | undefined): Promise<readonly URL[]> {
  if (folder) return PATHS[name].map((path) => new URL(path, folder));
  if (!isNode) return BUNDLED[name]();
  const { pathToFileURL } = await importFromNode<typeof NodeUrl>('url');
  const load = await requireOfPeers();
  return PATHS[name].map((path) => pathToFileURL(load.resolve(path)));
}

/** `folder` holds `@jsquash`. Without it, the host or the bundler finds the package. */
export async function loadPart(name: PartName, folder: URL | undefined): Promise<Part> {
  try {
    const [script, module] = await filesOf(name, folder);
    return { script: script.href, module: await loadModule(module) };
  } catch (error) {
    // A host that compiles nothing lacks no package.
    throw error instanceof AmbrotypeError && error.code === 'unsupported' ? error : cannotLoad(name, error);
  }
}
