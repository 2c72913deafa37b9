// Saved work: across reloads and tabs, and when storage is full, damaged or from a newer version.

import * as editor from './editor-page.js';

const { flat, level, openPhoto, openPhotos, photoNames, press, saved, setSliders, showTab, thumbnail } = editor;

const withEditor = editor.setUpSite();

async function openTab(page) {
  const tab = await page.context().newPage();
  await tab.goto(page.url());
  await editor.settled(tab);
  return tab;
}

async function reload(page) {
  await page.reload();
  await editor.settled(page);
}

/** Puts `records` and `files` in the database, by id and behind the editor's back. Gives all its records and files. */
function useDatabase(page, { records = {}, files = {} } = {}) {
  return page.evaluate(
    async ([newRecords, newFiles]) => {
      const result = (request) => new Promise((resolve) => (request.onsuccess = () => resolve(request.result)));
      const database = await result(indexedDB.open('ambrotype.editor'));
      const transaction = database.transaction(['items', 'files'], 'readwrite');
      const done = new Promise((resolve) => (transaction.oncomplete = resolve));
      const [items, blobs] = ['items', 'files'].map((name) => transaction.objectStore(name));
      for (const [id, record] of Object.entries(newRecords)) items.put(record, id);
      for (const [id, bytes] of Object.entries(newFiles)) blobs.put(new Blob([Uint8Array.from(bytes)]), id);
      const [ids, values, fileIds] = await Promise.all(
        [items.getAllKeys(), items.getAll(), blobs.getAllKeys()].map(result),
      );
      await done;
      database.close();
      return { records: Object.fromEntries(ids.map((id, index) => [id, values[index]])), files: fileIds };
    },
    [records, files],
  );
}

const asksBeforeLeaving = (page) =>
  page.evaluate(() => !window.dispatchEvent(new Event('beforeunload', { cancelable: true })));
const showsExposure = (page, stops) =>
  page.waitForFunction((value) => document.querySelector('#light input').value === value, String(stops));

test(
  'every part of the work outlives a reload and a closed tab, until it is removed',
  withEditor(async (page) => {
    await editor.settled(page);
    expect(await useDatabase(page)).toEqual({ records: {}, files: [] });
    const ramps = await editor.pngOf(80, 60, (x, y) => [3 * x, 4 * y, 9 * ((x + y) % 9)]);
    await openPhotos(page, { 'a.png': await flat(128), 'b.png': ramps });
    await thumbnail(page, 'b.png').click();
    await editor.openLut(
      page,
      'swap.cube',
      editor.cubeOf(2, (r, g, b) => [b, g, r]),
    );
    await setSliders(page, { Light: { Exposure: 0.5 }, Crop: { Straighten: 3 } });
    await page.getByLabel('Shape').selectOption('1:1');
    await showTab(page, 'Local');
    for (const kind of ['linear', 'radial', 'brush']) {
      await press(page, `Add ${kind}`);
      await setSliders(page, { Local: { Temperature: 40 } });
    }
    const at = await editor.placesIn(page.locator('.local-overlay'));
    await editor.drag(page, at(0.1, 0.9), at(0.9, 0.8));
    await setSliders(page, { Heal: { Size: 10 } });
    await page.mouse.click(...at(0.5, 0.5));
    await showTab(page, 'Custom');
    await page.getByLabel('Your own step').fill('def unfinished(');
    const edited = await editor.preview(page);
    await saved(page);
    expect(await asksBeforeLeaving(page)).toBe(false);

    await reload(page);
    expect(editor.meanDifference(await editor.preview(page), edited)).toBe(0);
    expect(await page.locator('#step-text').inputValue()).toBe('def unfinished(');
    const [context, url] = [page.context(), page.url()];
    await page.close();
    const tab = await context.newPage();
    await tab.goto(url);
    expect([await level(tab), await photoNames(tab)]).toEqual([128, ['a.png', 'b.png']]);
    await thumbnail(tab, 'b.png').click();
    expect(editor.meanDifference(await editor.preview(tab), edited)).toBe(0);

    // Each photo has its own bytes and a miniature.
    expect((await useDatabase(tab)).files).toHaveLength(5);
    await editor.pressAndConfirm(tab, 'Remove photo');
    await saved(tab);
    expect((await useDatabase(tab)).files).toHaveLength(2);
    await editor.pressAndConfirm(tab, 'Remove all');
    await thumbnail(tab, 'coffee.png').waitFor();
    expect(await useDatabase(tab)).toEqual({ records: {}, files: [] });
  }),
);

