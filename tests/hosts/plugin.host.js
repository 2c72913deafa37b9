// Programs in .ambro files: the bundlers' plugin and the declarations, from the packed package.

import { writeFileSync } from 'node:fs';
import { readFile, readdir, rm } from 'node:fs/promises';
import path from 'node:path';
import { hostPackage } from '../../scripts/lib/host-tools.mjs';
import { root } from '../../scripts/lib/shell.mjs';
import { Project, example, promisedBy } from './project.js';
import { VITES, launchChromium } from './site.js';

const STEPS = `import "helpers"; import "blur" // import "absent"
input src: f32[n]; param on: bool; param valueOf: i64 = 0
output out: f32[n]; output count: u32[]
out(x) = on ? twice(src(x)) : src(x); count() = u32(n)`;
const HELPERS = '\uFEFFimport "inner"\r\ndef twice(v) = times(v, 2) // </script> `${1}` \\ \u2028\r\n';
const MAIN = `import './brighten.js';
  import { compile } from 'ambrotype';
  import steps from './steps.ambro';
  import helpers from './helpers.ambro';
  const { out } = await (await compile(steps)).run({ src: Float32Array.of(1, 2.5), on: true });
  console.log(out.data.join(), Object.keys(steps.modules).join(), JSON.stringify(helpers));`;

/** Each bundles main.js into out/main.js, and leaves the library outside. */
const BUILDS = {
  vite: `(await import('vite')).build({
    logLevel: 'warn', plugins: [ambrotype.vite(options)], ssr: { external: true }, build: { ssr: 'main.js', outDir: 'out' },
  })`,
  esbuild: `(await import('esbuild')).build({
    entryPoints: ['main.js'], bundle: true, format: 'esm', outdir: 'out', packages: 'external',
    plugins: [ambrotype.esbuild(options)],
  })`,
  webpack: `(await import('node:util')).promisify((await import('webpack')).default)({
    mode: 'none', target: 'es2022', entry: './main.js', externals: ['ambrotype'], externalsType: 'module', experiments: { outputModule: true },
    output: { path: process.cwd() + '/out', filename: 'main.js', module: true }, plugins: [ambrotype.webpack(options)],
  }).then((stats) => {
    if (stats.hasErrors()) throw new Error(stats.toString('errors-only'));
  })`,
};

let project;
beforeAll(async () => {
  project = await Project.withTarball();
  const ours = (name) => path.join(root, 'node_modules', name);
  for (const tool of [ours('unplugin'), ours('vite'), ours('webpack'), hostPackage('esbuild')]) await project.lend(tool);
  await project.write('brighten.ambro', example('brighten.ambro'));
  for (const name of ['brighten.js', 'brighten.ts']) await project.write(name, example('brighten.ts'));
  await project.write('main.js', MAIN);
});
beforeEach(async () => {
  await project.write('steps.ambro', STEPS);
  await project.write('helpers.ambro', HELPERS);
  await project.write('inner.ambro', 'def times(a, b) = a * b');
  await project.write('blur.ambro', 'not the standard module');
});
afterAll(() => project?.remove());

async function build(bundler, options) {
  const start = `import ambrotype from 'ambrotype/plugin'; const options = ${JSON.stringify(options)};`;
  await project.write('build.js', `${start} await ${BUILDS[bundler]}`);
  return project.run('node', 'build.js');
}

describe.each(Object.keys(BUILDS))('%s', (bundler) => {
  test('takes in programs and their modules, and writes their types', async () => {
    await build(bundler, { types: true });
    expect((await project.run('node', 'out/main.js')).split('\n')).toEqual([
      promisedBy('brighten.ts'),
      `2,5 helpers,inner ${JSON.stringify(HELPERS.slice(1))}`,
    ]);
    expect(await readFile(project.at('steps.d.ambro.ts'), 'utf8')).toContain('"count": \'u32\'');
    await rm(project.at('steps.d.ambro.ts'));
  });

  test.each([
    ['steps.ambro', STEPS.replace('src(x);', 'scr(x);'), /steps\.ambro: name error at 4:31: .*'scr'/],
    ['helpers.ambro', 'def twice(v) = v +', /(steps|helpers)\.ambro: syntax error/],
    ['steps.ambro', STEPS.replace('helpers', 'hlepers'), /no module "hlepers"[^]*hlepers\.ambro, which is not there/],
  ])('fails for a fault in %s', async (file, text, message) => {
    await project.write(file, text);
    await expect(build(bundler)).rejects.toThrow(message);
  });
});

