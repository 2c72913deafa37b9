// The race's programs and its photo.

import { readFileSync } from 'node:fs';
import path from 'node:path';
import sharp from 'sharp';
import { root } from '../../scripts/lib/shell.mjs';

export function sourceOf(kernel) {
  return readFileSync(path.join(root, `tests/race/kernels/${kernel}.ambro`), 'utf8');
}

export async function loadTile() {
  const photo = sharp(path.join(root, 'examples/photos/coffee.png')).removeAlpha();
  const { data, info } = await photo.raw().toBuffer({ resolveWithObject: true });
  return { data, shape: [info.width, info.height, 3], stride: [3, 3 * info.width, 1] };
}
