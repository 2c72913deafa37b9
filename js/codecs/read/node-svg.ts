// What sharp needs done to an SVG.

import { loadSharp } from '../sharp.js';
import { damaged, unreadableKind } from './sniff.js';

const EMPTY_SVG = '<svg width="1" height="1"/>';
/** The formats that its renderer draws. It passes over any other in silence. */
const MEDIA_TYPES: Partial<Record<string, string>> = { JPEG: 'image/jpeg', PNG: 'image/png', SVG: 'image/svg+xml' };

/** A service may have blocked SVG in sharp, and then must not pay for parsing one here. */
export async function checkSharpDrawsSvg(name: string): Promise<void> {
  const sharp = await loadSharp();
  await sharp(Buffer.from(EMPTY_SVG))
    .metadata()
    .catch((error: unknown) => {
      throw unreadableKind(name, 'in the SVG format', error);
    });
}

/** libvips looks for `<svg` only near the start, which a long comment may fill. */
export function announcedSvg(bytes: Uint8Array): Buffer {
  const svg = Buffer.from(bytes);
  const declaration = /^<\?xml\s[^>]*>/.exec(svg.toString('latin1', 0, 256))?.[0].length ?? 0;
  return Buffer.concat([svg.subarray(0, declaration), Buffer.from('<!--<svg-->'), svg.subarray(declaration)]);
}

export function isDrawnInSvg(format: string): boolean {
  return format in MEDIA_TYPES;
}

/** A `data:` URL of the picture, in a format that is drawn. */
export async function drawableUrl(name: string, bytes: Uint8Array, format: string): Promise<string> {
  const type = MEDIA_TYPES[format];
  if (type) return `data:${type};base64,${Buffer.from(bytes).toString('base64')}`;
  const sharp = await loadSharp();
  const png = await sharp(bytes, { autoOrient: true })
    .png({ compressionLevel: 1 })
    .toBuffer()
    .catch((error: unknown) => {
      throw damaged(`a picture in ${name}`, format, error);
    });
  return drawableUrl(name, png, 'PNG');
}
