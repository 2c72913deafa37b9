import { ascii, textAt, viewOf } from '../../bytes.js';
import { exifFacts } from './exif.js';
import type { Header } from './header.js';

const FIRST_CHUNK = 12;
const FIRST_CONTENT = 20;
const ANIMATION_FLAG = 2;
const [BITS_14, BITS_24] = [0x3fff, 0xffffff];

function sizeOf(type: string, view: DataView): Pick<Header, 'width' | 'height'> {
  const field = (offset: number): number => view.getUint32(FIRST_CONTENT + offset, true);
  if (type === 'VP8X') return { width: (field(4) & BITS_24) + 1, height: (field(7) & BITS_24) + 1 };
  if (type === 'VP8L') return { width: (field(1) & BITS_14) + 1, height: ((field(1) >> 14) & BITS_14) + 1 };
  return { width: field(6) & BITS_14, height: (field(6) >> 16) & BITS_14 };
}

export async function webpHeader(bytes: Uint8Array): Promise<Header> {
  const view = viewOf(bytes);
  const end = 8 + view.getUint32(4, true);
  const firstType = textAt(bytes, FIRST_CHUNK, 4);
  let header: Header = {
    ...sizeOf(firstType, view),
    isAnimated: firstType === 'VP8X' && (bytes[FIRST_CONTENT] & ANIMATION_FLAG) !== 0,
    isTruncated: end > bytes.length,
  };
  for (let at = FIRST_CHUNK; at + 8 <= Math.min(end, bytes.length);) {
    const type = textAt(bytes, at, 4);
    const length = view.getUint32(at + 4, true);
    const content = bytes.subarray(at + 8, at + 8 + length);
    if (type === 'ICCP' && !header.profile) header = { ...header, profile: content };
    if (type === 'EXIF' && !header.exif) {
      const { exif, orientation, resolution } = await exifFacts(content);
      // Under another name the chunk is passed over, and no length has to change.
      const tidied = [bytes.subarray(0, at), ascii('JUNK'), bytes.subarray(at + 4)];
      header = { ...header, exif, orientation, resolution, tidied };
    }
    at += 8 + length + (length % 2);
  }
  return header;
}
