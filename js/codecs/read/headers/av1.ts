// The colour that an AV1 stream states in its sequence header, which holds where an AVIF has no box for that.

import type { CodePoints } from '../../../image/colour-spaces.js';

const SEQUENCE_HEADER = 1;
const [HIGH_PROFILE, PROFESSIONAL_PROFILE] = [1, 2];
const LAST_LEVEL_OF_ONE_TIER = 7;

/** Reads big-endian fields one after another. */
class Bits {
  #at = 0;

  constructor(private readonly bytes: Uint8Array) {}

  next(count = 1): number {
    if (this.#at + count > 8 * this.bytes.length) throw new RangeError('the stream ends too soon');
    let value = 0;
    for (const end = this.#at + count; this.#at < end; this.#at++) {
      value = 2 * value + ((this.bytes[this.#at >> 3] >> (7 - (this.#at & 7))) & 1);
    }
    return value;
  }

  skip(count: number): void {
    this.#at += count;
  }

  /** Skips a flag, and the bits that follow if it is set. */
  skipOptional(count: number): void {
    if (this.next()) this.skip(count);
  }
}

/** Reads the head of one of the stream's units. */
function startUnit(bits: Bits): { type: number; size: number } {
  const [, type, hasExtension, hasSize] = [1, 4, 1, 1, 1].map((count) => bits.next(count));
  bits.skip(8 * hasExtension);
  let size = 0;
  for (let goesOn = hasSize, weight = 1; goesOn; weight *= 128) {
    goesOn = bits.next();
    size += weight * bits.next(7);
  }
  return { type, size };
}

/** Gives the width of the delays in the decoder's model, or 0 if there is none. */
function skipTiming(bits: Bits): number {
  bits.skip(64); // The tick.
  if (bits.next()) {
    let zeros = 0; // The ticks of a picture, in a code of any length.
    while (!bits.next()) zeros++;
    bits.skip(zeros);
  }
  if (!bits.next()) return 0;
  const delayBits = bits.next(5) + 1;
  bits.skip(42); // The decoder's tick, and two more widths.
  return delayBits;
}

function skipOperatingPoints(bits: Bits): void {
  const delayBits = bits.next() ? skipTiming(bits) : 0;
  const hasDisplayDelays = bits.next();
  for (let points = bits.next(5) + 1; points > 0; points--) {
    bits.skip(12); // Its layers.
    if (bits.next(5) > LAST_LEVEL_OF_ONE_TIER) bits.skip(1);
    if (delayBits > 0) bits.skipOptional(2 * delayBits + 1);
    if (hasDisplayDelays) bits.skipOptional(4);
  }
}

function skipToolsOfVideo(bits: Bits): void {
  bits.skipOptional(7); // The numbering of frames.
  bits.skip(7); // The tools of a still picture, and four of prediction.
  const hasOrderHints = bits.next();
  bits.skip(2 * hasOrderHints);
  const mayBeScreenContent = bits.next() || bits.next();
  if (mayBeScreenContent && !bits.next()) bits.skip(1);
  bits.skip(3 * hasOrderHints);
}

function codePointsOfSequence(bits: Bits): CodePoints | undefined {
  const [profile, , isReduced] = [3, 1, 1].map((count) => bits.next(count));
  if (isReduced)
    bits.skip(5); // The level.
  else skipOperatingPoints(bits);
  const [widthBits, heightBits] = [bits.next(4) + 1, bits.next(4) + 1];
  bits.skip(widthBits + heightBits);
  if (isReduced) bits.skip(3);
  else skipToolsOfVideo(bits);
  bits.skip(3); // The filters.
  const isDeep = bits.next();
  if (isDeep && profile === PROFESSIONAL_PROFILE) bits.skip(1); // Whether it has 12 bits.
  if (profile !== HIGH_PROFILE) bits.skip(1); // Whether it is grey.
  return bits.next() ? { primaries: bits.next(8), transfer: bits.next(8) } : undefined;
}

export function codePointsOfStream(stream: Uint8Array): CodePoints | undefined {
  const bits = new Bits(stream);
  for (let unit = startUnit(bits); unit.type !== SEQUENCE_HEADER; unit = startUnit(bits)) bits.skip(8 * unit.size);
  return codePointsOfSequence(bits);
}
