// The pages, with a photo that is larger than any canvas which the browser will make.

import sharp from 'sharp';
import { IOS_CANVAS_PIXELS, capCanvases } from '../codecs/capped-canvas.js';
import * as user from './playground-page.js';
import { openSite } from './site.js';

const [WIDTH, HEIGHT] = [4104, 4112];
const levelOfRow = (y) => y % 251;

/** The last column of the picture, from wherever its canvases lie. */
function lastColumn(canvases, height) {
  const column = [];
  for (const canvas of canvases) {
    const top = Math.round((parseFloat(canvas.style.top) / 100) * height);
    const { data } = canvas.getContext('2d').getImageData(canvas.width - 1, 0, 1, canvas.height);
    for (let y = 0; y < canvas.height; y++) column[top + y] = data[4 * y];
  }
  return column;
}

test('the playground shows every row, with canvases capped as on iOS', async () => {
  const rows = Uint8Array.from({ length: HEIGHT }, (_, y) => levelOfRow(y));
  const stripes = sharp(rows, { raw: { width: 1, height: HEIGHT, channels: 1 } });
  const png = await stripes.resize(WIDTH, HEIGHT, { fit: 'fill', kernel: 'nearest' }).png().toBuffer();
  const site = await openSite({ isolated: true });
  const check = async (page) => {
    await page.evaluate(capCanvases, IOS_CANVAS_PIXELS);
    await user.write(page, 'Schedule', '');
    await user.write(
      page,
      'Algorithm',
      'input src: u8[w, h, ch]; output out: u8[w, h]; out(x, y) = 255 - src(x, y, 0)',
    );
    await user.settled(page);
    await user.openFile(page, 'large.png', png);
    await page.getByText(`${WIDTH} × ${HEIGHT}`).waitFor();
    await user.settled(page);
    const shown = (side) => page.locator(`.viewer-${side}`).evaluateAll(lastColumn, HEIGHT);
    expect(await shown('before')).toEqual([...rows]);
    expect(await shown('after')).toEqual([...rows].map((level) => 255 - level));
  };
  await site.withPage('index.html', check).finally(site.close);
}, 120_000);
