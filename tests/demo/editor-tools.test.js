// Each of the editor's tools, and what it does with bad input.

import * as editor from './editor-page.js';

const { exportAs, meanDifference, openPhoto, pixelAt, pngOf, press, preview, setSliders, showTab } = editor;
const { drag, flat, level, placesIn } = editor;

const withEditor = editor.setUpSite();

test(
  'every slider changes the picture, and none compiles',
  withEditor(
    async (page) => {
      await editor.settled(page);
      await editor.openLut(
        page,
        'swap.cube',
        editor.cubeOf(2, (r, g, b) => [b, g, r]),
      );
      await showTab(page, 'Custom');
      await press(page, 'Apply');
      await page.getByText('Applied', { exact: true }).waitFor();
      await showTab(page, 'Local');
      await press(page, 'Add radial');
      let last = await preview(page);
      const compiles = await editor.countCompiles(page);
      const moved = [];
      for (const tab of ['Light', 'Colour', 'Detail', 'Effects', 'Local', 'Custom', 'Crop']) {
        await showTab(page, tab);
        for (const slider of await page.getByRole('tabpanel').getByRole('slider').all()) {
          const name = await slider.getAttribute('aria-label');
          await slider.press(name === 'LUT strength' ? 'PageDown' : 'PageUp');
          const next = await preview(page);
          if (!next.data.equals(last.data)) moved.push(name);
          last = next;
        }
      }
      // Three sliders only set up a brush.
      expect(moved).toHaveLength((await page.locator('#tools input[type=range]').count()) - 3);
      expect(await compiles()).toBe(0);

      await press(page, 'Turn right');
      await editor.settled(page);
      expect(await compiles()).toBeGreaterThan(0);
    },
    { viewport: { width: 375, height: 740 } },
  ),
);

test(
  'undoes a drag as one step, and a reset too',
  withEditor(async (page) => {
    await openPhoto(page, 'grey.png', await flat(128));
    const at = await placesIn(editor.sliderNamed(page, 'Exposure'));
    await drag(page, at(0.55, 0.5), at(0.7, 0.5));
    const dragged = await level(page);
    expect(dragged).toBeGreaterThan(176);
    await setSliders(page, { Light: { Exposure: 1 } });
    expect(await page.locator('#histogram').getAttribute('aria-label')).toMatch('red 176, green 176 and blue 176');

    for (const [keys, expected] of [
      ['Control+z', dragged],
      ['Control+z', 128],
      ['Control+Shift+z', dragged],
      ['Control+y', 176],
    ]) {
      await page.keyboard.press(keys);
      expect(await level(page)).toBe(expected);
    }
    await press(page, 'Reset');
    expect(await level(page)).toBe(128);
    await press(page, 'Undo');
    expect(await level(page)).toBe(176);
    expect(await editor.sliderNamed(page, 'Exposure').inputValue()).toBe('1');
  }),
);

test(
  'bends curves by keyboard and pointer, and draws the curve that it applies',
  withEditor(async (page) => {
    await openPhoto(page, 'ramp.png', await pngOf(256, 16, (x) => [x, x, x]));
    await showTab(page, 'Curves');
    await page.getByRole('button', { name: 'Add point' }).press('Enter');
    for (const key of ['Shift+ArrowUp', 'Shift+ArrowUp', 'ArrowLeft']) await page.keyboard.press(key);
    expect(pixelAt(await preview(page), 127, 0)).toEqual([148, 148, 148, 255]);

    const at = await placesIn(page.locator('#curve-graph'));
    await drag(page, at(0.25, 0.5), at(0.25, 0.9));
    const bent = await preview(page);
    expect(Math.abs(pixelAt(bent, 64, 0)[0] - 26)).toBeLessThanOrEqual(2);
    const path = await page.locator('.curve-line').getAttribute('d');
    for (const [x, y] of path
      .slice(1)
      .split('L')
      .map((point) => point.split(' ').map(Number))) {
      expect(Math.abs(pixelAt(bent, x, 0)[0] - (255 - y))).toBeLessThan(0.51);
    }
    await press(page, 'Undo');
    await editor.sliderNamed(page, 'Point 2').press('Delete');
    expect(pixelAt(await preview(page), 127, 0)).toEqual([127, 127, 127, 255]);

    await press(page, 'Red');
    await editor.sliderNamed(page, 'Point 1').press('Shift+ArrowUp');
    expect(pixelAt(await preview(page), 0, 0)).toEqual([10, 0, 0, 255]);
  }),
);