describe.each(VITES)('Vite %d', (_, vite) => {
  beforeAll(async () => {
    await project.write('index.html', '<!doctype html><script type="module" src="page.js"></script>');
    await project.write('page.js', "new Worker(new URL('./inner.js', import.meta.url), { type: 'module' });");
    await project.write('inner.js', "import brighten from './brighten.ambro'; postMessage([brighten, OWN_PLUGIN]);");
    const config = `import ambrotype from 'ambrotype/plugin';
      const own = { name: 'own', transform: (code) => code.replace('OWN_PLUGIN', '"transformed"') };
      export default { plugins: [ambrotype.vite()], worker: { plugins: () => [own] } };`;
    await project.write('page.config.js', config);
  });

  test("takes a program into a worker, and keeps the project's plugins there", async () => {
    await project.run(vite, 'build', '--config', 'page.config.js');
    const worker = (await readdir(project.at('dist/assets'))).find((name) => name.startsWith('inner'));
    expect(await readFile(project.at(`dist/assets/${worker}`), 'utf8')).toMatch(/param +lift.*transformed/s);
  });

  test('serves a program for development', async () => {
    const command = [vite, '--config', 'page.config.js', '--host', '127.0.0.1', '--port', '0'];
    const served = await project.serve(command, async (url) => (await fetch(`${url}brighten.ambro?import`)).text());
    expect(served).toMatch(/^export default .*param +lift/);
  });

  test('reloads a page that started broken, once its module is mended', async () => {
    const script = "import steps from './steps.ambro'; document.title = Object.keys(steps.modules).join();";
    await project.write('steps.html', `<!doctype html><script type="module">${script}</script>`);
    await project.write('helpers.ambro', 'def twice(v) = v +');
    const browser = await launchChromium();
    async function mend(url) {
      const page = await browser.newPage();
      page.setDefaultTimeout(120_000);
      await page.goto(`${url}steps.html`);
      await page.waitForSelector('vite-error-overlay', { state: 'attached' });
      // Nothing says when the watcher has started, so the file is saved until it is noticed.
      const saving = setInterval(() => writeFileSync(project.at('helpers.ambro'), HELPERS), 2000);
      const title = page.waitForFunction('document.title').then((found) => found.jsonValue());
      return title.finally(() => clearInterval(saving));
    }
    const command = [vite, '--config', 'page.config.js', '--host', '127.0.0.1', '--port', '0'];
    expect(await project.serve(command, mend).finally(() => browser.close())).toBe('helpers,inner');
  });
});

test('esbuild watches the modules of a file that failed', async () => {
  async function countErrors() {
    const { default: ambrotype } = await import('ambrotype/plugin');
    const { rename } = await import('node:fs/promises');
    let report;
    const nextBuild = () => new Promise((resolve) => (report = resolve));
    const counter = { name: 'counter', setup: (build) => build.onEnd(({ errors }) => report(errors.length)) };
    const settings = { entryPoints: ['steps.ambro'], write: false, logLevel: 'silent' };
    const context = await (await import('esbuild')).context({ ...settings, plugins: [ambrotype.esbuild(), counter] });
    const [before] = await Promise.all([nextBuild(), context.watch()]);
    const [after] = await Promise.all([nextBuild(), rename('mended.txt', 'helpers.ambro')]);
    await context.dispose();
    return [before, after];
  }
  await project.write('helpers.ambro', 'def twice(v) = v +');
  await project.write('mended.txt', HELPERS);
  expect(await project.evaluate('node', countErrors)).toEqual([1, 0]);
});

const USES = `import { type OutputsOf, type Pipeline, allocate, compile } from 'ambrotype';
import { image } from 'ambrotype/image';
import brighten, { type Types } from './brighten.ambro';
import helpers from './helpers.ambro';
import steps from './steps.ambro';

const pipeline = await compile(brighten, { modules: { helpers } });
const src = new ImageData(1, 1);
const result: OutputsOf<Types> = await pipeline.run({ src, out: await allocate('u8', [1, 1, 4]) });
const bytes: Uint8Array | Uint8ClampedArray = result.out.data;
const untyped: Pipeline = pipeline;
await untyped.run({ anything: bytes });
await pipeline.run({ src: await image('a.png').toPixels({ type: 'u8' }) });
await pipeline.run({ src: new OffscreenCanvas(1, 1) });
pipeline.regions({ src: { shape: [1, 1, 4] } }).src.shape;
for await (const strip of pipeline.stream({ src })) strip.outputs.out.data;
(await compile<Types>('')).runSync({ src: result.out });
(await compile('')).runSync().anything.data;
const onGpu = await compile(steps, { target: 'webgpu' });
const floats: Float32Array = (await onGpu.run({ src: await onGpu.upload('src', new Float32Array(1)), on: true })).out.data;
new Response(await image('a.png').toBuffer());
`;
const MISTAKES = [
  'pipeline.run({ scr: src })',
  'pipeline.run({ src, lfit: 1 })',
  'pipeline.run()',
  'pipeline.run({ src, lift: true })',
  'pipeline.run({ src: { data: floats, width: 1, height: 1 } })',
  "pipeline.run({ src: await allocate('u16', [1, 1, 4]) })",
  "pipeline.runSync({ src, out: await allocate('f32', [1, 1, 4]) })",
  'result.nope',
  'const wrong: Float32Array = result.out.data',
  'onGpu.run({ src: floats })',
  "onGpu.upload('scr', floats)",
  '(await onGpu.runOnDevice({ src: floats, on: true })).nope',
];

test.each(['bundler', 'nodenext'])('declarations catch each mistake, and nothing else, under %s', async (resolution) => {
  await project.run('npx', '--no', 'ambrotype', 'types', 'brighten.ambro', 'steps.ambro', 'helpers.ambro');
  await project.write('uses.ts', USES + MISTAKES.map((line) => `// @ts-expect-error\n${line};\n`).join(''));
  const modules = { module: resolution === 'bundler' ? 'esnext' : resolution, moduleResolution: resolution };
  const options = { ...modules, allowArbitraryExtensions: true };
  expect(await project.checkTypes(['uses.ts', 'brighten.ts'], options)).toBe('');
});

test("the command leaves someone else's declarations, and goes on to the next file", async () => {
  await project.write('inner.d.ambro.ts', 'export {};');
  const types = (...args) => project.run('npx', '--no', 'ambrotype', 'types', 'inner.ambro', 'steps.ambro', ...args);
  await expect(types()).rejects.toThrow(/inner\.d\.ambro\.ts is not from[^]*steps\.d\.ambro\.ts/);
  expect(await readFile(project.at('inner.d.ambro.ts'), 'utf8')).toBe('export {};');
  await types('--overwrite');
  expect(await readFile(project.at('inner.d.ambro.ts'), 'utf8')).toContain('text: string');
});
