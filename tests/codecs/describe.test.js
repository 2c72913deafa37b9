// `metadata()`, against sharp's.

import { writeFileSync } from 'node:fs';
import { image } from 'ambrotype/image';
import fc from 'fast-check';
import sharp from 'sharp';
import { expectError } from '../wrapper/helpers.js';
import { DESCRIBED, RIGHTS } from './described.js';
import { animatedPng, chunk, heic, hugePng, patches, scratchFolder, truncated } from './files.js';
import { concat, longs, short, svgOf, tiffOf, tiffPage, withSegment } from './structures.js';

const scratch = scratchFolder();
const AS_SHARP = [
  'mediaType',
  'size',
  'autoOrient',
  'space',
  'channels',
  'hasAlpha',
  'depth',
  'isPalette',
  'isProgressive',
  'chromaSubsampling',
  'hasProfile',
  'icc',
  'iptc',
  'xmp',
  'xmpAsString',
];
const pick = (object, names) => Object.fromEntries(names.map((name) => [name, object[name]]));
const fromTiffHeader = (exif) => exif?.subarray(exif.toString('latin1').search(/II\*\0|MM\0\*/));

test.each(Object.keys(DESCRIBED))('%s is described as sharp describes it', async (name) => {
  const [ours, theirs] = [await image(DESCRIBED[name]).metadata(), await sharp(DESCRIBED[name]).metadata()];
  const isAnimated = theirs.delay?.length > 1;
  expect({ ...ours, exif: fromTiffHeader(ours.exif) }).toEqual({
    ...pick(theirs, AS_SHARP),
    ...theirs.autoOrient,
    ...(isAnimated && pick(theirs, ['delay', 'loop'])),
    format: theirs.format === 'heif' ? 'avif' : theirs.format,
    pages: theirs.pages ?? 1,
    bitsPerSample: theirs.bitsPerSample ?? (theirs.depth === 'ushort' ? 16 : 8),
    orientation: theirs.orientation > 1 ? theirs.orientation : undefined,
    // For a file that states none, sharp makes one up. It reads none from a WebP or an AVIF.
    density: /labelled|camera/.test(name) ? 300 : undefined,
    exif: fromTiffHeader(theirs.exif),
  });
  const { width, height } = await image(DESCRIBED[name], { frame: 0 }).toPixels();
  expect(ours).toMatchObject({ width, height });
});

test('no pixel is decoded, so neither a huge picture nor damaged pixels matter, and steps are left out', async () => {
  expect(await image(hugePng()).resize(10).metadata()).toMatchObject({ format: 'png', width: 50_000, height: 50_000 });
  for (const format of ['jpeg', 'png', 'webp', 'gif', 'avif']) {
    expect(await image(await truncated(format)).metadata()).toMatchObject({ format, width: 150, height: 100 });
  }
});

test.each([0, 4])(
  'a path, a Blob and bytes agree on a long JPEG with %i long segments before its pixels',
  async (segments) => {
    let file = concat(DESCRIBED['a turned and labelled jpeg'], Buffer.alloc(400_000));
    for (let count = 0; count < segments; count++) file = withSegment(file, 0xe5, Buffer.alloc(60_000));
    writeFileSync(scratch('long.jpg'), file);
    const expected = { ...(await image(DESCRIBED['a turned and labelled jpeg']).metadata()), size: file.length };
    for (const source of [scratch('long.jpg'), new Blob([file]), file])
      expect(await image(source).metadata()).toEqual(expected);
  },
);

test('what follows the pixels of a long PNG or WebP is not missed', async () => {
  const noise = () =>
    sharp({ create: { width: 400, height: 300, channels: 3, noise: { type: 'gaussian', mean: 128, sigma: 60 } } });
  const png = await noise().png().toBuffer();
  const closedWith = (xmp) =>
    concat(png.subarray(0, -12), chunk('iTXt', concat('XML:com.adobe.xmp\0\0\0\0\0', xmp)), chunk('IEND'));
  const padded = RIGHTS.replace('©', '') + ' '.repeat(200_000);
  const files = [
    [png, undefined],
    [closedWith('<x/>'), '<x/>'],
    [closedWith(padded), padded],
    [await noise().webp({ lossless: true, effort: 0 }).toBuffer(), undefined],
    [await noise().withXmp(RIGHTS).webp({ lossless: true, effort: 0 }).toBuffer(), RIGHTS],
  ];
  for (const [file, xmp] of files) {
    writeFileSync(scratch('long'), file);
    const { width, size, xmpAsString } = await image(scratch('long')).metadata();
    expect([width, size, xmpAsString]).toEqual([400, file.length, xmp]);
  }
});

