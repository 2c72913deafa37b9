// A PNG's chunks of text, in which programs also keep XMP and IPTC.

import { textAt } from '../../bytes.js';
import type { Chunk } from '../../png-chunks.js';
import { inflated } from '../inflate.js';
import type { Descriptions } from './details.js';

const TEXT_CHUNKS = ['tEXt', 'zTXt', 'iTXt'];
/** The standard's keywords. Under others, programs keep whole blocks of EXIF, with their previews. */
const DESCRIPTIVE = /^(Title|Author|Description|Copyright|Creation Time|Software|Disclaimer|Warning|Source|Comment)\0/i;
const XMP = /^XML:com\.adobe\.xmp\0/;
const RAW_XMP = /^Raw profile type xmp\0/;
const RAW_IPTC = /^Raw profile type (iptc|8bim)\0/;
const RAW_HEAD = /^\n?.*\r?\n *\d+\s/;
const LONGEST_RAW_HEAD = 100;
const DIGIT_VALUES = Array.from({ length: 256 }, (_, code) => parseInt(String.fromCharCode(code), 16));
const LONGEST_KEYWORD = 80;
const LONGEST_TEXT = 1 << 24;

export function isText({ type }: Chunk): boolean {
  return TEXT_CHUNKS.includes(type);
}

function hasKeyword({ content }: Chunk, keyword: RegExp): boolean {
  return keyword.test(textAt(content, 0, LONGEST_KEYWORD));
}

export function isDescriptiveText(chunk: Chunk): boolean {
  return hasKeyword(chunk, DESCRIPTIVE);
}

function afterZero(bytes: Uint8Array): Uint8Array {
  return bytes.subarray(bytes.indexOf(0) + 1);
}

async function textOf({ type, content }: Chunk): Promise<Uint8Array | undefined> {
  const rest = afterZero(content);
  if (type === 'tEXt') return rest;
  if (type === 'zTXt') return inflated(rest.subarray(1), 'deflate', LONGEST_TEXT);
  // Whether it is compressed and how, a language, and the keyword in that language.
  const text = afterZero(afterZero(rest.subarray(2)));
  return rest[0] ? inflated(text, 'deflate', LONGEST_TEXT) : text;
}

/** ImageMagick and ExifTool write a line with a name, one with a length, and then lines of hexadecimal digits. */
function rawProfile(text: Uint8Array | undefined): Uint8Array | undefined {
  const head = text && RAW_HEAD.exec(textAt(text, 0, LONGEST_RAW_HEAD));
  if (!head) return undefined;
  const bytes = new Uint8Array(text.length >> 1);
  let digits = 0;
  // A few KB of a file may inflate to millions of digits, and strings of them would take a second.
  for (let at = head[0].length; at < text.length; at++) {
    const value = DIGIT_VALUES[text[at]];
    if (Number.isNaN(value)) continue;
    bytes[digits >> 1] = 16 * bytes[digits >> 1] + value;
    digits++;
  }
  return bytes.subarray(0, digits >> 1);
}

export async function descriptionsIn(texts: readonly Chunk[]): Promise<Descriptions> {
  const under = async (keyword: RegExp): Promise<Uint8Array | undefined> => {
    const chunk = texts.find((each) => hasKeyword(each, keyword));
    return chunk && textOf(chunk);
  };
  return { xmp: (await under(XMP)) ?? rawProfile(await under(RAW_XMP)), iptc: rawProfile(await under(RAW_IPTC)) };
}
