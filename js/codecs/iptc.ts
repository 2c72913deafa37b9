// IPTC's binary records, in which newsrooms and older programs keep the caption, the author and the copyright.
// ExifReader tells what they say, but not their bytes, which are needed to write them again.

import { AmbrotypeError } from '../errors.js';
import { type Bytes, allJoined, ascii, bigEndian, evenly, hasText, joined, viewOf } from './bytes.js';

export interface Dataset {
  readonly record: number;
  readonly number: number;
  readonly value: Uint8Array;
  /** With its tag and length. */
  readonly whole: Uint8Array;
}

export const PHOTOSHOP_PREFIX = 'Photoshop 3.0\0';
export const APPLICATION_RECORD = 2;
const RESOURCE = '8BIM';
const IPTC_RESOURCE = 0x0404;
const TAG_MARKER = 0x1c;
const LONG_LENGTH = 0x8000;
const ENVELOPE = { record: 1, version: 0, characterSet: 90 };
/** From here up are the caption as a bitmap, the old picture's type and orientation, sound and previews. */
const FIRST_OF_THE_PIXELS = 125;
const LANGUAGE = 135;

function recordsIn(block: Uint8Array): Uint8Array | undefined {
  let at = hasText(block, 0, PHOTOSHOP_PREFIX) ? PHOTOSHOP_PREFIX.length : 0;
  if (block[at] === TAG_MARKER) return block.subarray(at);
  const view = viewOf(block);
  while (hasText(block, at, RESOURCE)) {
    // A resource's name, with the byte that counts it, is padded to an even length.
    const lengthAt = at + 6 + ((view.getUint8(at + 6) + 2) & ~1);
    const length = view.getUint32(lengthAt);
    if (view.getUint16(at + 4) === IPTC_RESOURCE) return block.subarray(lengthAt + 4, lengthAt + 4 + length);
    at = lengthAt + 4 + length + (length % 2);
  }
  return undefined;
}

function* datasetsIn(records: Uint8Array): Generator<Dataset> {
  const view = viewOf(records);
  for (let at = 0; records[at] === TAG_MARKER;) {
    const short = view.getUint16(at + 3);
    const start = at + 5 + (short < LONG_LENGTH ? 0 : short - LONG_LENGTH);
    const long = records.subarray(at + 5, start).reduce((length, byte) => 256 * length + byte, 0);
    const end = start + (short < LONG_LENGTH ? short : long);
    if (end > records.length) throw new RangeError('a dataset ends too soon');
    const [record, number] = records.subarray(at + 1, at + 3);
    yield { record, number, value: records.subarray(start, end), whole: records.subarray(at, end) };
    at = end;
  }
}

function isStillTrue({ record, number }: Dataset): boolean {
  if (record === ENVELOPE.record) return number === ENVELOPE.version || number === ENVELOPE.characterSet;
  return record === APPLICATION_RECORD && (number < FIRST_OF_THE_PIXELS || number === LANGUAGE);
}

/** Those that tell of the scene, the people and the rights. There are none if only versions would be left. */
export function keptIptc(block: Uint8Array | undefined): Dataset[] {
  try {
    const records = block && recordsIn(block);
    const kept = records ? [...datasetsIn(records)].filter(isStillTrue) : [];
    return kept.some(({ record, number }) => record === APPLICATION_RECORD && number > 0) ? kept : [];
  } catch (cause) {
    if (!(cause instanceof RangeError)) throw cause;
    throw new AmbrotypeError('format', 'the IPTC data is damaged, and cannot be kept', { cause });
  }
}

export function iptcRecords(datasets: readonly Dataset[]): Bytes {
  return allJoined(datasets.map(({ whole }) => whole));
}

/** As a JPEG holds them. */
export function photoshopBlock(datasets: readonly Dataset[]): Bytes {
  const records = iptcRecords(datasets);
  const noName = [0, 0];
  const head = joined(ascii(PHOTOSHOP_PREFIX + RESOURCE), bigEndian(IPTC_RESOURCE, 2), noName);
  return joined(head, bigEndian(records.length, 4), evenly(records));
}
