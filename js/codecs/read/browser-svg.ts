// A browser draws an SVG only through an <img>.

import { AmbrotypeError } from '../../errors.js';
import type { Size } from '../../image/picture.js';
import { joined } from '../bytes.js';
import { type EncodedFile, type OpenImage, type ReadOptions, sizeToDraw } from './opened.js';
import { readBack } from './read-back.js';
import { linksIn, parseSvg } from './svg.js';

function imageAt(url: string): Promise<HTMLImageElement> {
  return new Promise((resolve, reject) => {
    const element = Object.assign(new Image(), { src: url, onerror: reject });
    element.onload = () => {
      resolve(element);
    };
  });
}

async function loaded({ name, bytes }: EncodedFile, hrefs: readonly string[]): Promise<HTMLImageElement> {
  if (typeof Image !== 'function') {
    throw new AmbrotypeError('unsupported', `${name} is an SVG, which a browser draws only in a page, not in a worker`);
  }
  const url = URL.createObjectURL(new Blob([joined(bytes)], { type: 'image/svg+xml' }));
  try {
    // Firefox does not wait for an SVG inside another, unless it has that one in its cache.
    await Promise.allSettled(hrefs.filter((href) => /^data:image\/svg/i.test(href)).map(imageAt));
    return await imageAt(url);
  } catch (cause) {
    const needs = "it needs SVG's xmlns, and blob: in the img-src of any Content Security Policy";
    throw new AmbrotypeError('format', `${name} is an SVG that this browser will not draw: ${needs}`, { cause });
  } finally {
    URL.revokeObjectURL(url);
  }
}

/** With a view box and no size, a browser makes one up. Node takes the box's. */
function sizeOfViewBox({ width, height, viewBox = '' }: Partial<Record<string, string>>): Size | undefined {
  const [, , across, down] = viewBox
    .trim()
    .split(/[\s,]+/)
    .map(Number);
  const hasSize = [width, height].some((length) => length !== undefined && !length.endsWith('%'));
  if (hasSize || !(across > 0 && down > 0)) return undefined;
  return { width: Math.max(Math.round(across), 1), height: Math.max(Math.round(down), 1) };
}

export async function openSvg(file: EncodedFile, { limitPixels, signal }: ReadOptions): Promise<OpenImage> {
  const { name, bytes } = file;
  const root = await parseSvg(name, new TextDecoder().decode(bytes));
  const element = await loaded(
    file,
    Array.from(linksIn(root), ({ href }) => href),
  );
  const size = sizeOfViewBox(root.attributes) ?? { width: element.naturalWidth, height: element.naturalHeight };
  if (size.width * size.height === 0) throw new AmbrotypeError('format', `${name} is an SVG with no size`);
  return {
    ...size,
    isVector: true,
    async decode(hint) {
      const wanted = hint?.exact ?? size;
      const drawn = sizeToDraw(name, size, wanted, limitPixels);
      // Firefox keeps an SVG's proportions, so any stretching is left to the chain.
      const isStretched = drawn.width - wanted.width > 1 || drawn.height - wanted.height > 1;
      return readBack(name, element, isStretched ? drawn : wanted, { signal });
    },
  };
}
