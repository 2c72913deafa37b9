// sharp knows only a PNG's still picture, which need not be the first frame of its animation.

import { AmbrotypeError } from '../../errors.js';
import { allJoined } from '../bytes.js';
import { END_CHUNK, chunksOf, pngChunk } from '../png-chunks.js';

const SEQUENCE_BYTES = 4;
const SIZE_BYTES = 8;

/** A still PNG of the first frame. */
export function firstFrameOf(name: string, bytes: Uint8Array): Uint8Array {
  const chunks = [...chunksOf(bytes)];
  const size = chunks[0].content.subarray(0, SIZE_BYTES).join();
  const parts = [bytes.subarray(0, chunks.find(({ type }) => type === 'IDAT')?.start)];
  let frames = 0;
  for (const { type, content } of chunks) {
    const afterSequence = content.subarray(SEQUENCE_BYTES);
    if (type === 'fcTL' && ++frames === 1 && afterSequence.subarray(0, SIZE_BYTES).join() !== size) {
      throw new AmbrotypeError('unsupported', `sharp cannot read frame 0 of ${name}, which covers only part of it`);
    }
    if (type === 'fdAT' && frames === 1) parts.push(pngChunk('IDAT', afterSequence));
  }
  return allJoined([...parts, END_CHUNK]);
}
