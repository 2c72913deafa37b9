// What `metadata` says of a file. All of it comes from the header, so that every host says the same.

import { isNode } from '../../host.js';
import type { Size } from '../../image/picture.js';
import { ascii, joined } from '../bytes.js';
import type { Format } from '../formats.js';
import { statedResolution } from '../resolution.js';
import { EXIF_PREFIX } from '../tiff.js';
import { type Details, layoutOf } from './headers/details.js';
import { upright } from './headers/exif.js';
import type { Header } from './headers/header.js';
import { type EncodedFile, checkFrame } from './opened.js';
import { undecodable, unreadableKind } from './sniff.js';

/** The names are sharp's. */
export interface ImageMetadata extends Size {
  /** 'raw' is for a source that is no file. */
  readonly format: Format | 'svg' | 'bmp' | 'raw';
  readonly mediaType?: string;
  /** Of the file, in bytes. */
  readonly size?: number;
  /** The same as `width` and `height`, which are upright here, and of one frame. */
  readonly autoOrient: Size;
  readonly space: 'srgb' | 'b-w' | 'rgb16' | 'grey16' | 'scrgb' | 'cmyk' | 'lab';
  readonly channels: number;
  readonly hasAlpha: boolean;
  readonly depth: 'uchar' | 'ushort' | 'float';
  readonly bitsPerSample: number;
  readonly isPalette: boolean;
  readonly isProgressive: boolean;
  readonly chromaSubsampling?: string;
  /** How many frames or pages there are. */
  readonly pages: number;
  /** Of each frame of an animation, in milliseconds. */
  readonly delay?: number[];
  /** How many times an animation plays, or 0 for ever. */
  readonly loop?: number;
  /** In pixels an inch. */
  readonly density?: number;
  /** The EXIF tag, unless the picture is stored upright. */
  readonly orientation?: number;
  readonly hasProfile: boolean;
  readonly exif?: Uint8Array;
  readonly icc?: Uint8Array;
  readonly iptc?: Uint8Array;
  readonly xmp?: Uint8Array;
  readonly xmpAsString?: string;
}

const DESCRIBED = ['JPEG', 'PNG', 'GIF', 'WebP', 'TIFF', 'AVIF', 'BMP', 'SVG'];
const COLOUR_CHANNELS = { grey: 1, rgb: 3, lab: 3, cmyk: 4 };

function spaceOf({ model, bits, isFloat }: Details): ImageMetadata['space'] {
  const isDeep = bits > 8 && !isFloat;
  if (model === 'grey') return isDeep ? 'grey16' : 'b-w';
  if (model !== 'rgb') return model;
  return isFloat ? 'scrgb' : isDeep ? 'rgb16' : 'srgb';
}

/** For any source. `stored` is the size before any turn. */
export function describePicture(stored: Size, details: Details): ImageMetadata {
  const { model, hasAlpha, bits, isFloat, isPalette = false, isProgressive = false } = details;
  const { crop, orientation } = layoutOf(details);
  const { width, height } = upright(crop ?? stored, orientation);
  return {
    format: 'raw',
    width,
    height,
    autoOrient: { width, height },
    space: spaceOf(details),
    channels: COLOUR_CHANNELS[model] + (hasAlpha ? 1 : 0),
    hasAlpha,
    depth: isFloat ? 'float' : bits > 8 ? 'ushort' : 'uchar',
    bitsPerSample: bits,
    isPalette,
    isProgressive,
    pages: 1,
    hasProfile: false,
  };
}

/** A copy, so that the whole file is not kept alive. */
function block(bytes: Uint8Array | undefined): Uint8Array | undefined {
  return bytes && (isNode ? Buffer.from(bytes) : joined(bytes));
}

function blocksOf({ exif, profile, iptc, xmp }: Header): Partial<ImageMetadata> {
  return {
    hasProfile: profile !== undefined,
    exif: block(exif && joined(ascii(EXIF_PREFIX), exif)),
    icc: block(profile),
    iptc: block(iptc),
    xmp: block(xmp),
    xmpAsString: xmp && new TextDecoder().decode(xmp),
  };
}

/** The header may be that of only the start of a file of `size` bytes. */
export function describeFile(file: EncodedFile, size: number, frame = 0): ImageMetadata {
  const { name, header } = file;
  const { format = '', width, height, details, refusedKind } = header;
  if (refusedKind) throw unreadableKind(name, refusedKind);
  if (!width || !height || !details) throw undecodable(file, DESCRIBED);
  const timing = header.isAnimated && details.timing?.delay.length ? details.timing : undefined;
  const pages = header.pages?.length ?? timing?.delay.length ?? 1;
  checkFrame(name, frame, pages);
  const resolution = header.resolution && statedResolution(header.resolution);
  const lowered = format.toLowerCase() as ImageMetadata['format'];
  const facts: Partial<ImageMetadata> = {
    format: lowered,
    mediaType: lowered === 'svg' ? 'image/svg+xml' : `image/${lowered}`,
    size,
    chromaSubsampling: details.chromaSubsampling,
    pages,
    ...timing,
    density: resolution && Math.round(resolution[0]),
    orientation: details.orientation,
    ...blocksOf(header),
  };
  const known = Object.entries(facts).filter(([, value]: [string, unknown]) => value !== undefined);
  return { ...describePicture({ width, height }, details), ...Object.fromEntries(known) };
}
