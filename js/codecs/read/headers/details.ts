import type { Size } from '../../../image/picture.js';

/** What a header tells that no decoder needs, and `metadata` gives. */
export interface Details {
  /** Of the colours once any palette is looked up. */
  readonly model: 'grey' | 'rgb' | 'cmyk' | 'lab';
  readonly hasAlpha: boolean;
  /** Of one channel, or of an index into the palette. */
  readonly bits: number;
  readonly isFloat?: boolean;
  readonly isPalette?: boolean;
  readonly isProgressive?: boolean;
  readonly chromaSubsampling?: string;
  /** The EXIF tag that turns the picture upright. */
  readonly orientation?: number;
  /** Where something other than that tag crops or turns the picture. */
  readonly shown?: Size;
  /** Each frame's time in milliseconds, and how many times they play, where 0 is for ever. */
  readonly timing?: { readonly delay: number[]; readonly loop?: number };
}

/** The blocks that tell of a picture, beside EXIF. */
export interface Descriptions {
  readonly xmp?: Uint8Array;
  /** IPTC's binary records, bare or among Photoshop's resources. */
  readonly iptc?: Uint8Array;
}
