// Each way that work could vanish from the pages. A story runs in the browser, and gives what it saw to be checked here.

/* global tabs */

import { readFileSync } from 'node:fs';
import { visit } from './visitor.js';

const workOf = (source, rest) => ({ source, schedule: '', params: {}, pins: [], ...rest });
const RECEIVED = workOf('// received é', { schedule: 'out.unroll(x)', params: { k: 3 }, pins: ['// pin'] });

/** A link, and the text in storage of each version. They must open for ever. */
const GIVEN = {
  link: '#v1=eJyrVirOLy1KTlWyUtLXVyhKTU7NLEtNUTi8UklHqTg5IzWlNAckl19aoleaV5Sfk6NRoamko1SQWJSYW6xkVa2UrWRlXKujVJCZV6xkFQ0ypCAzTym2FgBJnB0q',
  version1: {
    current:
      '{"work":{"source":"// open é\\nparam k: i32 = 1","schedule":"out.unroll(x)","params":{"k":20},"pins":["// a",""]},"isEdited":false}',
    setAside:
      '[{"source":"// newer","schedule":"out.parallel(y)","params":{"on":true},"pins":[]},{"source":"// older","schedule":"","params":{"gain":0.25},"pins":["// b"]}]',
    tab: '{"work":{"source":"// in a tab","schedule":"","params":{},"pins":[]},"isEdited":true}',
  },
  version2: '{"savedAt":1798869600000,"work":{"source":"// two","schedule":"// s","params":{"k":2},"pins":["// p"]}}',
};
const VERSION_1_WORKS = [
  { source: '// open é\nparam k: i32 = 1', schedule: 'out.unroll(x)', params: { k: 20 }, pins: ['// a', ''] },
  { source: '// newer', schedule: 'out.parallel(y)', params: { on: true }, pins: [] },
  { source: '// older', schedule: '', params: { gain: 0.25 }, pins: ['// b'] },
];

