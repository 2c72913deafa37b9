// The tags of EXIF that bear on the pixels.

import type { Size } from '../../../image/picture.js';
import type { ExpandedTags } from '../../../libraries/exifreader.js';
import { hasText, viewOf } from '../../bytes.js';
import { type Resolution, UNIT, resolutionIn } from '../../resolution.js';
import { EXIF_PREFIX } from '../../tiff.js';

export interface ExifFacts {
  readonly exif?: Uint8Array;
  readonly orientation?: number;
  readonly resolution?: Resolution;
  readonly isAdobeRgb?: boolean;
}

const TAGS = ['Orientation', 'XResolution', 'YResolution', 'ResolutionUnit', 'ColorSpace', 'InteroperabilityIndex'];
const [ADOBE_RGB, UNCALIBRATED] = [2, 0xffff];
const LAST_ORIENTATION = 8;
/** The orientations from this one up exchange width and height. */
export const FIRST_TRANSPOSING = 5;

export function upright({ width, height }: Size, orientation = 1): Size {
  return orientation >= FIRST_TRANSPOSING ? { width: height, height: width } : { width, height };
}

/** EXIF is often sloppy, and that is no reason to refuse the picture. */
async function tagsIn(exif: Uint8Array): Promise<NonNullable<ExpandedTags['exif']>> {
  const { loadView } = await import('../../../libraries/exifreader.js');
  try {
    return loadView(viewOf(exif), { expanded: true, includeTags: { exif: TAGS } }).exif ?? {};
  } catch {
    return {};
  }
}

function quotient(fraction: unknown): number {
  return Array.isArray(fraction) ? Number(fraction[0]) / Number(fraction[1]) : Number(fraction);
}

/** Gives nothing for a picture that is upright, or for a tag that means nothing. */
export function turningOrientation(tag: number): number | undefined {
  return Number.isInteger(tag) && tag > 1 && tag <= LAST_ORIENTATION ? tag : undefined;
}

/** Takes EXIF with or without its prefix. */
export async function exifFacts(block: Uint8Array | undefined): Promise<ExifFacts> {
  if (!block) return {};
  const exif = block.subarray(hasText(block, 0, EXIF_PREFIX) ? EXIF_PREFIX.length : 0);
  const { Orientation, XResolution, YResolution, ResolutionUnit, ColorSpace, InteroperabilityIndex } =
    await tagsIn(exif);
  const unit = ResolutionUnit?.value ?? UNIT.inch;
  const space = ColorSpace?.value;
  return {
    exif,
    orientation: turningOrientation(Number(Orientation?.value)),
    resolution:
      XResolution && resolutionIn(unit, quotient(XResolution.value), quotient((YResolution ?? XResolution).value)),
    // The first is the cameras' standard, and the second what a few write in its place.
    isAdobeRgb: (space === UNCALIBRATED && InteroperabilityIndex?.description === 'R03') || space === ADOBE_RGB,
  };
}
