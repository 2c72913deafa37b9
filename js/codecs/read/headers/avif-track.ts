// The frames of an animated AVIF, which are timed as a video's are.

import { boxIn, versioned } from './boxes.js';
import type { Details } from './details.js';

function boxAt(bytes: Uint8Array | undefined, ...path: readonly string[]): Uint8Array | undefined {
  return path.reduce(boxIn, bytes);
}

/** Gives nothing for a file that ends before its track does. */
export function timingOfTrack(file: Uint8Array): Details['timing'] {
  const media = boxAt(file, 'moov', 'trak', 'mdia');
  const times = boxAt(media, 'minf', 'stbl', 'stts');
  if (!times) return undefined;
  const [version, clock] = versioned(boxIn(media, 'mdhd'));
  clock.next(version === 0 ? 8 : 16); // Two dates.
  const ticksPerSecond = clock.next(4) || 1;
  const [, runs] = versioned(times);
  const delay: number[] = [];
  for (let left = runs.next(4); left > 0; left--) {
    const [count, ticks] = [runs.next(4), runs.next(4)];
    // The size of each frame alone takes four bytes.
    if (4 * (delay.length + count) > file.length) throw new RangeError('the file cannot hold so many frames');
    for (let frame = 0; frame < count; frame++) delay.push(Math.round((1000 * ticks) / ticksPerSecond));
  }
  return { delay };
}
