import * as fs from 'node:fs';
import path from 'node:path';
import { allocate } from 'ambrotype';
import sharp from 'sharp';
import { encode, formatKeepsAlpha, formatOfPath, open, writeImage } from '../../dist/image/codecs/index.js';
import { ROOT, expectError, paint, runModule, valuesOf } from '../wrapper/helpers.js';
import { UPRIGHT, patches, patchesIn, scratchFolder } from './files.js';

const scratch = scratchFolder();
const decode = async (source) => (await open(await source)).decode();
const samplePixels = () => decode(patches().png().toBuffer());

test.each(['jpeg', 'png', 'webp', 'avif', 'tiff', 'gif'])('%s is written, with no metadata', async (format) => {
  const file = await encode(await samplePixels(), { format, quality: 95 });
  const { mediaType, exif, icc, xmp, isPalette } = await sharp(file).metadata();
  expect([mediaType, exif, icc, xmp, isPalette]).toEqual([
    `image/${format}`,
    undefined,
    undefined,
    undefined,
    format === 'gif',
  ]);
  expect(patchesIn(await decode(file))).toEqual(UPRIGHT[1]);

  const clear = await allocate('u8', [4, 4, 4]);
  expect((await sharp(await encode(clear, { format })).metadata()).hasAlpha).toBe(formatKeepsAlpha(format));
});

describe.each(['png', 'tiff'])('%s is lossless', (format) => {
  test.each(['u8', 'u16'].flatMap((type) => [1, 2, 3, 4].map((channels) => [type, channels])))(
    'for %s x %i',
    async (type, channels) => {
      const planar = await allocate(type, [7, 5, channels], { layout: 'planar' });
      const view = paint(planar, (x, y, c) => 4660 * x + 977 * y + 12345 * c + 1)
        .flip('x')
        .crop(1, 1, 5, 3)
        .transpose();
      const back = await decode(encode(view, { format }));
      const read = channels === 2 ? { ...back, data: back.data, shape: [3, 5, 2], stride: [4, 12, 3] } : back;
      expect([back.type, valuesOf(read)]).toEqual([type, valuesOf(view)]);
    },
  );
});

test('16 bits are scaled for a format of 8, and two dimensions are grey', async () => {
  const deep = paint(await allocate('u16', [8, 8]), () => 100 * 257);
  expect(valuesOf(await decode(encode(deep, { format: 'jpeg' })))).toEqual(Array(64).fill(100));
});

test('quality changes the size of a lossy file', async () => {
  const photo = await decode(path.join(ROOT, 'examples/photos/coffee.png'));
  const [low, high] = await Promise.all([20, 95].map((quality) => encode(photo, { format: 'JPG', quality })));
  expect(3 * low.length).toBeLessThan(high.length);
});

test.each(['jpeg', 'png', 'webp', 'avif'])('%s keeps EXIF when asked, with the orientation reset', async (format) => {
  const tags = { IFD0: { Copyright: 'The photographer' }, IFD3: { GPSMapDatum: 'Somewhere' } };
  const image = await open(
    await patches().withExif(tags).withMetadata({ orientation: 6 }).jpeg({ quality: 95 }).toBuffer(),
  );
  const file = await encode(await image.decode(), { format, quality: 95, exif: image.exif });
  const { exif, orientation = 1, width } = await sharp(file).metadata();
  expect([exif.includes('The photographer'), exif.includes('Somewhere'), orientation, width]).toEqual([
    true,
    true,
    1,
    64,
  ]);
  expect(patchesIn(await decode(file), 5)).toEqual(UPRIGHT[6]);
});

test('kept EXIF loses its preview of the picture before the edit', async () => {
  const preview = await patches().resize(8).jpeg().toBuffer();
  const entry = (tag, value) => [tag >> 8, tag & 255, 0, 4, 0, 0, 0, 1, 0, 0, value >> 8, value & 255];
  const [header, noTags] = [
    [77, 77, 0, 42, 0, 0, 0, 8],
    [0, 0, 0, 0, 0, 14],
  ];
  const previewTags = [0, 2, ...entry(0x201, 44), ...entry(0x202, preview.length), 0, 0, 0, 0];
  const exif = Buffer.of(...header, ...noTags, ...previewTags, ...preview);
  for (const format of ['jpeg', 'png', 'webp']) {
    const kept = (await sharp(await encode(await samplePixels(), { format, exif })).metadata()).exif;
    expect(kept.includes(preview)).toBe(false);
  }
});

