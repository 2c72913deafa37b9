import { deflateSync } from 'node:zlib';
import { pngOf } from './editor-page.js';
import * as user from './playground-page.js';
import { openSite } from './site.js';

// Links of this version must open for ever.
const VERSION_1 =
  '#v1=eJwdjkEOgjAUBa_y8legDSDGxDSWi4gLxEYboCW_bVJCPJDn8GJGtrOYmZW8i9xrklSWuJjpCc-9SnBWMztW3ag5ZIe8wffT2rnjbsIgYY41FA4wFlVRqFPVWhfDHANcDBLxfD0K1LeNZklgyaEwYIeEPRYS5PuXfsTxH3YxFNGyG8cs5SRoi3iSKw0k6-otaDbWk7xui_dmMlZfynuzyQvWjh-as0Ug5XR7_wB_KkJA';

const SIZE = { width: 24, height: 10 };
const levelAt = (x, y) => (x * x * 7 + y * 31) % 256;
const sumAcross = (x, y) => levelAt(x, y) + levelAt(x + 1, y) + levelAt(x + 2, y);
const blurAt = (x, y) => Math.floor((sumAcross(x, y) + sumAcross(x, y + 1) + sumAcross(x, y + 2)) / 9);
const paint = (width, height, valueAt) => ({
  width,
  height,
  red: Array.from({ length: width * height }, (_, at) => valueAt(at % width, Math.floor(at / width))),
});
const BLURRED = paint(22, 8, blurAt);
const SEVENS = 'output out: u8[2, 2]\nout(x, y) = 7';
const LOOPS = `output out: u8[4, 1]
def grow(f) = { wider(x, y) = max(f(x, y), f(x - 1, y)); wider }
seed(x, y) = x == 0 ? 3 : 0
let grown = iterate(grow, seed, 1000, 4, 1)
out(x, y) = 0
out(x, y) += 1 for i in 0..1000 while i < grown(x, y)`;

