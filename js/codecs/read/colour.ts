// Decides who converts a file's colours. Decoders agree on profiles for RGB and CMYK integers, and on little else.

import { AmbrotypeError } from '../../errors.js';
import { type ColourSpace, LINEAR_SRGB, isWide, refuseHdr, spaceOfCodePoints } from '../../image/colour-spaces.js';
import type { Header } from './headers/header.js';
import { asSrgbIfAlike, codePointsOfProfile, isGreyProfile, isOfTables, isRgbProfile, spaceOfProfile } from './icc.js';

/** The space of the stored values, if the decoder must leave them alone. */
export function storedSpace(
  name: string,
  { profile, codePoints, colourSpace, isGrey }: Header,
  keepsGamut = false,
): ColourSpace | undefined {
  if (codePoints) return spaceOfCodePoints(name, codePoints);
  if (!profile) return colourSpace;
  refuseHdr(name, codePointsOfProfile(profile));
  if (isGrey) return isGreyProfile(profile) ? spaceOfProfile(profile) : undefined;
  const space = keepsGamut && isRgbProfile(profile) ? spaceOfProfile(profile) : undefined;
  return space && isWide(space) ? { ...space, curves: space.curves.map(asSrgbIfAlike) } : undefined;
}

/** Whether the decoder is to convert to Display P3: the profile is of tables, which may well reach beyond sRGB. */
export function needsWideDecoder({ profile, codePoints, isGrey }: Header, keepsGamut = false): boolean {
  return keepsGamut && profile !== undefined && !codePoints && !isGrey && isOfTables(profile);
}

/** Without a profile, coloured floats are light. Grey ones are as likely to be heights or depths. */
export function spaceOfFloats(name: string, profile: Uint8Array | undefined, isGrey: boolean): ColourSpace {
  if (!profile && !isGrey) return LINEAR_SRGB;
  const space = profile && spaceOfProfile(profile);
  if (space) return space;
  throw floatsOfUnknownScale(name);
}

export function floatsOfUnknownScale(name: string): AmbrotypeError {
  const advice = 'scale them to 0..1 yourself, and pass them as pixels';
  return new AmbrotypeError('format', `${name} holds floats, and no profile that says what is white: ${advice}`);
}
