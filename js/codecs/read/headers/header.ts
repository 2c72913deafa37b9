import type { CodePoints, ColourSpace } from '../../../image/colour-spaces.js';
import type { Resolution } from '../../resolution.js';
import type { Packing } from '../../write/options.js';
import type { Descriptions, Details } from './details.js';

export interface HeaderOptions {
  /** The page of a TIFF to tell of. */
  readonly frame: number;
  /** A larger picture will not be decoded, so no work goes into whether it is truncated. */
  readonly limitPixels: number;
}

export interface TiffPage {
  /** Among all of the file's directories, previews included. */
  readonly index: number;
  /** How many channels follow the colours, and which of those is alpha. */
  readonly extras?: { readonly count: number; readonly alpha?: number };
}

/** What a file says of itself, where a decoder keeps quiet, or the decoders differ. */
export interface Header extends Descriptions {
  readonly format?: string;
  /** As stored, before any turn. */
  readonly width?: number;
  readonly height?: number;
  /** Where in a JPEG its height and then its width are written. */
  readonly sizeOffset?: number;
  readonly details?: Details;
  readonly isGrey?: boolean;
  readonly isOpaque?: boolean;
  readonly packing?: Packing;
  readonly isAnimated?: boolean;
  readonly isTruncated?: boolean;
  /** A JPEG without its last marker, which may or may not lack more. */
  readonly lacksEnd?: boolean;
  /** A sound kind of file that few decoders read, as a phrase for a message. */
  readonly rareKind?: string;
  /** A kind of file that decoders would misread, as a phrase for a message. */
  readonly refusedKind?: string;
  /** From its TIFF header on. */
  readonly exif?: Uint8Array;
  /** Whole chunks. */
  readonly pngText?: readonly Uint8Array[];
  readonly resolution?: Resolution;
  /** Of the EXIF, where browsers cannot be trusted to apply it. */
  readonly orientation?: number;
  readonly profile?: Uint8Array;
  readonly codePoints?: CodePoints;
  /** Told in a way that is neither a profile nor code points. */
  readonly colourSpace?: ColourSpace;
  /** The file's parts, without what browsers differ on: EXIF, or a missing end. */
  readonly tidied?: readonly Uint8Array[];
  /** An APNG whose still picture is no part of its animation. */
  readonly hidesFallback?: boolean;
  /** An AVIF whose parts a decoder may count as pages. */
  readonly isTiled?: boolean;
  readonly pages?: readonly TiffPage[];
}
