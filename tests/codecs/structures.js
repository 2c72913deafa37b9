// Builds by hand the files, and the parts of files, that sharp cannot write.

import { deflateSync } from 'node:zlib';
import { chunk, drawn } from './files.js';

export const concat = (...parts) => Buffer.concat(parts.map((part) => Buffer.from(part, 'latin1')));
export const shorts = (...values) => Buffer.from(Uint16Array.from(values).buffer).swap16();
export const longs = (...values) => Buffer.from(Uint32Array.from(values).buffer).swap32();
const floats = (...values) => Buffer.from(Float32Array.from(values).buffer).swap32();
const SAMPLES = { 8: (...values) => Buffer.from(values), 16: shorts, 32: floats };

export const SIDE = 8;
export const filled = (colour, side = SIDE) => drawn(side, side, () => colour);

export function pngRows(colour, bits = 8) {
  const row = concat([0], ...Array(SIDE).fill(SAMPLES[bits](...colour)));
  return deflateSync(concat(...Array(SIDE).fill(row)));
}

/** `before` and `after` hold the contents of chunks, by name or as a list of pairs. */
export function pngOf(colour, before = {}, { bits = 8, after = [] } = {}) {
  const kind = { 1: 0, 2: 4, 3: 2, 4: 6 }[colour.length];
  const header = ['IHDR', concat(longs(SIDE, SIDE), [bits, kind, 0, 0, 0])];
  const chunks = [header, ...Object.entries(before), ['IDAT', pngRows(colour, bits)], ...after, ['IEND', []]];
  return concat('\x89PNG\r\n\x1a\n', ...chunks.map(([name, content]) => chunk(name, Buffer.from(content))));
}

export const iCCP = (profile) => ({ iCCP: concat('name\0\0', deflateSync(profile)) });

export const short = (...values) => ({ type: 3, count: values.length, content: shorts(...values) });
export const long = (value) => ({ type: 4, count: 1, content: longs(value) });
export const fraction = (top, bottom = 1) => ({ type: 5, count: 1, content: longs(top, bottom) });
export const text = (words) => ({ type: 2, count: words.length + 1, content: concat(words, [0]) });
export const opaque = (content) => ({ type: 7, count: content.length, content });

/** Each directory maps tags to fields, to `{ child }` for a directory, or to `{ data }` for an offset. */
export function tiffOf(...directories) {
  let file = concat('MM\0*', longs(0));
  const append = (content) => {
    const start = file.length;
    file = concat(file, content, Buffer.alloc(content.length % 2));
    return start;
  };
  const write = (next, directory) => {
    const entries = Object.entries(directory).map(([tag, field]) => {
      const { type, count, content } = field.type
        ? field
        : long(field.child ? write(0, field.child) : append(field.data));
      const value = content.length > 4 ? longs(append(content)) : Buffer.concat([content], 4);
      return concat(shorts(tag, type), longs(count), value);
    });
    return append(concat(shorts(entries.length), ...entries, longs(next)));
  };
  const first = directories.reduceRight(write, 0);
  file.writeUInt32BE(first, 4);
  return file;
}

/** With 32 bits it holds floats. */
export function tiffPage(colour, tags = {}, { bits = 8, side = SIDE } = {}) {
  const data = concat(...Array(side * side).fill(SAMPLES[bits](...colour)));
  const each = (value) => short(...colour.map(() => value));
  const isGrey = colour.length - (tags[338]?.count ?? 0) === 1;
  const layout = { 256: long(side), 257: long(side), 273: { data }, 278: long(side), 279: long(data.length) };
  const samples = {
    258: each(bits),
    262: short(isGrey ? 1 : 2),
    277: short(colour.length),
    339: each(bits === 32 ? 3 : 1),
  };
  return { ...layout, ...samples, ...tags };
}

const fixed = (...values) => longs(...values.map((value) => Math.round(65536 * value)));
export const gammaCurve = (gamma) => concat('curv', longs(0, 1), shorts(256 * gamma, 0));
export const tableCurve = (...lights) =>
  concat('curv', longs(0, lights.length), shorts(...lights.map((v) => 65535 * v)));
export const termsCurve = (kind, ...terms) => concat('para', longs(0), shorts(kind, 0), fixed(...terms));

export const SRGB_COLORANTS = [0.43607, 0.22249, 0.01392, 0.38515, 0.71687, 0.09708, 0.14307, 0.06061, 0.7141];
export const P3_COLORANTS = [0.51512, 0.2412, -0.00105, 0.29198, 0.69225, 0.04189, 0.1571, 0.06657, 0.78407];