describe.each([true, false])('with isolation %s', (isolated) => {
  let site;
  beforeAll(async () => (site = await openSite({ isolated })), 120_000);
  afterAll(() => site?.close());

  const withPlayground = (use, fragment = '') =>
    site.withPage(`index.html${fragment}`, (page) => user.settled(page).then(() => use(page)), {
      reducedMotion: 'reduce',
    });

  test('an edit shows its picture, and an error keeps the last one', () =>
    withPlayground(async (page) => {
      expect(await page.evaluate(() => crossOriginIsolated)).toBe(isolated);
      // This browser has no adapter.
      expect(await page.getByRole('group', { name: 'Run on' }).count()).toBe(0);
      await user.openGreyPhoto(page, '<i>levels.png', SIZE, levelAt);
      await user.write(page, 'Schedule', 'out.vectorize(x, 8).parallel(y)\nblur_x.compute_root()');
      expect(await user.picture(page)).toEqual(BLURRED);
      expect(await user.picture(page, 'before')).toEqual(paint(24, 10, levelAt));

      await user.write(page, 'Schedule', '// é\nout.vectorise(x, 8)');
      expect(await user.picture(page)).toEqual(BLURRED);
      expect(await page.textContent('#schedule .cm-lintRange-error')).toBe('vectorise');
      expect(await page.textContent('#problems')).toContain('vectorize');

      await user.write(page, 'Schedule', '');
      await user.write(page, 'Algorithm', 'output out: u8[2, 2]\n/* 😀 */ out(x, y) = nothing');
      await user.settled(page);
      expect(await page.locator('.cm-lintRange-error').allTextContents()).toEqual(['nothing']);
      await user.write(page, 'Algorithm', SEVENS);
      expect((await user.picture(page)).red).toEqual([7, 7, 7, 7]);
      expect(await page.textContent('#problems')).toBe('');
    }));

  test('the animation shows what inline, root and sliding schedules do', () =>
    withPlayground(async (page) => {
      await page.getByLabel('Size of the traced image').selectOption('10x8');
      await user.settled(page);
      await user.press(page, 'Step');
      expect((await user.gridOf(page, 'src', 10)).slice(2, 4)).toEqual(['LLLkkkkkkk', 'kkkkkkkkkk']);
      expect((await user.gridOf(page, 'blur_x', 8)).slice(2, 4)).toEqual(['C.......', '........']);

      // The 8 x 6 outputs need 3 points each, of the 8 x 8 that blur_x has.
      for (const [stop, tally] of ['144 computed', '64 computed · 144 loaded', '64 computed · 144 loaded'].entries()) {
        if (stop > 0) await user.press(page, 'Next');
        await page.getByLabel('Position in the trace').press('End');
        expect(await page.textContent('[data-stage=blur_x] .tally')).toBe(tally);
      }
      // Each row of out after the first takes 8 steps for blur_x, and 8 for itself.
      await page.getByLabel('Position in the trace').fill(String(32 + 16 + 16 + 8 + 1));
      const sliding = ['gggggggg', 'gggggggg', 'kkkkkkkk', 'Lkkkkkkk', 'Lkkkkkkk', 'Lkkkkkkk', '........', '........'];
      expect(await user.gridOf(page, 'blur_x', 8)).toEqual(sliding);
      await user.showTab(page, 'Stages');
      const row = page.getByRole('row', { name: /^blur_x/ }).getByRole('cell');
      expect(await row.allTextContents()).toEqual(['at out.y', '64', '1×', '144', '32 points, 64 B', 'u16']);
    }));

  test('the animation shows each turn, and an update that stops as one step', () =>
    withPlayground(async (page) => {
      await user.write(page, 'Schedule', 'out.compute_root()');
      await user.write(page, 'Algorithm', LOOPS);
      expect((await user.picture(page)).red).toEqual([3, 3, 3, 3]);
      await page.getByLabel('Position in the trace').press('End');
      // Three turns that change something, and one that does not.
      expect(await page.textContent('[data-stage="grown.next"] .tally')).toMatch(/^16 computed/);
      expect(await page.textContent('[data-stage=out] .tally')).toMatch(/^8 computed/);
    }));

  test('a link opens, and the work that it replaces is kept', () =>
    withPlayground(async (page) => {
      expect((await user.picture(page)).red).toEqual([0, 20, 40, 1, 21, 41]);
      expect(await user.read(page, 'Algorithm')).toContain('// <img src=x onerror=alert(1)> é');
      expect(await user.read(page, 'Schedule')).toBe('out.unroll(x)');
      expect(await page.textContent('.pin-heading summary')).toBe('1. <b>mine</b>');
      await page.getByRole('slider', { name: 'k' }).fill('50');
      await user.write(page, 'Schedule', 'out.unroll(y)');
      await page.reload();
      expect((await user.picture(page)).red).toEqual([0, 50, 100, 1, 51, 101]);

      await user.press(page, 'Share');
      await page.locator('dialog[open]').waitFor();
      const link = await page.inputValue('#link');
      await user.press(page, 'Close');
      await user.write(page, 'Algorithm', SEVENS);
      await page.goto(link);
      await page.getByText('Your edited program is kept').waitFor();
      expect((await user.picture(page)).red).toEqual([0, 50, 100, 1, 51, 101]);
      await page.getByLabel('Examples').selectOption('1. output out: u8[2, 2]');
      expect((await user.picture(page)).red).toEqual([7, 7, 7, 7]);
    }, VERSION_1));

  test('a runaway program can be stopped', () =>
    withPlayground(async (page) => {
      await user.write(page, 'Schedule', '');
      const endless = 'output out: f64[900, 900]\nout(x, y) = sum(sqrt(f64(x + y + k)) for k in 0..1000000000)';
      await user.write(page, 'Algorithm', endless);
      await user.press(page, 'Stop');
      expect(await page.textContent('#status')).toBe('Stopped');
      await user.write(page, 'Algorithm', SEVENS);
      expect((await user.picture(page)).red).toEqual([7, 7, 7, 7]);
    }));

  // The rest is the same either way.
  if (!isolated) return;

  test('the tour ends with vectors, tasks and a race', () =>
    withPlayground(async (page) => {
      for (let stop = 1; stop < 6; stop++) await page.click('#tour-next');
      await user.settled(page);
      // A tile is 6 vectors of blur_x and 4 of out.
      await page.getByLabel('Position in the trace').fill('28');
      const rows = (await user.gridOf(page, 'out', 16)).slice(3, 7);
      expect(rows).toEqual(['1111111111111111', '22222222........', 'CCCCCCCC........', '................']);
      expect(await page.textContent('#commentary')).toContain('Parallel task 2 computes a vector of 8 points');
      await page.getByLabel('Speed').selectOption('100');
      await user.press(page, 'Play');
      await page.getByText('Finished.').waitFor();
      await user.press(page, 'Race all six');
      expect(await page.locator('#pins .bar').count()).toBe(6);
      expect(await page.textContent('#pin-verdict')).toContain('All 6 give identical pixels');
    }));

  test('a pinned schedule that changes the pixels is caught', () =>
    withPlayground(async (page) => {
      await user.write(page, 'Algorithm', 'output out: f32[]\nout() = 0.0\nout() += 1 / (k + 1) for k in 0..9999');
      await user.write(page, 'Schedule', 'out.compute_root()');
      await user.press(page, 'Pin');
      await user.write(page, 'Schedule', 'out.update(0).split(k, ko, ki, 8).rfactor(ki, v, part)');
      await user.press(page, 'Pin');
      expect(await page.textContent('#pin-verdict')).toBe('The pixels differ.');
    }));

  test('stages can be viewed, inside a def too', () =>
    withPlayground(async (page) => {
      await user.openGreyPhoto(page, 'levels.png', SIZE, levelAt);
      await page.getByLabel('Stage to view').selectOption('blur_x');
      expect(await user.picture(page)).toMatchObject({ width: 22, height: 10 });
      await page.locator('.viewer-window').press('0');
      await page.locator('.viewer-picture').hover({ position: { x: 2, y: 2 } });
      expect(await page.textContent('.viewer-readout')).toBe(`(0, 0) = ${sumAcross(0, 0)}`);

      await user.write(page, 'Schedule', '');
      const halving = `input src: u8[w, h]; output out: u8[w div 2, h div 2]
        def halve(f) = { rows(x, y) = f(2 * x, y); both(x, y) = rows(x, 2 * y + 1); both }
        let half = halve(src); out(x, y) = half(x, y)`;
      await user.write(page, 'Algorithm', halving);
      await user.settled(page);
      await page.getByLabel('Stage to view').selectOption('half.rows');
      await user.settled(page);
      await page.getByLabel('Stretch').uncheck();
      expect(await user.picture(page)).toEqual(paint(12, 9, (x, y) => levelAt(2 * x, y + 1)));
    }));

  test('completion, the automatic and tuned schedules, and the listings', () =>
    withPlayground(async (page) => {
      await user.openGreyPhoto(page, 'levels.png', SIZE, levelAt);
      for (const [start, key, completion] of [
        ['bl', 'u', 'blur_x'],
        ['out.vec', 't', 'vectorize'],
        ['out.split(y, strip, row, 4).parallel(st', 'r', 'strip'],
      ]) {
        await user.write(page, 'Schedule', start);
        await page.keyboard.type(key);
        await page.locator('.cm-completionLabel', { hasText: completion }).waitFor();
      }
      for (const name of ['Automatic', 'Tune on this device']) {
        await user.write(page, 'Schedule', '// none');
        await user.press(page, name);
        expect(await user.read(page, 'Schedule')).toMatch(/^out\./m);
        expect(await user.picture(page)).toEqual(BLURRED);
      }
      await user.showTab(page, 'Loops');
      expect(await page.textContent('#loops-panel')).toContain('out');
      await user.showTab(page, 'Wasm');
      expect(await page.textContent('#wasm-panel')).toContain('(module');
    }));

  test('examples with unusual inputs run', () =>
    withPlayground(async (page) => {
      await user.openGreyPhoto(page, 'flat.png', { width: 32, height: 16 }, () => 100);
      for (const [name, level] of Object.entries({ brighten: 140, demosaic: 100, lut3d: 99, 'stack mean': 100 })) {
        await page.getByLabel('Examples').selectOption(name);
        const { red } = await user.picture(page);
        expect(await page.textContent('#problems')).toBe('');
        expect(Math.abs(red.reduce((sum, value) => sum + value) / red.length - level)).toBeLessThan(3);
      }
    }));

  test("a photo's faint colours reach the program, its values are read out whole, and its name is its own", () =>
    withPlayground(async (page) => {
      await user.write(page, 'Schedule', '');
      const adding = 'input src: u8[w, h, 4]; output out: f32[w, h]; out(x, y) = src(x, y, 0) + 1000.1';
      await user.write(page, 'Algorithm', adding);
      for (const [name, red] of [
        ['image.png', 100],
        ['image.png (2)', 200],
      ]) {
        await user.openFile(page, 'image.png', await pngOf(4, 4, () => [red, 0, 0, 3]));
        await page.locator('#photo').getByText(name).waitFor({ state: 'attached' });
      }
      await user.settled(page);
      await page.locator('.viewer-picture').hover({ position: { x: 2, y: 2 } });
      expect(await page.textContent('.viewer-readout')).toBe('(0, 0) = 1200.1');
      await page.locator('#photo').selectOption('image.png');
      await page.locator('.viewer-readout').getByText('= 1100.1').waitFor();
    }));

  test('bad files and links give a message, and lose nothing', () =>
    withPlayground(async (page) => {
      await user.write(page, 'Schedule', '');
      await user.write(page, 'Algorithm', SEVENS);
      await user.openFile(page, '<b>notes.png', Buffer.from('no picture'));
      await page.getByRole('alert').getByText('“<b>notes.png”: it is not an image').waitFor();
      const pack = (value) => `#v1=${deflateSync(JSON.stringify(value)).toString('base64url')}`;
      for (const [fragment, message] of [
        [VERSION_1.slice(0, -9), 'damaged or cut short'],
        ['#v2=AAAA', 'newer version'],
        [pack({ source: 5 }), 'damaged or cut short'],
        [pack({ source: ' '.repeat(2 << 20) }), 'over 1 MB'],
      ]) {
        await page.goto(`${site.url}index.html${fragment}`);
        await page.getByRole('alert').getByText(message).waitFor();
      }
      await page.reload();
      expect(await user.read(page, 'Algorithm')).toBe(SEVENS);
    }));
});
