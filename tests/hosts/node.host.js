import { readFile, readdir } from 'node:fs/promises';
import path from 'node:path';
import sharp from 'sharp';
import { npmProgram, root } from '../../scripts/lib/shell.mjs';
import { PHOTO, Project, example, promisedBy } from './project.js';

let project;
beforeAll(async () => (project = await Project.withTarball()));
afterAll(() => project?.remove());

test('the tarball brings no other package', async () => {
  const names = await readdir(project.at('node_modules'));
  expect(names.filter((name) => !name.startsWith('.'))).toEqual(['ambrotype']);
});

test('the package ships the licence of each library in it, and declares them all', async () => {
  const read = (file) => readFile(project.at(`node_modules/ambrotype/${file}`), 'utf8');
  const libraries = await readdir(path.join(root, 'js/libraries'));
  const notices = await Promise.all(
    libraries.map((name) => read(`dist/libraries/${path.parse(name).name}.LICENSE.txt`)),
  );
  const bundled = [...notices.join('\n').matchAll(/\((.+)\)\. Its source is/g)].map(([, licence]) => licence);
  const { license } = JSON.parse(await read('package.json'));
  expect(new Set(license.split(' AND '))).toEqual(new Set(['MIT', ...bundled]));
  expect(await read('LICENSE')).toMatch(/^MIT License/);
});

test('publint finds nothing', async () => {
  const [tarball] = (await readdir(project.folder)).filter((name) => name.endsWith('.tgz'));
  expect(await project.run(npmProgram('publint'), 'run', tarball, '--strict')).toContain('All good!');
});

// Entries from two variants would each have a heap, workers and classes of their own.
test('each entry that runs programs has the variants of the core', async () => {
  const { exports } = JSON.parse(await readFile(project.at('node_modules/ambrotype/package.json'), 'utf8'));
  const isForBuildTools = (name) => name === './plugin' || name.endsWith('.json');
  for (const [name, entry] of Object.entries(exports).filter(([name]) => !isForBuildTools(name))) {
    const expected = JSON.stringify(exports['.']).replaceAll('/index.', `${name.slice(1)}/index.`);
    expect(JSON.stringify(entry)).toBe(expected);
  }
});

// If it did, webpack would warn, and Turbopack's build would never end.
test("the workers' script does not lead back to itself", async () => {
  const dist = project.at('node_modules/ambrotype/dist');
  const worker = await readFile(`${dist}/targets/wasm/worker.js`, 'utf8');
  expect(worker.match(/(?<=from")[^"]+/g)).toEqual(['../../bundles/threads.js']);
  expect(await readFile(`${dist}/bundles/threads.js`, 'utf8')).not.toMatch(/from"|new URL/);
});

test.each(['invert.mjs', 'invert.cjs'])('%s prints what it says', async (name) => {
  expect(await project.runExample(name)).toBe(promisedBy(name));
});

async function watchImports() {
  const { createHook } = await import('node:async_hooks');
  const state = () => ({
    handlers: process.eventNames().map((name) => [String(name), process.listenerCount(name)]),
    globals: Reflect.ownKeys(globalThis).map(String),
  });
  const before = state();
  const started = [];
  // Loading a module takes only these.
  const isLoading = /^(PROMISE|FSREQ|FILEHANDLE)/;
  const hook = createHook({ init: (_, type) => isLoading.test(type) || started.push(type) }).enable();
  globalThis.WebAssembly = new Proxy(WebAssembly, { get: (all, name) => started.push(name) && all[name] });
  await import('ambrotype');
  await import('ambrotype/image');
  hook.disable();
  // Anything that was set going would have come to compile by now.
  await new Promise((resolve) => setTimeout(resolve, 200));
  return { before, after: state(), started };
}

test('importing installs no handlers, defines no globals and starts nothing', async () => {
  const { before, after, started } = await project.evaluate('node', watchImports);
  expect(after).toEqual(before);
  expect(started).toEqual([]);
});

const MISUSES = `
  import { compile } from 'ambrotype';
  import { image } from 'ambrotype/image';
  // @ts-expect-error
  await compile(7);
  // @ts-expect-error
  image(7);
  // @ts-expect-error
  image('a.png').resize({ fit: 'nearly' });`;

const RESPONDING = `
  const chain = image(new Blob().stream());
  new Response(await chain.toBuffer({ format: 'same', jpeg: { mozjpeg: true } }));
  new Response((await chain.toBuffer({ resolveWithObject: true })).data);
  (await chain.metadata()).width.toFixed();
  // @ts-expect-error
  await chain.toBuffer({ jpeg: { lossless: true } });`;

const NODE_TYPES = { lib: ['es2022'], types: ['node'], typeRoots: [path.join(root, 'node_modules/@types')] };

test.each([
  ['nodenext, with no other types', { module: 'nodenext' }],
  ["nodenext, with Node's types and no DOM", { module: 'nodenext', ...NODE_TYPES }],
  ['bundler, in a page', { module: 'esnext', moduleResolution: 'bundler' }],
  ['bundler, in a worker', { module: 'esnext', moduleResolution: 'bundler', lib: ['es2022', 'webworker'] }],
])('types resolve under %s, and pass the check of libraries', async (_, options) => {
  await project.write('thumbnail.ts', example('thumbnail.ts'));
  const ofHost = options.types
    ? "import { createReadStream } from 'node:fs'; image(createReadStream('a'));"
    : 'image(new OffscreenCanvas(1, 1));' + RESPONDING;
  await project.write('misuses.ts', MISUSES + ofHost);
  await project.write('common.cts', "export const run = async () => (await import('ambrotype')).compile('');");
  expect(await project.checkTypes(['thumbnail.ts', 'misuses.ts', 'common.cts'], options)).toBe('');
});

test('the command line asks for sharp, and with it brightens a photo', async () => {
  const program = path.join(root, 'examples/brighten.ambro');
  const brighten = () => project.run('npx', '--no', 'ambrotype', 'run', program, PHOTO, '-o', 'out.png');
  await expect(brighten()).rejects.toThrow('npm install sharp');
  await project.install(`sharp@${sharp.versions.sharp}`);
  await brighten();
  const [before, after] = await Promise.all(
    [PHOTO, project.at('out.png')].map(async (file) =>
      sharp(await readFile(file))
        .raw()
        .toBuffer(),
    ),
  );
  expect(after.equals(before.map((level) => Math.min(level + 40, 255)))).toBe(true);
});
