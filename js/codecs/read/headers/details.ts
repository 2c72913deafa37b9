import type { Rectangle } from '../../../buffers/pixel-buffer.js';

/** How the stored picture becomes the one that is shown. */
export interface Layout {
  readonly crop?: Rectangle;
  /** As EXIF would say it. It turns what the crop leaves. */
  readonly orientation?: number;
}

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
  readonly layout?: Layout;
  /** Each frame's time in milliseconds, and how many times they play, where 0 is for ever. */
  readonly timing?: { readonly delay: number[]; readonly loop?: number };
}

/** The blocks that tell of a picture, beside EXIF. */
export interface Descriptions {
  readonly xmp?: Uint8Array;
  /** IPTC's binary records, bare or among Photoshop's resources. */
  readonly iptc?: Uint8Array;
}

export function layoutOf({ layout, orientation }: Details): Layout {
  return layout ?? { orientation };
}
