// With no sharp installed, the wasm codec reads and writes files in each host, and the manual's recipes work.

import { cp, mkdir } from 'node:fs/promises';
import path from 'node:path';
import sharp from 'sharp';
import { hostPackage, hostProgram } from '../../scripts/lib/host-tools.mjs';
import { npmProgram, root } from '../../scripts/lib/shell.mjs';
import { COLOURS, patches } from '../codecs/files.js';
import { Project, example, promisedBy } from './project.js';
import { VITES, buildWithVite, buildWithWebpack, launchChromium, printedBy, serving, visit } from './site.js';

const FORMATS = ['webp', 'jpeg', 'png', 'avif'];
const POLICY = { 'Content-Security-Policy': "script-src 'self' 'wasm-unsafe-eval'; worker-src 'self' blob:" };
const LACKS_AVIF = expect.stringMatching(/^unsupported: .*run 'npm install @jsquash\/avif'$/);
/** On its side, as a phone saves it. */
const photo = patches()
  .withMetadata({ orientation: 6 })
  .withExifMerge({ IFD0: { Artist: 'Someone' } });
const JPEG = await photo.clone().jpeg({ quality: 95 }).toBuffer();

let project;
let browser;

beforeAll(async () => {
  project = await Project.withTarball();
  await project.copy('codec-app');
  await cp(path.join(root, 'node_modules/@jsquash'), project.at('node_modules/@jsquash'), { recursive: true });
  await project.write('src/upload.js', example('upload.js'));
  await project.write('handler.js', example('handler.js'));
  browser = await launchChromium();
});

afterAll(async () => {
  await browser?.close();
  await project?.remove();
});

function expectConverted(outcomes, formats = FORMATS) {
  // Lossy formats, at their default qualities.
  const corner = COLOURS[3].map((level) => expect.closeTo(level, -1.4));
  expect(outcomes).toEqual(formats.map((format) => ({ format, shape: [16, 24, 3], corner })));
}

const withoutAvif = (use) => project.without('@jsquash/avif', use);
const inServer = async (bytes, formats) => (await import('./src/jobs.js')).convert(bytes, formats);

test('sharp is not installed', async () => {
  const attempt = async (bytes) =>
    (await import('ambrotype/image')).image(Uint8Array.from(bytes)).toPixels().catch(String);
  expect(await project.evaluate('node', attempt, [...JPEG])).toMatch('npm install sharp');
});

test.each(['node', 'bun', 'deno'])('in %s, a JPEG becomes each format', async (host) => {
  expectConverted(await project.evaluate(host, inServer, [...JPEG], FORMATS));
  await withoutAvif(async () => {
    expect(await project.evaluate(host, inServer, [...JPEG], ['avif'])).toEqual([LACKS_AVIF]);
  });
});

test('Deno needs leave only to read', async () => {
  await project.write('read.js', `console.log(JSON.stringify(await (${inServer})([${[...JPEG]}], ['webp'])));`);
  const printed = await project.run(hostProgram('deno'), 'run', '--no-prompt', '--allow-read', 'read.js');
  expectConverted(JSON.parse(printed), ['webp']);
});

function inChromium(url, use) {
  return visit(browser, url, async (page, loading) => {
    await loading;
    return use((place, ...args) => page.evaluate(([name, given]) => globalThis[name](...given), [place, args]), page);
  });
}

function expectSiteToWork(url, formats = FORMATS) {
  return inChromium(url, async (call, page) => {
    const modules = [];
    page.context().on('request', (request) => request.url().endsWith('.wasm') && modules.push(request.url()));
    expectConverted(await call('inPage', [...JPEG], ['webp']), ['webp']);
    expect(modules.filter((name) => /avif|png|mozjpeg_enc/.test(name))).toEqual([]);
    expectConverted(await call('inWorker', [...JPEG], formats), formats);
  });
}

function expectDevelopmentToWork(vite, ...flags) {
  const command = [vite, '--force', '--host', '127.0.0.1', '--port', '0', ...flags];
  return project.serve(command, (url) => expectSiteToWork(url, ['png']));
}

describe.each(VITES)('Vite %d', (_, vite) => {
  test('builds with no configuration', async () => {
    expect(await buildWithVite(project, vite)).toBe('');
    await serving(project, 'dist', POLICY, expectSiteToWork);
  });

  test('serves for development', () => expectDevelopmentToWork(vite));
});

