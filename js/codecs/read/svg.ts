// Decoders get an SVG as bytes alone, so they can open no file. The pictures that it holds or links to are seen to here.

import { AmbrotypeError } from '../../errors.js';
import { isNode } from '../../host.js';
import type { XmlElement } from '../../libraries/parse-xml.js';
import type { Path } from '../files.js';
import { ascii, hasText, textAt } from '../bytes.js';
import { inflated } from './inflate.js';
import type { Header } from './headers/header.js';
import { readHeader } from './headers/index.js';
import { readLinked, unreadableLink } from './linked-files.js';
import { checkSharpDrawsSvg, drawableUrl, isDrawnInSvg } from './node-svg.js';
import { DEFAULT_LIMIT_PIXELS, type EncodedFile } from './opened.js';
import { damaged, sniffFormat, unreadableKind } from './sniff.js';

/** What all the pictures of one SVG may still take. */
interface Allowance {
  readonly limit: number;
  pixels: number;
  bytes: number;
}

interface Context {
  readonly name: string;
  /** Of the SVG itself, if its links may be followed. */
  readonly path?: Path;
  readonly allowance: Allowance;
  /** How many SVGs hold this one. */
  readonly depth: number;
}

const MOST_BYTES = 1 << 27;
const DEEPEST_NESTING = 4;
const PICTURE_FORMATS = ['JPEG', 'PNG', 'GIF', 'WebP', 'AVIF', 'SVG', ...(isNode ? [] : ['BMP'])];
const UTF16_MARKS = new Map([
  ['\xff\xfe', 'utf-16le'],
  ['\xfe\xff', 'utf-16be'],
]);
const DATA_URL = /^data:/i;
const LINKING_ELEMENT = /^(.*:)?(image|feImage|use|include)$/;
const PICTURE_ELEMENT = /^(.*:)?(image|feImage)$/;
const HREF = /^(.*:)?href$/;
const HREF_ATTRIBUTES = /\s(?:[\w.-]+:)?href\s*=\s*(?:"[^"]*"|'[^']*')/g;
/** Most drawings have none of these, and need no parsing. */
const MAY_LINK = /href\s*=\s*["'][^#]|<!(ENTITY|ATTLIST)/;

/** A declaration would still name UTF-16, so it goes. */
function inUtf8(bytes: Uint8Array): Uint8Array {
  const encoding = UTF16_MARKS.get(textAt(bytes, 0, 2));
  if (!encoding) return bytes;
  return new TextEncoder().encode(new TextDecoder(encoding).decode(bytes).replace(/^\s*<\?xml\s[^>]*>/, ''));
}

/** Unzipped, not in UTF-16, and with nothing before its declaration, as XML demands. Gives other files as they are. */
export async function plainSvg(bytes: Uint8Array): Promise<Uint8Array> {
  const unzipped = hasText(bytes, 0, '\x1f\x8b') ? await inflated(bytes, 'gzip', MOST_BYTES) : undefined;
  const content = inUtf8(unzipped ?? bytes);
  if (sniffFormat(content) !== 'SVG') return bytes;
  const start = content.indexOf('<'.charCodeAt(0));
  return start > 0 ? content.subarray(start) : content;
}

export async function parseSvg(name: string, text: string): Promise<XmlElement> {
  const { parseXml } = await import('../../libraries/parse-xml.js');
  let root: XmlElement | null;
  try {
    // The parser does not read a DOCTYPE, which may define entities.
    ({ root } = parseXml(text, { includeOffsets: true, ignoreUndefinedEntities: text.includes('<!DOCTYPE') }));
  } catch (error) {
    throw error instanceof RangeError ? unreadableKind(name, 'an SVG nested very deeply') : damaged(name, 'SVG', error);
  }
  if (!root) throw damaged(name, 'SVG');
  // Entities are left to the decoder, so what they spell cannot be measured.
  if (/<!(ENTITY|ATTLIST).*(href|&#)/s.test(text.slice(0, root.start))) {
    throw unreadableKind(name, 'an SVG with links in its DOCTYPE');
  }
  return root;
}

/** In the order of the text. */
export function* linksIn(element: XmlElement): Generator<{ element: XmlElement; href: string }> {
  if (LINKING_ELEMENT.test(element.name)) {
    for (const [attribute, value] of Object.entries(element.attributes)) {
      const href = value.trim();
      if (HREF.test(attribute) && href !== '' && !href.startsWith('#')) yield { element, href };
    }
  }
  for (const child of element.children) if ('attributes' in child) yield* linksIn(child);
}

function dataOf(name: string, url: string): Uint8Array {
  const comma = url.indexOf(',');
  const [content] = url.slice(comma + 1).split('#', 1);
  const unescaped = content.replace(/%([\da-f]{2})/gi, (_, hex: string) => String.fromCharCode(parseInt(hex, 16)));
  try {
    return ascii(/base64\s*$/i.test(url.slice(0, comma)) ? atob(unescaped) : unescaped);
  } catch (error) {
    throw damaged(name, 'SVG', error);
  }
}

/** Counts a picture against the allowance. */
function charge(name: string, { width = 0, height = 0 }: Header, bytes: number, allowance: Allowance): void {
  allowance.pixels -= width * height;
  allowance.bytes -= bytes;
  if (allowance.pixels < 0) {
    const over = `with one of ${width} x ${height}, they are over the limit of ${allowance.limit} pixels`;
    throw new AmbrotypeError('limit', `${name} holds too much in pictures: ${over}`);
  }
  if (allowance.bytes < 0) throw new AmbrotypeError('limit', `${name} holds over ${MOST_BYTES} bytes of pictures`);
}

/** Checks the picture that `href` stands for. Gives the URL to put in its place, if it needs another. */
async function replacementFor(href: string, { name, path, allowance, depth }: Context): Promise<string | undefined> {
  const isEmbedded = DATA_URL.test(href);
  const given = isEmbedded ? dataOf(name, href) : await readLinked(name, href, path, allowance.bytes);
  const content = await plainSvg(given);
  const header = await readHeader(content);
  const { format = 'unknown' } = header;
  if (!PICTURE_FORMATS.includes(format)) throw unreadableKind(name, `an SVG with a picture in the ${format} format`);
  if (header.isTruncated) throw damaged(`a picture in ${name}`, format);
  charge(name, header, content.length, allowance);
  const picture = format === 'SVG' ? await withPictures(content, { name, allowance, depth: depth + 1 }) : content;
  const willDo = !isNode || (isEmbedded && picture === given && isDrawnInSvg(format));
  return willDo ? undefined : drawableUrl(name, picture, format);
}

async function withPictures(bytes: Uint8Array, context: Context): Promise<Uint8Array> {
  const { name, depth } = context;
  if (depth > DEEPEST_NESTING) throw new AmbrotypeError('limit', `${name} nests SVGs over ${DEEPEST_NESTING} deep`);
  const text = new TextDecoder().decode(bytes);
  if (!MAY_LINK.test(text)) return bytes;
  const parts: string[] = [];
  let copied = 0;
  for (const { element, href } of linksIn(await parseSvg(name, text))) {
    const isPicture = PICTURE_ELEMENT.test(element.name);
    if (!isPicture && !DATA_URL.test(href)) throw unreadableLink(name, href, 'only pictures may be linked');
    const url = await replacementFor(href, context);
    if (!url || !isPicture || element.start < copied) continue;
    parts.push(text.slice(copied, element.start));
    const tag = text.slice(element.start, element.end).replace(HREF_ATTRIBUTES, '');
    parts.push(tag.replace(/^<[^\s/>]+/, `$& href="${url}"`));
    copied = element.end;
  }
  if (parts.length === 0) return bytes;
  if (text.includes('\ufffd')) throw new AmbrotypeError('format', `${name} is not UTF-8: save it as that`);
  return new TextEncoder().encode([...parts, text.slice(copied)].join(''));
}

/** Puts linked pictures inside the SVG. With the embedded ones, they may have `limit` pixels in all. */
export async function selfContainedSvg(
  { name, bytes }: EncodedFile,
  path: Path | undefined,
  limit = DEFAULT_LIMIT_PIXELS,
): Promise<Uint8Array> {
  if (isNode) await checkSharpDrawsSvg(name);
  return withPictures(bytes, { name, path, allowance: { limit, pixels: limit, bytes: MOST_BYTES }, depth: 0 });
}
