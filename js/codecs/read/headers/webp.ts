import { ascii, textAt, viewOf } from '../../bytes.js';
import { WEBP_FLAGS, WEBP_HEADER_BYTES, webpChunks } from '../../webp-chunks.js';
import { exifFacts } from './exif.js';
import type { Header } from './header.js';

const FIRST_CONTENT = 20;
const FRAME_HEADER_BYTES = 16;
const [BITS_14, BITS_24] = [0x3fff, 0xffffff];

function sizeOf(type: string, view: DataView): Pick<Header, 'width' | 'height'> {
  const field = (offset: number): number => view.getUint32(FIRST_CONTENT + offset, true);
  if (type === 'VP8X') return { width: (field(4) & BITS_24) + 1, height: (field(7) & BITS_24) + 1 };
  if (type === 'VP8L') return { width: (field(1) & BITS_14) + 1, height: ((field(1) >> 14) & BITS_14) + 1 };
  return { width: field(6) & BITS_14, height: (field(6) >> 16) & BITS_14 };
}

function delayOf(frame: Uint8Array): number {
  return viewOf(frame).getUint32(12, true) & BITS_24;
}

function hasAlpha(firstType: string, bytes: Uint8Array): boolean {
  const flagsAt = firstType === 'VP8L' ? FIRST_CONTENT + 4 : FIRST_CONTENT;
  return firstType !== 'VP8 ' && (bytes[flagsAt] & WEBP_FLAGS.hasAlpha) !== 0;
}

export async function webpHeader(bytes: Uint8Array): Promise<Header> {
  const view = viewOf(bytes);
  const end = 8 + view.getUint32(4, true);
  const firstType = textAt(bytes, WEBP_HEADER_BYTES, 4);
  let header: Header = {
    ...sizeOf(firstType, view),
    isAnimated: firstType === 'VP8X' && (bytes[FIRST_CONTENT] & WEBP_FLAGS.isAnimated) !== 0,
    isTruncated: end > bytes.length,
  };
  const delay: number[] = [];
  let loop = 0;
  for (const { type, content, start } of webpChunks(bytes)) {
    if (type === 'ANMF' && content.length >= FRAME_HEADER_BYTES) delay.push(delayOf(content));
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
    hasAlpha: hasAlpha(firstType, bytes),
    bits: 8,
    orientation: header.orientation,
    timing: { delay, loop },
  } as const;
  return { ...header, details, frameCount: delay.length };
}
