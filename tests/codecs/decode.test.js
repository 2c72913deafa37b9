import { writeFileSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import sharp from 'sharp';
import { isEncoded, open } from '../../dist/codecs/index.js';
import { expectError } from '../wrapper/helpers.js';
import * as files from './files.js';

const { COLOURS, PATCH, UPRIGHT, drawn, patches, patchesIn } = files;
const scratch = files.scratchFolder();
const decode = async (source, options) => (await open(await source, options)).decode();
const summary = ({ type, shape, data }) => [type, [...shape], [...data]];

test('paths, bytes and blobs are encoded sources, and pixels are not', async () => {
  const bytes = await patches().png().toBuffer();
  writeFileSync(scratch('café #1.PNG'), bytes);
  const padded = Uint8Array.of(0, ...bytes, 0);
  const sources = [scratch('café #1.PNG'), pathToFileURL(scratch('café #1.PNG')), bytes, padded.subarray(1, -1)];
  for (const source of [...sources, padded.slice(1, -1).buffer, new Blob([bytes])]) {
    expect([isEncoded(source), patchesIn(await decode(source), 0)]).toEqual([true, UPRIGHT[1]]);
  }
  const others = [{ data: bytes, width: 1, height: 1 }, new Float32Array(3), [bytes], null, undefined, 3];
  expect(others.filter(isEncoded)).toEqual([]);
});

test.each(Object.keys(UPRIGHT).map(Number))('EXIF orientation %i is applied', async (orientation) => {
  const rows = UPRIGHT[orientation];
  const [width, height] = [PATCH * rows[0].length, PATCH * rows.length];
  for (const format of ['jpeg', 'png', 'webp', 'tiff']) {
    const image = await open(
      await patches().withMetadata({ orientation }).toFormat(format, { quality: 95, palette: false }).toBuffer(),
    );
    expect([format, image.width, image.height, patchesIn(await image.decode())]).toEqual([format, width, height, rows]);
    if (format !== 'jpeg') continue;
    const smaller = await image.decode({ atLeastWidth: width / 4, atLeastHeight: 1 });
    expect([smaller.width, patchesIn(smaller, 4, Math.floor(PATCH / 3))]).toEqual([Math.floor(width / 3), rows]);
  }
});

test('only a JPEG is shrunk, and never below the hint', async () => {
  const picture = () => drawn(208, 104, () => COLOURS[0]);
  const jpeg = await open(await picture().jpeg().toBuffer());
  const shapeFor = async (image, atLeastWidth, atLeastHeight) =>
    (await image.decode({ atLeastWidth, atLeastHeight })).shape.join();
  expect(await shapeFor(jpeg, 1, 1)).toBe('23,11,3');
  expect(await shapeFor(jpeg, 1, 14)).toBe('41,20,3');
  expect(await shapeFor(jpeg, 69, 1)).toBe('69,34,3');
  expect(await shapeFor(jpeg, 70, 1)).toBe('208,104,3');
  expect(await shapeFor(jpeg, 1000, 1000)).toBe('208,104,3');
  expect(await shapeFor(await open(await picture().png().toBuffer()), 1, 1)).toBe('208,104,3');
  expect([jpeg.width, jpeg.height]).toEqual([208, 104]);
});

test.each([
  ['grey', 'b-w', [77], [77]],
  ['grey with alpha', 'b-w', [77, 3], [77, 77, 77, 3]],
  ['alpha', 'srgb', [200, 100, 50, 3], [200, 100, 50, 3]],
  ['16-bit grey', 'grey16', [4660], [4660]],
  ['16-bit grey with alpha', 'grey16', [4660, 300], [4660, 4660, 4660, 300]],
  ['16 bits', 'rgb16', [4660, 22136, 39612], [4660, 22136, 39612]],
  ['16 bits with alpha', 'rgb16', [4660, 22136, 39612, 300], [4660, 22136, 39612, 300]],
])('a PNG in %s is read exactly', async (_, space, stored, expected) => {
  const [type, Elements] = space.endsWith('16') ? ['u16', Uint16Array] : ['u8', Uint8Array];
  const file = await drawn(1, 1, () => stored, Elements)
    .toColourspace(space)
    .png()
    .toBuffer();
  expect((await sharp(file).metadata()).channels).toBe(stored.length);
  expect(summary(await decode(file))).toEqual([type, [1, 1, expected.length], expected]);
});

test('a palette is read, with its transparency', async () => {
  const file = await drawn(2, 1, (x) => [...COLOURS[x], x ? 255 : 0])
    .png({ palette: true })
    .toBuffer();
  expect((await sharp(file).metadata()).isPalette).toBe(true);
  expect([...(await decode(file)).data.subarray(3)]).toEqual([0, ...COLOURS[1], 255]);
  expect(patchesIn(await decode(patches().gif().toBuffer()), 0)).toEqual(UPRIGHT[1]);
});

test.each([
  ['with', (image) => image.withIccProfile('cmyk')],
  ['without', (image) => image],
])('CMYK %s a profile becomes sRGB', async (_, tagged) => {
  const printable = [180, 120, 90];
  const file = await tagged(drawn(8, 8, () => printable).toColourspace('cmyk'))
    .jpeg({ quality: 100 })
    .toBuffer();
  expect((await sharp(file).metadata()).space).toBe('cmyk');
  const pixels = await decode(file);
  expect(pixels.channels).toBe(3);
  printable.forEach((value, c) => expect(Math.abs(pixels.get(4, 4, c) - value)).toBeLessThan(12));
});

test.each([8, 16])('Display P3 in %i bits becomes sRGB', async (bits) => {
  const scale = bits === 8 ? 1 : 257;
  const { type, data } = await decode(
    files.taggedPng(
      'p3',
      bits,
      files.P3_COLOUR.map((value) => value * scale),
    ),
  );
  expect(type).toBe(`u${bits}`);
  files.P3_AS_SRGB.forEach((value, c) => expect(Math.abs(data[c] / scale - value)).toBeLessThan(1.5));
});

test.each([[[4660, 22136, 39612]], [[64000, 900, 900]], [[65535, 0, 0]]])(
  '16 bits tagged as sRGB stay %j',
  async (stored) => {
    const { data } = await decode(files.taggedPng('srgb', 16, stored));
    stored.forEach((value, c) => expect(Math.abs(data[c] - value)).toBeLessThan(100));
  },
);

test.each(['gif', 'webp', 'tiff'])('a %s of several frames needs one to be picked', async (format) => {
  const file = await files.animation(format);
  await expectError(() => decode(file), 'format', /animated.*'frame'/);
  await expectError(() => open(file, { frame: 3 }), 'argument', /no frame 3 .* last is 2/);
  for (const frame of [0, 1, 2]) expect(patchesIn(await decode(file, { frame }), 0, 8)).toEqual([String(frame)]);
});

test('an animated PNG is not taken for a still', async () => {
  await expectError(() => open(files.animatedPng()), 'format', /animated/);
  await expectError(() => open(files.animatedPng(), { frame: 1 }), 'unsupported', /only frame 0/);
  expect([...(await decode(files.animatedPng(), { frame: 0 })).data]).toEqual(COLOURS[0]);
});

test.each(['JPEG', 'PNG', 'WebP', 'GIF', 'TIFF', 'AVIF'])('a truncated %s is refused', async (format) => {
  await expectError(() => decode(files.truncated(format.toLowerCase())), 'format', `truncated or damaged ${format}`);
});

test('what cannot be read is refused by name, and the next file is read', async () => {
  writeFileSync(scratch('notes.jpg'), 'just some words');
  await expectError(() => decode(scratch('notes.jpg')), 'format', /notes\.jpg is not an image/);
  await expectError(() => decode(scratch('gone.jpg')), 'io', /cannot read .*gone\.jpg.*ENOENT/);
  await expectError(() => decode(scratch()), 'io', /cannot read .*EISDIR/);
  await expectError(() => decode(Buffer.alloc(0)), 'format', /is empty/);
  await expectError(() => decode(files.heic()), 'format', /HEIC format/);
  await expectError(() => decode(Buffer.from('BM:\0\0\0\0\0\0\0')), 'format', /BMP format/);
  await expectError(() => decode(42), 'argument', /the image must be/);
  await expectError(() => decode('a.png', { frames: 1 }), 'argument', /no option 'frames'/);
  expect(patchesIn(await decode(patches().png().toBuffer()))).toEqual(UPRIGHT[1]);
});

test('the pixel limit is checked from the header', async () => {
  await expectError(() => open(files.hugePng()), 'limit', /50000 x 50000.*limit of 268402689/);
  const file = await patches().png().toBuffer();
  await expectError(() => open(file, { limitPixels: 96 * 64 - 1 }), 'limit', /96 x 64/);
  expect((await open(file, { limitPixels: 96 * 64 })).width).toBe(96);
});
