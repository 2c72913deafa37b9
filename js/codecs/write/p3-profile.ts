// An ICC profile of Display P3, in version 4: a matrix, and sRGB's curve.

import { lazily } from '../../host.js';
import { D65_TO_D50, P3_COLORANTS, SRGB_TERMS } from '../../image/colour-spaces.js';
import { type Bytes, allJoined, ascii, bigEndian, joined } from '../bytes.js';

export interface Profile {
  readonly bytes: Uint8Array;
  /** As a PNG holds it. */
  readonly deflated: Uint8Array;
}

const HEADER_BYTES = 128;
const ENTRY_BYTES = 12;
const VERSION = 0x04000000;
const D50 = [0.9642, 1, 0.8249];
/** Any will do, and a fixed one keeps files the same. */
const DATE = [2024, 1, 1, 0, 0, 0];
/** The kind of parametric curve that has a straight part, and how many terms it takes. */
const CURVE = { kind: 3, terms: 5 };
const TEXT = { records: 1, recordBytes: 12, start: 28 };

const zeros = (count: number): Bytes => new Uint8Array(count);
const words = (...values: number[]): Bytes => allJoined(values.map((value) => bigEndian(value, 4)));
const shorts = (values: Iterable<number>): Bytes => allJoined(Array.from(values, (value) => bigEndian(value, 2)));
const fixedPoints = (values: readonly number[]): Bytes => words(...values.map((value) => Math.round(value * 65536)));

function tag(type: string, ...parts: readonly Uint8Array[]): Bytes {
  return joined(ascii(type), zeros(4), ...parts);
}

/** Tags must be whole words, so it takes an even count of letters. */
function textTag(text: string): Bytes {
  const record = joined(ascii('enUS'), words(2 * text.length, TEXT.start));
  return tag('mluc', words(TEXT.records, TEXT.recordBytes), record, shorts(ascii(text)));
}

function header(size: number): Bytes {
  const identity = joined(words(size, 0, VERSION), ascii('mntrRGB XYZ '), shorts(DATE), ascii('acsp'));
  const start = joined(identity, zeros(28), fixedPoints(D50));
  return joined(start, zeros(HEADER_BYTES - start.length));
}

function p3Profile(): Bytes {
  const [rXYZ, gXYZ, bXYZ, wtpt] = [...P3_COLORANTS, D50].map((xyz) => tag('XYZ ', fixedPoints(xyz)));
  const curve = tag('para', shorts([CURVE.kind, 0]), fixedPoints(SRGB_TERMS.slice(0, CURVE.terms)));
  const [desc, cprt] = ['Display P3', 'No copyright'].map(textTag);
  const chad = tag('sf32', fixedPoints(D65_TO_D50.flat()));
  const tags = Object.entries({ desc, cprt, wtpt, chad, rXYZ, gXYZ, bXYZ, rTRC: curve, gTRC: curve, bTRC: curve });
  const table = [words(tags.length)];
  let end = HEADER_BYTES + table[0].length + ENTRY_BYTES * tags.length;
  for (const [name, { length }] of tags) {
    table.push(joined(ascii(name), words(end, length)));
    end += length;
  }
  return joined(header(end), ...table, ...tags.map(([, content]) => content));
}

export const loadP3Profile = lazily(async (): Promise<Profile> => {
  const bytes = p3Profile();
  const deflating = new Blob([bytes]).stream().pipeThrough(new CompressionStream('deflate'));
  return { bytes, deflated: new Uint8Array(await new Response(deflating).arrayBuffer()) };
});
