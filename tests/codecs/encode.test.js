import * as fs from 'node:fs';
import path from 'node:path';
import { allocate } from 'ambrotype';
import { image } from 'ambrotype/image';
import sharp from 'sharp';
import { formatKeepsAlpha, formatOfPath } from '../../dist/codecs/index.js';
import { PHOTO, noise, paint as raster } from '../image/helpers.js';
import { ROOT, expectError, paint, runModule, valuesOf } from '../wrapper/helpers.js';
import { UPRIGHT, patches, patchesIn, scratchFolder } from './files.js';

const FORMATS = ['jpeg', 'png', 'webp', 'avif', 'tiff', 'gif'];
const scratch = scratchFolder();
const decode = async (source) => image(await source).toPixels();
const encode = (pixels, options) => image(pixels).toBuffer(options);
const writeImage = (file, pixels, options) => image(pixels).toFile(file, options);
const samplePixels = () => decode(patches().png().toBuffer());

test.each(FORMATS)('%s is written, with no metadata', async (format) => {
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
  const photo = await decode(PHOTO);
  const [low, high] = await Promise.all([20, 95].map((quality) => encode(photo, { format: 'JPG', quality })));
  expect(3 * low.length).toBeLessThan(high.length);
});

test('from quality 90 a JPEG keeps the full resolution of colour, unless it is told otherwise', async () => {
  const pixels = await samplePixels();
  const sampling = async (options) =>
    (await sharp(await encode(pixels, { format: 'jpeg', ...options })).metadata()).chromaSubsampling;
  const qualities = [undefined, 89, 90, 100].map((quality) => ({ quality }));
  expect(await Promise.all(qualities.map(sampling))).toEqual(['4:2:0', '4:2:0', '4:4:4', '4:4:4']);
  expect(await sampling({ quality: 95, chromaSubsampling: '4:2:0' })).toBe('4:2:0');
});

test('a quality counts for a PNG only if it is to have a palette', async () => {
  const photo = image('examples/photos/coffee.png').resize(60);
  expect(await photo.toBuffer({ quality: 20 })).toEqual(await photo.toBuffer());
  const reduced = await photo.toBuffer({ quality: 20, palette: true });
  expect(reduced).toEqual(await photo.toBuffer({ png: { quality: 20 } }));
  expect(reduced.length).toBeLessThan((await photo.toBuffer({ palette: true })).length);
});

describe('nothing of what is transparent is written', () => {
  /** The left half shows, and is the same for every seed. The right half has this alpha. */
  const halfHidden = (seed, alpha, type = 'u8', channels = 4) => {
    const [shown, hidden] = [noise(32, 16, channels, 1), noise(32, 16, channels, seed)];
    const white = { u8: 255, u16: 65535, f32: 1 }[type];
    const at = (x, y, c) => {
      if (c === channels - 1) return x < 16 ? white : alpha;
      return ((x < 16 ? shown : hidden).data[(32 * y + x) * channels + c] * white) / 255;
    };
    return raster(32, 16, channels, at, type);
  };
  const stencil = halfHidden(1, 0);
  const CUTS = {
    'a source': (seed) => image(halfHidden(seed, 0)),
    'a grey source of 16 bits': (seed) => image(halfHidden(seed, 0, 'u16', 2)),
    'alpha that rounds to 0': (seed) => image(halfHidden(seed, 1e-6, 'f32')),
    'an operator': (seed) => image(halfHidden(seed, 255)).composite([{ input: stencil, blend: 'dest-in' }]),
    ensureAlpha: (seed) => image(noise(32, 16, 3, seed)).ensureAlpha(0),
    negate: (seed) =>
      image(noise(32, 16, 3, seed))
        .ensureAlpha()
        .negate({ alpha: true }),
  };
  const expectSameFiles = async (cut, format) => {
    const [one, other] = await Promise.all([2, 3].map((seed) => cut(seed).toBuffer({ format })));
    expect([format, one.equals(other)]).toEqual([format, true]);
  };

  test.each(Object.keys(CUTS))('after %s', async (name) => {
    for (const format of FORMATS) await expectSameFiles(CUTS[name], format);
    const { data } = await decode(CUTS[name](2).toBuffer());
    expect([...data.subarray(-4)]).toEqual([0, 0, 0, 0]);
  });

  test('when the format has less alpha than the picture', async () => {
    await expectSameFiles((seed) => image(halfHidden(seed, 127)), 'gif');
    await expectSameFiles((seed) => image(halfHidden(seed, 100, 'u16')), 'webp');
  });

  test('but the faintest pixel keeps its colour', async () => {
    for (const type of ['u8', 'u16']) {
      const faint = halfHidden(2, 1, type);
      expect([...(await decode(encode(faint))).data]).toEqual([...faint.data]);
    }
  });
});

