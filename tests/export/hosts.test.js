// The examples of docs/export.md, in each host that they are for.

import { once } from 'node:events';
import { cpSync, readFileSync, readdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import path from 'node:path';
import { gzipSync } from 'node:zlib';
import { compile } from 'ambrotype';
import { withPage } from '../browser/chromium.js';
import { photo, sourceOf } from '../examples/arguments.js';
import { ROOT } from '../wrapper/helpers.js';
import { AMBROTYPE, BUILD_TIMEOUT_MS, bytesOf, exportFolder } from './helpers.js';
import { withWorker } from './workerd.js';

const { execute, inFolder, node } = exportFolder();
const manual = readFileSync(path.join(ROOT, 'docs/export.md'), 'utf8');
const argumentsOf = (command) => new RegExp(`^${command} (.*)$`, 'm').exec(manual)[1].split(' ');
const promisedBy = (file) => /(?:log|printf)\(.*\); \/\/ (.*)/.exec(readFileSync(inFolder(file), 'utf8'))[1];

beforeAll(async () => {
  for (const [, file, code] of manual.matchAll(/^```\w+ (\S+)\n([^]*?)^```/gm)) writeFileSync(inFolder(file), code);
  symlinkSync(path.join(ROOT, 'examples'), inFolder('examples'));
  cpSync(path.join(ROOT, 'dist'), inFolder('dist'), { recursive: true });
  await node(...AMBROTYPE, ...argumentsOf('npx ambrotype'));
}, BUILD_TIMEOUT_MS);

test('Node runs a small loader, with no package installed', async () => {
  expect(await node('app.mjs')).toBe(`${promisedBy('app.mjs')}\n`);
  expect(gzipSync(readFileSync(inFolder('sobel/sobel.js'))).length).toBeLessThan(12_000);
});

describe('workerd', () => {
  const DATES = ['2023-01-01', '2026-12-01'];

  test.each(DATES)('runs an export for overlapping requests, with the compatibility date %s', async (date) => {
    const library = await compile(sourceOf('sobel'));
    await withWorker(inFolder(), ['worker.js', 'sobel/sobel.js', 'sobel/sobel.wasm'], date, async (origin) => {
      const post = (width, body) => fetch(`${origin}/?width=${width}`, { method: 'POST', body });
      const check = async (src) => {
        const pixels = Buffer.from(await (await post(src.width, src.data)).arrayBuffer());
        expect(pixels.equals(bytesOf(library.runSync({ src }).out.data))).toBe(true);
      };
      await Promise.all([photo(900, 700), photo(33, 21), photo(800, 600)].map(check));
      const refused = await post(2, new Uint8Array(12));
      expect([refused.status, await refused.text()]).toEqual([400, expect.stringMatching(/^the shape of 'src'/)]);
    });
  });

  test.each(DATES)('gives a clear error from compile, with the compatibility date %s', async (date) => {
    writeFileSync(
      inFolder('library.js'),
      `import { compile } from './dist/index.js';
      const tell = ({ code, message }) => Response.json({ code, message });
      export default { fetch: () => compile('output out: u8[1]; out(x) = 1').then(() => tell({}), tell) };`,
    );
    const scripts = readdirSync(inFolder('dist'), { recursive: true }).filter((name) => name.endsWith('.js'));
    const modules = ['library.js', ...scripts.map((name) => `dist/${name}`)];
    const error = await withWorker(inFolder(), modules, date, async (origin) => (await fetch(origin)).json());
    expect(error).toEqual({ code: 'unsupported', message: expect.stringContaining('ambrotype build') });
  });
});

test('Chromium needs wasm-unsafe-eval for an export as for compile, in the page or in a worker', async () => {
  writeFileSync(
    inFolder('attempts.js'),
    `import { compile } from './dist/index.js';
    const outcomeOf = (promise) => promise.then(() => 'ok', ({ code, message }) => code + ': ' + message);
    const printed = [];
    console.log = (text) => printed.push(text);
    const compiling = compile('output out: u8[1]; out(x) = 1').then((pipeline) => pipeline.run());
    const outcomes = await Promise.all([outcomeOf(compiling), outcomeOf(import('./app.mjs'))]);
    postMessage([...outcomes, ...printed]);`,
  );
  const STRICT = "default-src 'self'";
  const server = createServer(async (request, response) => {
    const { pathname, search } = new URL(request.url, 'http://localhost');
    const body = pathname === '/' ? '' : await readFile(inFolder(pathname)).catch(() => undefined);
    response.writeHead(body === undefined ? 404 : 200, {
      'Content-Security-Policy': search ? `${STRICT}; script-src 'self' 'wasm-unsafe-eval'` : STRICT,
      'Content-Type': /\.m?js$/.test(pathname) ? 'text/javascript' : 'text/html',
    });
    response.end(body);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const attempt = (worker) =>
    new Promise((resolve) => {
      (worker ? new Worker(worker, { type: 'module' }) : globalThis).onmessage = ({ data }) => resolve(data);
      if (!worker)
        document.head.append(Object.assign(document.createElement('script'), { type: 'module', src: '/attempts.js' }));
    });
  const outcomes = await withPage({}, async (page) => {
    const seen = [];
    for (const [search, worker] of [[''], ['', '/attempts.js'], ['?allowed'], ['', '/attempts.js?allowed']]) {
      await page.goto(`http://127.0.0.1:${server.address().port}/${search}`);
      seen.push(await page.evaluate(attempt, worker));
    }
    return seen;
  }).finally(() => server.close());
  const refused = Array(2).fill(expect.stringMatching(/^unsupported: .*'wasm-unsafe-eval'/));
  const ran = ['ok', 'ok', promisedBy('app.mjs')];
  expect(outcomes).toEqual([refused, refused, ran, ran]);
});

test(
  'C built with Emscripten calls an export, merged with it or linked by JavaScript',
  async () => {
    await execute('emcc', ...argumentsOf('emcc'));
    await node(path.join(ROOT, 'node_modules/binaryen/bin/wasm-merge'), ...argumentsOf('npx wasm-merge'));
    const script = `
      import { readFileSync } from 'node:fs';
      import { WASI } from 'node:wasi';
      const link = (file, imports) => new WebAssembly.Instance(new WebAssembly.Module(readFileSync(file)), imports);
      const [first, second] = [0, 1].map(() => new WASI({ version: 'preview1' }));
      first.start(link('whole.wasm', first.getImportObject()));
      const app = link('app.wasm', { ...second.getImportObject(), sobel: { run: (...args) => sobel.exports.run(...args) } });
      const sobel = link('sobel/sobel.wasm', { host: app.exports });
      second.start(app);`;
    expect(await node('--input-type=module', '--eval', script)).toBe(`${promisedBy('app.c')}\n`.repeat(2));
  },
  BUILD_TIMEOUT_MS,
);
