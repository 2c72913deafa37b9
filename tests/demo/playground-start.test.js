// What a newcomer meets: a new program, the reference, the editor, errors, and a phone. And what 0.2.0 left behind.

import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { inflateSync } from 'node:zlib';
import { compile } from 'ambrotype';
import * as user from './playground-page.js';

const withPlayground = user.useSite();
const textOf = (file) => readFileSync(new URL(file, import.meta.url), 'utf8');
const workIn = (link) => JSON.parse(inflateSync(Buffer.from(link.split('#v1=')[1], 'base64url')));

const PHONE = { viewport: { width: 390, height: 664 }, hasTouch: true, isMobile: true };
const ENDLESS = 'output out: f64[900, 900]\nout(x, y) = sum(sqrt(f64(x + y + k)) for k in 0..1000000000)';

async function isInSight(locator) {
  const { x, y, width, height } = await locator.boundingBox();
  const screen = locator.page().viewportSize();
  return x >= 0 && y >= 0 && x + width <= screen.width && y + height <= screen.height;
}

async function sharedWork(page) {
  await user.press(page, 'Share');
  await page.locator('dialog[open]').waitFor();
  const link = await page.inputValue('#link');
  await user.press(page, 'Close');
  return workIn(link);
}

test('New clears the tour, keeps the work before it, and says why a result is transparent', () =>
  withPlayground(async (page) => {
    await user.openGreyPhoto(page, 'ramp.png', { width: 3, height: 1 }, (x) => 100 * x);
    await user.press(page, 'Pin');
    await user.press(page, 'New');
    expect(await page.isVisible('#tour')).toBe(false);
    expect(await sharedWork(page)).toMatchObject({ schedule: '', pins: [] });
    expect((await user.picture(page)).red).toEqual([255, 155, 55]);
    const stored = await page.evaluate(() => Object.values(localStorage).map((text) => JSON.parse(text).work.pins));
    expect(stored).toEqual([[expect.stringContaining('// Inline')]]);

    await user.write(
      page,
      'Algorithm',
      'input src: u8[w, h, 4]; output out: u8[w, h, 4]\nout(x, y, c) = 255 - src(x, y, c)',
    );
    await user.settled(page);
    expect(await page.textContent('#picture-warning')).toContain('the alpha, is 0 at every pixel');
    await user.choose(page, 'Channel', '0');
    expect((await user.picture(page)).red).toEqual([255, 155, 55]);
    expect(await page.isVisible('#picture-warning')).toBe(false);
  }));

