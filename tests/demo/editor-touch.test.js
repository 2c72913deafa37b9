// The editor on a phone.

import * as editor from './editor-page.js';

const { flat, level, openPhoto, placesIn, press, preview, showTab } = editor;

const withEditor = editor.setUpSite();
const onPhone = (use) => withEditor(use, { viewport: { width: 375, height: 640 }, hasTouch: true, isMobile: true });
const STEPS = 6;

/** Each finger is a pair of places: where it comes down, and where it lifts. They come down one after another. */
async function touch(page, ...fingers) {
  const session = await page.context().newCDPSession(page);
  const send = (type, touchPoints) => session.send('Input.dispatchTouchEvent', { type, touchPoints });
  const at = (share) =>
    fingers.map(([[x, y], [toX, toY]], id) => ({ id, x: x + share * (toX - x), y: y + share * (toY - y) }));
  const nextFrame = () => page.evaluate(() => new Promise(requestAnimationFrame));
  await nextFrame();
  for (let count = 1; count <= fingers.length; count++) await send('touchStart', at(0).slice(0, count));
  for (let step = 1; step <= STEPS; step++) {
    await send('touchMove', at(step / STEPS));
    await nextFrame();
  }
  await send('touchEnd', []);
  await nextFrame();
  await session.detach();
}

async function swipeUp(page, [x, y], panel) {
  await touch(page, [
    [x, y],
    [x + 6, y - 70],
  ]);
  await page.waitForFunction((id) => document.getElementById(id).scrollTop > 0, panel);
}

const isUntouched = async (page) => !(await page.getByRole('button', { name: 'Undo' }).isEnabled());

test(
  'a slider follows a finger that goes sideways, and lets one that goes up scroll',
  onPhone(async (page) => {
    await openPhoto(page, 'grey.png', await flat(128));
    const at = await placesIn(editor.sliderNamed(page, 'Exposure'));
    await touch(page, [at(0.5, 0.5), at(0.75, 0.6)]);
    expect(await level(page)).toBeGreaterThan(220);
    await press(page, 'Undo');

    await swipeUp(page, at(0.8, 0.5), 'light');
    expect(await editor.sliderNamed(page, 'Exposure').inputValue()).toBe('0');
    expect([await level(page), await isUntouched(page)]).toEqual([128, true]);
  }),
);

test(
  'the curve takes a tap and a drag of a point, and lets a swipe scroll',
  onPhone(async (page) => {
    await openPhoto(page, 'grey.png', await flat(128));
    await showTab(page, 'Curves');
    const at = await placesIn(page.locator('#curve-graph'));
    await page.touchscreen.tap(...at(0.5, 0.5));
    await editor.sliderNamed(page, 'Point 3').waitFor();
    await touch(page, [at(0.5, 0.5), at(0.5, 0.25)]);
    const bent = await level(page);
    expect(Math.abs(bent - 191)).toBeLessThan(4);

    await swipeUp(page, at(0.8, 0.6), 'curves');
    expect([await level(page), await page.locator('.curve-point').count()]).toEqual([bent, 3]);
  }),
);

test(
  'two fingers zoom and leave no mark, under any tool, and one paints',
  onPhone(async (page) => {
    await openPhoto(page, 'grey.png', await flat(128));
    await showTab(page, 'Local');
    await press(page, 'Add brush');
    const picture = page.locator('.viewer-picture');
    for (const tab of ['Light', 'Crop', 'Heal', 'Local']) {
      await showTab(page, tab);
      const [before, { width }, at] = [await preview(page), await picture.boundingBox(), await placesIn(picture)];
      await touch(page, [at(0.4, 0.5), at(0.2, 0.5)], [at(0.6, 0.5), at(0.8, 0.5)]);
      expect((await picture.boundingBox()).width / width).toBeCloseTo(3, 0);
      expect(editor.meanDifference(await preview(page), before)).toBe(0);
      await press(page, 'Fit');
    }
    const at = await placesIn(picture);
    await touch(page, [at(0.5, 0.2), at(0.5, 0.8)]);
    expect(await level(page)).toBeGreaterThan(190);
    // The stroke and the brush were the only steps.
    for (let step = 0; step < 2; step++) await press(page, 'Undo');
    expect(await isUntouched(page)).toBe(true);
  }),
);

test(
  "the mend of a step's error is inside its box, and the reference is a tap away",
  onPhone(async (page) => {
    await showTab(page, 'Custom');
    const step = 'def step(src, w, h) = { f(x, y, c) = 0.5 * src(x, y, c) + 0.5 * scr(x, y, c); f }';
    await page.getByRole('textbox', { name: 'Your own step' }).fill(step);
    await press(page, 'Apply');
    const mend = page.getByRole('alert').getByText("did you mean 'src'?", { exact: true });
    const { x, width } = await mend.boundingBox();
    expect(x + width).toBeLessThan(page.viewportSize().width);

    const link = page.getByRole('link', { name: 'Language reference' });
    const [reference] = await Promise.all([page.waitForEvent('popup'), link.tap()]);
    await reference.getByRole('heading', { name: 'The Ambrotype language' }).waitFor();
  }),
);

test(
  'a phone on its side has room for the panel, and a small one for all the buttons under the picture',
  onPhone(async (page) => {
    await editor.settled(page);
    await page.setViewportSize({ width: 740, height: 340 });
    await page.waitForFunction(() => globalThis.innerHeight === 340);
    expect((await page.getByRole('tabpanel').boundingBox()).height).toBeGreaterThan(150);
    await page.setViewportSize({ width: 320, height: 568 });
    await page.waitForFunction(() => globalThis.innerHeight === 568);
    const { x, width } = await page.getByRole('button', { name: 'Full detail' }).boundingBox();
    expect(x + width).toBeLessThan(320);
  }),
);
