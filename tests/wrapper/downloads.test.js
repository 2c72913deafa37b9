import { readFileSync } from 'node:fs';
import path from 'node:path';
import { root } from '../../scripts/lib/shell.mjs';
import { ISOLATED, withPage } from '../browser/chromium.js';
import { PARTS, sizeOf } from '../race/size.mjs';
import { SLOW, inOwnProcess, runModule } from './helpers.js';

const urlsOf = (files) => files.map((file) => `/${path.relative(root, file)}`);
const scriptsOf = (files) => files.filter((file) => file.endsWith('.js'));

const PLAIN = 'input src: f32[w, h, ch]; output out: f32[w, h, ch]; out(x, y, c) = exp(src(x, y, c))';

test('the core is at most 200 KB gzipped (a build with --quick is larger)', () => {
  expect(sizeOf(PARTS.core).gzipped).toBeLessThanOrEqual(200);
});

test('a page that compiles and runs on workers downloads the core and no more', async () => {
  const urls = new Set();
  await withPage(ISOLATED, async (page) => {
    page.context().on('request', (request) => urls.add(new URL(request.url()).pathname));
    await page.evaluate(`import('ambrotype').then(async ({ compile }) => {
      await compile(${JSON.stringify(PLAIN)});
      const slow = await compile(${JSON.stringify(SLOW)}, { threads: 2, offload: 'always' });
      await slow.run({ rounds: 1000 });
    })`);
  });
  expect([...urls].filter((url) => url.startsWith('/dist/')).sort()).toEqual(urlsOf(PARTS.core).sort());
});

test('no other part downloads the chain', () => {
  const withChain = Object.keys(PARTS).filter((name) => PARTS[name].some((file) => file.endsWith('chain.js')));
  expect(withChain).toEqual(['ambrotype/image']);
});

test('what reads video frames for a run brings no codec and no library with it', () => {
  expect(urlsOf(PARTS['video frames, on demand'])).toEqual(['/dist/video/index.js', '/dist/bundles/video.js']);
  expect(sizeOf(PARTS['video frames, on demand']).gzipped).toBeLessThanOrEqual(20);
});

test('a bundler finds no import of an optional package or of a module of Node', () => {
  const scripts = scriptsOf([...Object.values(PARTS).flat(), path.join(root, 'dist/bundles/openers.js')]);
  const text = scripts.map((file) => readFileSync(file, 'utf8')).join('\n');
  const names = [...text.matchAll(/\b(?:from|import\((?:\s*\/\*.*?\*\/)*)\s*"([\w./:@-]+)"/g)].map(([, name]) => name);
  expect(names.length).toBeGreaterThan(10);
  expect(names.filter((name) => !name.startsWith('.'))).toEqual([]);
});

test('an uncaught error shows its message and the names of functions, not a page of minified code', async () => {
  const printed = await runModule(`import { compile } from 'ambrotype'; await compile(7);`).catch(
    (error) => error.stderr,
  );
  expect(printed).toMatch(/AmbrotypeError: the source must be a string[^]*at compile /);
  expect(printed.length).toBeLessThan(2000);
});

/** Gives, for each program in turn, its error if any and how many times the standard modules have been read. */
async function compileInTurn({ compile }, programs, failures) {
  const { promises: files } = await import('node:fs');
  const { syncBuiltinESMExports } = await import('node:module');
  const { readFile } = files;
  let reads = 0;
  files.readFile = async (file) => {
    if (String(file).endsWith('stdlib.wasm') && ++reads <= failures) throw new Error('offline');
    return readFile(file);
  };
  syncBuiltinESMExports();
  const outcomes = [];
  for (const [source, modules] of programs) {
    const error = await compile(source, { modules }).then(
      () => 'none',
      ({ code, message }) => `${code}: ${message}`,
    );
    outcomes.push([error, reads]);
  }
  return outcomes;
}

describe('the standard modules', () => {
  const outcomesOf = (programs, failures = 0) => inOwnProcess(compileInTurn, [programs, failures]);
  const OWN = `import "own"; ${PLAIN}`;
  const UNIMPORTED = `${PLAIN}; let grey = greyscale(src)`;

  test('are read once, for the first program that imports one', async () => {
    const programs = [
      [PLAIN],
      [OWN, { own: 'def one() = 1' }],
      [OWN, { own: 'import "blur"' }],
      [`import "tone"; ${PLAIN}`],
    ];
    expect(await outcomesOf(programs)).toEqual([0, 0, 1, 1].map((reads) => ['none', reads]));
  });

  test('are found past a comment', async () => {
    expect(await outcomesOf([[`import /* "own" */ "blur"; ${PLAIN}`, { own: '' }]])).toEqual([['none', 1]]);
  });

  test('are named to a program that forgot to import one', async () => {
    expect(await outcomesOf([[UNIMPORTED]])).toEqual([[expect.stringContaining('write import "colour"'), 1]]);
  });

  test('are read again after a failure, which hides no error of the program', async () => {
    const importing = [`import "blur"; ${PLAIN}`];
    expect(await outcomesOf([[UNIMPORTED], importing, importing], 2)).toEqual([
      [expect.stringMatching(/^name: .*'greyscale' is not defined/), 1],
      [expect.stringMatching(/^io: cannot load .*stdlib\.wasm/), 2],
      ['none', 3],
    ]);
  });
});
