// Files of every kind for `metadata`, and files with IPTC.

import sharp from 'sharp';
import { cameraJpeg } from './camera.js';
import { COLOURS, drawn, patches } from './files.js';
import { concat, longs, shorts, withSegment } from './structures.js';

export const xmpOf = (properties) =>
  '<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">' +
  `<rdf:Description xmlns:dc="http://purl.org/dc/elements/1.1/">${properties}</rdf:Description></rdf:RDF></x:xmpmeta>`;
export const RIGHTS = xmpOf('<dc:rights><rdf:Alt><rdf:li xml:lang="x-default">© XMP</rdf:li></rdf:Alt></dc:rights>');

export const dataset = (record, number, value) => concat([0x1c, record, number], shorts(value.length), value);
const resource = (id, name, content) =>
  concat(
    '8BIM',
    shorts(id),
    [name.length],
    name,
    name.length % 2 ? [] : [0],
    longs(content.length),
    content,
    Buffer.alloc(content.length % 2),
  );

/** In Latin 1, with a preview. */
export const RECORDS = concat(
  dataset(2, 0, shorts(4)),
  dataset(2, 25, 'coffee'),
  dataset(2, 25, 'cups & <saucers>'),
  dataset(2, 55, '20240131'),
  dataset(2, 80, 'Zo\xeb'),
  dataset(2, 116, '\xa9 IPTC'),
  dataset(2, 202, 'SECRET'),
);
/** As Photoshop saves it, after a thumbnail. */
export const withIptc = (jpeg, records = RECORDS) =>
  withSegment(jpeg, 0xed, 'Photoshop 3.0\0', resource(0x040c, 'small', 'SECRET!'), resource(0x0404, '', records));

const faint = () => patches().ensureAlpha(0.5);
const labelled = () =>
  patches()
    .withMetadata({ orientation: 6, density: 300 })
    .withIccProfile('p3')
    .withExifMerge({ IFD0: { Artist: 'Someone' } })
    .withXmp(RIGHTS);

export function moving(format, options, alpha = []) {
  const data = Uint8Array.from(
    COLOURS.slice(0, 3).flatMap((colour) =>
      Array(48)
        .fill([...colour, ...alpha])
        .flat(),
    ),
  );
  const frames = sharp(data, { raw: { width: 8, height: 18, channels: 3 + alpha.length, pageHeight: 6 } });
  return frames.toFormat(format, { delay: [50, 120, 700], ...options });
}

const ENCODERS = {
  'a JPEG': patches().jpeg(),
  'a progressive JPEG in full colour': patches().jpeg({ progressive: true, chromaSubsampling: '4:4:4' }),
  'a grey JPEG': patches().toColourspace('b-w').jpeg(),
  'a CMYK JPEG': patches().toColourspace('cmyk').jpeg(),
  'a PNG': patches().png(),
  'an interlaced PNG with alpha': faint().png({ progressive: true }),
  'a PNG of 16 bits': patches().toColourspace('rgb16').png(),
  'a grey PNG of 16 bits': patches().toColourspace('grey16').png(),
  'a grey PNG with alpha': faint().toColourspace('b-w').png(),
  'a PNG with a palette and alpha': faint().png({ colours: 16 }),
  'a WebP': patches().webp(),
  'a WebP with alpha': faint().webp(),
  'a lossless WebP': patches().webp({ lossless: true }),
  'a lossless WebP with alpha': faint().webp({ lossless: true }),
  'an AVIF': patches().avif({ effort: 0 }),
  'an odd AVIF of 10 bits with alpha': faint()
    .resize(33, 17)
    .avif({ effort: 0, bitdepth: 10, chromaSubsampling: '4:2:0' }),
  'a GIF': patches().gif(),
  'an interlaced GIF with a hole': drawn(4, 2, (x) => [9, 9, 9, x ? 255 : 0]).gif({ progressive: true }),
  'a TIFF': patches().tiff(),
  'a TIFF of 16 bits with alpha': faint().toColourspace('rgb16').tiff({ compression: 'lzw' }),
  'a CMYK TIFF': patches().toColourspace('cmyk').tiff({ compression: 'none' }),
  'a TIFF of pages': moving('tiff'),
  'an endless GIF': moving('gif'),
  'a GIF that plays once': moving('gif', { loop: 1 }),
  'a GIF that plays thrice': moving('gif', { loop: 3 }),
  'an endless WebP': moving('webp'),
  'a WebP with alpha that plays twice': moving('webp', { loop: 2 }, [100]),
  ...Object.fromEntries(
    ['jpeg', 'png', 'webp', 'avif', 'tiff'].map((format) => [
      `a turned and labelled ${format}`,
      labelled().toFormat(format),
    ]),
  ),
};

/** By name. */
export const DESCRIBED = {
  ...Object.fromEntries(
    await Promise.all(Object.entries(ENCODERS).map(async ([name, each]) => [name, await each.toBuffer()])),
  ),
  "a camera's JPEG with IPTC": withIptc(await cameraJpeg()),
};
