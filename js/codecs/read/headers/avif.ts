import type { Size } from '../../../image/picture.js';
import { textAt, viewOf } from '../../bytes.js';
import { codePointsOfStream } from './av1.js';
import { avifLayout } from './avif-layout.js';
import { timingOfTrack } from './avif-track.js';
import {
  type Box,
  VERSION_BYTES,
  allProperties,
  boxIn,
  boxesIn,
  dataOf,
  firstPartOf,
  itemTypes,
  primaryItem,
  propertiesOf,
} from './boxes.js';
import type { Details } from './details.js';
import { exifFacts } from './exif.js';
import type { Header } from './header.js';

/** The flags in the third byte of `av1C`. */
const AV1 = { isDeep: 0x40, hasTwelveBits: 0x20, isGrey: 0x10 };
/** What AVIF and HEIC call a picture that is another's alpha. */
const ALPHA_ROLE = /auxiliary:alpha|auxid:1/;
const XMP_TYPE = 'application/rdf+xml';
const LONGEST_ROLE = 100;

/** A profile says more than code points, which an AVIF needs beside it for its matrix. */
function colourOf(properties: readonly Box[]): Pick<Header, 'profile' | 'codePoints'> | undefined {
  const ofKind = (...kinds: string[]): Uint8Array | undefined =>
    properties
      .find(({ type, content }) => type === 'colr' && kinds.includes(textAt(content, 0, 4)))
      ?.content.subarray(4);
  const profile = ofKind('prof', 'rICC');
  const points = ofKind('nclx');
  if (profile) return { profile };
  if (!points) return undefined;
  // Decoders undo a video range along with the matrix.
  return { codePoints: { primaries: viewOf(points).getUint16(0), transfer: viewOf(points).getUint16(2) } };
}

function colourOfItem(file: Uint8Array, meta: Uint8Array, item: number): Pick<Header, 'codePoints'> {
  const stream = dataOf(file, meta, item);
  return { codePoints: stream?.length ? codePointsOfStream(stream) : undefined };
}

async function exifOf(data: Uint8Array | undefined): Promise<Pick<Header, 'exif' | 'resolution'>> {
  if (!data || data.length < 4) return {};
  // An AVIF is turned by its own boxes, whatever its EXIF says.
  const { exif, resolution } = await exifFacts(data.subarray(4 + viewOf(data).getUint32(0)));
  return { exif, resolution };
}

/** The properties are the picture's, and then its first tile's. */
function detailsOf(meta: Uint8Array, properties: readonly Box[], stored: Size): Details {
  const flags = properties.find(({ type }) => type === 'av1C')?.content[2] ?? 0;
  const deepBits = flags & AV1.hasTwelveBits ? 12 : 10;
  const isAlpha = ({ type, content }: Box): boolean =>
    type === 'auxC' && ALPHA_ROLE.test(textAt(content, 0, LONGEST_ROLE));
  return {
    model: flags & AV1.isGrey ? 'grey' : 'rgb',
    hasAlpha: allProperties(meta).some(isAlpha),
    bits: flags & AV1.isDeep ? deepBits : 8,
    layout: avifLayout(properties, stored),
  };
}

function lacksData(file: Uint8Array): boolean {
  for (const { type, isCutShort } of boxesIn(file)) {
    if (isCutShort) return ['meta', 'moov', 'mdat'].includes(type);
  }
  return false;
}

export async function avifHeader(bytes: Uint8Array): Promise<Header> {
  const isAnimated = textAt(bytes, 8, 4) === 'avis';
  const isTruncated = lacksData(bytes);
  const rareKind = isAnimated && !isTruncated ? 'an animated AVIF' : undefined;
  const meta = boxIn(bytes, 'meta')?.subarray(VERSION_BYTES);
  if (!meta) return { isAnimated, isTruncated, rareKind };

  const primary = primaryItem(meta);
  const types = itemTypes(meta);
  const firstTile = firstPartOf(meta, primary);
  const properties = [primary, firstTile].flatMap((item) => (item === undefined ? [] : propertiesOf(meta, item)));
  const coded = firstTile ?? primary;
  const colour = colourOf(properties) ?? (types.get(coded) === 'av01' ? colourOfItem(bytes, meta, coded) : {});
  const isTiled = firstTile !== undefined;
  const size = properties.find(({ type }) => type === 'ispe')?.content;
  const stored = size && {
    width: viewOf(size).getUint32(VERSION_BYTES),
    height: viewOf(size).getUint32(VERSION_BYTES + 4),
  };
  const dataOfType = (wanted: string): Uint8Array | undefined => {
    const item = [...types].find(([, type]) => type === wanted)?.[0];
    return item === undefined ? undefined : dataOf(bytes, meta, item);
  };
  return {
    ...stored,
    details: stored && {
      ...detailsOf(meta, properties, stored),
      timing: isAnimated ? timingOfTrack(bytes) : undefined,
    },
    isAnimated,
    isTruncated,
    rareKind: rareKind ?? (isTiled && !isTruncated ? 'an AVIF of tiles' : undefined),
    isTiled,
    ...colour,
    ...(await exifOf(dataOfType('Exif'))),
    xmp: dataOfType(XMP_TYPE),
  };
}
