import { ascii, textAt, viewOf } from '../../bytes.js';
import { WEBP_FLAGS, WEBP_HEADER_BYTES, frameIn, webpChunks, webpFlags } from '../../webp-chunks.js';
import { exifFacts } from './exif.js';
import type { Header } from './header.js';

const FIRST_CONTENT = 20;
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
  const firstType = textAt(bytes, WEBP_HEADER_BYTES, 4);
  const flags = webpFlags(bytes);
  let header: Header = {
    ...sizeOf(firstType, view),
    isAnimated: (flags & WEBP_FLAGS.isAnimated) !== 0,
    isTruncated: end > bytes.length,
  };
  const delay: number[] = [];
  let loop = 0;
  for (const { type, content, start } of webpChunks(bytes)) {
    if (type === 'ANMF') delay.push(frameIn(content).delay);
    if (type === 'ANIM') loop = viewOf(content).getUint16(4, true);
    if (type === 'XMP ' && !header.xmp) header = { ...header, xmp: content };
    if (type === 'ICCP' && !header.profile) header = { ...header, profile: content };
    if (type === 'EXIF' && !header.exif) {
      const { exif, orientation, resolution } = await exifFacts(content);
      // Under another name the chunk is passed over, and no length has to change.
      const tidied = [bytes.subarray(0, start), ascii('JUNK'), bytes.subarray(start + 4)];
      header = { ...header, exif, orientation, resolution, tidied };
    }
  }
  const details = {
    model: 'rgb',
    hasAlpha: (flags & WEBP_FLAGS.hasAlpha) !== 0,
    bits: 8,
    orientation: header.orientation,
    timing: { delay, loop },
  } as const;
  return { ...header, details };
}
