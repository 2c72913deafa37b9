import { deflateSync } from 'node:zlib';
import fc from 'fast-check';
import { open } from '../../dist/codecs/index.js';
import { codePointsOfStream } from '../../dist/codecs/read/headers/av1.js';
import { readHeader } from '../../dist/codecs/read/headers/index.js';
import { expectError } from '../wrapper/helpers.js';
import { chunk, patches, truncated } from './files.js';
import { readingCases } from './reading-cases.js';
import {
  concat,
  filled,
  fraction,
  jpegOf,
  longs,
  pngOf,
  short,
  shorts,
  tiffOf,
  tiffPage,
  withExif,
  withSegment,
} from './structures.js';

const jpeg = await jpegOf([1, 2, 3]);
const jfif = (unit, across, down = across) => withSegment(jpeg, 0xe0, 'JFIF\0', [1, 2, unit], shorts(across, down, 0));
const pHYs = (unit, across, down = across) => pngOf([1], { pHYs: concat(longs(across, down), [unit]) });
const resolution = (unit, top, bottom) => ({
  282: fraction(top, bottom),
  283: fraction(top, bottom),
  296: short(unit),
});

test.each([
  ['a bare JPEG', jpeg, undefined],
  ['JFIF in inches', jfif(1, 300), 300],
  ['JFIF in centimetres', jfif(2, 100), 254],
  ['JFIF with only a ratio', jfif(0, 72), undefined],
  ['EXIF before JFIF', withExif(jfif(1, 72), resolution(2, 600, 2)), 300],
  ['EXIF of 0 / 0', withExif(jpeg, resolution(2, 0, 0)), undefined],
  ['a bare PNG', pngOf([1]), undefined],
  ['pHYs in metres', pHYs(1, 11811), 300],
  ['pHYs with only a ratio', pHYs(0, 11811), undefined],
  ['oblong pixels', pHYs(1, 7874, 3937), 200, 100],
  ["libvips's stand-in", pHYs(1, 1000), undefined],
  ['a bare TIFF', tiffOf(tiffPage([1])), undefined],
  ['a TIFF in centimetres', tiffOf(tiffPage([1], resolution(3, 100))), 254],
  ['a TIFF with no unit', tiffOf(tiffPage([1], resolution(1, 100))), undefined],
])('the density of %s', async (...row) => {
  const [, file, across, down = across] = row;
  expect((await open(file)).resolution).toEqual(across && [across, down]);
});

test.each(['jpeg', 'png', 'webp', 'avif'])('the EXIF and the density of a %s are found', async (format) => {
  const labelled = filled([1, 2, 3])
    .withMetadata({ density: 150 })
    .withExifMerge({ IFD0: { Artist: 'Anna Atkins' } });
  const { exif, resolution: dots } = await open(await labelled.toFormat(format).toBuffer());
  expect([Buffer.from(exif).toString('latin1'), ...dots]).toEqual([
    expect.stringMatching(/^II\*.*Anna Atkins/s),
    150,
    150,
  ]);
});

test('a BigTIFF has its pages and its density', async () => {
  const file = await patches().tiff({ bigtiff: true, xres: 10, yres: 10 }).toBuffer();
  expect([(await readHeader(file)).pages.length, ...(await open(file)).resolution]).toEqual([1, 254, 254]);
});

test("the colour of an AV1 stream is found after a video's header too", () => {
  const fields = [
    '0 0010 010 00000000', // A delimiter.
    '0 0001 000 000 0 0', // The sequence header, its profile, and that it is no still picture.
    `1 ${'0'.repeat(64)} 1 011 0`, // Timing, with no model of a decoder.
    `1 00000 ${'0'.repeat(12)} 01000 0 1 1001`, // One operating point, with a tier and a delay.
    '0001 0010 11 111', // The size.
    '0 011 1111 1 11 1 1 110 011', // The tools and the filters.
    '1 0 1 00001001 00010000', // 10 bits of colour, in Rec. 2020 and PQ.
  ];
  const bytes = fields
    .join('')
    .replaceAll(' ', '')
    .match(/.{1,8}/g);
  const stream = Uint8Array.from(bytes, (bits) => parseInt(bits.padEnd(8, '0'), 2));
  expect(codePointsOfStream(stream)).toEqual({ primaries: 9, transfer: 16 });
});

test('a JPEG that was cut short and then given an end is damaged', async () => {
  const image = await open(concat(await truncated('jpeg'), [0xff, 0xd9]));
  await expectError(() => image.decode(), 'format', /truncated or damaged JPEG/);
});

test('a file with any bytes changed, or cut anywhere, is opened or gets a clear error', async () => {
  const files = (await readingCases()).map(([, file]) => file);
  const changes = fc.array(fc.tuple(fc.nat(700), fc.constantFrom(0, 1, 0x7f, 0xff)), { maxLength: 4 });
  const property = fc.asyncProperty(
    fc.constantFrom(...files),
    changes,
    fc.option(fc.nat()),
    async (file, edits, cut) => {
      const changed = Buffer.from(file.subarray(0, cut === null ? file.length : cut % file.length));
      for (const [at, byte] of edits) changed[at % file.length] = byte;
      const outcome = await open(changed).then(
        () => 'opened',
        ({ code, stack }) => code ?? stack,
      );
      expect(['opened', 'format', 'limit', 'unsupported']).toContain(outcome);
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 500 });
});

test('a PNG with no end is inflated only as far as its picture could reach, and not at all over the limit', async () => {
  const unended = (length) => {
    const head = pngOf([1, 2, 3]).subarray(0, 33);
    return concat(head, chunk('IDAT', deflateSync(Buffer.alloc(length)).subarray(0, -8)));
  };
  expect((await readHeader(unended(100))).isTruncated).toBe(true);
  // In these two, the damage lies beyond what is read.
  expect((await readHeader(unended(1e6))).isTruncated).toBe(false);
  expect((await readHeader(unended(100), { limitPixels: 1 })).isTruncated).toBe(false);
});