test('an abort does not wait for the encoder, and leaves the old file', async () => {
  const target = scratch('old.webp');
  fs.writeFileSync(target, 'the old picture');
  // Stand-ins for an encoder that takes for ever, and for an abort that comes as the last byte is written.
  const printed = await runModule(`
    import fs from 'node:fs/promises';
    import sharp from 'sharp';
    let controller;
    const { writeFile } = fs;
    fs.writeFile = (...args) => writeFile(...args).then(() => controller.abort());
    (await import('node:module')).syncBuiltinESMExports();
    const { image } = await import('ambrotype/image');
    const attempt = () => {
      controller = new AbortController();
      return image({ data: Uint8Array.of(1), width: 1, height: 1 })
        .toFile(${JSON.stringify(target)}, { signal: controller.signal })
        .catch((error) => console.log(error.name));
    };
    await attempt();
    sharp.prototype.toBuffer = () => new Promise(() => setImmediate(() => controller.abort()));
    await attempt();`);
  expect(printed.trim().split('\n')).toEqual(['AbortError', 'AbortError']);
  expect([fs.readFileSync(target, 'utf8'), fs.readdirSync(scratch())]).toEqual(['the old picture', ['old.webp']]);
});

test('links to a file that is yet to be written are followed, and a ring of links is refused', async () => {
  fs.mkdirSync(scratch('deep/inside'), { recursive: true });
  fs.symlinkSync('deep/inside', scratch('short'));
  fs.symlinkSync('../target.png', scratch('deep/inside/second.png'));
  fs.symlinkSync(scratch('short/second.png'), scratch('first.png'));
  fs.symlinkSync('ring.png', scratch('ring.png'));
  fs.symlinkSync('nowhere/a.png', scratch('astray.png'));
  const chain = image(await samplePixels());
  await chain.toFile(scratch('first.png'));
  expect(patchesIn(await decode(scratch('deep/target.png')))).toEqual(UPRIGHT[1]);
  await expectError(() => chain.toFile(scratch('ring.png')), 'io', /ELOOP/);
  await expectError(() => chain.toFile(scratch('astray.png')), 'io', /ENOENT/);
  for (const name of ['first.png', 'short/second.png', 'ring.png', 'astray.png']) {
    expect(fs.lstatSync(scratch(name)).isSymbolicLink()).toBe(true);
  }
});

test('what cannot be encoded is refused', async () => {
  const pixels = await samplePixels();
  await expectError(() => encode(pixels, { format: 'bmp' }), 'argument', /one of jpeg, .*"bmp"/);
  await expectError(() => encode(pixels, { format: 'png', quality: 0.8 }), 'argument', /1 to 100/);
  await expectError(() => encode(pixels.crop(0, 0, 0, 1), { format: 'png' }), 'argument', /needs a pixel/);
  await expectError(() => writeImage(7, pixels, { format: 'png' }), 'argument', /the path must be/);
  await expectError(() => formatOfPath('photos.png/out'), 'argument', /suffix of photos.png\/out/);
  expect(['a.JPG', 'b.c.Tif', 'd.webp'].map(formatOfPath)).toEqual(['jpeg', 'tiff', 'webp']);
});

test('a file is replaced through its link, keeps its permissions, and can be its own source', async () => {
  await patches().png().toFile(scratch('real.png'));
  fs.chmodSync(scratch('real.png'), 0o640);
  fs.symlinkSync('real.png', scratch('link.png'));
  await image(scratch('link.png')).flip().toFile(scratch('link.png'));
  expect(patchesIn(await decode(scratch('real.png')))).toEqual(UPRIGHT[4]);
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
    const { image } = await import('ambrotype/image');
    await image('examples/photos/coffee.png').toFile(${JSON.stringify(target)}).catch((error) => console.log(error.code, error.message));`);
  expect(printed).toMatch(/^io cannot write .*ENOSPC/);
  expect([fs.readFileSync(target, 'utf8'), fs.readdirSync(scratch())]).toEqual(['the old picture', ['old.webp']]);
});

test('without sharp, the error says what to install', async () => {
  fs.cpSync(path.join(ROOT, 'dist'), scratch('dist'), { recursive: true });
  fs.copyFileSync(path.join(ROOT, 'package.json'), scratch('package.json'));
  const printed = await runModule(`
    const { open } = await import(${JSON.stringify(scratch('dist/codecs/index.js'))});
    await open('examples/photos/coffee.png').catch((error) => console.log(error.code, error.message));`);
  expect(printed).toMatch(/^unsupported .*npm install sharp.*ambrotype\/wasm-codec/);
});