test('an animated PNG and an animated AVIF tell their frames', async () => {
  expect(await image(animatedPng()).metadata()).toMatchObject({ pages: 2, delay: [100, 100], loop: 0 });
  const box = (type, ...parts) => concat(longs(8 + concat(...parts).length), type, ...parts);
  const withTrack = (...runs) => {
    const times = box('minf', box('stbl', box('stts', longs(0, runs.length / 2, ...runs))));
    const file = concat(
      DESCRIBED['an AVIF'],
      box('moov', box('trak', box('mdia', box('mdhd', longs(0, 0, 0, 50, 0)), times))),
    );
    file.write('avis', 8);
    return image(file).metadata();
  };
  expect(await withTrack(2, 1, 1, 25)).toMatchObject({ pages: 3, delay: [20, 20, 500] });
  await expectError(() => withTrack(4e9, 1), 'format', /damaged AVIF/);
});

test("frame picks a TIFF's page, and a spare channel is no alpha", async () => {
  const file = tiffOf(tiffPage([1, 2, 3, 4], { 338: short(0) }), tiffPage([5], {}, { side: 3, bits: 32 }));
  expect(await image(file).metadata()).toMatchObject({ pages: 2, width: 8, channels: 3, hasAlpha: false });
  expect(await image(file, { frame: 1 }).metadata()).toMatchObject({ pages: 2, width: 3, channels: 1, depth: 'float' });
  await expectError(() => image(file, { frame: 2 }).metadata(), 'argument', /no frame 2/);
});

test('an SVG and pixels are described too', async () => {
  const svg = Buffer.from(svgOf('', 'width="1in" height="30"'));
  const { width, height, channels, mediaType } = await sharp(svg).metadata();
  expect(await image(svg).metadata()).toMatchObject({
    format: 'svg',
    width,
    height,
    channels,
    mediaType,
    size: svg.length,
  });
  const pixels = image({ data: new Uint16Array(12), width: 3, height: 2 }).resize(9);
  expect(await pixels.metadata()).toMatchObject({
    format: 'raw',
    width: 3,
    height: 2,
    channels: 2,
    hasAlpha: true,
    space: 'grey16',
  });
});

test('what is no readable image gets an error that names the cause', async () => {
  const jpeg = await patches().jpeg().toBuffer();
  await expectError(() => image(Buffer.alloc(0)).metadata(), 'format', /is empty/);
  await expectError(() => image(Buffer.from('words')).metadata(), 'format', /not an image/);
  await expectError(() => image(jpeg.subarray(0, 30)).metadata(), 'format', /truncated or damaged JPEG/);
  await expectError(async () => image(await heic()).metadata(), 'format', /HEIC/);
  await expectError(() => image(scratch('none.jpg')).metadata(), 'io', /ENOENT/);
  await expect(image(jpeg).metadata({ signal: AbortSignal.abort() })).rejects.toMatchObject({ name: 'AbortError' });
});

test('a damaged file is described, or is refused as such', () => {
  const changes = fc.array(fc.tuple(fc.nat(600), fc.nat(255)), { minLength: 1, maxLength: 6 });
  const property = fc.asyncProperty(fc.constantFrom(...Object.values(DESCRIBED)), changes, async (whole, list) => {
    const file = Buffer.from(whole);
    for (const [at, byte] of list) file[at % file.length] = byte;
    const outcome = await image(file)
      .metadata()
      .then(
        ({ width, height, pages }) => Number.isInteger(width * height * pages) && width * height * pages > 0,
        ({ code }) => code,
      );
    expect([true, 'format']).toContain(outcome);
  });
  return fc.assert(property, { seed: 17, numRuns: 1500 });
});