test('what cannot be encoded is refused', async () => {
  const pixels = await samplePixels();
  await expectError(() => encode(pixels, { format: 'bmp' }), 'argument', /one of jpeg, .*"bmp"/);
  await expectError(() => encode(pixels, { format: 'png', quality: 0.8 }), 'argument', /1 to 100/);
  await expectError(() => encode(pixels, { format: 'png', exif: Buffer.from('no') }), 'format', /EXIF/);
  await expectError(() => encode(pixels.crop(0, 0, 0, 1), { format: 'png' }), 'argument', /at least one pixel/);
  await expectError(async () => encode(await allocate('f32', [1, 1]), { format: 'png' }), 'argument', /f32\[1, 1\]/);
  await expectError(() => formatOfPath('photos.png/out'), 'argument', /suffix of photos.png\/out/);
  expect(['a.JPG', 'b.c.Tif', 'd.webp'].map(formatOfPath)).toEqual(['jpeg', 'tiff', 'webp']);
});

test('a file is replaced through its link, keeps its permissions, and can be its own source', async () => {
  await patches().png().toFile(scratch('real.png'));
  fs.chmodSync(scratch('real.png'), 0o640);
  fs.symlinkSync('real.png', scratch('link.png'));
  const image = await open(scratch('link.png'));
  await writeImage(scratch('link.png'), (await image.decode()).flip());
  expect(patchesIn(await decode(scratch('real.png')))).toEqual(UPRIGHT[4]);
  expect(patchesIn(await image.decode())).toEqual(UPRIGHT[1]);
  expect([fs.statSync(scratch('real.png')).mode & 0o777, fs.readdirSync(scratch())]).toEqual([
    0o640,
    ['link.png', 'real.png'],
  ]);
});

test('a write that fails leaves the old file, and nothing else', async () => {
  const target = scratch('old.webp');
  fs.writeFileSync(target, 'the old picture');
  const tooWide = await allocate('u8', [20_000, 1, 3]);
  await expectError(() => writeImage(target, tooWide), 'unsupported', /20000 x 1 pixels as webp.*too large/);
  await expectError(() => writeImage(scratch('no/out.png'), tooWide), 'io', /cannot write .*no\/out\.png/);
  await expectError(() => writeImage(scratch(), tooWide, { format: 'png' }), 'io', /not a plain file/);

  // A stand-in for a disk that fills up half way.
  const printed = await runModule(`
    import fs from 'node:fs/promises';
    const { writeFile } = fs;
    fs.writeFile = async (file, bytes, options) => {
      await writeFile(file, bytes.subarray(0, bytes.length / 2), options);
      throw new Error('ENOSPC');
    };
    (await import('node:module')).syncBuiltinESMExports();
    const { open, writeImage } = await import('./dist/image/codecs/index.js');
    const pixels = await (await open('examples/photos/coffee.png')).decode();
    await writeImage(${JSON.stringify(target)}, pixels).catch((error) => console.log(error.code, error.message));`);
  expect(printed).toMatch(/^io cannot write .*ENOSPC/);
  expect([fs.readFileSync(target, 'utf8'), fs.readdirSync(scratch())]).toEqual(['the old picture', ['old.webp']]);
});

test('without sharp, the error says what to install', async () => {
  fs.cpSync(path.join(ROOT, 'dist'), scratch('dist'), { recursive: true });
  fs.copyFileSync(path.join(ROOT, 'package.json'), scratch('package.json'));
  const printed = await runModule(`
    const { open } = await import(${JSON.stringify(scratch('dist/image/codecs/index.js'))});
    await open('examples/photos/coffee.png').catch((error) => console.log(error.code, error.message));`);
  expect(printed).toMatch(/^unsupported .*npm install sharp/);
});
