// Gradients, the brush and healing.

import { toLinear, toSrgb } from '../image/helpers.js';
import * as editor from './editor-page.js';

const { drag, exportAs, meanDifference, openPhoto, pixelAt, placesIn, pngOf, press, preview, setSliders } = editor;
const { showTab, worstGap } = editor;

const withEditor = editor.setUpSite();
const grey = () => pngOf(200, 100, () => [128, 128, 128]);
/** One stop up takes 128 to 176, and half a stop to 150. */
const redsAt = (picture, ...places) => places.map((place) => pixelAt(picture, ...place)[0]);

async function addLocal(page, kind, sliders) {
  await showTab(page, 'Local');
  await press(page, `Add ${kind}`);
  await setSliders(page, { Local: sliders });
  return placesIn(page.locator('.local-overlay'));
}

async function pressKeys(page, ...keys) {
  for (const key of keys) await page.keyboard.press(key);
}

test(
  'gradients fade as drawn, move by pointer and keyboard, and add up',
  withEditor(async (page) => {
    await openPhoto(page, 'grey.png', await grey());
    const at = await addLocal(page, 'linear', {});
    expect(pixelAt(await preview(page), 0, 0)).toEqual([198, 72, 72, 255]);
    await setSliders(page, { Local: { Exposure: 1 } });
    const [top, middle, bottom] = redsAt(await preview(page), [9, 19], [9, 40], [9, 60]);
    expect([top, Math.abs(middle - 150) <= 1, bottom]).toEqual([176, true, 128]);
    await drag(page, at(0.5, 0.2), at(0.1, 0.6));
    expect(redsAt(await preview(page), [19, 5], [19, 95], [100, 5])).toEqual([176, 176, 128]);

    await addLocal(page, 'radial', { Exposure: -1, Feather: 0 });
    expect(redsAt(await preview(page), [133, 50], [137, 50], [110, 16], [110, 83])).toEqual([92, 128, 128, 128]);
    await page.getByLabel('Gradient height').press('Shift+ArrowDown');
    expect(redsAt(await preview(page), [110, 16], [110, 83])).toEqual([92, 92]);
    await drag(page, at(0.5, 0.5), at(0, 0.5));
    expect(redsAt(await preview(page), [5, 50], [5, 1], [133, 50])).toEqual([128, 176, 128]);
    await page.getByLabel('Invert').check();
    expect(redsAt(await preview(page), [5, 50], [5, 1], [133, 50])).toEqual([176, 128, 92]);

    await press(page, '1. Linear');
    await press(page, 'Remove edit');
    expect(redsAt(await exportAs(page, 'PNG'), [5, 50], [5, 1], [133, 50])).toEqual([128, 92, 92]);
  }),
);

test(
  'under a whole mask, each slider does what the one for the photo does',
  withEditor(async (page) => {
    await openPhoto(page, 'colours.png', await pngOf(200, 100, (x, y) => [40 + x / 2, 50 + y, 150 - x / 2]));
    const light = { Exposure: 0.3, Contrast: 20, Highlights: -40, Shadows: 30 };
    const colour = { Temperature: 25, Tint: -30, Saturation: -35 };
    await setSliders(page, { Light: light, Colour: colour });
    const global = await preview(page);
    await press(page, 'Reset');
    const at = await addLocal(page, 'linear', { ...light, ...colour });
    await drag(page, at(0.5, 0.6), at(0.5, 1.05));
    await drag(page, at(0.5, 0.2), at(0.5, 1.01));
    expect(meanDifference(global, await preview(page, 'before'))).toBeGreaterThan(5);
    expect(worstGap(await preview(page), global)).toBeLessThanOrEqual(1);

    // Exposure takes a short cut, which is least exact in the darkest levels.
    const ramp = await pngOf(256, 128, (x) => [x, x, x]);
    await openPhoto(page, 'ramp.png', ramp);
    await addLocal(page, 'linear', {});
    for (const stops of [-4, -1, 0.05, 1, 4]) {
      await setSliders(page, { Local: { Exposure: stops } });
      const { data } = await preview(page);
      const exact = (level) => 255 * toSrgb(Math.min(2 ** stops * toLinear(level / 255), 1));
      const gaps = Array.from({ length: 256 }, (_, level) => Math.abs(data[4 * level] - exact(level)));
      expect(Math.max(...gaps)).toBeLessThan(0.75);
    }
  }),
);