test(
  'two tabs follow each other, and keep both versions of a photo that both change at once',
  withEditor(async (page) => {
    await openPhoto(page, 'a.png', await flat(128));
    const other = await openTab(page);
    await openPhoto(other, 'b.png', await flat(64));
    await thumbnail(page, 'b.png').waitFor();
    await thumbnail(other, 'a.png').click();
    await setSliders(page, { Light: { Exposure: 1 } });
    await showsExposure(other, 1);
    expect(await level(other)).toBe(176);

    // While this transaction is open, no tab can write, and so none hears of the other.
    await page.evaluate(
      () =>
        new Promise((resolve) => {
          indexedDB.open('ambrotype.editor').onsuccess = ({ target }) => {
            const items = target.result.transaction('items', 'readwrite').objectStore('items');
            const hold = () => globalThis.letGo || (items.count().onsuccess = hold);
            items.count().onsuccess = () => resolve(void hold());
          };
        }),
    );
    await setSliders(page, { Light: { Exposure: -1 } });
    await setSliders(other, { Light: { Exposure: 2 } });
    expect(await asksBeforeLeaving(other)).toBe(true);
    await page.evaluate(() => (globalThis.letGo = true));
    for (const tab of [page, other]) await thumbnail(tab, 'a.png').nth(1).waitFor();
    expect([await level(page), await level(other)]).toEqual([92, 239]);
    const alerts = await Promise.all([page, other].map((tab) => tab.getByRole('alert').allInnerTexts()));
    expect(alerts.flat()).toEqual([expect.stringMatching('Both versions are kept')]);

    // The two share one file, which must outlive either.
    await editor.pressAndConfirm(page, 'Remove photo');
    await thumbnail(other, 'a.png').nth(1).waitFor({ state: 'detached' });
    await reload(other);
    expect([await level(other), await photoNames(other)]).toEqual([239, ['a.png', 'b.png']]);
    await editor.pressAndConfirm(other, 'Remove all');
    await thumbnail(page, 'coffee.png').waitFor();
  }),
);

test(
  'says when storage is full, saves what fits, and keeps the rest in the page',
  withEditor(async (page) => {
    const session = await page.context().newCDPSession(page);
    await session.send('Storage.overrideQuotaForOrigin', { origin: new URL(page.url()).origin, quotaSize: 4 << 20 });
    const large = Buffer.concat([await flat(128), Buffer.alloc(8 << 20)]);
    await openPhoto(page, 'small.png', await flat(64));
    await saved(page);
    await openPhoto(page, 'large.png', large);
    await page.getByRole('alert').getByText('storage is full').waitFor();
    await setSliders(page, { Light: { Exposure: 1 } });
    expect([await level(page), await asksBeforeLeaving(page)]).toEqual([176, true]);
    expect(await page.locator('#saved').innerText()).toBe('Not saved');

    await editor.pressAndConfirm(page, 'Remove photo');
    await saved(page);
    expect(await page.getByRole('alert').count()).toBe(0);
    await reload(page);
    expect(await photoNames(page)).toEqual(['small.png']);
  }),
);

test(
  'a record that the browser cannot read stops no saving, and storage that is cleared is not called saved',
  withEditor(async (page) => {
    await editor.settled(page);
    await useDatabase(page, { records: { lost: 'lost' } });
    await page.addInitScript(() => {
      const { prototype } = globalThis.IDBObjectStore;
      const { get } = prototype;
      prototype.get = function (id) {
        if (id === 'lost') throw new DOMException('The value is gone from the disk.', 'NotReadableError');
        return get.call(this, id);
      };
    });
    await reload(page);
    expect(await page.getByRole('alert').innerText()).toMatch('1 saved item could not be opened');
    await openPhoto(page, 'a.png', await flat(128));
    await saved(page);

    const session = await page.context().newCDPSession(page);
    await session.send('Storage.clearDataForOrigin', { origin: new URL(page.url()).origin, storageTypes: 'indexeddb' });
    await page.getByRole('alert').getByText('has cleared or closed').waitFor();
    expect([await page.locator('#saved').innerText(), await asksBeforeLeaving(page)]).toEqual(['Not saved', true]);
    expect(editor.pixelAt(await editor.exportAs(page, 'PNG'), 0, 0)).toEqual([128, 128, 128, 255]);
  }),
);