test(
  'crops, turns, mirrors and straightens',
  withEditor(async (page) => {
    await openPhoto(page, 'places.png', await pngOf(200, 100, (x, y) => [x, y, 255]));
    await showTab(page, 'Crop');
    const at = await placesIn(page.locator('.crop-overlay'));
    await drag(page, at(0.01, 0.01), at(0.26, 0.21));
    await page.getByLabel('Crop corner, bottom right').press('Shift+ArrowLeft');
    await showTab(page, 'Light');
    const cropped = await preview(page);
    expect([cropped.width, cropped.height, ...pixelAt(cropped, 0, 0)]).toEqual([130, 80, 50, 20, 255, 255]);

    await showTab(page, 'Crop');
    await press(page, 'Mirror');
    await press(page, 'Turn right');
    const turned = await exportAs(page, 'PNG');
    expect([turned.width, turned.height, ...pixelAt(turned, 0, 0)]).toEqual([80, 130, 179, 99, 255, 255]);

    await press(page, 'Reset crop');
    await page.getByLabel('Shape').selectOption('1:1');
    await setSliders(page, { Crop: { Straighten: 20 }, Light: {} });
    const square = await exportAs(page, 'PNG');
    expect([square.width, square.height]).toEqual([62, 62]);
    // The preview straightens into bytes, in fixed point, and the export in floats: they may differ by a level.
    const shown = await preview(page);
    expect([shown.width, shown.height]).toEqual([62, 62]);
    expect(square.data.every((value, index) => Math.abs(value - shown.data[index]) <= 1)).toBe(true);
    expect(meanDifference(shown, square)).toBeLessThan(0.01);
    // No corner is empty, and the picture has turned clockwise.
    expect(square.data.filter((_, index) => index % 4 >= 2).every((value) => value === 255)).toBe(true);
    expect(pixelAt(square, 0, 31)[1] - pixelAt(square, 61, 31)[1]).toBeCloseTo(61 * Math.sin(Math.PI / 9), -0.5);

    // A shape keeps the area and the centre of the crop that is drawn.
    await press(page, 'Reset');
    await showTab(page, 'Crop');
    await drag(page, at(0.01, 0.01), at(0.51, 0.21));
    await drag(page, at(0.99, 0.99), at(0.89, 0.39));
    await page.locator('.caption').getByText('80 × 20').waitFor();
    await page.getByLabel('Shape').selectOption('1:1');
    await showTab(page, 'Light');
    const reshaped = await preview(page);
    expect([reshaped.width, reshaped.height, ...pixelAt(reshaped, 20, 20)]).toEqual([40, 40, 140, 30, 255, 255]);
  }),
);

test(
  'a LUT comes at full strength, through Open too, and the histogram counts only what can be seen',
  withEditor(async (page) => {
    await openPhoto(page, 'grey.png', await flat(100));
    await editor.openLut(
      page,
      'black.cube',
      editor.cubeOf(2, () => [0, 0, 0]),
    );
    await setSliders(page, { Effects: { 'LUT strength': 0 } });
    expect(await level(page)).toBe(100);
    await editor.pick(
      page,
      'photo',
      'white.cube',
      editor.cubeOf(2, () => [1, 1, 1]),
    );
    await page.getByText('Applied “white.cube”').waitFor();
    expect(await level(page)).toBe(255);

    const summary = () => page.locator('#histogram').getAttribute('aria-label');
    const thirds = [
      [200, 100, 50, 255],
      [80, 100, 110, 51],
      [0, 0, 0, 0],
    ];
    await openPhoto(page, 'cut-out.png', await pngOf(30, 10, (x) => thirds[x % 3]));
    expect(await summary()).toMatch('red 180, green 100 and blue 60');
    await openPhoto(page, 'nothing.png', await pngOf(4, 4, () => thirds[2]));
    expect(await summary()).toMatch('All is transparent');
  }),
);

test(
  'an error covers nothing, and goes with its cause',
  withEditor(
    async (page) => {
      await editor.settled(page);
      await editor.pick(page, 'photo', 'notes.jpg', 'some words');
      const error = await page.getByRole('alert').boundingBox();
      const [above, below] = await Promise.all(['header', 'main'].map((part) => page.locator(part).boundingBox()));
      expect(error.y).toBeGreaterThanOrEqual(above.y + above.height);
      expect(error.y + error.height).toBeLessThanOrEqual(below.y);
      await openPhoto(page, 'grey.png', await flat(100));
      expect(await page.getByRole('alert').count()).toBe(0);
    },
    { viewport: { width: 375, height: 740 } },
  ),
);

