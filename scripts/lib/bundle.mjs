// Joins the wrapper's modules into one file for each part that is loaded by itself, and minifies them.
// Each module's own path then only exports again what its bundle holds, for the command line and the tests.

import { readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { filesUnder } from './files.mjs';

/**
 * A bundle has its module and all that loads with it, but for what an earlier bundle has. So what two of the parts
 * beyond the core both need comes first, lest one should load the whole of the other.
 */
const BUNDLES = {
  threads: 'targets/wasm/instance.js',
  core: 'index.js',
  embedding: 'variants/embedding.js',
  stream: 'run/stream.js',
  webgpu: 'targets/webgpu/pipeline.js',
  video: 'video/index.js',
  chain: 'image/index.js',
  openers: 'codecs/read/openers.js',
  'wasm-codec': 'wasm-codec/index.js',
};
/** Libraries are bundled by themselves. The others run only in Node, and read files beside them by computed names. */
const LEFT_ALONE = ['libraries', 'cli', 'export', 'plugin'];
/** The wasm codec's worker, and the module that is to export its text. */
const CODEC_WORKER = { script: 'wasm-codec/worker.js', holder: 'wasm-codec/worker-text.js' };
const PUBLIC_FUNCTIONS = /^(compile|allocate|withPlanes|image|parseCube|createCodec)$/;
const PACKAGE_FILE = /(?<=new URL\(')\.[^']*(?=', import\.meta\.url\))/g;
const MARKED_PATH = /package-file:([\w./-]+)/g;

/**
 * @param {string} folder
 * @param {string} file
 * @returns {string} the way from one to the other, as a URL has it
 */
function pathBetween(folder, file) {
  return path.relative(folder, file).split(path.sep).join('/');
}

/**
 * Keeps each `new URL('./file', import.meta.url)` pointing at its file, wherever its module moves.
 * @param {string} emitted
 * @returns {import('rolldown').Plugin}
 */
function movingUrls(emitted) {
  return {
    name: 'moving-urls',
    transform(code, id) {
      const mark = (url) => `package-file:${pathBetween(emitted, path.resolve(path.dirname(id), url))}`;
      return code.replace(PACKAGE_FILE, mark);
    },
    renderChunk(code, { fileName }) {
      const folder = path.dirname(path.join(emitted, fileName));
      return code.replace(MARKED_PATH, (_, name) => {
        const url = pathBetween(folder, path.join(emitted, name));
        return url.startsWith('.') ? url : `./${url}`;
      });
    },
  };
}

/**
 * Classes, methods and the package's own functions keep their names, for stack traces. Statements keep lines of their
 * own, since Node prints the whole line of an uncaught error. Rewriting the code as well would save only 2%.
 * @returns {Promise<import('rolldown').Plugin>}
 */
async function minifying() {
  const { minify } = await import('terser');
  const format = { semicolons: false, comments: /webpackIgnore|@vite-ignore/ };
  const options = { module: true, compress: false, keep_classnames: true, keep_fnames: PUBLIC_FUNCTIONS, format };
  // Rolldown leaves a class with only the name of its variable, which is about to be shortened.
  const nameClasses = (code) => code.replace(/^var (\w+) = class(?= \{| extends )/gm, '$& $1');
  return { name: 'minifying', renderChunk: async (code) => (await minify(nameClasses(code), options)).code };
}

/** @param {string} emitted */
async function writeCodecWorkerText(emitted) {
  const { minify } = await import('terser');
  const { code } = await minify(readFileSync(path.join(emitted, CODEC_WORKER.script), 'utf8'), { module: true });
  writeFileSync(path.join(emitted, CODEC_WORKER.holder), `export const WORKER_TEXT = ${JSON.stringify(code)};`);
}

/** @param {string} emitted the folder of the compiled wrapper, whose scripts are replaced */
export async function bundleWrapper(emitted) {
  const { build } = await import('rolldown');
  await writeCodecWorkerText(emitted);
  const isLeftAlone = (file) => LEFT_ALONE.includes(pathBetween(emitted, file).split('/')[0]);
  const modules = filesUnder(emitted).filter((file) => file.endsWith('.js') && !isLeftAlone(file));
  const groups = Object.entries(BUNDLES).map(([name, head]) => ({
    name,
    test: (id) => id === path.join(emitted, head),
  }));
  await build({
    input: Object.fromEntries(modules.map((file) => [pathBetween(emitted, file).replace(/\.js$/, ''), file])),
    external: (id, _importer, isResolved) => (isResolved ? isLeftAlone(id) : id.startsWith('node:')),
    platform: 'neutral',
    checks: { bundlerTimings: false },
    preserveEntrySignatures: 'strict',
    plugins: [movingUrls(emitted), await minifying()],
    output: { dir: emitted, chunkFileNames: 'bundles/[name].js', codeSplitting: { groups }, minify: false },
  });
}
