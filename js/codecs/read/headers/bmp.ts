import { viewOf } from '../../bytes.js';
import type { Header } from './header.js';

const OLDEST_HEADER_BYTES = 12;
/** The methods that leave rows whole: plain, and with masks. */
const UNCOMPRESSED = [0, 3];

export function bmpHeader(bytes: Uint8Array): Header {
  const view = viewOf(bytes);
  if (view.getUint32(14, true) === OLDEST_HEADER_BYTES) {
    return { width: view.getUint16(18, true), height: view.getUint16(20, true) };
  }
  const [width, height] = [view.getInt32(18, true), Math.abs(view.getInt32(22, true))];
  const rowBytes = Math.ceil((width * view.getUint16(28, true)) / 8);
  const pixelBytes = UNCOMPRESSED.includes(view.getUint32(30, true))
    ? 4 * Math.ceil(rowBytes / 4) * (height - 1) + rowBytes
    : view.getUint32(34, true);
  return { width, height, isTruncated: view.getUint32(10, true) + pixelBytes > bytes.length };
}
