import { hasText, viewOf } from '../../bytes.js';
import { GIF, gifBlocks, paletteBits, screenBytes } from '../../gif-blocks.js';
import type { Header } from './header.js';

const APPLICATION = 0xff;
const [IS_TRANSPARENT, IS_INTERLACED] = [0x01, 0x40];
const MS_IN_A_TICK = 10;

/** A GIF counts the repeats after the first playing, and 0 is for ever. */
function loopAt(bytes: Uint8Array, extension: number): number | undefined {
  if (bytes[extension + 1] !== APPLICATION || !hasText(bytes, extension + 2, '\x0bNETSCAPE2.0\x03\x01'))
    return undefined;
  const repeats = viewOf(bytes).getUint16(extension + 16, true);
  return repeats === 0 ? 0 : repeats + 1;
}

export function gifHeader(bytes: Uint8Array): Header {
  const view = viewOf(bytes);
  let [width, height] = [view.getUint16(6, true), view.getUint16(8, true)];
  const details = {
    model: 'rgb' as const,
    hasAlpha: false,
    bits: paletteBits(bytes[10]),
    isPalette: true,
    isProgressive: false,
  };
  const timing = { delay: [] as number[], loop: 1 };
  let nextDelay = 0;
  let blocksEnd = screenBytes(bytes);
  for (const { start: at, end } of gifBlocks(bytes)) {
    if (bytes[at] === GIF.picture) {
      if (timing.delay.push(nextDelay) === 1) {
        // Decoders make room for a first picture that is larger than the screen.
        width = Math.max(width, view.getUint16(at + 1, true) + view.getUint16(at + 5, true));
        height = Math.max(height, view.getUint16(at + 3, true) + view.getUint16(at + 7, true));
      }
      nextDelay = 0;
      details.bits = Math.max(details.bits, paletteBits(bytes[at + 9]));
      details.isProgressive ||= (bytes[at + 9] & IS_INTERLACED) !== 0;
    } else if (bytes[at + 1] === GIF.graphicControl && at + 6 <= bytes.length) {
      nextDelay = MS_IN_A_TICK * view.getUint16(at + 4, true);
      details.hasAlpha ||= (bytes[at + 3] & IS_TRANSPARENT) !== 0;
    } else {
      timing.loop = loopAt(bytes, at) ?? timing.loop;
    }
    blocksEnd = end;
  }
  return {
    width,
    height,
    details: { ...details, timing },
    packing: { isPalette: true, isGrey: false, bits: 8 },
    isAnimated: timing.delay.length > 1,
    isTruncated: blocksEnd > bytes.length,
  };
}
