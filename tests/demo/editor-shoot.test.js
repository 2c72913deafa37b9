// Several photos, and looks.

import * as editor from './editor-page.js';

const { flat, level, openPhotos, photoNames, press, setSliders, showTab, thumbnail } = editor;

const withEditor = editor.setUpSite();
const threePhotos = async () => ({ 'a.png': await flat(128), 'b.png': await flat(64), 'c.png': await flat(0) });
const NEGATIVE = editor.cubeOf(2, (...rgb) => rgb.map((value) => 1 - value));

async function levelsOfAll(page) {
  const levels = [];
  for (const name of await photoNames(page)) {
    await thumbnail(page, name).click();
    levels.push(await level(page));
  }
  return levels;
}

async function thumbnailShows(page, name, red) {
  const canvas = await thumbnail(page, name).locator('canvas').elementHandle();
  const isShown = ([tile, wanted]) => tile.getContext('2d').getImageData(5, 5, 1, 1).data[0] === wanted;
  await page.waitForFunction(isShown, [canvas, red]);
}

test(
  'a drop opens every photo and says so, and each keeps its edit and its history',
  withEditor(async (page) => {
    const files = Object.entries({ ...(await threePhotos()), 'bad.jpg': Buffer.from('words'), 'd.png': await flat(9) });
    await editor.settled(page);
    await page.evaluate(
      (given) => {
        const notice = document.querySelector('#notice');
        globalThis.notices = [];
        new MutationObserver((changes) => {
          globalThis.notices.push(...changes.map(({ addedNodes }) => addedNodes[0]?.data));
        }).observe(notice, { childList: true });
        const dataTransfer = new DataTransfer();
        for (const [name, bytes] of given) dataTransfer.items.add(new File([Uint8Array.from(bytes)], name));
        document.body.dispatchEvent(new DragEvent('drop', { bubbles: true, dataTransfer }));
      },
      files.map(([name, bytes]) => [name, [...bytes]]),
    );
    await page.getByText('Opened 4 photos').waitFor();
    expect(await page.evaluate(() => globalThis.notices)).toContain('Opening “b.png” (2 of 5)…');
    expect(await page.getByRole('alert').innerText()).toMatch('Could not open “bad.jpg”');
    expect(await photoNames(page)).toEqual(['a.png', 'b.png', 'c.png', 'd.png']);

    await setSliders(page, { Light: { Exposure: 1 } });
    await thumbnail(page, 'a.png').press('ArrowRight');
    expect([await level(page), await page.getByRole('button', { name: 'Undo' }).isEnabled()]).toEqual([64, false]);
    await setSliders(page, { Light: { Exposure: -1 } });
    expect(await levelsOfAll(page)).toEqual([176, 44, 0, 9]);
    await thumbnailShows(page, 'a.png', 176);
    await thumbnail(page, 'd.png').press('Home');
    await page.keyboard.press('Control+z');
    expect(await level(page)).toBe(128);

    page.once('dialog', (dialog) => dialog.accept());
    await page.keyboard.press('Delete');
    expect([await photoNames(page), await level(page)]).toEqual([['b.png', 'c.png', 'd.png'], 44]);
    expect(await page.evaluate(() => document.activeElement.title)).toBe('b.png');
  }),
);

test(
  'a look is pasted to one photo or to all, and leaves their crops',
  withEditor(async (page) => {
    await openPhotos(page, await threePhotos());
    await editor.openLut(page, 'negative.cube', NEGATIVE);
    await setSliders(page, { Light: { Exposure: 1 }, Crop: { Straighten: 2 }, Looks: {} });
    await press(page, 'Copy look');
    await thumbnail(page, 'b.png').click();
    await press(page, 'Paste');
    expect((await editor.preview(page)).width).toBe(40);
    expect(await levelsOfAll(page)).toEqual([79, 165, 0]);
    await press(page, 'Paste to all');
    await thumbnailShows(page, 'c.png', 255);
    await press(page, 'Undo');
    expect(await levelsOfAll(page)).toEqual([79, 165, 0]);

    await press(page, 'Copy look');
    await press(page, 'Paste to all');
    expect(await levelsOfAll(page)).toEqual([128, 64, 0]);
  }),
);

/** A file of version 1, which must open for ever. */
const LOOK = {
  format: 'ambrotype-look',
  version: 1,
  name: '<b>Night</b>',
  sliders: JSON.parse(`{"exposure":1,"contrast":0,"highlights":0,"shadows":0,"whites":0,"blacks":0,"temperature":0,
    "tint":0,"vibrance":0,"saturation":0,"hue":0,"clarity":0,"sharpen":0,"sharpenRadius":1.2,"denoise":0,"vignette":0,
    "grain":0,"lutStrength":100,"stepAmount":50}`),
  curves: JSON.parse(
    '{"rgb":[[0,0],[255,255]],"red":[[0,0],[255,255]],"green":[[0,0],[255,255]],"blue":[[0,9],[255,255]]}',
  ),
  step: 'def step(src, w, h) = { f(x, y, c) = 2 * src(x, y, c); f }',
  lut: { name: 'negative.cube', text: NEGATIVE },
};

test(
  'a named look goes to a file and comes back whole, and a bad file changes nothing',
  withEditor(async (page) => {
    await openPhotos(page, await threePhotos());
    await showTab(page, 'Looks');
    const json = JSON.stringify;
    for (const [text, cause] of [
      [json(LOOK).slice(0, 200), 'not whole JSON'],
      ['[1]', 'not a look'],
      [json({ ...LOOK, version: 2 }), 'newer version'],
      [json({ ...LOOK, halation: 3 }), 'damaged at halation'],
      [json({ ...LOOK, sliders: { ...LOOK.sliders, exposure: 99 } }), 'damaged at sliders.exposure'],
      [json({ ...LOOK, step: 'def step(src, w, h) = nothing' }), "'nothing' is not defined"],
    ]) {
      await editor.pick(page, 'look', 'bad.look.json', text);
      await page.getByRole('alert').getByText(cause).waitFor();
    }
    expect([await level(page), await page.getByRole('listitem').count()]).toEqual([128, 0]);

    await editor.pick(page, 'photo', 'NIGHT.LOOK.JSON', `\ufeff${json(LOOK, null, '\t').replaceAll('\n', '\r\n')}`);
    await page.getByText('Applied “<b>Night</b>”').waitFor();
    expect(await level(page)).toBe(159);
    await page.getByLabel('Name', { exact: true }).fill(LOOK.name);
    await page.keyboard.press('Enter');
    const file = await editor.downloadBy(page, 'Save “<b>Night</b> (2)” to a file');
    expect(JSON.parse(file.bytes)).toEqual({ ...LOOK, name: '<b>Night</b> (2)' });

    await editor.pressAndConfirm(page, 'Remove “<b>Night</b>”');
    await editor.saved(page);
    await page.reload();
    await editor.settled(page);
    await showTab(page, 'Looks');
    expect(await page.getByRole('listitem').count()).toBe(1);
    await press(page, 'Apply “<b>Night</b> (2)” to all');
    expect(await levelsOfAll(page)).toEqual([159, 255, 255]);
  }),
);