test('Vite serves the package for development as it is, too', async () => {
  await project.write('as-it-is.config.js', "export default { optimizeDeps: { exclude: ['ambrotype'] } };");
  await expectDevelopmentToWork(npmProgram('vite'), '--config', 'as-it-is.config.js');
});

test('Vite builds without a package, and the page names it', async () => {
  await withoutAvif(() => project.exec(npmProgram('vite'), 'build'));
  await serving(project, 'dist', {}, async (url) => {
    // The browser logs the failed request, which `visit` would not allow.
    const page = await browser.newPage();
    await page.goto(url);
    expect(await page.evaluate((bytes) => globalThis.inPage(bytes, ['avif']), [...JPEG])).toEqual([LACKS_AVIF]);
    await page.close();
  });
});

test('webpack builds, and can be told to leave out a package', async () => {
  const settings = { resolve: { alias: { '@jsquash/avif': false } } };
  await withoutAvif(async () => expect(await buildWithWebpack(project, settings)).toEqual([]));
  await serving(project, 'dist', POLICY, (url) => expectSiteToWork(url, ['webp', 'jpeg', 'png']));
});

test('a page with no bundler works', async () => {
  await project.write('bare.html', example('codec.html'));
  expect(await printedBy(browser, project, 'bare.html')).toBe(promisedBy('codec.html'));
});

test('the recipe uploads a small upright WebP, with no metadata', async () => {
  const large = await photo.clone().resize(2400).jpeg().toBuffer();
  await project.exec(npmProgram('vite'), 'build');
  const sent = await serving(project, 'dist', {}, (url) =>
    inChromium(url, (_, page) =>
      page.evaluate(
        async (bytes) => {
          const { fetch } = globalThis;
          globalThis.fetch = (to, init) => (to === '/photos' ? new Response(init.body) : fetch(to, init));
          const echo = await globalThis.upload(new File([Uint8Array.from(bytes)], 'IMG.JPG'));
          return [echo.headers.get('Content-Type'), [...(await echo.bytes())]];
        },
        [...large],
      ),
    ),
  );
  const { format, width, height, exif } = await sharp(Buffer.from(sent[1])).metadata();
  expect([sent[0], format, width, height, exif]).toEqual(['image/webp', 'webp', 1067, 1600, undefined]);
});

describe('the serverless recipe', () => {
  async function askHandler(file, bytes) {
    const { default: exported } = await import(file);
    const handler = exported.default ?? exported;
    const answers = [];
    for (const body of [Uint8Array.from(bytes), 'not a picture']) {
      const response = await handler.fetch(new Request('http://localhost/', { method: 'POST', body }));
      answers.push([response.status, (await response.text()).replace(/^RIFF.*?(WEBP).*/s, '$1')]);
    }
    return answers;
  }
  const ANSWERS = [
    [200, 'WEBP'],
    [415, 'the image is not an image, or not in a known format'],
  ];

  test.each(['node', 'bun', 'deno'])('answers in %s', async (host) => {
    expect(await project.evaluate(host, askHandler, './handler.js', [...JPEG])).toEqual(ANSWERS);
  });

  test('does not blame the picture for a package that is missing', async () => {
    const avif = await sharp(JPEG).avif({ effort: 0 }).toBuffer();
    const ask = () => project.evaluate('node', askHandler, './handler.js', [...avif]);
    await withoutAvif(() => expect(ask()).rejects.toThrow('npm install @jsquash/avif'));
  });

  test.each([
    ['esm', 'handler.mjs'],
    ['cjs', 'handler.cjs'],
  ])('answers as one file of %s, with only @jsquash beside it', async (format, name) => {
    const deployed = path.join(project.home, format);
    await mkdir(deployed);
    await cp(project.at('node_modules/@jsquash'), path.join(deployed, 'node_modules/@jsquash'), { recursive: true });
    const bundle = path.join(deployed, name);
    const flags = ['--bundle', '--platform=node', `--format=${format}`, '--log-level=warning', `--outfile=${bundle}`];
    expect((await project.exec(hostPackage('.bin/esbuild'), 'handler.js', ...flags)).stderr).toBe('');
    expect(await project.evaluate('node', askHandler, bundle, [...JPEG])).toEqual(ANSWERS);
  });
});