test('the reference is the manual, its links lead somewhere, and its programs open', () =>
  withPlayground(async (page) => {
    const opening = page.context().waitForEvent('page');
    await page.getByRole('link', { name: 'Language reference' }).click();
    const reference = await opening;
    await reference.waitForLoadState();
    const headings = [...textOf('../../docs/language.md').matchAll(/^##+ (.*)/gm)].map(([, title]) => title);
    expect(await reference.locator('#language :is(h2, h3)').allTextContents()).toEqual(headings);
    const links = await reference.locator('.book a').evaluateAll((all) => all.map((a) => a.getAttribute('href')));
    const ids = await reference.locator('[id]').evaluateAll((all) => all.map(({ id }) => `#${id}`));
    const programs = links.filter((href) => href.startsWith('./index.html#'));
    expect(links.filter((href) => ![...ids, ...programs].includes(href) && !href.startsWith('https:'))).toEqual([]);
    expect(programs.length).toBeGreaterThan(10);
    for (const link of programs) await compile(workIn(link).source);

    await reference.locator('figure', { hasText: 'const bayer' }).getByRole('link').click();
    await reference.locator('#algorithm').getByText('bayer').first().waitFor();
    expect(new Set((await user.picture(reference)).red)).toEqual(new Set([0, 255]));
  }));

describe('the editor', () => {
  const withNew = user.useOnePage(withPlayground);

  test('Enter ends a line after a whole name, and completes a part of one', () =>
    withNew(async (page) => {
      const head = 'input src: u8[w, h]\nconst bayer = [1, 2]\nf(x, y) = ';
      async function typeAndEnter(start, key, offered) {
        await user.write(page, 'Algorithm', head + start);
        await page.keyboard.type(key);
        await page.locator('.cm-tooltip-autocomplete [aria-selected]', { hasText: offered }).waitFor();
        // The editor takes no choice in the first moments of a list.
        await page.evaluate(() => new Promise((resolve) => setTimeout(resolve, 100)));
        await page.keyboard.press('Enter');
        return (await user.read(page, 'Algorithm')).slice(head.length);
      }
      expect(await typeAndEnter('p', 'i', 'pi')).toBe('pi\n');
      expect(await typeAndEnter('1 + ', 'x', /^x$/)).toBe('1 + x\n');
      expect(await typeAndEnter('smooths', 't', 'smoothstep')).toBe('smoothstep');
      expect(await typeAndEnter('iter', 'a', 'iterate')).toBe('iterate');
      expect(await typeAndEnter('sum(1 for i in 0..9 whi', 'l', 'while')).toMatch(/ while$/);
      expect(await typeAndEnter('bay', 'e', 'bayertable')).toBe('bayer');
    }));

  test("each of the compiler's functions and directives is highlighted, as are while and a table", () =>
    withNew(async (page) => {
      const namesIn = (text) => [...text.matchAll(/^ {4}(?:\[\w+\] = )?\{"(\w+)",/gm)].map(([, name]) => name);
      // A second table holds what only the standard modules may call.
      const builtIns = namesIn(/\{"f32"[^]*?\n\};/.exec(textOf('../../src/elaborate/builtins.c'))[0]);
      const names = [...builtIns, ...namesIn(textOf('../../src/plan/actions.c'))];
      expect(names).toEqual(expect.arrayContaining(['iterate', 'smoothstep', 'argmax', 'without']));
      await user.write(page, 'Algorithm', `${names.map((name) => `${name}()`).join(' ')}\nwhile [[0.5], [2]]`);
      // The editor highlights only for so long at a time, so the last token may come later.
      await page.locator('#algorithm .code-literal').nth(1).waitFor();
      const marked = await page.locator('#algorithm :is(.code-function, .code-type)').allTextContents();
      expect(marked).toEqual(names);
      expect(await page.locator('#algorithm :is(.code-keyword, .code-literal)').allTextContents()).toEqual([
        'while',
        '0.5',
        '2',
      ]);
    }));
});

test('on a phone the animation, the mend of an error and Stop are in sight, and the focus stays near', () =>
  withPlayground(async (page) => {
    await page.tap('#tour-next');
    await user.settled(page);
    for (const stage of ['src', 'blur_x', 'out']) {
      expect(await isInSight(page.locator(`[data-stage=${stage}] canvas`))).toBe(true);
    }
    await page.press('#tour-back', 'Enter');
    expect(await user.focused(page)).toBe('Next');
    await page.press('#tour-close', 'Enter');
    expect(await user.focused(page)).toBe('Tour');

    await page.tap('#new');
    const long = `${'\n'.repeat(30)}input src: u8[w]; output out: u8[w]; out(x) = src(w - 1 - x / 2)`;
    await user.writeProgram(page, long);
    const mend = page.locator('#problems').getByText("for whole numbers write 'div'");
    expect(await isInSight(mend)).toBe(true);
    expect(await mend.evaluate((text) => text.scrollWidth <= text.clientWidth)).toBe(true);
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(PHONE.viewport.width);

    await user.write(page, 'Algorithm', `${'\n'.repeat(30)}${ENDLESS}`);
    await page.locator('#stop').waitFor();
    expect(await isInSight(page.locator('#stop'))).toBe(true);
    await page.evaluate(() => (globalThis.location.hash = 'damaged'));
    const [message, stop] = [await page.getByRole('alert').boundingBox(), await page.locator('#stop').boundingBox()];
    expect(message.y + message.height).toBeLessThan(stop.y);
    await page.tap('#stop');
    expect(await user.focused(page)).toBe('Stopped');
  }, PHONE));

test('in one column Tab goes from the tour to its animation, and a wider window keeps the focus', () =>
  withPlayground(async (page) => {
    const cards = () => page.locator('main section:visible').evaluateAll((all) => all.map(({ id }) => id));
    await page.press('#tour-close', 'Tab');
    expect(await user.focused(page)).toBe('Animation');
    expect(await cards()).toEqual(['tour', 'inside-card', 'schedule-card', 'algorithm-card', 'result-card']);

    await page.setViewportSize({ width: 1200, height: 800 });
    await page.locator('#result-card + #inside-card').waitFor();
    expect(await user.focused(page)).toBe('Animation');

    await page.setViewportSize(PHONE.viewport);
    await page.locator('#tour + #inside-card').waitFor();
    await page.press('#tour-close', 'Enter');
    expect(await cards()).toEqual(['algorithm-card', 'schedule-card', 'result-card', 'inside-card']);
  }, PHONE));

test('an example opens at its first line, wherever the caret was', () =>
  withPlayground(async (page) => {
    await user.showTab(page, 'Loops');
    await user.editorNamed(page, 'Algorithm').press('ControlOrMeta+End');
    await page.focus('#gallery');
    await user.choose(page, 'Examples', { label: 'harris' });
    await page.evaluate(() => new Promise(requestAnimationFrame));
    expect(await page.locator('#algorithm .cm-scroller').evaluate(({ scrollTop }) => scrollTop)).toBeLessThan(10);
  }));

test('the error about a file goes when a photo opens', () =>
  withPlayground(async (page) => {
    await user.openFile(page, 'notes.png', Buffer.from('words'));
    await page.getByRole('alert').getByText('Could not open “notes.png”').waitFor();
    await user.openGreyPhoto(page, 'grey.png', { width: 8, height: 8 }, () => 9);
    expect(await page.getByRole('alert').count()).toBe(0);
  }));

// The file holds what the playground of 0.2.0 stored, the links that it gave, and the pictures that it showed.
test.each(['storage', 'links'])('the %s of 0.2.0 give the same work and the same pixels', (kind) =>
  withPlayground(async (page) => {
    const { works, localStorage: stored } = JSON.parse(textOf('playground-0.2.0.json'));
    if (kind === 'storage') {
      await page.evaluate((items) => Object.assign(localStorage, items), stored);
      await page.reload();
    }
    for (const { link, picture } of works) {
      const work = workIn(link);
      const title = work.source.slice(0, 10);
      if (kind === 'links') await page.goto(page.url() + link);
      else await page.selectOption('#gallery', await page.locator('#gallery option', { hasText: title }).textContent());
      await page.locator('#algorithm').getByText(title).waitFor();
      const { width, height, red } = await user.picture(page);
      expect({ width, height, sha1: createHash('sha1').update(Uint8Array.from(red)).digest('hex') }).toEqual(picture);
      expect(await sharedWork(page)).toEqual(work);
    }
    const entries = await page.evaluate(() => Object.values(localStorage).map((text) => JSON.parse(text).work));
    expect(new Set(entries)).toEqual(new Set(works.map(({ link }) => workIn(link))));
  }),
);
