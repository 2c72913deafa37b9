// A TIFF is a chain of directories, of which some are pages, and others previews, masks or a sensor's data.

import { UNIT, resolutionIn } from '../../resolution.js';
import { type Fields, TIFF_BLOCKS, Tiff, valuesOf } from '../../tiff.js';
import type { Details } from './details.js';
import { turningOrientation } from './exif.js';
import type { Header, HeaderOptions, TiffPage } from './header.js';

const TAGS = {
  254: 'roles',
  255: 'oldRole',
  256: 'width',
  257: 'height',
  258: 'bits',
  259: 'compression',
  262: 'photometric',
  274: 'orientation',
  282: 'across',
  283: 'down',
  296: 'unit',
  330: 'children',
  338: 'extras',
  339: 'sampleFormat',
  50706: 'dngVersion',
} as const;

type Directory = Partial<Record<(typeof TAGS)[keyof typeof TAGS], number[]>> & { readonly fields: Fields };

const WIDTH_TAG = 256;
const [PREVIEW, MASK] = [1, 4];
const OLD_PREVIEW = 2;
const SENSOR_PHOTOMETRICS = [32803, 34892];
const LOG_PHOTOMETRICS = [32844, 32845];
const [UNSIGNED, SIGNED, FLOAT] = [1, 2, 3];
const [PALETTE, LAB] = [3, 8];
/** By photometric interpretation. The others are RGB. */
const MODELS: Partial<Record<number, Details['model']>> = { 0: 'grey', 1: 'grey', 5: 'cmyk', [LAB]: 'lab' };
const USUAL_BITS = [1, 2, 4, 8, 16];
/** None, the faxes', LZW, JPEG, Deflate, PackBits and WebP. */
const USUAL_COMPRESSIONS = [1, 2, 3, 4, 5, 7, 8, 32773, 32946, 50001];

function directoryOf(fields: Fields): Directory {
  const known = Object.entries(TAGS).filter(([tag]) => fields.has(Number(tag)));
  return { ...Object.fromEntries(known.map(([tag, name]) => [name, valuesOf(fields.get(Number(tag)))])), fields };
}

/** A link that leads to no picture, or round in a circle, only ends the chain, as it does for decoders. */
function chainOf(tiff: Tiff): Directory[] {
  const found = new Map<number, Directory>();
  for (let at = tiff.start; at !== 0 && !found.has(at);) {
    const { fields, next } = tiff.directoryAt(at);
    if (!fields.has(WIDTH_TAG)) break;
    found.set(at, directoryOf(fields));
    at = next;
  }
  return [...found.values()];
}

function isPage({ roles: [roles = 0] = [], oldRole: [oldRole] = [] }: Directory): boolean {
  return (roles & (PREVIEW | MASK)) === 0 && oldRole !== OLD_PREVIEW;
}

function isSensorData({ photometric: [photometric] = [] }: Directory): boolean {
  return SENSOR_PHOTOMETRICS.includes(photometric);
}

/** An extra channel of kind 0 is a spare, such as a saved selection. Kinds 1 and 2 are alpha. */
function pageOf({ extras }: Directory, index: number): TiffPage {
  if (!extras) return { index };
  const alpha = extras.findIndex((kind) => kind !== 0);
  return { index, extras: { count: extras.length, alpha: alpha < 0 ? undefined : alpha } };
}

function kindsOf(page: Directory): Pick<Header, 'rareKind' | 'refusedKind'> {
  const { bits: [bits = 1] = [], sampleFormat: [format = UNSIGNED] = [] } = page;
  const { compression: [compression = 1] = [], photometric: [photometric] = [] } = page;
  if (LOG_PHOTOMETRICS.includes(photometric)) return { refusedKind: 'an HDR TIFF in LogLuv' };
  if (format === SIGNED && photometric !== LAB) return { refusedKind: `a TIFF of signed ${bits}-bit integers` };
  if (format !== FLOAT && bits > 16) return { refusedKind: `a TIFF of ${bits}-bit integers` };
  if (!USUAL_COMPRESSIONS.includes(compression)) return { rareKind: `a TIFF with compression ${compression}` };
  if (format === FLOAT) return bits === 24 ? { rareKind: 'a TIFF of 24-bit floats' } : {};
  return USUAL_BITS.includes(bits) ? {} : { rareKind: `a ${bits}-bit TIFF` };
}

function resolutionOf({ across, down = across, unit: [unit = UNIT.inch] = [] }: Directory): Header['resolution'] {
  return across && down && resolutionIn(unit, across[0], down[0]);
}

function detailsOf(page: Directory): Details {
  const { bits: [bits = 1] = [], photometric: [photometric = 0] = [], orientation: [orientation = 1] = [] } = page;
  return {
    model: MODELS[photometric] ?? 'rgb',
    hasAlpha: page.extras?.some((kind) => kind !== 0) ?? false,
    bits,
    isFloat: page.sampleFormat?.[0] === FLOAT,
    isPalette: photometric === PALETTE,
    orientation: turningOrientation(orientation),
  };
}

export function tiffHeader(bytes: Uint8Array, { frame }: HeaderOptions): Header {
  const tiff = new Tiff(bytes);
  const chain = chainOf(tiff);
  if (chain.length === 0) return { isTruncated: true };
  const [first] = chain;
  if (first.dngVersion) return { refusedKind: 'a raw camera file (DNG)' };
  const children = (first.children ?? []).map((offset) => directoryOf(tiff.directoryAt(offset).fields));
  const isPreviewOfChild = !chain.some(isPage) && children.some(isPage);
  if (isPreviewOfChild || [...chain, ...children].some(isSensorData)) return { refusedKind: 'a raw camera file' };

  const marked = chain.flatMap((directory, index) => (isPage(directory) ? pageOf(directory, index) : []));
  const pages = marked.length > 0 ? marked : [pageOf(first, 0)];
  const chosen = chain[(pages.at(frame) ?? pages[0]).index];
  const [xmp, iptc, profile] = [TIFF_BLOCKS.xmp, TIFF_BLOCKS.iptc, TIFF_BLOCKS.profile].map(
    (tag) => chosen.fields.get(tag)?.bytes,
  );
  return {
    width: chosen.width?.[0],
    height: chosen.height?.[0],
    details: detailsOf(chosen),
    pages,
    xmp,
    iptc,
    profile,
    resolution: resolutionOf(chosen),
    ...kindsOf(chosen),
  };
}
