// Makes the EXIF of a written file: what the source's says that is still true, and the new picture's own facts.

import { AmbrotypeError } from '../../errors.js';
import type { Size } from '../../image/picture.js';
import { type Bytes, joined } from '../bytes.js';
import { CM_PER_INCH, type Resolution, UNIT } from '../resolution.js';
import { type Field, type Fields, TYPE, Tiff, valuesOf } from '../tiff.js';
import { type Directory, header, numbers, writeDirectory } from './directories.js';
import type { EncodeOptions } from './options.js';

export interface Exif {
  readonly directory: Directory;
  /** The source's is kept, since readers differ on how it bears on a comment's text. */
  readonly isLittleEndian: boolean;
}

const TAG = {
  orientation: 274,
  xResolution: 282,
  yResolution: 283,
  resolutionUnit: 296,
  photo: 34665,
  gps: 34853,
  colourSpace: 40961,
  width: 40962,
  height: 40963,
};
const UPRIGHT = 1;
/** EXIF has a name only for sRGB, and leaves any other space to a profile. */
const COLOUR_SPACES = { srgb: 1, 'display-p3': 0xffff };
/** Enough for a resolution that was given by the centimetre. */
const DENSITY_DENOMINATOR = 100;
const JPEG_SIGNATURE = [0xff, 0xd8, 0xff];
/** Its table of quantizers alone is as long. A shorter value, such as a negative number, may match by chance. */
const SHORTEST_JPEG = 64;

type Ranges = readonly (readonly [first: number, last?: number])[];

/**
 * The standard tags that tell of the scene, the camera and the people, and nothing of the pixels. Only what is listed
 * is kept, since a maker note or any private tag may hold a preview of the picture before the edit.
 */
const DESCRIPTIVE: Ranges = [
  [269, 272], // Document, description, make and model.
  [285], // Page name.
  [305, 306], // Software and date.
  [315, 316], // Artist and computer.
  [18246], // Rating.
  [18249],
  [33432], // Copyright.
  [33434], // Exposure time.
  [33437], // F-number.
  [34850], // Exposure program.
  [34852], // Sensitivity.
  [34855],
  [34858, 34859], // Time zone and self-timer.
  [34864, 34869], // More on sensitivity.
  [36864], // Version.
  [36867, 36868], // Dates.
  [36880, 36882], // Their time zones.
  [37377, 37386], // Shutter speed to focal length.
  [37510], // Comment.
  [37520, 37522], // Fractions of seconds.
  [37888, 37893], // Temperature to elevation.
  [40091, 40095], // Windows' title, comment, author, keywords and subject.
  [40960], // Flashpix version.
  [41483], // Flash energy.
  [41493], // Exposure index.
  [41495], // Sensor.
  [41728, 41729], // File source and scene type.
  [41985, 41994], // The camera's settings.
  [41996], // Subject distance.
  [42016], // Identifier.
  [42032, 42044], // Owner, serial numbers, lens, title, photographer and editors.
  [42080, 42081], // Composite shots.
];
/** These count the sensor's pixels, so they hold only while the picture has its first size. */
const FOCAL_PLANE: Ranges = [[41486, 41488]];
const GPS: Ranges = [[0, 31]];

/** Some phones use a comment for data of their own. */
function holdsJpeg({ bytes }: Field): boolean {
  const startsAt = (at: number): boolean => JPEG_SIGNATURE.every((byte, index) => bytes[at + index] === byte);
  return bytes.length >= SHORTEST_JPEG && bytes.some((byte, at) => byte === JPEG_SIGNATURE[0] && startsAt(at));
}

function select(fields: Fields, ranges: Ranges): Directory {
  const isListed = (tag: number): boolean => ranges.some(([first, last = first]) => tag >= first && tag <= last);
  return new Map([...fields].filter(([tag, field]) => isListed(tag) && !holdsJpeg(field)));
}

function stillTrue(tiff: Tiff, { width, height }: Size, colourSpace: number): Exif {
  const { start, isLittleEndian } = tiff;
  const main = tiff.directoryAt(start).fields;
  const under = (tag: number): Fields => tiff.directoryAt(valuesOf(main.get(tag)).at(0) ?? Infinity).fields;

  const oldPhoto = under(TAG.photo);
  const hasOldSize = valuesOf(oldPhoto.get(TAG.width))[0] === width && valuesOf(oldPhoto.get(TAG.height))[0] === height;
  const photo = select(oldPhoto, hasOldSize ? [...DESCRIPTIVE, ...FOCAL_PLANE] : DESCRIPTIVE);
  const gps = select(under(TAG.gps), GPS);
  const directory = select(main, DESCRIPTIVE);
  if (gps.size > 0) directory.set(TAG.gps, gps);
  if (photo.size > 0) {
    photo.set(TAG.colourSpace, numbers(TYPE.short, colourSpace));
    photo.set(TAG.width, numbers(TYPE.long, width)).set(TAG.height, numbers(TYPE.long, height));
    directory.set(TAG.photo, photo);
  }
  if (directory.size > 0) directory.set(TAG.orientation, numbers(TYPE.short, UPRIGHT));
  return { directory, isLittleEndian };
}

/** Its directory is empty if the source has nothing to keep. */
export function keptExif({ exif, gamut = 'srgb' }: EncodeOptions, size: Size): Exif {
  if (!exif) return { directory: new Map(), isLittleEndian: true };
  try {
    return stillTrue(new Tiff(exif), size, COLOUR_SPACES[gamut]);
  } catch (cause) {
    if (!(cause instanceof RangeError)) throw cause;
    throw new AmbrotypeError('format', 'the EXIF data is damaged, and cannot be kept', { cause });
  }
}

/** With no resolution, these say only that pixels are square. */
export function resolutionFields(resolution: Resolution | undefined, unit: 'inch' | 'cm' = 'inch'): Directory {
  const inUnit = resolution?.map((dots) => (unit === 'cm' ? dots / CM_PER_INCH : dots));
  const [across, down] = (inUnit ?? [1, 1]).map((dots) =>
    numbers(TYPE.rational, Math.round(dots * DENSITY_DENOMINATOR), DENSITY_DENOMINATOR),
  );
  return new Map([
    [TAG.xResolution, across],
    [TAG.yResolution, down],
    [TAG.resolutionUnit, numbers(TYPE.short, resolution ? UNIT[unit === 'cm' ? 'centimetre' : 'inch'] : UNIT.none)],
  ]);
}

/** The bytes to embed in a file, if there is anything to say. */
export function exifBlock({ directory, isLittleEndian }: Exif, resolution: Resolution | undefined): Bytes | undefined {
  const fields = new Map([...directory, ...(resolution ? resolutionFields(resolution) : [])]);
  return fields.size > 0 ? joined(header(isLittleEndian), writeDirectory(fields, isLittleEndian)) : undefined;
}