/** Each is a name, a story, and what it should see. */
const CASES = [
  [
    'a program outlives whatever an older tab does',
    async () => {
      const older = await tabs.openPlayground();
      const newer = await tabs.openPlayground();
      newer.write('algorithm', '// mine');
      newer.close();
      older.press('#tour-next');
      await older.choose('brighten');
      const next = await tabs.openPlayground();
      const first = next.read('algorithm');
      older.write('algorithm', '// older');
      next.write('algorithm', '// next');
      await older.reload();
      const reloaded = older.read('algorithm');
      for (const tab of [older, next]) tab.close();
      return [first, reloaded, (await tabs.openPlayground()).earlier.sort()];
    },
    ['// mine', '// older', ['// mine', '// next', '// older']],
  ],
  [
    'New in one tab leaves the work of both, and is saved only once it is changed',
    async () => {
      const first = await tabs.openPlayground();
      first.write('algorithm', '// mine');
      const second = await tabs.openPlayground();
      second.press('#new');
      await tabs.until('the new program', () => second.read('algorithm') !== '// mine');
      const untouched = second.earlier;
      second.write('algorithm', '// next');
      await first.reload();
      return [untouched, first.read('algorithm'), first.earlier];
    },
    [['// mine'], '// mine', ['// next', '// mine']],
  ],
  [
    'a duplicated tab does not write over its twin',
    async () => {
      const first = await tabs.openPlayground();
      first.write('algorithm', '// first');
      const twin = await tabs.openPlayground();
      Object.assign(twin.window.sessionStorage, first.window.sessionStorage);
      await twin.reload();
      twin.write('algorithm', '// twin');
      await tabs.until('the other menu', () => first.earlier.includes('// twin'));
      return twin.earlier;
    },
    ['// first'],
  ],
  [
    'browsing and trying examples pushes nothing out, and only changes are saved',
    async () => {
      const tab = await tabs.openPlayground();
      for (let stop = 1; stop < 6; stop++) tab.press('#tour-next');
      await tab.choose('brighten');
      const untouched = tab.earlier;
      tab.write('algorithm', '// mine');
      for (let count = 0; count < 30; count++) {
        await tab.choose('brighten');
        tab.write('schedule', `// try ${count}`);
      }
      await tab.reload();
      return [untouched, tab.earlier.length, tab.earlier.at(-1)];
    },
    [[], 31, '// mine'],
  ],
  [
    'moved sliders and a received link outlive the tour, an example and a link',
    async ({ link }) => {
      const tab = await tabs.openPlayground();
      await tab.choose('brighten');
      await tab.set('#params input', 77);
      await tab.follow(link);
      tab.write('algorithm', '// changed');
      tab.press('#start-tour');
      tab.press('#pin');
      await tabs.until('the pin', () => tab.find('#pins button'));
      tab.press('#tour-next');
      await tab.choose('brighten');
      tab.close();
      return (await tabs.openPlayground()).earlierWorks();
    },
    [
      expect.objectContaining({
        schedule: expect.stringMatching('// Root'),
        pins: [expect.stringMatching('// Inline')],
      }),
      { ...RECEIVED, source: '// changed' },
      RECEIVED,
      workOf(expect.stringMatching('// Brightens'), { params: { amount: 77 } }),
    ],
  ],
  [
    'a schedule outlives Use and Automatic',
    async () => {
      const tab = await tabs.openPlayground();
      tab.press('#pin');
      await tabs.until('the pin', () => tab.find('#pins button'));
      tab.write('schedule', '// before Use');
      tab.press('#pins button');
      tab.write('schedule', '// before Automatic');
      await tabs.until('a picture', () => tab.find('#status[data-state=ready]'));
      tab.press('#automatic');
      await tabs.until('the schedule', () => tab.read('schedule').startsWith('// Automatic'));
      await tab.reload();
      return (await tab.earlierWorks()).map(({ schedule }) => schedule.split('\n')[0]);
    },
    ['// Automatic', '// before Automatic', '// before Use'],
  ],
  [
    'with storage full, work stays in the tab until there is room',
    async () => {
      const tab = await tabs.openPlayground();
      tab.write('algorithm', `// large\n// ${'x'.repeat(5000)}`);
      await tab.choose('brighten');
      tabs.fill(tab.window.localStorage);
      tab.write('algorithm', '// first');
      await tab.choose('brighten');
      tab.write('algorithm', '// second');
      const full = [tab.warns, tab.asksBeforeLeaving()];
      await tab.reload();
      const reloaded = [tab.warns, tab.read('algorithm'), tab.earlier];
      tab.window.confirm = () => true;
      tab.press('#show-saved');
      tab.press('[aria-label="Remove // large"]');
      const freed = [tab.warns, tab.asksBeforeLeaving()];
      tab.close();
      return [full, reloaded, freed, (await tabs.openPlayground()).earlier];
    },
    [
      [true, true],
      [true, '// second', ['// second', '// first', '// large']],
      [false, false],
      ['// second', '// first'],
    ],
  ],
  [
    'with storage blocked, work stays in the menu and the page asks before it closes',
    async ({ link }) => {
      const tab = await tabs.openPlayground('?blocked');
      const untouched = [tab.warns, tab.asksBeforeLeaving()];
      tab.write('algorithm', '// mine');
      await tab.follow(link);
      await tab.choose('brighten');
      return [untouched, [tab.warns, tab.asksBeforeLeaving()], tab.message, tab.earlier];
    },
    [[false, false], [true, true], '', ['// received é', '// mine']],
  ],
  [
    'open work is saved again if storage is cleared under it',
    async () => {
      const tab = await tabs.openPlayground();
      tab.write('algorithm', '// mine');
      tab.window.localStorage.clear();
      await tab.choose('brighten');
      return tab.earlier;
    },
    ['// mine'],
  ],
  [
    "version 1's saved work opens whole, once",
    async ({ version1 }) => {
      localStorage.setItem('ambrotype.playground.current', version1.current);
      localStorage.setItem('ambrotype.playground.setAside', version1.setAside);
      const tab = await tabs.openPlayground();
      const first = await tab.work();
      tab.window.sessionStorage.setItem('ambrotype.playground.current', version1.tab);
      tab.window.leavesAbruptly = true;
      await tab.reload();
      return [first, tab.read('algorithm'), await tab.earlierWorks(), tab.window.localStorage.length];
    },
    [VERSION_1_WORKS[0], '// in a tab', [workOf('// in a tab'), ...VERSION_1_WORKS], 4],
  ],
  [
    "version 1's saved work stays where it is while storage is full",
    async ({ version1 }) => {
      localStorage.setItem('ambrotype.playground.current', version1.current);
      localStorage.setItem('ambrotype.playground.setAside', version1.setAside);
      tabs.fill(localStorage);
      (await tabs.openPlayground()).close();
      return (await tabs.openPlayground()).earlierWorks();
    },
    VERSION_1_WORKS,
  ],
  [
    "version 2's saved work opens whole, beside an entry that is damaged",
    async ({ version2 }) => {
      localStorage.setItem('ambrotype.playground.v2.abc', version2);
      localStorage.setItem('ambrotype.playground.v2.cut', version2.slice(0, 50));
      const tab = await tabs.openPlayground();
      return [await tab.work(), tab.earlier, tab.window.localStorage.length];
    },
    [{ source: '// two', schedule: '// s', params: { k: 2 }, pins: ['// p'] }, ['// two'], 2],
  ],
  [
    'Share makes no link that would not open',
    async () => {
      const tab = await tabs.openPlayground();
      tab.write('schedule', '// é\n'.repeat(160_000));
      tab.press('#share');
      await tabs.until('an answer', () => tab.message || tab.find('dialog[open]'));
      return tab.message;
    },
    expect.stringMatching('over 1 MB'),
  ],
  [
    'a pasted photo does not take the place of one with the same name',
    async () => {
      const tab = await tabs.openPlayground();
      for (const name of ['image.png', 'image.png (2)']) {
        await tab.pastePhoto('image.png');
        await tabs.until(name, () => tab.find('#photo').value === name);
      }
      return tab
        .findAll('#photo option')
        .map(({ text }) => text)
        .slice(-2);
    },
    ['image.png', 'image.png (2)'],
  ],
  [
    "the editor's photos and edits outlive their tab, and reach another",
    async () => {
      const first = await tabs.openEditor();
      await first.openPhoto('a.png');
      await first.expose(1);
      await first.openPhoto('b.png');
      await tabs.until('the work to be saved', () => !first.asksBeforeLeaving());
      first.close();
      const [second, third] = [await tabs.openEditor(), await tabs.openEditor()];
      const reopened = await second.shown();
      await third.expose(2);
      await tabs.until('the other tab', () => second.find('#light input').value === '2');
      return [reopened, await second.shown(), second.findAll('#filmstrip > *').length];
    },
    [['a.png', 1], ['a.png', 2], 2],
  ],
  [
    'the export keeps transparency unless the user chooses otherwise',
    async () => {
      const tab = await tabs.openEditor();
      await tab.openPhoto('clear.png', '#f008');
      const clear = await tab.export();
      await tab.openPhoto('opaque.png');
      return [clear, await tab.export()];
    },
    ['clear-edited.png', 'opaque-edited.jpg'],
  ],
];

/** Runs before each page. It can leave as in a crash, and find storage as a user who blocks site data has it. */
function stageMishaps() {
  addEventListener('beforeunload', (event) => window.leavesAbruptly && event.stopImmediatePropagation());
  if (location.search !== '?blocked') return;
  const get = () => {
    throw new DOMException('Access is denied for this document.', 'SecurityError');
  };
  for (const name of ['localStorage', 'sessionStorage']) Object.defineProperty(window, name, { get });
}

describe.each(['Chromium', 'Firefox'])('in %s', (browser) => {
  let seen;
  beforeAll(async () => {
    const stories = CASES.map(([name, story]) => `${JSON.stringify(name)}: ${story}`).join(',\n');
    const script = `import('./tabs.js').then((tabs) => tabs.tell({ ${stories} }, ${JSON.stringify(GIVEN)}))`;
    seen = await visit(browser, script, {
      isolated: false,
      head: `<script>(${stageMishaps})()</script>`,
      pages: { 'tabs.js': readFileSync(new URL('tabs.js', import.meta.url)) },
    });
  }, 300_000);

  test.each(CASES)('%s', (name, _story, expected) => expect(seen[name]).toEqual(expected));
  test('no page has an error', () => expect(seen.problems).toEqual([]));
});
