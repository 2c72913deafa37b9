import { type ColourSpace, SRGB_CURVE, fromChromaticities, powerCurve } from '../../../image/colour-spaces.js';
import { allJoined, viewOf } from '../../bytes.js';
import { type Chunk, END_CHUNK, SIGNATURE_BYTES, chunksOf } from '../../png-chunks.js';
import { CM_PER_INCH } from '../../resolution.js';
import { inflated, isCutShort } from '../inflate.js';
import { exifFacts } from './exif.js';
import type { Header, HeaderOptions } from './header.js';
import { descriptionsIn, isDescriptiveText, isText } from './png-text.js';

const [HAS_COLOUR, PALETTE, HAS_ALPHA] = [2, 3, 4];
const DELAY_AT = 20;
/** Four channels of 16 bits, and the byte that starts a row. */
const MOST_PIXEL_BYTES = 9;
const FIXED_POINT = 100_000;
const LARGEST_PROFILE = 1 << 24;
/** Programs write a gamma of 1 / 2.2 to mean sRGB, and round it in several ways. */
const SRGB_GAMMAS = { least: 0.44, greatest: 0.47 };
/** The chunks that count only before the pixels, and the least that each holds. */
const LEADING = new Map(
  Object.entries({ IHDR: 10, acTL: 8, fcTL: 0, cICP: 4, iCCP: 0, sRGB: 0, gAMA: 4, cHRM: 32, pHYs: 9, tRNS: 0 }),
);

function numbersIn(content: Uint8Array | undefined, count: number): number[] {
  return content ? Array.from({ length: count }, (_, index) => viewOf(content).getUint32(4 * index)) : [];
}

function colourSpaceOf(gammaChunk?: Uint8Array, chromaticityChunk?: Uint8Array): ColourSpace {
  const [gamma = 0] = numbersIn(gammaChunk, 1).map((value) => value / FIXED_POINT);
  const points = numbersIn(chromaticityChunk, 8).map((value) => value / FIXED_POINT);
  const matrix = chromaticityChunk && fromChromaticities(points);
  // With other primaries, such as Adobe RGB's, 2.2 is meant as it stands.
  const meansSrgb = !matrix && gamma >= SRGB_GAMMAS.least && gamma <= SRGB_GAMMAS.greatest;
  return { curves: [gamma === 0 || meansSrgb ? SRGB_CURVE : powerCurve(1 / gamma)], matrix };
}

function resolutionOf(physical: Uint8Array | undefined): Header['resolution'] {
  const METRE = 1;
  if (physical?.[8] !== METRE) return undefined;
  const [across, down] = numbersIn(physical, 2).map((perMetre) => (perMetre * CM_PER_INCH) / 100);
  return [across, down];
}

/** It is a fraction of a second, in which a denominator of 0 stands for 100. */
function delayOf(control: Uint8Array): number {
  const view = viewOf(control);
  return Math.round((1000 * view.getUint16(DELAY_AT)) / (view.getUint16(DELAY_AT + 2) || 100));
}

export async function pngHeader(bytes: Uint8Array, { limitPixels }: HeaderOptions): Promise<Header> {
  const leading: Partial<Record<string, Uint8Array>> = {};
  let exifChunk: Chunk | undefined;
  const pixels: Uint8Array[] = [];
  const texts: Chunk[] = [];
  const delay: number[] = [];
  let wholeChunksEnd = SIGNATURE_BYTES;
  let hasEnd = false;
  for (const chunk of chunksOf(bytes)) {
    const { type, content } = chunk;
    if (chunk.end > bytes.length) break;
    wholeChunksEnd = chunk.end;
    if (type === 'fcTL' && content.length >= DELAY_AT + 4) delay.push(delayOf(content));
    if (type === 'IDAT') pixels.push(content);
    else if (type === 'IEND') hasEnd = true;
    else if (type === 'eXIf') exifChunk ??= chunk;
    else if (isText(chunk)) texts.push(chunk);
    else if (pixels.length === 0 && content.length >= (LEADING.get(type) ?? Infinity)) leading[type] ??= content;
  }

  const { IHDR, acTL, fcTL, cICP, iCCP, sRGB, gAMA, cHRM, pHYs, tRNS } = leading;
  if (!IHDR) return { isTruncated: true };
  const [width, height] = numbersIn(IHDR, 2);
  const [bits, colourType, , , interlacing] = IHDR.subarray(8);
  const isGrey = (colourType & HAS_COLOUR) === 0;
  const kept = exifChunk
    ? [bytes.subarray(0, exifChunk.start), bytes.subarray(exifChunk.end, wholeChunksEnd)]
    : [bytes.subarray(0, wholeChunksEnd)];
  const [frames = 0, loop] = numbersIn(acTL, 2);
  const { exif, orientation, resolution } = await exifFacts(exifChunk?.content);
  // After the profile's name come a zero and the method of compression.
  const profile = iCCP && (await inflated(iCCP.subarray(iCCP.indexOf(0) + 2), 'deflate', LARGEST_PROFILE));
  const unprofiled = sRGB ? colourSpaceOf() : colourSpaceOf(gAMA, cHRM);
  const hidesFallback = frames > 0 && !fcTL;
  // Only inflating tells whether a still that has no end has all its pixels.
  const lacksPixels = async (): Promise<boolean> =>
    width * height <= limitPixels && isCutShort(allJoined(pixels), MOST_PIXEL_BYTES * width * height);
  return {
    width,
    height,
    isAnimated: frames > 1 || hidesFallback,
    hidesFallback,
    isGrey,
    isOpaque: (colourType & HAS_ALPHA) === 0 && !tRNS && frames === 0,
    packing: { isPalette: colourType === PALETTE, isGrey, bits },
    isTruncated: !hasEnd && (frames > 0 || (await lacksPixels())),
    exif,
    details: {
      model: isGrey ? 'grey' : 'rgb',
      hasAlpha: (colourType & HAS_ALPHA) !== 0 || tRNS !== undefined,
      bits,
      isPalette: colourType === PALETTE,
      isProgressive: interlacing === 1,
      orientation,
      timing: { delay, loop },
    },
    pngText: texts.filter(isDescriptiveText).map(({ start, end }) => bytes.subarray(start, end)),
    ...(await descriptionsIn(texts)),
    orientation,
    tidied: hasEnd ? kept : [...kept, END_CHUNK],
    resolution: resolutionOf(pHYs) ?? resolution,
    // In the standard's order of precedence.
    codePoints: cICP && { primaries: cICP[0], transfer: cICP[1], isVideoRange: cICP[3] === 0 },
    profile: cICP ? undefined : profile,
    colourSpace: cICP || profile ? undefined : unprofiled,
  };
}
