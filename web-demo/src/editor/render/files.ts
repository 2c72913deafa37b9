// Reads the user's files.

import type { PixelBuffer } from 'ambrotype';
import { type Cube, image, parseCube } from 'ambrotype/image';
import type { LoadedFile } from '../model/edit.js';

/** Every result is asked for with this, so that a photo in Display P3 stays so through all the stages. */
export const OWN_COLOURS = { colourspace: 'same' } as const;

/** Of an animation, the first frame. */
export function decodePhoto({ bytes }: LoadedFile): Promise<PixelBuffer> {
  return image(bytes, { frame: 0 }).toPixels({ type: 'u8', ...OWN_COLOURS });
}

export async function readLut({ bytes }: LoadedFile): Promise<Cube> {
  return parseCube(await bytes.text());
}
