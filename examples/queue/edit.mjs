import { image } from 'ambrotype/image';

/** What is done to each photo. A worker compiles it once for each kind of picture, whatever the size. */
export function edit(path) {
  return image(path).resize({ width: 1600, height: 1600, fit: 'inside', withoutEnlargement: true }).sharpen();
}
