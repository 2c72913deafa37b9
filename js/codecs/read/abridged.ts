// Finds, from only the two ends of a long file, a part whose header says all that the whole one's does.

import { hasText, joined, viewOf } from '../bytes.js';
import type { Ends } from '../files.js';
import { END_CHUNK, FRAMING_BYTES, chunksOf } from '../png-chunks.js';
import { WEBP_FLAGS, webpFlags } from '../webp-chunks.js';
import { sniffFormat } from './sniff.js';

/** Whether the chunk before the closing one is of pixels, so that no text or EXIF follows them. */
function closesWithPixels(end: Uint8Array): boolean {
  const view = viewOf(end);
  const last = end.length - END_CHUNK.length - FRAMING_BYTES;
  for (let at = last; at >= 0; at--) if (view.getUint32(at) === last - at && hasText(end, at + 4, 'IDAT')) return true;
  return false;
}

function abridgedPng({ start, end, size }: Ends): Uint8Array | undefined {
  const pixels = [...chunksOf(start)].find(({ type }) => type === 'IDAT' || type === 'acTL');
  if (pixels?.type !== 'IDAT') return undefined;
  const isAlone = pixels.end === size - END_CHUNK.length;
  return isAlone || closesWithPixels(end) ? joined(start.subarray(0, pixels.start), END_CHUNK) : undefined;
}

function isBareWebp(start: Uint8Array): boolean {
  return (webpFlags(start) & ~WEBP_FLAGS.hasAlpha) === 0;
}

/** Gives nothing if the middle may be needed. A JPEG's start may yet turn out too short. */
export function abridged(ends: Ends): Uint8Array | undefined {
  const { start } = ends;
  const format = sniffFormat(start);
  if (format === 'PNG') return abridgedPng(ends);
  return format === 'JPEG' || (format === 'WebP' && isBareWebp(start)) ? start : undefined;
}