/** A photo of version 1, which must open for ever. */
const VERSION_1 = {
  version: 1,
  files: ['file', 'small'],
  json: `{"kind":"photo","addedAt":1798869600000,"draft":"// to do","edit":{
    "photo":{"id":"file","name":"old.png","bytes":"file","width":40,"height":30,"isOpaque":true,"colourSpace":"srgb",
      "miniature":{"id":"small","bytes":"small","width":1,"height":1}},
    "framing":{"quarterTurns":1,"isMirrored":true,"straighten":0,"crop":{"left":0,"top":0,"width":1,"height":0.75},"aspect":1},
    "healing":[{"radius":2,"path":[30,20,31,22]}],
    "locals":[
      {"id":"1","mask":{"kind":"linear","from":{"x":2,"y":0},"to":{"x":4,"y":0}},
        "sliders":{"exposure":-1,"contrast":0,"highlights":0,"shadows":0,"temperature":0,"tint":0,"saturation":0}},
      {"id":"2","mask":{"kind":"radial","centre":{"x":10,"y":20},"radii":{"x":3,"y":4},"feather":0.5,"isInverted":false},
        "sliders":{"exposure":-2,"contrast":0,"highlights":0,"shadows":0,"temperature":0,"tint":0,"saturation":0}},
      {"id":"3","mask":{"kind":"brush","strokes":[{"radius":3,"path":[20,5],"feather":0,"erases":false}]},
        "sliders":{"exposure":1,"contrast":0,"highlights":0,"shadows":0,"temperature":0,"tint":0,"saturation":0}}],
    "sliders":{"exposure":1,"contrast":0,"highlights":0,"shadows":0,"whites":0,"blacks":0,"temperature":0,"tint":0,
      "vibrance":0,"saturation":0,"hue":0,"clarity":0,"sharpen":0,"sharpenRadius":1.2,"denoise":0,"vignette":0,"grain":0,
      "lutStrength":100,"stepAmount":50},
    "curves":{"rgb":[[0,0],[255,255]],"red":[[0,0],[255,255]],"green":[[0,0],[255,255]],"blue":[[0,0],[255,255]]}}}`,
};

test(
  'opens version 1, and leaves alone whatever is newer or damaged',
  withEditor(async (page) => {
    await editor.settled(page);
    const unreadable = {
      newer: { ...VERSION_1, version: 2 },
      cut: { ...VERSION_1, json: VERSION_1.json.slice(0, 99) },
      extended: { ...VERSION_1, json: VERSION_1.json.replace('"healing"', '"lens":3,"healing"') },
      orphan: { ...VERSION_1, files: ['gone'] },
      junk: 'junk',
    };
    const files = { file: [...(await flat(128))], small: [128, 128, 128, 255] };
    await useDatabase(page, { records: { old: VERSION_1, ...unreadable }, files });
    await reload(page);
    await page.getByRole('alert').getByText('5 saved items could not be opened').waitFor();
    const shown = await editor.preview(page);
    const reds = [
      [9, 0],
      [20, 10],
      [5, 20],
      [15, 25],
    ].map((place) => editor.pixelAt(shown, ...place)[0]);
    // The preview rounds to bytes after the local edits.
    expect([shown.width, shown.height, ...reds]).toEqual([30, 30, 128, 93, 240, 176]);

    // A newer version rewrites the photo that is open here.
    await useDatabase(page, { records: { old: unreadable.newer } });
    await setSliders(page, { Light: { Exposure: 0 } });
    await page.getByText('Both versions are kept').waitFor();
    await saved(page);
    expect(Object.keys((await useDatabase(page)).records)).toHaveLength(7);
    await editor.pressAndConfirm(page, 'Remove photo');
    await saved(page);
    expect(await useDatabase(page)).toEqual({
      records: { ...unreadable, old: unreadable.newer },
      files: ['file', 'small'],
    });

    // And then it upgrades the database.
    await page.evaluate(
      () => new Promise((resolve) => (indexedDB.open('ambrotype.editor', 2).onsuccess = () => resolve())),
    );
    await page.getByText('A newer version of the editor keeps').waitFor();
    await reload(page);
    await page.getByText('A newer version of the editor keeps').waitFor();
    await openPhoto(page, 'new.png', await flat(7));
    expect([await level(page), await asksBeforeLeaving(page)]).toEqual([7, true]);
    expect(Object.keys((await useDatabase(page)).records)).toHaveLength(6);
  }),
);
