// `metadata()`, encoder options, streams and `failOn` in Chromium and in Firefox.

import { image } from 'ambrotype/image';
import sharp from 'sharp';
import { ENGINES, openPage } from '../browser/engines.js';
import { DESCRIBED, withIptc } from './described.js';
import { truncated } from './files.js';
import { svgOf } from './structures.js';

/** Calls `use(image, bytes, options)` in the page. Gives its result, or its error as text. */
function inPage(page, use, source, options = {}) {
  return page.evaluate(`import('/dist/image/index.js')
    .then(({ image }) => (${use})(image, Uint8Array.fromBase64('${source.toString('base64')}'), ${JSON.stringify(options)}))
    .catch(({ code, message }) => code + ' ' + message)`);
}

async function described(image, bytes) {
  const facts = Object.entries(await image(new Blob([bytes])).metadata());
  return Object.fromEntries(facts.map(([name, value]) => [name, ArrayBuffer.isView(value) ? value.join() : value]));
}

describe.each(ENGINES)('%s', (engine) => {
  let page, close;
  beforeAll(async () => ({ page, close } = await openPage(engine)));
  afterAll(() => close());
  const write = async (image, bytes, options) => (await image(bytes).toBuffer(options)).toBase64();
  const written = async (source, options) => Buffer.from(await inPage(page, write, source, options), 'base64');

  test('describes every file as Node does', async () => {
    for (const file of [...Object.values(DESCRIBED), Buffer.from(svgOf(''))]) {
      expect(await inPage(page, described, file)).toEqual(await described(image, file));
    }
  });

  test('keeps XMP and IPTC', async () => {
    const source = withIptc(DESCRIBED['a turned and labelled jpeg']);
    const jpeg = await sharp(await written(source, { format: 'same', keepMetadata: true })).metadata();
    expect([jpeg.format, jpeg.iptc.includes('coffee'), jpeg.xmp.includes('© XMP')]).toEqual(['jpeg', true, true]);
    const { xmpAsString } = await sharp(await written(source, { format: 'webp', keepMetadata: true })).metadata();
    expect(xmpAsString).toMatch(/© XMP.*Zoë/);
  });

  test('honours the options that it can, and refuses the others by name', async () => {
    const source = DESCRIBED['a PNG'];
    const exact = await sharp(source).raw().toBuffer();
    for (const options of [
      { format: 'webp', lossless: true, quality: 10 },
      { palette: false, progressive: false },
      { quality: 10 },
    ]) {
      expect(
        (
          await sharp(await written(source, options))
            .removeAlpha()
            .raw()
            .toBuffer()
        ).equals(exact),
      ).toBe(true);
    }
    expect((await written(source, { format: 'webp', lossless: false, quality: 100 })).includes('VP8L')).toBe(false);
    for (const [format, name, value] of [
      ['jpeg', 'mozjpeg', true],
      ['png', 'palette', true],
      ['webp', 'effort', 6],
      ['jpeg', 'optimiseCoding', false],
    ]) {
      expect(await inPage(page, write, source, { format, [name]: value })).toBe(
        `unsupported a browser cannot honour the option '${name}' as ${value}`,
      );
    }
  });

  test('reads a stream, and a truncated JPEG if told to', async () => {
    const widthOf = async (image, bytes, options) =>
      (await image(new Blob([bytes]).stream(), options).toPixels()).width;
    const cut = await truncated('jpeg');
    expect(await inPage(page, widthOf, DESCRIBED['a PNG'])).toBe(96);
    expect(await inPage(page, widthOf, cut, { limitBytes: 99 })).toMatch(/^limit .*99 bytes/);
    expect(await inPage(page, widthOf, cut, { failOn: 'truncated' })).toMatch(/^format .*truncated/);
    expect(await inPage(page, widthOf, cut, { failOn: 'none' })).toBe(150);
    expect(await inPage(page, widthOf, cut, { failOn: 'warning' })).toMatch(/^unsupported .*'failOn'/);
  });
});
