// Photos that are larger than any canvas which the browser will make.

import sharp from 'sharp';
import { withPage } from '../browser/chromium.js';
import { IOS_CANVAS_PIXELS, capCanvases } from './capped-canvas.js';

/** Just over the cap, and no whole number of tiles either way. */
const [WIDTH, HEIGHT] = [4104, 4112];
const BLOCK = 8;

/** Runs in the page too. Each pixel differs from its neighbours, and from those a tile away. */
function translucent(width, height) {
  const data = new Uint8Array(4 * width * height);
  for (let y = 0, at = 0; y < height; y++) {
    for (let x = 0; x < width; x++, at += 4) {
      data[at] = x;
      data[at + 1] = y;
      data[at + 2] = (x >> 8) + 13 * (y >> 8);
      data[at + 3] = 1 + ((x + y) % 255);
    }
  }
  return data;
}

/** Runs in the page too. JPEG keeps a grey that fills one of its blocks. */
const greyOfBlock = (column, row) => (37 * column + 91 * row) % 251;

function blockyJpeg(orientation) {
  const [width, height] = [WIDTH / BLOCK, HEIGHT / BLOCK];
  const greys = new Uint8Array(width * height).map((_, at) => greyOfBlock(at % width, (at - (at % width)) / width));
  const blocks = sharp(greys, { raw: { width, height, channels: 1 } }).resize(WIDTH, HEIGHT, { kernel: 'nearest' });
  return blocks.withMetadata({ orientation }).jpeg({ quality: 100, optimiseCoding: false }).toBuffer();
}

async function readTranslucent(base64) {
  const { image } = await import('/dist/image/index.js');
  const chain = image(Uint8Array.fromBase64(base64));
  const { data, width, height } = await chain.toImageData();
  const wanted = globalThis.translucent(width, height);
  let wrong = 0;
  for (let at = 0; at < wanted.length; at++) if (data[at] !== wanted[at]) wrong++;
  const whole = image({ data, width, height });
  const refusal = await whole.toBlob().catch(({ code, message }) => `${code}: ${message}`);
  const part = await createImageBitmap(await whole.extract({ left: 4000, top: 0, width: 100, height: 50 }).toBlob());
  return { size: [width, height], wrong, refusal, partSize: [part.width, part.height] };
}

async function readTurned([base64, orientation, block]) {
  const { open } = await import('/dist/codecs/index.js');
  const { data, width, height } = await (await open(Uint8Array.fromBase64(base64))).decode();
  // Where in the file each pixel of the upright picture is.
  const column = { 3: (x) => width - 1 - x, 6: (x, y) => y }[orientation];
  const row = { 3: (x, y) => height - 1 - y, 6: (x) => width - 1 - x }[orientation];
  const { abs, floor } = Math;
  const { greyOfBlock: grey } = globalThis;
  let wrong = 0;
  for (let y = 0, at = 0; y < height; y++) {
    for (let x = 0; x < width; x++, at += 4) {
      const error = data[at] - grey(floor(column(x, y) / block), floor(row(x, y) / block));
      if (abs(error) > 1 || data[at + 3] !== 255) wrong++;
    }
  }
  return { size: [width, height], wrong };
}

test('with canvases capped as on iOS, only the encoder refuses a larger photo', () =>
  withPage({}, async (page) => {
    await page.evaluate(capCanvases, IOS_CANVAS_PIXELS);
    await page.addScriptTag({ content: `${translucent}; var greyOfBlock = ${greyOfBlock};` });

    const raw = { width: WIDTH, height: HEIGHT, channels: 4 };
    const png = await sharp(translucent(WIDTH, HEIGHT), { raw })
      .png({ compressionLevel: 1, adaptiveFiltering: true })
      .toBuffer();
    expect(await page.evaluate(readTranslucent, png.toString('base64'))).toEqual({
      size: [WIDTH, HEIGHT],
      wrong: 0,
      refusal: expect.stringMatching(/^unsupported: cannot encode 4104 x 4112 .*no canvas/),
      partSize: [100, 50],
    });

    for (const [orientation, size] of [
      [3, [WIDTH, HEIGHT]],
      [6, [HEIGHT, WIDTH]],
    ]) {
      const base64 = (await blockyJpeg(orientation)).toString('base64');
      expect(await page.evaluate(readTurned, [base64, orientation, BLOCK])).toEqual({ size, wrong: 0 });
    }
  }));
