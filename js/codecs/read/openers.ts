// Reads a file's header, and hands the file to a decoder.

import { isNode } from '../../host.js';
import { allJoined } from '../bytes.js';
import type { Ends, Path } from '../files.js';
import { type Resolution, resolutionAfter, statedResolution } from '../resolution.js';
import { usesSharp } from '../sharp.js';
import { abridged } from './abridged.js';
import { openInBrowser } from './browser.js';
import { type ImageMetadata, describeFile } from './describe.js';
import { FIRST_TRANSPOSING, exifFacts } from './headers/exif.js';
import { readHeader } from './headers/index.js';
import { JPEG_END } from './headers/jpeg.js';
import { openWithSharp } from './node.js';
import type { EncodedFile, OpenImage, OpenOptions, ReadOptions } from './opened.js';
import { unreadableKind } from './sniff.js';
import { selfContainedSvg, plainSvg } from './svg.js';
import { openUnendedJpeg } from './unended-jpeg.js';
import { openWithCodec } from './with-codec.js';

export { openDrawable } from './browser.js';
export { describePicture } from './describe.js';
export { readHeader };

async function fileOf(path: Path | undefined, given: Uint8Array, options: OpenOptions): Promise<EncodedFile> {
  const bytes = await plainSvg(given);
  return { name: String(path ?? 'the image'), bytes, header: await readHeader(bytes, options) };
}

async function uprightResolution(
  resolution: Resolution | undefined,
  exif: Uint8Array | undefined,
): Promise<Resolution | undefined> {
  const stated = resolution && statedResolution(resolution);
  if (!stated || stated[0] === stated[1]) return stated;
  const { orientation = 1 } = await exifFacts(exif);
  return resolutionAfter(stated, { isTransposed: orientation >= FIRST_TRANSPOSING });
}

function openWithDecoder(file: EncodedFile, options: ReadOptions): Promise<OpenImage> {
  if (options.codec) return openWithCodec(options.codec, file, options);
  return (isNode ? openWithSharp : openInBrowser)(file, options);
}

export async function openBytes(
  bytes: Uint8Array,
  path: Path | undefined,
  options: OpenOptions,
  signal?: AbortSignal,
): Promise<OpenImage> {
  let file = await fileOf(path, bytes, options);
  const { format, refusedKind, lacksEnd, xmp, iptc, pngText, resolution, packing, isOpaque } = file.header;
  if (refusedKind) throw unreadableKind(file.name, refusedKind);
  const { codec, failOn, limitPixels } = options;
  if (format === 'SVG' && !codec) file = { ...file, bytes: await selfContainedSvg(file, path, limitPixels) };
  // The others show what there is of a JPEG only if it has an end.
  if (format === 'JPEG' && failOn === 'none' && !usesSharp(options)) {
    file = { ...file, bytes: allJoined([file.bytes, JPEG_END]) };
  }
  signal?.throwIfAborted();
  const openFile = (each: EncodedFile): Promise<OpenImage> => openWithDecoder(each, { ...options, signal });
  const decoderJudges = usesSharp(options) ? failOn !== undefined : failOn === 'none';
  const image = await (lacksEnd && !decoderJudges ? openUnendedJpeg(file, openFile) : openFile(file));
  // A TIFF's tags lie among its pixels, in the very form that EXIF has.
  const exif = format === 'TIFF' ? file.bytes : file.header.exif;
  const origin = { exif, xmp, iptc, pngText, packing, sourceFormat: format?.toLowerCase() };
  return { ...image, ...origin, isOpaque, resolution: await uprightResolution(resolution, exif) };
}

/** Gives nothing if the whole file is needed. */
export async function describeEnds(
  ends: Ends,
  path: Path | undefined,
  { frame }: OpenOptions,
): Promise<ImageMetadata | undefined> {
  const bytes = abridged(ends);
  const file = bytes && (await fileOf(path, bytes, { frame }));
  return file?.header.details && describeFile(file, ends.size, frame);
}

export async function describeBytes(
  bytes: Uint8Array,
  path: Path | undefined,
  options: OpenOptions,
): Promise<ImageMetadata> {
  const file = await fileOf(path, bytes, { frame: options.frame, limitPixels: 0 });
  if (file.header.format !== 'SVG') return describeFile(file, bytes.length, options.frame);
  // Its size may be in any of CSS's units, or be that of what it draws, which only a renderer knows.
  const { width, height } = await openBytes(bytes, path, options);
  const header = { ...file.header, width, height, details: { model: 'rgb', hasAlpha: true, bits: 8 } } as const;
  return describeFile({ ...file, header }, bytes.length);
}
