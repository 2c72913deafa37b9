// `keepMetadata` and IPTC's binary records.

import { deflateSync } from 'node:zlib';
import { image } from 'ambrotype/image';
import { load } from 'exifreader';
import sharp from 'sharp';
import { expectError } from '../wrapper/helpers.js';
import { RECORDS, RIGHTS, dataset, withIptc } from './described.js';
import { patches } from './files.js';
import { concat, pngOf } from './structures.js';

const PLAIN = await patches().jpeg().toBuffer();
const keep = (source, format) => image(source).resize(16).toBuffer({ format, keepMetadata: true });
const iptcOf = (file) => load(file, { expanded: true, includeTags: { iptc: true } }).iptc;
const xmpIn = async (file) => (await sharp(file).metadata()).xmpAsString;

test.each(['jpeg', 'tiff'])(
  '%s keeps the records as they were, but for previews, and only when asked',
  async (format) => {
    const file = await keep(withIptc(PLAIN), format);
    const kept = RECORDS.subarray(0, -dataset(2, 202, 'SECRET').length);
    expect([(await sharp(file).metadata()).iptc.includes(kept), file.includes('SECRET')]).toEqual([true, false]);
    expect(iptcOf(await keep(file, 'jpeg')).Keywords.map(({ description }) => description)).toEqual([
      'coffee',
      'cups & <saucers>',
    ]);
    expect((await image(withIptc(PLAIN)).toBuffer({ format })).includes('IPTC')).toBe(false);
  },
);

test.each(['png', 'webp', 'avif'])('%s gets them as XMP', async (format) => {
  const file = await keep(withIptc(PLAIN), format);
  // Keeping it again parses it.
  const xmp = await xmpIn(await keep(file, 'jpeg'));
  expect(xmp).toContain('<dc:rights><rdf:Alt><rdf:li xml:lang="x-default">© IPTC</rdf:li></rdf:Alt></dc:rights>');
  expect(xmp).toContain('<dc:creator><rdf:Seq><rdf:li>Zoë</rdf:li></rdf:Seq></dc:creator>');
  expect(xmp).toContain('<rdf:li>coffee</rdf:li><rdf:li>cups &#38; &#60;saucers&#62;</rdf:li>');
  expect(xmp).toContain('<photoshop:DateCreated>2024-01-31</photoshop:DateCreated>');
  expect(file.includes('SECRET')).toBe(false);
});

test("the XMP's own word comes first, and UTF-8 is read as such", async () => {
  const records = concat(dataset(2, 80, Buffer.from('Zoë 山田')), dataset(2, 116, 'IPTC'));
  const xmp = await xmpIn(await keep(withIptc(await patches().withXmp(RIGHTS).jpeg().toBuffer(), records), 'webp'));
  expect([xmp.includes('© XMP'), xmp.includes('IPTC'), xmp.includes('Zoë 山田')]).toEqual([true, false, true]);
});

test.each([
  ['ImageMagick', 'iptc'],
  ['ExifTool', 'IPTC profile'],
])("a PNG's compressed XMP, and IPTC as %s writes it, are kept", async (_, name) => {
  const digits = RECORDS.toString('hex').replace(/.{72}/g, '$&\n');
  const zTXt = concat('Raw profile type iptc\0\0', deflateSync(`\n${name}\n      ${RECORDS.length}\n${digits}\n`));
  const iTXt = concat('XML:com.adobe.xmp\0\x01\0en\0\0', deflateSync(RIGHTS));
  const file = await keep(pngOf([1, 2, 3], { zTXt }, { after: [['iTXt', iTXt]] }), 'jpeg');
  expect([iptcOf(file).Keywords.length, await xmpIn(file)]).toEqual([2, expect.stringContaining('© XMP')]);
});

test('records that would be lost are an error', async () => {
  await expectError(() => keep(withIptc(PLAIN), 'gif'), 'unsupported', /a GIF cannot hold/);
  await expectError(() => keep(withIptc(PLAIN, RECORDS.subarray(0, 15)), 'jpeg'), 'format', /IPTC data is damaged/);
});
