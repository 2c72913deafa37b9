// sharp, which decodes and encodes in Node.

import type { default as sharpFunction } from 'sharp';
import { AmbrotypeError } from '../errors.js';
import { isNode, lazily } from '../host.js';
import type { Codec } from './codec.js';
import { requireOfPeers } from './peers.js';

export const SPACES = { u8: { grey: 'b-w', colour: 'srgb' }, u16: { grey: 'grey16', colour: 'rgb16' } };

export function usesSharp({ codec }: { readonly codec?: Codec }): boolean {
  return isNode && !codec;
}

/** The file of sharp's native half, which both its copies load. */
const ADDON = /[\\/]sharp[^\\/]*\.node(\.js)?$/;

/**
 * sharp has a copy for `import` and one for `require`, and each resets libvips's threads and cache as it loads. So
 * this takes the copy that the application has loaded, or else the second, which loads in two thirds of the time.
 */
async function sharpOfApplication(): Promise<typeof sharpFunction> {
  // The name is not a literal, so that bundlers leave it alone.
  const name = ['sharp'].join();
  const load = await requireOfPeers();
  const isImported = !(load.resolve(name) in load.cache) && Object.keys(load.cache).some((path) => ADDON.test(path));
  if (!isImported) return load(name) as typeof sharpFunction;
  return ((await import(/* webpackIgnore: true */ /* @vite-ignore */ name)) as { default: typeof sharpFunction })
    .default;
}

/** @internal A project without sharp could not check its type. */
export const loadSharp = lazily(() =>
  sharpOfApplication().catch((cause: unknown) => {
    const message = "image files need the package sharp, which could not be loaded: run 'npm install sharp'";
    const otherwise = "A script may instead give each image() the codec of 'ambrotype/wasm-codec'";
    throw new AmbrotypeError('unsupported', `${message}. ${otherwise}`, { cause });
  }),
);
