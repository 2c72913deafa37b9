// Reads the user's files.

import type { PixelBuffer } from 'ambrotype';
import { type Cube, image, parseCube } from 'ambrotype/image';
import type { LoadedFile } from '../model/edit.js';

/** Of an animation, the first frame. */
export function decodePhoto({ bytes }: LoadedFile): Promise<PixelBuffer> {
  return image(bytes, { frame: 0 }).toPixels({ type: 'u8' });
}

export async function readLut({ bytes }: LoadedFile): Promise<Cube> {
  return parseCube(await bytes.text());
}
