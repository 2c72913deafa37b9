// server/ runs, from the installed tarball, in each host that is no browser and through each bundler for them.

import { mkdir, symlink } from 'node:fs/promises';
import path from 'node:path';
import { NODE_VERSIONS, hostPackage, hostProgram } from '../../scripts/lib/host-tools.mjs';
import { root } from '../../scripts/lib/shell.mjs';
import { withWorker } from '../export/workerd.js';
import { Project } from './project.js';

const SHARP = path.join(root, 'node_modules/sharp');
const REPORT = {
  program: { usedWorkers: true, corner: [11, 21, 31] },
  chain: { usedWorkers: true, corner: [245, 235, 225] },
};

let project;
/** Where bundles go. Nothing but sharp is installed there. */
let deployed;

beforeAll(async () => {
  project = await Project.withTarball();
  await project.copy('server');
  await project.copy('shared');
  await project.lend(SHARP);
  deployed = path.join(project.home, 'deployed');
  await mkdir(path.join(deployed, 'node_modules'), { recursive: true });
  await symlink(SHARP, path.join(deployed, 'node_modules/sharp'));
});

afterAll(() => project?.remove());

async function esbuild(entry, name, ...flags) {
  const bundle = path.join(deployed, name);
  const options = ['--bundle', `--outfile=${bundle}`, '--log-level=warning', ...flags];
  expect((await project.exec(hostPackage('.bin/esbuild'), entry, ...options)).stderr).toBe('');
  return bundle;
}

test.each(['node', ...NODE_VERSIONS.map((version) => `node${version}`), 'bun', 'deno'])(
  'in %s, workers run a program and a chain over a file, and the process ends by itself',
  async (host) => {
    expect(JSON.parse(await project.runIn(host, 'main.js'))).toEqual(REPORT);
  },
);

/** Gives the MB that a run of 400 MB on workers leaves behind, once that is little or time is up. */
async function leftAfterLargeRun() {
  const { compile } = await import('ambrotype');
  const source = 'param n: i32; output out: u8[n, 4096]; out(x, y) = (x + y) & 255';
  const fill = await compile(source, { threads: 2, offload: 'always', schedule: 'out.parallel(y)' });
  await fill.run({ n: 16 });
  const before = process.memoryUsage().rss;
  const left = () => (process.memoryUsage().rss - before) / 1e6;
  await fill.run({ n: 100_000 }).then(() => undefined);
  const deadline = Date.now() + 30_000;
  while (left() > 200 && Date.now() < deadline) {
    await new Promise((resolve) => setTimeout(resolve, 100));
    globalThis.Bun?.gc(true);
  }
  return left();
}

test.each(['bun', 'deno'])('in %s, a large memory is given back with its workers', async (host) => {
  expect(await project.evaluate(host, leftAfterLargeRun)).toBeLessThanOrEqual(200);
});

test.each(NODE_VERSIONS)('Node %d is that version', async (version) => {
  expect(await project.runIn(`node${version}`, '--version')).toMatch(`v${version}.`);
});

test('for pixels, Deno needs no permission', async () => {
  expect(JSON.parse(await project.run(hostProgram('deno'), 'run', '--no-prompt', 'main.js', 'pixels'))).toEqual(REPORT);
});

test.each([
  ['esm', 'main.mjs'],
  ['cjs', 'main.cjs'],
])('an esbuild bundle for Node, as %s, works without the package', async (format, name) => {
  const bundle = await esbuild('main.js', name, '--platform=node', `--format=${format}`, '--minify');
  expect(JSON.parse(await project.runIn('node', bundle))).toEqual(REPORT);
});

test("Bun's own bundle works without the package", async () => {
  const bundle = path.join(deployed, 'bun.js');
  await project.run(hostProgram('bun'), 'build', 'main.js', '--target=bun', `--outfile=${bundle}`);
  expect(JSON.parse(await project.runIn('bun', bundle))).toEqual(REPORT);
});

// The second date turns on Node's globals, so that workerd looks like Node.
test.each(['2023-01-01', '2026-12-01'])('workerd, as of %s, says why it runs no program or chain', async (date) => {
  // These are Wrangler's conditions.
  await esbuild('edge.js', 'edge.js', '--format=esm', '--conditions=workerd,worker,browser');
  const outcomes = await withWorker(deployed, ['edge.js'], date, async (origin) => (await fetch(origin)).json());
  const refusal = expect.stringMatching(/^unsupported: an edge worker cannot compile.*'ambrotype build'/);
  expect(outcomes).toEqual(Array(5).fill(refusal));
});

test('a route of Next.js, built with webpack, works without the package', async () => {
  for (const name of ['next', 'react', 'react-dom']) await project.lend(hostPackage(name));
  const next = hostPackage('.bin/next');
  const { stdout, stderr } = await project.exec(next, 'build', '--webpack');
  expect(stdout + stderr).not.toMatch(/with warnings/);
  const start = [next, 'start', '--hostname', '127.0.0.1', '--port', '0'];
  const askForJobs = async (url) => (await fetch(`${url}/jobs`)).json();
  expect(await project.without('ambrotype', () => project.serve(start, askForJobs))).toEqual(REPORT);
});
