// The same files give the same pixels, or the same refusal, in Node, Chromium and Firefox.

import { image } from 'ambrotype/image';
import { ENGINES, openPage } from '../browser/engines.js';
import { P3_AS_SRGB, P3_COLOUR, drawn } from './files.js';
import { faultsIn, outcomeOf, readingCases } from './reading-cases.js';
import { filled, pngOf, svgOf } from './structures.js';

const cases = await readingCases();

test('Node reads every case', async () => {
  expect(await faultsIn(cases, (file, options) => outcomeOf(image, file, options))).toEqual({});
});

describe.each(ENGINES)('%s', (engine) => {
  let page, close;
  beforeAll(async () => {
    ({ page, close } = await openPage(engine));
    await page.evaluate(`import('/dist/image/index.js').then(({ image }) => {
      Object.assign(globalThis, { image, outcomeOf: ${outcomeOf} });
    })`);
  });
  afterAll(() => close());

  test('reads every case', async () => {
    const inPage = async (base64, options) =>
      JSON.stringify(await globalThis.outcomeOf(globalThis.image, new Blob([Uint8Array.fromBase64(base64)]), options));
    const read = async (file, options = {}) =>
      JSON.parse(await page.evaluate(inPage, file.toString('base64'), options));
    const faults = Object.entries(await faultsIn(cases, read));
    const isExcused = (fault) => engine === 'firefox' && /is an AVIF of tiles, which this platform cannot/.test(fault);
    expect(faults.filter(([, fault]) => !isExcused(fault))).toEqual([]);
  });

  test('draws an SVG at the size that resize asks for', async () => {
    const svg = svgOf('<rect width="1" height="1" fill="red"/>', 'viewBox="0 0 2 1"').toString();
    const [proportional, stretched] = await page.evaluate(async (text) => {
      const chain = globalThis.image(new Blob([text])).rotate(90);
      const results = [await chain.resize(6).toImageData(), await chain.resize(40, 12, { fit: 'fill' }).toImageData()];
      return results.map(({ data, width }) => [...data.filter((_, at) => at % (4 * width) === 3)]);
    }, svg);
    expect(proportional).toEqual([...Array(6).fill(255), ...Array(6).fill(0)]);
    expect([stretched.length, stretched[0], stretched[11]]).toEqual([12, 255, 0]);
  });

  test('keeps the colour of faint pixels', async () => {
    const everyAlpha = () => drawn(256, 255, (x, y) => [x, 255 - x, 50, y + 1]);
    const read = await page.evaluate(
      async (base64) => {
        const { data } = await globalThis.image(Uint8Array.fromBase64(base64)).toPixels();
        return data.toBase64();
      },
      (await everyAlpha().png().toBuffer()).toString('base64'),
    );
    expect(Buffer.from(read, 'base64').equals(await everyAlpha().raw().toBuffer())).toBe(true);
  });

  test.each(['jpeg', 'png', 'webp', 'avif'])('finds the EXIF and the density of a %s', async (format) => {
    const labelled = filled([1, 2, 3])
      .withMetadata({ density: 150 })
      .withExifMerge({ IFD0: { Artist: 'Anna Atkins' } });
    const found = await page.evaluate(
      async (base64) => {
        const { open } = await import('/dist/codecs/index.js');
        const { exif, resolution } = await open(Uint8Array.fromBase64(base64));
        return [new TextDecoder().decode(exif), ...resolution];
      },
      (await labelled.toFormat(format).toBuffer()).toString('base64'),
    );
    expect(found).toEqual([expect.stringContaining('Anna Atkins'), 150, 150]);
  });

  test('converts an ImageData that says it is Display P3', async () => {
    const converted = await page.evaluate(async (colour) => {
      const source = new ImageData(Uint8ClampedArray.of(...colour, 255), 1, 1, { colorSpace: 'display-p3' });
      // Firefox has no such property.
      if (!source.colorSpace) source.colorSpace = 'display-p3';
      return [...(await globalThis.image(source).toImageData()).data];
    }, P3_COLOUR);
    expect(converted).toEqual([...P3_AS_SRGB, 255]);
  });

  test('stops reading tiles at an abort', async () => {
    const outcome = await page.evaluate(async () => {
      const controller = new AbortController();
      const { prototype } = OffscreenCanvasRenderingContext2D;
      const { drawImage } = prototype;
      let tiles = 0;
      prototype.drawImage = function (...args) {
        tiles++;
        controller.abort();
        drawImage.apply(this, args);
      };
      const bitmap = await createImageBitmap(new ImageData(2000, 2000));
      const { name } = await globalThis
        .image(bitmap)
        .toPixels({ signal: controller.signal })
        .catch((error) => error);
      await new Promise((resolve) => setTimeout(resolve, 100));
      prototype.drawImage = drawImage;
      return { name, tiles };
    });
    expect(outcome).toEqual({ name: 'AbortError', tiles: 1 });
  });
});

test('Firefox is refused when it scrambles its canvases against fingerprinting', async () => {
  const { page, close } = await openPage('firefox', { 'privacy.resistFingerprinting': true });
  const attempts = async (base64) => {
    const { image } = await import('/dist/image/index.js');
    const results = [image(Uint8Array.fromBase64(base64)).toPixels(), image(new ImageData(9, 9)).toBlob()];
    return Promise.all(results.map((result) => result.catch(({ code, message }) => `${code}: ${message}`)));
  };
  const refusals = await page.evaluate(attempts, pngOf(P3_COLOUR).toString('base64')).finally(close);
  expect(refusals).toEqual(Array(2).fill(expect.stringMatching(/^unsupported: .*scrambles/)));
});
