// Looking inside a program: its stages, slices and inputs, the animation, the plan, and the race of schedules.

import { allocate, compile } from 'ambrotype';
import * as user from './playground-page.js';

const withPlayground = user.useSite();
const SIZE = { width: 48, height: 48 };
const speckleAt = (x, y) => (Math.imul(x * 7919 + y * 104729, (x ^ (y << 6)) + 40503) >>> 9) & 255;
const redOf = async (page) => (await user.picture(page)).red;
const levelsIn = (red) => [...new Set(red)].sort((a, b) => a - b);

describe('on one page', () => {
  const withNew = user.useOnePage(withPlayground);
  const openSpeckles = (page, name) => user.openGreyPhoto(page, name, SIZE, speckleAt);

  test('stages with small values are stretched, and block matching shows its two motions', () =>
    withNew(async (page) => {
      await openSpeckles(page, 'stages.png');
      await user.choose(page, 'Examples', 'harris');
      await user.choose(page, 'Stage to view', 'corner');
      expect(levelsIn(await redOf(page))).toEqual([0, 255]);
      expect(await page.textContent('#picture-note')).toContain('black is 0 and white 1');
      await user.choose(page, 'Examples', 'kuwahara');
      await user.choose(page, 'Stage to view', 'calmest');
      expect(levelsIn(await redOf(page))).toEqual([0, 85, 170, 255]);

      await user.choose(page, 'Examples', 'block matching');
      expect(await page.textContent('#input-notes')).toMatch(/after is the luma of the photo moved by \(−1, 1\)/);
      const readAt = async (x, y) => {
        const side = (await page.locator('.viewer-picture').boundingBox()).width / 6;
        await page.locator('.viewer-picture').hover({ position: { x: (x + 0.5) * side, y: (y + 0.5) * side } });
        return page.textContent('.viewer-readout');
      };
      expect([await readAt(5, 0), await readAt(2, 3)]).toEqual(['(5, 0) = -1', '(2, 3) = 3']);
      await user.choose(page, 'Channel', '1');
      expect([await readAt(5, 0), await readAt(2, 3)]).toEqual(['(5, 0) = 1', '(2, 3) = -2']);
    }));

  test('an input of any type and shape is made up, as its note says', () =>
    withNew(async (page) => {
      await user.openGreyPhoto(page, 'flat.png', { width: 4, height: 4 }, () => 51);
      const inputs = [
        ['a: f64[w, h, 3]', '255 * a(1, 1, 0)', 51, 'a is the photo, from 0 to 1'],
        ['b: u16[5, w, h]', 'b(4, 1, 1) / 257', 51, 'four channels repeated, from 0 to 65535'],
        ['c: i8[w, h]', 'c(1, 1)', 25, 'from 0 to 127'],
        ['d: u64[w, h, 2, n]', 'u8(d(1, 1, 1, 0))', 51, 'd is copies of the photo'],
        ['e: u32[6]', 'u8(e(1))', 51, 'e is a ramp from 0 to 255, of size 6'],
        ['f: f32[3, m]', 'u8(abs(f(2, 7)) <= 0.5)', 1, 'f is noise from −0.5 to 0.5, of size 3 × 8'],
      ];
      const declarations = inputs.map(([declaration]) => `input ${declaration}\n`).join('');
      const values = inputs.map(([, value]) => `f64(${value})`).join();
      await user.writeProgram(page, `${declarations}output out: u8[6, 1]; out(x, y) = mux(x, ${values})`);
      expect(await redOf(page)).toEqual(inputs.map(([, , level]) => level));
      for (const [, , , note] of inputs) expect(await page.textContent('#input-notes')).toContain(note);
    }));

  test('any slice of an output, a stage or a tuple can be chosen', () =>
    withNew(async (page) => {
      const program = `output out: u8[2, 1, 3, 40]
      both(x, y, k) = (x + 10 * k, 1000 * x - k, 7)
      out(x, y, c, n) = x + 100 * c + n + min(both(x, y, n - 5)[0] + both(x, y, n - 5)[1] + 9999, 0)`;
      await user.writeProgram(page, program);
      expect(await redOf(page)).toEqual([0, 1]);
      await user.choose(page, 'Channel', '2');
      await page.getByLabel('Dimension 3').fill('39');
      expect(await redOf(page)).toEqual([239, 240]);

      await user.choose(page, 'Stage to view', 'both');
      expect(await page.textContent('#picture-note')).toContain('black is -50 and white -49');
      await user.choose(page, 'Component', '1');
      await page.getByRole('spinbutton', { name: 'k' }).fill('30');
      await user.settled(page);
      expect(await page.textContent('#picture-note')).toContain('black is -30 and white 970');
      await user.choose(page, 'Component', '2');
      expect(await page.textContent('#picture-note')).toContain('every value is 7');
    }));

  test('programs with too many points are animated smaller, or by their storage, and tables are animated', () =>
    withNew(async (page) => {
      await openSpeckles(page, 'animation.png');
      await user.showTab(page, 'Animation');
      await user.choose(page, 'Examples', 'bilateral');
      expect(await page.textContent('#film-remark')).toContain('so this is 10 × 8');
      await user.choose(page, 'Examples', 'local laplacian');
      expect(await page.textContent('#film-remark')).toContain('each step fills a piece of storage');
      expect(new Set((await user.gridOf(page, 'out', 18)).join(''))).toEqual(new Set('.'));
      await page.getByLabel('Position in the trace').press('End');
      expect(new Set((await user.gridOf(page, 'out', 18)).join(''))).toEqual(new Set('k'));

      const table = `const k = [${[...Array(20).keys()]}]; output out: u8[20, 1]; out(x, y) = 9 * smoothstep(0, 1, k(19 - x))`;
      await user.writeProgram(page, table, 'out.compute_root()');
      expect(await redOf(page)).toEqual([...Array(19).fill(9), 0]);
      await page.getByLabel('Position in the trace').press('End');
      expect(await page.textContent('[data-stage=k] .tally')).toBe('20 computed · 20 loaded');
    }));

  test("Plan shows the compiler's own rewrites and reasons", () =>
    withNew(async (page) => {
      const source = `input src: u8[w, h]; param r: i32 = 20; output out: u8[w, h]; let edge = repeat_edge(src)
      out(x, y) = maximum(edge(x + i, y + j) for i in -r..=r, j in -r..=r)`;
      const { rewrites, reasons } = (await compile(source)).explain({ src: await allocate('u8', [48, 48]) });
      await user.writeProgram(page, source);
      await user.showTab(page, 'Plan');
      const plan = page.getByRole('tabpanel', { name: 'Plan' });
      const expectAccount = async (headings) => {
        expect(await plan.locator('h3').allTextContents()).toEqual(headings);
        const found = rewrites.map(({ name, stage, description }) => `${stage} ${description} (${name})`);
        expect(await plan.locator('ul').last().locator('li').allTextContents()).toEqual(found);
        const said = await plan.locator('dd').allTextContents();
        expect(said.sort()).toEqual(reasons.map(({ description }) => description).sort());
      };
      expect(rewrites.length * reasons.length).toBeGreaterThan(0);
      await expectAccount(['Rewrites', 'Why this plan']);
      await user.press(page, 'Automatic');
      await expectAccount(['Rewrites', 'Why this plan']);
      await user.write(page, 'Schedule', 'out.parallel(y)');
      await user.settled(page);
      await expectAccount(['Rewrites', 'Rewrites with no schedule', 'The plan with no schedule, and why']);
    }));

  test('Pin and the tabs leave Tune running, and an edit says that it has stopped it', () =>
    withNew(async (page) => {
      // All in one task of the page's, so that tuning cannot end in between.
      const pressWhileTuning = (...ids) =>
        page.evaluate(
          async (buttons) => {
            for (const id of buttons) await document.getElementById(id).click();
            return document.querySelector('.messages').textContent;
          },
          ['tune', ...ids],
        );
      await pressWhileTuning('pin', 'loops-tab');
      await user.settled(page);
      expect(await user.read(page, 'Schedule')).toMatch(/^\/\/ Tuned on this device\n/);
      expect(await page.textContent('#loops-panel')).toContain('// Tuned on this device');
      expect(await page.textContent('#pins summary')).toBe('1. Automatic');

      expect(await pressWhileTuning('new')).toContain('Tuning was stopped');
      await user.settled(page);
      expect(await page.locator('#schedule .cm-placeholder').count()).toBe(1);
    }));

  test('Compare tells pins apart, names the fastest, keeps the focus, and drops times that are out of date', () =>
    withNew(async (page) => {
      const program = 'input src: u8[w, h]; param k: i32 = 1 in 0..9; output out: u8[w, h]; out(x, y) = src(x, y) + k';
      await user.writeProgram(page, program);
      for (const loops of ['unroll(x, 2)', 'vectorize(x, 16)']) {
        await user.write(page, 'Schedule', `// Mine\nout.split(y, yo, yi, 4).${loops}`);
        await user.press(page, 'Pin');
      }
      const names = ['1. Mine: unroll(x, 2)', '2. Mine: vectorize(x, 16)'];
      expect(await page.locator('#pins summary').allTextContents()).toEqual(names);
      const shares = await page
        .locator('#pins .bar')
        .evaluateAll((bars) => bars.map((bar) => bar.style.getPropertyValue('--share')));
      expect(await page.textContent('#pin-fastest')).toBe(
        `Fastest: ${names[Number(shares[1]) < Number(shares[0]) ? 1 : 0]}.`,
      );

      await page.getByRole('button', { name: 'Use 1.' }).press('Enter');
      await user.settled(page);
      expect(await user.focused(page)).toBe('Use');
      const measured = async () => [
        await page.locator('#pins .bar').count(),
        await page.textContent('#compare-panel p'),
      ];
      const changes = [() => page.getByRole('slider', { name: 'k' }).fill('5'), () => openSpeckles(page, 'race.png')];
      for (const change of changes) {
        await user.showTab(page, 'Loops');
        expect(await measured()).toEqual([2, expect.stringContaining('identical')]);
        await change();
        expect(await measured()).toEqual([0, ' ']);
        await user.showTab(page, 'Compare');
      }
      await user.write(page, 'Algorithm', `${program} +`);
      await user.settled(page);
      expect(await measured()).toEqual([0, ' ']);
      await page.getByRole('button', { name: 'Unpin 2.' }).press('Enter');
      expect(await user.focused(page)).toBe('1. Mine');
    }));

  test('a new default takes the place of a moved slider, and other edits leave it', () =>
    withNew(async (page) => {
      const programOf = (a, rest = '') =>
        `param a: i32 = ${a} in 0..99; param b: i32 = 1 in 0..99; output out: u8[2, 1]; out(x, y) = mux(x, a, b)${rest}`;
      await user.writeProgram(page, programOf(1));
      for (const name of ['a', 'b']) await page.getByRole('slider', { name, exact: true }).fill('50');
      await user.writeProgram(page, programOf(1, ' + 1'));
      expect(await redOf(page)).toEqual([51, 51]);
      await user.writeProgram(page, programOf(''));
      await user.writeProgram(page, programOf(7));
      expect(await redOf(page)).toEqual([7, 50]);
      expect(await page.getByRole('slider', { name: 'a', exact: true }).inputValue()).toBe('7');
      await page.reload();
      expect(await redOf(page)).toEqual([7, 50]);
    }));
});