test(
  "applies a user's step, and outlives one that is wrong or never ends",
  withEditor(async (page) => {
    await page.clock.install();
    await openPhoto(page, 'grey.png', await flat(100));
    await showTab(page, 'Custom');
    const box = page.getByLabel('Your own step');
    const apply = async (body) => {
      await box.fill(`def step(src, w, h, amount) = {\n  f(x, y, c) = ${body}\n  f\n}`);
      await box.press('Control+Enter');
    };
    await apply('src(x, y, c) * amount');
    await page.getByText('Applied', { exact: true }).waitFor();
    expect(await level(page)).toBe(50);

    await apply('scr(x, y, c) // <b>bold</b>');
    await page.getByText(/at 2:16: 'scr' is not defined[^]*<b>bold<\/b>/).waitFor();
    expect(await box.evaluate(({ value, selectionStart }) => value.substr(selectionStart, 3))).toBe('scr');
    expect(await level(page)).toBe(50);
    await box.press('Delete');
    expect(await page.getByRole('alert').count()).toBe(0);

    await apply('sum(f64(sin(src(x, y, c) + k)) for k in 0..w * h * 100000)');
    await page.getByText('Trying it').waitFor();
    await page.clock.fastForward(5000);
    await page.getByText('stopped after 5 seconds').waitFor();
    await editor.sliderNamed(page, 'Amount').fill('20');
    expect(pixelAt(await exportAs(page, 'PNG'), 0, 0)).toEqual([20, 20, 20, 255]);
    expect(await level(page)).toBe(20);
  }),
);

test(
  'takes dropped and pasted files, and loses nothing to bad ones',
  withEditor(async (page) => {
    const send = (type, name, bytes) =>
      page.evaluate(
        ([type, name, bytes]) => {
          const data = new DataTransfer();
          data.items.add(new File([Uint8Array.from(bytes)], name));
          const Kind = type === 'drop' ? DragEvent : ClipboardEvent;
          document.body.dispatchEvent(new Kind(type, { bubbles: true, dataTransfer: data, clipboardData: data }));
        },
        [type, name, [...Buffer.from(bytes)]],
      );
    await editor.settled(page);
    for (const [type, name, shade] of [
      ['paste', 'pasted.png', 30],
      ['drop', '<img src=x>.png', 128],
    ]) {
      await send(type, name, await flat(shade));
      await page.locator('.caption').getByText(name).waitFor();
      expect(await level(page)).toBe(shade);
    }
    await setSliders(page, { Light: { Exposure: 1 } });
    const negative = editor.cubeOf(2, (...rgb) => rgb.map((value) => 1 - value));
    await send('drop', 'NEGATIVE.CUBE', `\ufeff${negative.replaceAll('\n', '\r\n')}`);
    await page.getByText('Applied “NEGATIVE.CUBE”').waitFor();
    expect(await level(page)).toBe(79);

    for (const [kind, name, bytes, cause] of [
      ['photo', '<i>notes</i>.jpg', 'some words', /image/],
      ['photo', 'empty.png', '', /empty/],
      ['lut', 'short.cube', 'LUT_3D_SIZE 2\n0 0 0', /line 2 .* 8 rows/],
    ]) {
      await editor.pick(page, kind, name, bytes);
      expect(await page.getByRole('alert').getByText(`Could not open “${name}”`).innerText()).toMatch(cause);
    }
    expect(await page.locator('img, i').count()).toBe(0);
    await setSliders(page, { Light: { Exposure: 0 } });
    expect(await level(page)).toBe(127);

    await openPhoto(page, 'dot.png', await pngOf(1, 1, () => [9, 99, 199]));
    await setSliders(page, { Crop: { Straighten: -45 }, Detail: { Clarity: 50, Sharpen: 50, Denoise: 50 } });
    expect([...(await preview(page)).data]).toEqual([9, 99, 199, 255]);
  }),
);

test(
  'a button that its own press disables keeps the focus, and does no more',
  withEditor(async (page) => {
    await editor.openPhoto(page, 'grey.png', await editor.flat(128));
    await editor.setSliders(page, { Light: { Exposure: -1 } });
    const darker = await editor.level(page);
    for (const [name, expected] of Object.entries({ Undo: 128, Redo: darker, Reset: 128 })) {
      const button = page.getByRole('button', { name, exact: true });
      await button.press('Enter');
      await page.keyboard.press('Enter');
      expect([await editor.level(page), await button.isDisabled()]).toEqual([expected, true]);
      expect(await page.evaluate(() => document.activeElement.textContent)).toBe(name);
    }
    await page.keyboard.press('Tab');
    await page.keyboard.press('Shift+Tab');
    expect(await page.evaluate(() => document.activeElement.textContent)).toBe('Undo');
  }),
);
