// What an export holds, and the export of a whole shoot.

import sharp from 'sharp';
import { VIVID, gap, p3InFile, wideFiles } from '../codecs/wide-files.js';
import * as editor from './editor-page.js';
import { launchChromium, serveSite } from './site.js';

const { decode, exportAs, flat, openPhoto, openPhotos, pixelAt, pngOf, press, setSliders, showTab } = editor;

const withEditor = editor.setUpSite();

async function healMiddle(page) {
  await setSliders(page, { Heal: { Size: 10 } });
  await page.mouse.click(...(await editor.placesIn(page.locator('.heal-overlay')))(0.5, 0.5));
}

test(
  'exports a whole shoot with progress, can be cancelled, and tells which photo failed',
  withEditor(async (page) => {
    const large = await pngOf(1200, 800, () => [100, 100, 100]);
    const tooWideForWebp = await pngOf(16400, 1, () => [9, 9, 9]);
    await openPhotos(page, { 'é.png': await flat(128), 'É.jpg': large, 'wide.png': tooWideForWebp });
    await setSliders(page, { Light: { Exposure: 1 } });
    await editor.thumbnail(page, 'É.jpg').click();
    await showTab(page, 'Custom');
    // It is quick in the preview, and slow at full size.
    const slow = 'sum(sin(src(x, y, c) + k) for k in 0..(scale < 1 ? 1 : 5000))';
    await page.getByLabel('Your own step').fill(`def step(src, w, h, scale) = {\nf(x, y, c) = ${slow}\nf\n}`);
    await press(page, 'Apply');
    await page.getByText('Applied', { exact: true }).waitFor();

    const downloads = [];
    page.on('download', (download) => downloads.push(download));
    await press(page, 'Export');
    await page.getByRole('dialog').getByLabel('Photos').selectOption('all');
    await press(page, 'Save');
    await page.getByText('Photo 2 of 3').waitFor();
    await page.waitForFunction(() => document.querySelector('progress').position > 1 / 3 + 1e-6);
    await press(page, 'Cancel');
    await press(page, 'Remove step');

    const files = await editor.exportAll(page, 'WebP');
    expect(Object.keys(files)).toEqual(['é-edited.webp', 'É-edited (2).webp']);
    const [first, second] = await Promise.all(Object.values(files).map(decode));
    expect(gap(first.data, [176, 176, 176])).toBeLessThanOrEqual(1);
    expect(gap(pixelAt(second, 1199, 799), [100, 100, 100])).toBeLessThanOrEqual(1);
    expect(await page.getByRole('alert').innerText()).toMatch(/“wide.png” was not exported: .*16383/);
    expect(downloads).toHaveLength(1);
  }),
);

test(
  'exports at a size, and keeps metadata only when asked, healed or not',
  withEditor(async (page) => {
    const speck = await pngOf(80, 60, (x, y) => (Math.hypot(x - 40, y - 30) < 2 ? [0, 0, 0] : [90, 90, 90]));
    await openPhoto(
      page,
      'mine.png',
      await sharp(speck)
        .withExif({ IFD0: { Copyright: 'Ada' } })
        .toBuffer(),
    );
    const copyrightIn = async ({ bytes }) => (await sharp(bytes).metadata()).exif?.includes('Ada') ?? false;
    const small = await exportAs(page, 'JPEG', () => page.getByLabel('Longest side').fill('20'));
    expect([small.width, small.height, await copyrightIn(small)]).toEqual([20, 15, false]);
    expect(await copyrightIn(await exportAs(page, 'JPEG', () => page.getByLabel('Keep metadata').check()))).toBe(true);

    await healMiddle(page);
    const healed = await exportAs(page, 'PNG', () => page.getByLabel('Longest side').fill('500'));
    expect([healed.width, pixelAt(healed, 40, 30), await copyrightIn(healed)]).toEqual([80, [90, 90, 90, 255], true]);
  }),
);

test(
  'an unedited PNG exports with equal pixels, at every alpha, and a GIF has no metadata to lose',
  withEditor(async (page) => {
    const soft = await pngOf(256, 255, (x, y) => [x, (7 * x + y) % 256, 255 - x, y + 1]);
    await openPhoto(page, 'soft.png', soft);
    for (const keeps of [false, true]) {
      const exported = await exportAs(page, 'PNG', () => page.getByLabel('Keep metadata').setChecked(keeps));
      expect(editor.worstGap(exported, await decode(soft))).toBe(0);
    }
    await openPhoto(
      page,
      'old.gif',
      await sharp(await flat(77))
        .gif()
        .toBuffer(),
    );
    expect(pixelAt(await exportAs(page, 'PNG'), 9, 9)).toEqual([77, 77, 77, 255]);
  }),
);

test(
  'a photo in Display P3 is shown and exported in it, and the next photo in sRGB',
  withEditor(async (page) => {
    const shown = (canvas) =>
      canvas.evaluate((it) => {
        const { colorSpace, data } = it.getContext('2d').getImageData(it.width / 2, it.height / 2, 1, 1);
        return { colorSpace, data: [...data] };
      });
    const [, phone] = (await wideFiles())[0];
    await openPhoto(page, 'phone.jpg', await sharp(phone).keepIccProfile().resize(80, 60).png().toBuffer());
    await healMiddle(page);
    await showTab(page, 'Local');
    await press(page, 'Add linear');
    await setSliders(page, { Detail: { Sharpen: 20 } });
    for (const side of ['after', 'before']) {
      const { colorSpace, data } = await shown(page.locator(`.viewer-${side}`));
      expect([colorSpace, gap(data, VIVID) <= 2]).toEqual(['display-p3', true]);
    }
    for (const format of ['JPEG', 'PNG', 'AVIF']) {
      expect(gap(await p3InFile((await exportAs(page, format)).bytes), VIVID)).toBeLessThanOrEqual(3);
    }

    await openPhoto(page, 'plain.png', await pngOf(8, 8, () => VIVID));
    expect(await shown(page.locator('.viewer-after'))).toEqual({ colorSpace: 'srgb', data: [...VIVID, 255] });
  }),
);

test('exports, and opens again, after the server is gone', async () => {
  const [site, browser] = [await serveSite({ isolated: true }), await launchChromium()];
  try {
    const page = await browser.newPage();
    await page.goto(`${site.url}editor.html`);
    await page.waitForFunction(() => navigator.serviceWorker.controller);
    site.close();
    await page.context().setOffline(true);

    await openPhoto(
      page,
      'grey.jpg',
      await sharp(await flat(128))
        .withExif({ IFD0: { Artist: 'Ada' } })
        .jpeg()
        .toBuffer(),
    );
    await setSliders(page, { Light: { Exposure: 1 } });
    await editor.saved(page);
    for (const format of ['JPEG', 'PNG', 'AVIF']) {
      const file = await exportAs(page, format, () => page.getByLabel('Keep metadata').check());
      expect(gap(file.data, [176, 176, 176])).toBeLessThanOrEqual(2);
    }
    await page.reload();
    expect([await editor.level(page), await page.evaluate(() => crossOriginIsolated)]).toEqual([176, true]);
  } finally {
    await browser.close();
    site.close();
  }
}, 180_000);
