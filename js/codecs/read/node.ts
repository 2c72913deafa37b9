// Decodes with sharp.

import type { Metadata, Sharp, SharpOptions } from 'sharp';
import { AmbrotypeError } from '../../errors.js';
import { LINEAR_SRGB } from '../../image/colour-spaces.js';
import { loadSharp } from '../sharp.js';
import { firstFrameOf } from './apng.js';
import { floatsOfUnknownScale, spaceOfFloats, storedSpace } from './colour.js';
import { announcedSvg } from './node-svg.js';
import {
  type EncodedFile,
  type OpenImage,
  type ReadOptions,
  type SizeHint,
  checkFrame,
  checkPixelCount,
  mustPickFrame,
  sizeToDraw,
} from './opened.js';
import { depthOf, rawPixels } from './sharp-pixels.js';
import { undecodable, unreadableKind } from './sniff.js';

type Use<Result> = (decoder: Sharp) => Promise<Result>;

const READABLE = ['JPEG', 'PNG', 'GIF', 'WebP', 'TIFF', 'AVIF', 'SVG'];
const JPEG_SHRINKS = [8, 4, 2];
const MOST_CHANNELS = 16;
/** The warnings after which a decoder makes up pixels. The others are about oddities that change none. */
const LOST_PIXELS = /premature|not enough|bad (huffman|arithmetic|code)|instead of RST/i;
const OVER_A_LIMIT = /security limit|too (large|big|many)|exceed/i;

function scaled(decoder: Sharp, { format, autoOrient: { width, height } }: Metadata, hint?: SizeHint): Sharp {
  if (format === 'svg' && hint?.exact) return decoder.resize(hint.exact.width, hint.exact.height, { fit: 'fill' });
  if (format !== 'jpeg' || !hint) return decoder;
  // Columns and rows that are left over would be dropped, and the rest stretched into their place.
  const allows = (by: number, side: number, least: number): boolean => side / by >= least && side % by === 0;
  const shrink = JPEG_SHRINKS.find(
    (by) => allows(by, width, hint.atLeastWidth) && allows(by, height, hint.atLeastHeight),
  );
  return shrink ? decoder.resize(Math.ceil(width / shrink), Math.ceil(height / shrink), { fit: 'fill' }) : decoder;
}

function inputOf({ name, bytes, header }: EncodedFile): [Uint8Array, SharpOptions] {
  if (header.format !== 'SVG') return [header.hidesFallback ? firstFrameOf(name, bytes) : bytes, {}];
  const svg = announcedSvg(bytes);
  // A picture of over 7 MB needs the parser's limits lifted, which entities could abuse.
  return [svg, { unlimited: !svg.includes('<!ENTITY') }];
}

function failureOf(file: EncodedFile, error: unknown): AmbrotypeError {
  const [reason] = String(error).split('\n');
  if (!OVER_A_LIMIT.test(reason) || file.header.isTruncated) return undecodable(file, READABLE, error);
  return new AmbrotypeError('limit', `${file.name} is over a limit of its decoder (${reason})`, { cause: error });
}

async function readerOf(file: EncodedFile, signal: AbortSignal | undefined) {
  const sharp = await loadSharp();
  const [input, own] = inputOf(file);
  const common = { autoOrient: true, limitInputPixels: false, limitInputChannels: MOST_CHANNELS, ...own };
  return async <Result>(use: Use<Result>, options?: SharpOptions): Promise<Result> => {
    const attempt = async (failOn: 'warning' | 'error'): Promise<Result> => {
      signal?.throwIfAborted();
      return use(sharp(input, { ...common, ...options, failOn }));
    };
    try {
      return await attempt('warning').catch((error: unknown) => {
        if (LOST_PIXELS.test(String(error))) throw error;
        return attempt('error');
      });
    } catch (error) {
      signal?.throwIfAborted();
      throw error instanceof AmbrotypeError ? error : failureOf(file, error);
    }
  };
}

/** Gives the page to ask sharp for, if it is not the usual one. */
function pageFor(
  { name, header }: EncodedFile,
  { pages = 1 }: Metadata,
  frame: number | undefined,
): number | undefined {
  const count = header.isTiled ? 1 : (header.pages?.length ?? pages);
  if (frame === undefined && (count > 1 || header.isAnimated)) throw mustPickFrame(name);
  if (frame && count === 1 && header.isAnimated) {
    throw new AmbrotypeError('unsupported', `sharp reads only frame 0 of ${name}`);
  }
  checkFrame(name, frame ?? 0, count);
  return header.pages?.[frame ?? 0].index ?? (count > 1 ? frame : undefined);
}

export async function openWithSharp(
  file: EncodedFile,
  { frame, limitPixels, signal }: ReadOptions,
): Promise<OpenImage> {
  const { name, header } = file;
  // Given anything else, libvips would try loaders whose files have not been checked.
  if (header.format !== 'HEIC' && !READABLE.includes(header.format ?? '')) throw undecodable(file, READABLE);
  const read = await readerOf(file, signal);
  let metadata = await read((decoder) => decoder.metadata());
  if (metadata.compression === 'hevc' && !(await loadSharp()).format.heif.input.fileSuffix?.includes('.heic')) {
    throw unreadableKind(name, 'in the HEIC format');
  }
  const page = pageFor(file, metadata, frame);
  if (page !== undefined && page !== (metadata.pagePrimary ?? 0)) {
    metadata = await read((each) => each.metadata(), { page });
  }
  const { width, height } = metadata.autoOrient;
  const isVector = metadata.format === 'svg';
  if (!isVector) checkPixelCount(name, width, height, limitPixels);

  const isFloat = depthOf(metadata) === 'f32';
  const isGreyAndMore = metadata.space === 'b-w' && metadata.channels > 1;
  if (isFloat && (isGreyAndMore || !['b-w', 'scrgb'].includes(metadata.space))) {
    throw unreadableKind(name, 'a picture of floats that is neither RGB nor plain grey');
  }
  const colourSpace = isFloat
    ? spaceOfFloats(name, metadata.icc, metadata.space === 'b-w')
    : storedSpace(name, { ...header, profile: metadata.icc, isGrey: ['b-w', 'grey16'].includes(metadata.space) });
  const layout = { metadata, extras: header.pages?.[frame ?? 0].extras, keepsValues: colourSpace !== undefined };
  return {
    width,
    height,
    isVector,
    colourSpace,
    xmp: metadata.xmp,
    async decode(hint) {
      const drawn = hint?.exact ?? { width, height };
      if (isVector) sizeToDraw(name, { width, height }, drawn, limitPixels);
      const options = { page, ignoreIcc: layout.keepsValues || metadata.space === 'rgb16' };
      const pixels = await read((decoder) => rawPixels(scaled(decoder, metadata, hint), layout), options);
      // Light that no profile vouches for may well run to 255, or 65535.
      if (colourSpace === LINEAR_SRGB && pixels.data.some((value) => value > 1)) throw floatsOfUnknownScale(name);
      return pixels;
    },
  };
}
