// What must hold both with threads and without: the pixels of the preview and of the export.

import { image } from 'ambrotype/image';
import { readFileSync } from 'node:fs';
import sharp from 'sharp';
import * as editor from './editor-page.js';

const { exportAs, meanDifference, openPhoto, pixelAt, press, preview, setSliders } = editor;
const SAMPLE = readFileSync(new URL('../../examples/photos/coffee.png', import.meta.url));

describe.each([true, false])('isolated: %s', (isolated) => {
  const withEditor = editor.setUpSite({ isolated });

  test(
    'edits a photo and exports it in each format',
    withEditor(async (page) => {
      expect(await page.evaluate(() => crossOriginIsolated)).toBe(isolated);
      expect(meanDifference(await preview(page), await editor.decode(SAMPLE))).toBe(0);
      // This browser has no adapter.
      expect(await page.getByRole('group', { name: 'Run on' }).count()).toBe(0);

      const stripes = [
        [128, 128, 128],
        [128, 0, 0],
        [0, 0, 0, 0],
      ];
      await openPhoto(page, 'my.stripes.PNG', await editor.pngOf(96, 32, (x) => stripes[x >> 5]));
      await setSliders(page, { Light: { Exposure: 1 } });
      await editor.openLut(
        page,
        'swap.cube',
        editor.cubeOf(2, (r, g, b) => [b, g, r]),
      );
      const middles = (picture) => [16, 48, 80].map((x) => pixelAt(picture, x, 16));
      const expected = [
        [176, 176, 176, 255],
        [0, 0, 176, 255],
        [0, 0, 0, 0],
      ];
      expect(middles(await preview(page))).toEqual(expected);
      expect(middles(await preview(page, 'before'))[1]).toEqual([128, 0, 0, 255]);

      const png = await exportAs(page, 'PNG');
      expect([png.name, png.width, png.height]).toEqual(['my.stripes-edited.png', 96, 32]);
      expect(middles(png)).toEqual(expected);
      for (const [format, suffix, behind] of [
        ['JPEG', 'jpg', [255, 255, 255, 255]],
        ['WebP', 'webp', [0, 0, 0, 0]],
      ]) {
        const file = await exportAs(page, format);
        expect(file.name).toBe(`my.stripes-edited.${suffix}`);
        expect((await sharp(file.bytes).metadata()).format).toBe(format.toLowerCase());
        const [grey, blue, empty] = middles(file);
        for (const [index, level] of [...grey, ...blue].entries()) {
          expect(Math.abs(level - expected.flat()[index])).toBeLessThanOrEqual(3);
        }
        expect(format === 'JPEG' ? empty : [0, 0, 0, empty[3]]).toEqual(behind);
      }
    }),
  );

  test(
    'previews what it will export, with sharpening, clarity and vignette on',
    withEditor(
      async (page) => {
        const large = await sharp(SAMPLE).resize(1500).png({ compressionLevel: 1 }).toBuffer();
        await openPhoto(page, 'large.png', large);
        const shown = [await preview(page)];
        for (const tabs of [
          { Detail: { Sharpen: 60, 'Sharpen radius': 2.5 } },
          { Detail: { Clarity: 70 } },
          { Effects: { Vignette: 50 } },
        ]) {
          await setSliders(page, tabs);
          shown.push(await preview(page));
        }
        const exported = await exportAs(page, 'PNG');
        expect([exported.width, exported.height]).toEqual([1500, 1000]);
        const { width, height } = shown[0];
        expect(width).toBeLessThan(500);

        const pixels = { data: exported.data, width: exported.width, height: exported.height };
        const shrunk = await image(pixels).resize({ width, height, fit: 'fill' }).toImageData();
        const error = meanDifference(shown.at(-1), shrunk);
        expect(error).toBeLessThan(2.5);
        // Each of the three changes the picture by far more, so the export lacks none of them.
        for (const [index, picture] of shown.slice(1).entries()) {
          expect(meanDifference(picture, shown[index])).toBeGreaterThan(2 * error);
        }

        await press(page, 'Full detail');
        expect(meanDifference(await preview(page), exported)).toBeLessThan(1);
      },
      { viewport: { width: 900, height: 700 } },
    ),
  );
});
