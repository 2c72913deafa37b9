// Animations and wide colour in Chromium and Firefox, judged by sharp.

import { ENGINES, openPage } from '../browser/engines.js';
import { animationOf, framesOf, sparseGif, timingOf } from '../image/animations.js';
import { COLOURS, animatedPng } from './files.js';
import { VIVID, gap, p3InFile, wideFiles } from './wide-files.js';

describe.each(ENGINES)('%s', (engine) => {
  let page, close;
  beforeAll(async () => {
    ({ page, close } = await openPage(engine));
    await page.evaluate(`import('/dist/image/index.js').then(({ image }) => void (globalThis.image = image))`);
  });
  afterAll(() => close());

  /** The new file, or the error as text. */
  async function rewritten(file, options) {
    const inPage = (base64, given) => {
      const writing = globalThis.image(Uint8Array.fromBase64(base64)).flip().toBuffer(given);
      return writing.then(
        (bytes) => ({ base64: bytes.toBase64() }),
        ({ code, message }) => `${code}: ${message}`,
      );
    };
    const result = await page.evaluate(inPage, file.toString('base64'), options);
    return result.base64 ? Buffer.from(result.base64, 'base64') : result;
  }

  test.each(['gif', 'webp'])('writes an animated WebP from a %s', async (format) => {
    const timing = { delay: [30, 200, 70], loop: format === 'gif' ? 3 : 0 };
    const at = (frame, x, y, c) => (frame === 1 && y >= 16 ? 0 : [...COLOURS[frame], 255][c]);
    const file = await rewritten(await animationOf(format, [16, 32, 4, 3], at, timing), {
      format: 'webp',
      quality: 95,
    });
    expect(await timingOf(file)).toEqual(timing);
    const frames = await framesOf(file);
    expect(frames.map(({ data }) => data[3])).toEqual([255, 0, 255]);
    for (const [frame, { data }] of frames.entries()) expect(gap(data.subarray(-4), COLOURS[frame])).toBeLessThan(5);
  });

  test('animates a PNG, and refuses what it cannot hold', async () => {
    expect(await timingOf(await rewritten(animatedPng(), { format: 'webp' }))).toEqual({ delay: [100, 100], loop: 0 });
    expect(await rewritten(animatedPng(), { format: 'png' })).toMatch(/^format: .*'frame'/);
    expect(await rewritten(animatedPng(), { format: 'gif' })).toMatch(/^unsupported: .*gif/);
    expect(await rewritten(sparseGif(1, 1, 5000), { format: 'webp' })).toMatch(/^limit: .*5000 frames/);
  });

  test('carries the colour of every wide file to a tagged one', async () => {
    const files = await wideFiles();
    // A browser's decoder takes that one to sRGB.
    const readable = files.filter(([name]) => name !== 'a profile of tables');
    for (const [name, file, colour] of readable) {
      const found = await p3InFile(await rewritten(file, { colourspace: 'same' }));
      expect([name, gap(found, colour) <= 2]).toEqual([name, true]);
    }
    for (const format of ['jpeg', 'webp']) {
      const file = await rewritten(files[0][1], { format, quality: 95, colourspace: 'same' });
      expect(gap(await p3InFile(file), VIVID)).toBeLessThanOrEqual(3);
    }
  });

  test('takes a canvas in Display P3 to an ImageData, or says that it has none', async () => {
    const found = await page.evaluate(async (colour) => {
      const context = new OffscreenCanvas(2, 2).getContext('2d', { colorSpace: 'display-p3' });
      context.fillStyle = `color(display-p3 ${colour.map((level) => level / 255).join(' ')})`;
      context.fillRect(0, 0, 2, 2);
      const making = globalThis.image(context.canvas).flip().toImageData({ colourspace: 'display-p3' });
      return making.then(
        ({ colorSpace, data }) => [colorSpace, ...data.subarray(0, 3)],
        ({ message }) => message,
      );
    }, VIVID);
    expect(found).toEqual(
      engine === 'firefox' ? 'this browser has no ImageData in display-p3' : ['display-p3', ...VIVID],
    );
  });
});
