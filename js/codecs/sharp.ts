// sharp, which decodes and encodes in Node.

import type { default as sharpFunction } from 'sharp';
import { AmbrotypeError } from '../errors.js';
import { lazily } from '../host.js';

export const SPACES = { u8: { grey: 'b-w', colour: 'srgb' }, u16: { grey: 'grey16', colour: 'rgb16' } };

export const loadSharp = lazily(async () => {
  // The name is not a literal, so that bundlers leave it alone.
  const name = ['sharp'].join();
  try {
    return ((await import(/* webpackIgnore: true */ /* @vite-ignore */ name)) as { default: typeof sharpFunction })
      .default;
  } catch (cause) {
    const message = "image files need the package sharp, which could not be loaded: run 'npm install sharp'";
    throw new AmbrotypeError('unsupported', message, { cause });
  }
});
