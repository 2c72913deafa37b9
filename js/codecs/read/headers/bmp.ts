import { viewOf } from '../../bytes.js';
import type { Details } from './details.js';
import type { Header } from './header.js';

const OLDEST_HEADER_BYTES = 12;
/** The methods that leave rows whole: plain, and with masks. */
const UNCOMPRESSED = [0, 3];

const ALPHA_MASK_AT = 66;
/** The first header that holds a mask for alpha. */
const MASKED_HEADER_BYTES = 56;

function detailsOf(pixelBits: number, hasAlpha: boolean): Details {
  return { model: 'rgb', hasAlpha, bits: Math.min(pixelBits, 8), isPalette: pixelBits <= 8 };
}

export function bmpHeader(bytes: Uint8Array): Header {
  const view = viewOf(bytes);
  if (view.getUint32(14, true) === OLDEST_HEADER_BYTES) {
    return { width: view.getUint16(18, true), height: view.getUint16(20, true), details: detailsOf(bytes[24], false) };
  }
  const [width, height] = [view.getInt32(18, true), Math.abs(view.getInt32(22, true))];
  const rowBytes = Math.ceil((width * view.getUint16(28, true)) / 8);
  const pixelBytes = UNCOMPRESSED.includes(view.getUint32(30, true))
    ? 4 * Math.ceil(rowBytes / 4) * (height - 1) + rowBytes
    : view.getUint32(34, true);
  const hasAlphaMask = view.getUint32(14, true) >= MASKED_HEADER_BYTES && view.getUint32(ALPHA_MASK_AT, true) !== 0;
  const details = detailsOf(bytes[28], hasAlphaMask && bytes[28] % 16 === 0);
  return { width, height, details, isTruncated: view.getUint32(10, true) + pixelBytes > bytes.length };
}