test(
  'the brush paints and erases, by pointer and keyboard, and each stroke is one step',
  withEditor(async (page) => {
    await openPhoto(page, 'grey.png', await grey());
    const at = await addLocal(page, 'brush', { Exposure: 1, Size: 10, Feather: 0 });
    const reds = async () => redsAt(await preview(page), [40, 50], [100, 58], [100, 62], [160, 50], [160, 25]);
    await drag(page, at(0.2, 0.5), at(0.8, 0.5));
    expect(await reds()).toEqual([176, 176, 128, 176, 128]);
    await pressKeys(page, 'Space', 'Shift+ArrowUp', 'Shift+ArrowUp', 'Space', 'Shift+ArrowLeft');
    expect(await reds()).toEqual([176, 176, 128, 176, 176]);
    await page.getByLabel('Erase').check();
    await drag(page, at(0.5, 0.1), at(0.5, 0.9));
    expect(await reds()).toEqual([176, 128, 128, 176, 176]);
    // The export draws the mask afresh, where the preview has added to it.
    expect(worstGap(await exportAs(page, 'PNG'), await preview(page))).toBeLessThanOrEqual(1);
    await pressKeys(page, 'Control+z', 'Control+z');
    expect(await reds()).toEqual([176, 176, 128, 176, 128]);
  }),
);

test(
  'local edits and healing stay on their subject through any framing, and at any size',
  withEditor(
    async (page) => {
      const isNear = (x, y, [atX, atY], reach) => Math.hypot(x - atX, y - atY) < reach;
      const colourAt = (x, y) => {
        if (isNear(x, y, [750, 240], 12)) return [0, 128, 0];
        return isNear(x, y, [480, 360], 20) ? [128, 128, 0] : [128, 128, 128];
      };
      await openPhoto(page, 'marks.png', await pngOf(1200, 600, colourAt));
      const at = await addLocal(page, 'brush', { Exposure: 1, Size: 5, Feather: 0 });
      await page.mouse.click(...at(0.4, 0.6));
      await setSliders(page, { Heal: { Size: 4 } });
      await page.mouse.click(...at(0.625, 0.4));

      await showTab(page, 'Crop');
      await press(page, 'Turn right');
      await press(page, 'Mirror');
      await page.getByLabel('Crop corner, top left').press('Shift+ArrowDown');
      await setSliders(page, { Crop: { Straighten: 12 }, Light: {} });
      const [shown, exported] = [await preview(page), await exportAs(page, 'PNG')];
      expect(shown.width).toBeLessThan(exported.width);
      for (const { data, width } of [shown, exported]) {
        const count = (test) => data.filter((red, index) => index % 4 === 0 && test(red, data[index + 2])).length;
        const area = (radius) => Math.PI * ((radius * width) / exported.width) ** 2;
        expect(count((red) => red < 126)).toBe(0);
        expect(count((red, blue) => blue < 100 && red < 174)).toBe(0);
        expect(count((red) => red > 150) / area(30)).toBeCloseTo(1, 1);
      }

      // And a new stroke lands under the pointer.
      await showTab(page, 'Local');
      await page.mouse.click(...(await placesIn(page.locator('.local-overlay')))(0.75, 0.125));
      expect(redsAt(await preview(page), [Math.round(0.75 * shown.width), Math.round(shown.height / 8)])).toEqual([
        176,
      ]);
    },
    { viewport: { width: 900, height: 600 } },
  ),
);

test(
  'healing fills two wires from around them, and touches nothing else',
  withEditor(async (page) => {
    const sky = (x, y) => [x, 100 + y, 200];
    const isWire = (x, y) => Math.abs(y - 50) < 2 && x > 50 && x < 150 && Math.abs(x - 94) > 8;
    const wired = await pngOf(200, 100, (x, y) => (isWire(x, y) ? [0, 0, 0] : sky(x, y)));
    await openPhoto(page, 'wire.png', wired);
    await setSliders(page, { Heal: { Size: 4 } });
    const at = await placesIn(page.locator('.heal-overlay'));
    await drag(page, at(0.24, 0.5), at(0.44, 0.5));
    const half = await preview(page);
    await drag(page, at(0.5, 0.5), at(0.76, 0.5));
    const [clean, original] = await Promise.all([await pngOf(200, 100, sky), wired].map(editor.decode));
    for (const picture of [await preview(page), await exportAs(page, 'PNG')]) {
      expect(worstGap(picture, clean)).toBeLessThanOrEqual(3);
      expect(picture.data.subarray(0, 4 * 200 * 45).equals(clean.data.subarray(0, 4 * 200 * 45))).toBe(true);
    }
    expect(worstGap(await preview(page, 'before'), original)).toBe(0);
    await press(page, 'Remove last');
    expect(worstGap(await preview(page), half)).toBe(0);
    await press(page, 'Remove healing');
    expect(worstGap(await preview(page), original)).toBe(0);
  }),
);