/** Without colorants it is a profile of grey. With an empty list, it has only the other tags. */
export function profileOf(curve, colorants, others = {}) {
  const point = (values) => concat('XYZ ', longs(0), fixed(...values));
  const white = [0.9642, 1, 0.8249];
  const tags = { wtpt: point(white), ...others };
  if (!colorants) tags.kTRC = curve;
  for (const [index, letter] of colorants?.length ? ['r', 'g', 'b'].entries() : []) {
    tags[`${letter}XYZ`] = point(colorants.slice(3 * index, 3 * index + 3));
    tags[`${letter}TRC`] = curve;
  }
  const table = [longs(Object.keys(tags).length)];
  let size = 132 + 12 * Object.keys(tags).length;
  for (const [name, { length }] of Object.entries(tags)) {
    table.push(concat(name, longs(size, length)));
    size += length;
  }
  const header = Buffer.alloc(128);
  header.set(concat(longs(size, 0, 0x4300000), 'mntr', colorants ? 'RGB ' : 'GRAY', 'XYZ '));
  header.write('acsp', 36);
  header.set(fixed(...white), 68);
  return concat(header, ...table, ...Object.values(tags));
}

export const jpegOf = (colour) => filled(colour).jpeg({ quality: 100, chromaSubsampling: '4:4:4' }).toBuffer();

export function withSegment(jpeg, marker, ...parts) {
  const content = concat(...parts);
  return concat(jpeg.subarray(0, 2), [0xff, marker], shorts(content.length + 2), content, jpeg.subarray(2));
}

export const withExif = (jpeg, directory) => withSegment(jpeg, 0xe1, 'Exif\0\0', tiffOf(directory));

export async function avifOf(colour, primaries, transfer) {
  const file = await filled(colour, 64).avif({ lossless: true, effort: 0 }).toBuffer();
  if (primaries) file.set(shorts(primaries, transfer), file.indexOf('nclx') + 4);
  return file;
}

/** Its colour is told only by the AV1 stream, where the code points need not start at a byte. */
export async function unboxedAvif(colour, primaries, transfer) {
  const file = await filled(colour, 64).avif({ quality: 100, effort: 0 }).toBuffer();
  const bitsOf = (bytes) => Array.from(bytes, (byte) => byte.toString(2).padStart(8, '0')).join('');
  const start = file.indexOf('mdat') + 4;
  const stream = bitsOf(file.subarray(start)).replace(bitsOf([1, 13, 6]), bitsOf([primaries, transfer, 6]));
  file.set(
    stream.match(/.{8}/g).map((bits) => parseInt(bits, 2)),
    start,
  );
  if (file.includes('colr')) file.write('free', file.indexOf('colr'));
  return file;
}

const box = (type, ...parts) => concat(longs(8 + concat(...parts).length), type, ...parts);
const versioned = (type, ...parts) => box(type, longs(0), ...parts);

function boxFrom(file, type) {
  const start = file.indexOf(type) - 4;
  return file.subarray(start, start + file.readUInt32BE(start));
}

/** Two AVIFs of 64 x 64 become items 1 and 2, which item 3 sets one above the other. */
export function tiledAvif(tiles) {
  const items = [...tiles.map((tile) => boxFrom(tile, 'mdat').subarray(8)), concat([0, 0, 1, 0], shorts(64, 128))];
  const brands = box('ftyp', 'avif', longs(0), 'mif1avifmiaf');
  const places = items.map(({ length }, index) =>
    concat(shorts(index + 1, 0, 1), longs(brands.length + 8 + concat(...items.slice(0, index)).length, length)),
  );
  const kinds = ['av01', 'av01', 'grid'].map((kind, index) =>
    box('infe', longs(2 << 24), shorts(index + 1, 0), kind, [0]),
  );
  const shared = ['colr', 'pixi', 'av1C', 'ispe'].map((type) => boxFrom(tiles[0], type));
  const uses = [
    concat(shorts(1), [4, 1, 2, 0x83, 4]),
    concat(shorts(2), [4, 1, 2, 0x83, 4]),
    concat(shorts(3), [3, 1, 2, 5]),
  ];
  const meta = versioned(
    'meta',
    boxFrom(tiles[0], 'hdlr'),
    versioned('pitm', shorts(3)),
    versioned('iloc', shorts(0x4400, 3), ...places),
    versioned('iinf', shorts(3), ...kinds),
    versioned('iref', box('dimg', shorts(3, 2, 1, 2))),
    box('iprp', box('ipco', ...shared, versioned('ispe', longs(64, 128))), versioned('ipma', longs(3), ...uses)),
  );
  return concat(brands, box('mdat', ...items), meta);
}

export const svgOf = (content, size = `width="${SIDE}" height="${SIDE}"`) =>
  Buffer.from(
    `<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" ${size}>${content}</svg>`,
  );

export const svgPicture = (href) => `<image width="${SIDE}" height="${SIDE}" xlink:href="${href}"/>`;
export const dataUrl = (type, file) => `data:image/${type};base64,${file.toString('base64')}`;
