// Reads a file's header, and hands the file to the host's decoder.

import { isNode } from '../../host.js';
import type { Path } from '../files.js';
import { type Resolution, resolutionAfter, statedResolution } from '../resolution.js';
import { openInBrowser } from './browser.js';
import { FIRST_TRANSPOSING, exifFacts } from './headers/exif.js';
import { readHeader } from './headers/index.js';
import { openWithSharp } from './node.js';
import type { EncodedFile, OpenImage, OpenOptions } from './opened.js';
import { unreadableKind } from './sniff.js';
import { selfContainedSvg, plainSvg } from './svg.js';
import { openUnendedJpeg } from './unended-jpeg.js';

export { openDrawable } from './browser.js';

async function fileOf(name: string, given: Uint8Array, frame: number | undefined): Promise<EncodedFile> {
  const bytes = await plainSvg(given);
  return { name, bytes, header: await readHeader(bytes, frame) };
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

export async function openBytes(
  bytes: Uint8Array,
  path: Path | undefined,
  options: OpenOptions,
  signal?: AbortSignal,
): Promise<OpenImage> {
  let file = await fileOf(String(path ?? 'the image'), bytes, options.frame);
  const { format, refusedKind, lacksEnd, pngText, resolution, packing, isOpaque } = file.header;
  if (refusedKind) throw unreadableKind(file.name, refusedKind);
  if (format === 'SVG') file = { ...file, bytes: await selfContainedSvg(file, path, options.limitPixels) };
  signal?.throwIfAborted();
  const openFile = (each: EncodedFile): Promise<OpenImage> =>
    (isNode ? openWithSharp : openInBrowser)(each, { ...options, signal });
  const image = await (lacksEnd ? openUnendedJpeg(file, openFile) : openFile(file));
  // A TIFF's tags lie among its pixels, in the very form that EXIF has.
  const exif = format === 'TIFF' ? file.bytes : file.header.exif;
  return { ...image, exif, pngText, packing, isOpaque, resolution: await uprightResolution(resolution, exif) };
}
