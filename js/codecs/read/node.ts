// Decodes with sharp.

import type { Metadata, Sharp, SharpOptions } from 'sharp';
import type { PixelBuffer } from '../../buffers/pixel-buffer.js';
import { AmbrotypeError } from '../../errors.js';
import { type ColourSpace, LINEAR_SRGB, spaceNamed } from '../../image/colour-spaces.js';
import { loadSharp } from '../sharp.js';
import { firstFrameOf } from './apng.js';
import { floatsOfUnknownScale, needsWideDecoder, spaceOfFloats, storedSpace } from './colour.js';
import { animated, checkAnimationSize, checkStatedSize } from './frames.js';
import { announcedSvg } from './node-svg.js';
import {
  type EncodedFile,
  type OpenImage,
  type ReadOptions,
  checkFrame,
  checkPixelCount,
  mustPickFrame,
  sizeToDraw,
} from './opened.js';
import { sharpFrames } from './sharp-frames.js';
import { type Layout, depthOf, rawPixels } from './sharp-pixels.js';
import { smallerJpeg } from './smaller-jpeg.js';
import { LOST_PIXELS, damaged, undecodable, unreadableKind } from './sniff.js';

type Use<Result> = (decoder: Sharp) => Promise<Result>;

/** The space of the pixels that sharp is to give, and what to ask of it for that. */
interface ColourPlan extends Pick<Layout, 'keepsValues' | 'givesP3'> {
  readonly colourSpace?: ColourSpace;
  readonly ignoreIcc: boolean;
}

const READABLE = ['JPEG', 'PNG', 'GIF', 'WebP', 'TIFF', 'AVIF', 'SVG'];
/** sharp gives only the first frame of the others. */
const ANIMATED = ['GIF', 'WebP'];
const MOST_CHANNELS = 16;
const OVER_A_LIMIT = /security limit|too (large|big|many)|exceed/i;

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

async function readerOf(file: EncodedFile, { signal, failOn: chosen }: ReadOptions) {
  const sharp = await loadSharp();
  const [input, own] = inputOf(file);
  const common = { autoOrient: true, limitInputPixels: false, limitInputChannels: MOST_CHANNELS, ...own };
  return async <Result>(use: Use<Result>, options?: SharpOptions, bytes = input): Promise<Result> => {
    const attempt = async (failOn: ReadOptions['failOn']): Promise<Result> => {
      signal?.throwIfAborted();
      return use(sharp(bytes, { ...common, ...options, failOn }));
    };
    try {
      if (chosen) return await attempt(chosen);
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

function colourPlan({ name, header }: EncodedFile, metadata: Metadata, keepsGamut: boolean | undefined): ColourPlan {
  const { icc: profile, space } = metadata;
  const facts = { ...header, profile, isGrey: ['b-w', 'grey16'].includes(space) };
  const isFloat = depthOf(metadata) === 'f32';
  const stored = isFloat
    ? spaceOfFloats(name, profile, space === 'b-w')
    : storedSpace(name, facts, keepsGamut && space !== 'cmyk');
  const givesP3 = !stored && needsWideDecoder(facts, keepsGamut);
  return {
    colourSpace: givesP3 ? spaceNamed('display-p3') : stored,
    givesP3,
    keepsValues: stored !== undefined,
    ignoreIcc: stored !== undefined || (space === 'rgb16' && !givesP3),
  };
}

async function openAnimation(file: EncodedFile, options: ReadOptions): Promise<OpenImage> {
  const { name, header } = file;
  // sharp would give the frames that there are.
  if (header.isTruncated && options.failOn !== 'none') throw damaged(name, header.format ?? '');
  checkStatedSize(file, options);
  const read = await readerOf(file, options);
  const metadata = await read((decoder) => decoder.metadata());
  const { orientation, pages: count = 1 } = metadata;
  checkAnimationSize(name, metadata, count, options);
  const { colourSpace, ignoreIcc, ...colours } = colourPlan(file, metadata, options.keepsGamut);
  const layout = { metadata, extras: undefined, ...colours };
  const frames = sharpFrames(file.bytes, metadata, (bytes, pages) => {
    const size = { width: metadata.width, height: metadata.height * pages };
    // sharp would turn the frames as one picture.
    const settings = { animated: true, ignoreIcc, autoOrient: false };
    return read((decoder) => rawPixels(decoder, layout, size), settings, bytes) as Promise<PixelBuffer<'u8'>>;
  });
  return animated(name, frames, { ...metadata.autoOrient, colourSpace, orientation });
}

export async function openWithSharp(file: EncodedFile, asked: ReadOptions): Promise<OpenImage> {
  const { name, header } = file;
  const { frame, limitPixels, keepsGamut } = asked;
  if (frame === undefined && header.isAnimated && ANIMATED.includes(header.format ?? '')) {
    return openAnimation(file, asked);
  }
  // Given anything else, libvips would try loaders whose files have not been checked.
  if (header.format !== 'HEIC' && !READABLE.includes(header.format ?? '')) throw undecodable(file, READABLE);
  const read = await readerOf(file, asked);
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
  const { colourSpace, ignoreIcc, ...colours } = colourPlan(file, metadata, keepsGamut);
  const layout = { metadata, extras: header.pages?.[frame ?? 0].extras, ...colours };
  // sharp does the surplus with its Lanczos. Asked for just the side of a block, it takes blocks of half that.
  const jpegDecoder = { orientation: metadata.orientation, surplus: 1 };
  return {
    width,
    height,
    isVector,
    colourSpace,
    likelyChannels: depthOf(metadata) === 'u8' ? metadata.channels : undefined,
    smaller: (hint) => smallerJpeg(file, jpegDecoder, hint),
    async decode(hint) {
      const smaller = smallerJpeg(file, jpegDecoder, hint);
      const size = isVector ? hint?.exact : smaller;
      if (isVector) sizeToDraw(name, { width, height }, size ?? { width, height }, limitPixels);
      const scaled = (decoder: Sharp): Sharp =>
        size ? decoder.resize(size.width, size.height, { fit: 'fill' }) : decoder;
      const options = { page, ignoreIcc };
      const pixels = await read(
        (decoder) => rawPixels(scaled(decoder), layout, size ?? metadata),
        options,
        smaller?.bytes(),
      );
      // Light that no profile vouches for may well run to 255, or 65535.
      if (colourSpace === LINEAR_SRGB && pixels.data.some((value) => value > 1)) throw floatsOfUnknownScale(name);
      return pixels;
    },
  };
}
