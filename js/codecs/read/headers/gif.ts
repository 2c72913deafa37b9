import { viewOf } from '../../bytes.js';
import type { Header } from './header.js';

const [EXTENSION, PICTURE] = [0x21, 0x2c];

function paletteBytes(flags: number): number {
  return flags & 0x80 ? 6 << (flags & 7) : 0;
}

export function gifHeader(bytes: Uint8Array): Header {
  const view = viewOf(bytes);
  let [width, height] = [view.getUint16(6, true), view.getUint16(8, true)];
  let pictures = 0;
  let at = 13 + paletteBytes(bytes[10]);
  while (bytes[at] === EXTENSION || bytes[at] === PICTURE) {
    if (bytes[at] === PICTURE && ++pictures === 1) {
      // Decoders make room for a first picture that is larger than the screen.
      width = Math.max(width, view.getUint16(at + 1, true) + view.getUint16(at + 5, true));
      height = Math.max(height, view.getUint16(at + 3, true) + view.getUint16(at + 7, true));
    }
    at += bytes[at] === PICTURE ? 11 + paletteBytes(bytes[at + 9]) : 2;
    while (bytes[at] > 0) at += bytes[at] + 1;
    at++;
  }
  const packing = { isPalette: true, isGrey: false, bits: 8 };
  return { width, height, packing, isAnimated: pictures > 1, frameCount: pictures, isTruncated: at > bytes.length };
}
