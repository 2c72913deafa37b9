import type { Gamut } from '../../image/gamut.js';
import type { Codec } from '../codec.js';
import type { Format } from '../formats.js';
import type { Resolution } from '../resolution.js';
import type { Timing } from './animation.js';
import type { EncoderOptions } from './encoder-options.js';

/** What a source file says beside its pixels. */
export interface Metadata {
  /** As the source has it, from its TIFF header on. Only what is still true is written. */
  readonly exif?: Uint8Array;
  /** As the source has it. Only what is still true is written. */
  readonly xmp?: Uint8Array;
  /** As the source has it. Only what is still true is written. */
  readonly iptc?: Uint8Array;
  /** A PNG's whole chunks of text, which only a PNG can take. */
  readonly pngText?: readonly Uint8Array[];
  /** Of the upright picture. */
  readonly resolution?: Resolution;
}

/** How a source file held its pixels. A PNG is written as tightly, if that loses nothing. */
export interface Packing {
  readonly isPalette: boolean;
  readonly isGrey: boolean;
  /** Of an index into the palette, or else of one channel. */
  readonly bits: number;
}

/** All that writing needs to know of a source file. */
export interface Origin extends Metadata {
  readonly packing?: Packing;
  /** In lower case. */
  readonly sourceFormat?: string;
}

/** Leaves behind what else an opened file holds on to. */
export function originOf({ exif, xmp, iptc, pngText, resolution, packing, sourceFormat }: Origin): Origin {
  return { exif, xmp, iptc, pngText, resolution, packing, sourceFormat };
}

export interface EncodeOptions extends Origin {
  readonly format: Format;
  readonly codec?: Codec;
  /** How many the picture has, where the pixels have been made RGBA for the encoder. */
  readonly channels?: number;
  /** Those of this format, checked, and with none that is `undefined`. An encoder refuses what it cannot honour. */
  readonly settings?: EncoderOptions;
  /** That of the pixels, which are RGB or RGBA unless it is sRGB. */
  readonly gamut?: Gamut;
  /** Makes the pixels an animation's frames, each below the one before. */
  readonly timing?: Timing;
  readonly signal?: AbortSignal;
}
