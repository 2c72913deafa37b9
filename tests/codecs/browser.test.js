import sharp from 'sharp';
import { withPage } from '../browser/chromium.js';
import * as files from './files.js';

const { COLOURS, UPRIGHT, drawn, patches, patchesIn } = files;

const everyAlpha = () => drawn(256, 255, (x, y) => [x, 255 - x, 50, y + 1]);

async function prepare() {
  const codecs = await import('/dist/codecs/index.js');
  const describeError = ({ name, code, message }) => `${name} ${code}: ${message}`;
  const read = async (source, options) => {
    const { data, shape } = await (await codecs.open(source, options)).decode();
    return { data: data.toBase64(), shape };
  };
  Object.assign(globalThis, { codecs, describeError, read });
}

async function readEveryKind(base64) {
  const { codecs, read } = globalThis;
  const blob = new Blob([Uint8Array.fromBase64(base64)]);
  const bitmap = await createImageBitmap(blob);
  const canvas = Object.assign(document.querySelector('canvas'), { width: bitmap.width, height: bitmap.height });
  const offscreen = new OffscreenCanvas(bitmap.width, bitmap.height);
  for (const each of [canvas, offscreen]) each.getContext('2d').drawImage(bitmap, 0, 0);
  const frame = new VideoFrame(bitmap, { timestamp: 0 });
  const loading = Object.assign(new Image(), { src: URL.createObjectURL(blob) });
  const sources = [loading, new File([blob], 'a.png'), bitmap, bitmap, canvas, offscreen, frame];
  const results = await Promise.all(sources.filter(codecs.isEncoded).map((source) => read(source)));
  frame.close();
  return results;
}

const unpack = (result) => (result.data ? { ...result, data: Buffer.from(result.data, 'base64') } : result);

/** The pixels, or the error as text. */
async function decode(page, file, options) {
  const inPage = ([base64, given]) =>
    globalThis.read(new Blob([Uint8Array.fromBase64(base64)]), given).catch(globalThis.describeError);
  return unpack(await page.evaluate(inPage, [(await file).toString('base64'), options]));
}

/** The new file, or the error as text. */
async function convert(page, file, options) {
  const inPage = async ([base64, given]) => {
    const { codecs, describeError } = globalThis;
    const pixels = await (await codecs.open(Uint8Array.fromBase64(base64))).decode();
    return codecs.encode(pixels, given).then((bytes) => ({ data: bytes.toBase64() }), describeError);
  };
  const result = unpack(await page.evaluate(inPage, [(await file).toString('base64'), options]));
  return result.data ?? result;
}

const inChromium = (use) => () =>
  withPage({}, async (page) => {
    await page.evaluate(prepare);
    await use(page);
  });

test(
  'Chromium reads every kind of source, orientation and colour',
  inChromium(async (page) => {
    const kinds = await page.evaluate(readEveryKind, (await patches().png().toBuffer()).toString('base64'));
    expect(kinds.map((result) => patchesIn(unpack(result), 0))).toEqual(Array(7).fill(UPRIGHT[1]));

    for (const [tag, rows] of Object.entries(UPRIGHT)) {
      const file = patches()
        .withMetadata({ orientation: Number(tag) })
        .jpeg({ quality: 95 })
        .toBuffer();
      expect(patchesIn(await decode(page, file))).toEqual(rows);
    }
    for (const file of [patches().png({ palette: true }), patches().toColourspace('rgb16').png(), patches().gif()]) {
      expect(patchesIn(await decode(page, file.toBuffer()), 1)).toEqual(UPRIGHT[1]);
    }
    const grey = drawn(1, 1, () => [77])
      .toColourspace('b-w')
      .png()
      .toBuffer();
    expect([...(await decode(page, grey)).data]).toEqual([77, 77, 77, 255]);
    const { data } = await decode(page, files.taggedPng('p3', 8, files.P3_COLOUR));
    files.P3_AS_SRGB.forEach((value, c) => expect(Math.abs(data[c] - value)).toBeLessThan(2));
  }),
);

test(
  'Chromium refuses bad files, and animations until a frame is picked',
  inChromium(async (page) => {
    for (const format of ['JPEG', 'PNG', 'WebP', 'GIF', 'AVIF']) {
      expect(await decode(page, files.truncated(format.toLowerCase()))).toMatch(
        `format: the image is a truncated or damaged ${format}`,
      );
    }
    expect(await decode(page, Buffer.from('just some words'))).toMatch(/^AmbrotypeError format: .*not an image/);
    expect(await decode(page, files.heic())).toMatch(/format: .*HEIC format/);
    expect(await decode(page, patches().tiff().toBuffer())).toMatch(/format: .*TIFF format/);
    expect(await decode(page, files.hugePng())).toMatch(/limit: .*50000 x 50000/);
    expect(await decode(page, patches().jpeg().toBuffer(), { limitPixels: 100 })).toMatch(/limit: .*96 x 64/);
    expect(await page.evaluate(() => globalThis.read('in.jpg').catch(globalThis.describeError))).toMatch(/no paths/);

    for (const file of [files.animation('gif'), files.animation('webp'), files.animatedPng()]) {
      expect(await decode(page, file)).toMatch(/format: .*animated/);
      expect(await decode(page, file, { frame: 3 })).toMatch(/argument: there is no frame 3/);
      for (const frame of [0, 1]) {
        expect([...(await decode(page, file, { frame })).data.subarray(0, 3)]).toEqual(COLOURS[frame]);
      }
    }
  }),
);

test(
  'Chromium writes what it can, and does not pass off a PNG as the rest',
  inChromium(async (page) => {
    for (const format of ['png', 'jpeg', 'webp']) {
      const file = sharp(await convert(page, patches().png().toBuffer(), { format, quality: 95 }));
      const { data, info } = await file.raw().toBuffer({ resolveWithObject: true });
      expect((await file.metadata()).format).toBe(format);
      expect(patchesIn({ data, shape: [info.width, info.height, info.channels] })).toEqual(UPRIGHT[1]);
    }
    const faint = sharp(await convert(page, everyAlpha().png().toBuffer(), { format: 'png' }));
    const [written, given] = [await faint.raw().toBuffer(), await everyAlpha().raw().toBuffer()];
    // A canvas rounds colour times alpha, so that is what must survive.
    const opacity = (at) => (at % 4 === 3 ? 1 : given[at | 3] / 255);
    expect(given.findIndex((value, at) => !((written[at] - value) ** 2 * opacity(at) ** 2 <= 1))).toBe(-1);
    expect(await convert(page, patches().png().toBuffer(), { format: 'tiff' })).toMatch(
      /unsupported: .*cannot write tiff/,
    );
  }),
);
