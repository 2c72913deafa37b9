import { textAt, viewOf } from '../../bytes.js';
import { codePointsOfStream } from './av1.js';
import {
  type Box,
  VERSION_BYTES,
  boxIn,
  boxesIn,
  dataOf,
  firstPartOf,
  itemTypes,
  primaryItem,
  propertiesOf,
} from './boxes.js';
import { exifFacts } from './exif.js';
import type { Header } from './header.js';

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

async function exifOf(
  file: Uint8Array,
  meta: Uint8Array,
  types: Map<number, string>,
): Promise<Pick<Header, 'exif' | 'resolution'>> {
  const item = [...types].find(([, type]) => type === 'Exif')?.[0];
  const data = item === undefined ? undefined : dataOf(file, meta, item);
  if (!data || data.length < 4) return {};
  // An AVIF is turned by its own boxes, whatever its EXIF says.
  const { exif, resolution } = await exifFacts(data.subarray(4 + viewOf(data).getUint32(0)));
  return { exif, resolution };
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
  return {
    width: size && viewOf(size).getUint32(VERSION_BYTES),
    height: size && viewOf(size).getUint32(VERSION_BYTES + 4),
    isAnimated,
    isTruncated,
    rareKind: rareKind ?? (isTiled && !isTruncated ? 'an AVIF of tiles' : undefined),
    isTiled,
    ...colour,
    ...(await exifOf(bytes, meta, types)),
  };
}
