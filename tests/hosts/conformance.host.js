import path from 'node:path';
import { root } from '../../scripts/lib/shell.mjs';
import { filesUnder } from '../../scripts/lib/files.mjs';
import { Project } from './project.js';

const CONFORMANCE = path.join(root, 'tests/conformance');

let project;
beforeAll(async () => (project = await Project.withTarball()));
afterAll(() => project?.remove());

/** Gives the cases that fail, and how many jobs the workers ended. */
async function checkCases(checker, stems) {
  const { Worker } = await import('node:worker_threads');
  const { emit } = Worker.prototype;
  let jobsEnded = 0;
  Worker.prototype.emit = function (event, message) {
    jobsEnded += event === 'message' && message === 'finished';
    return emit.call(this, event, message);
  };
  const [{ checkCase }, product] = await Promise.all([import(checker), import('ambrotype')]);
  const failures = [];
  for (const stem of stems) {
    let variant;
    await checkCase(product, stem, undefined, (label) => (variant = label)).catch((error) => {
      failures.push(`${stem} [${variant}]: ${error.message}`);
    });
  }
  return { failures, jobsEnded };
}

test.each(['bun', 'deno'])('%s passes the conformance cases, with threads', async (host) => {
  const programs = filesUnder(path.join(CONFORMANCE, 'cases')).filter((file) => file.endsWith('.ambro'));
  const stems = programs.map((file) => file.slice(0, -'.ambro'.length));
  const { failures, jobsEnded } = await project.evaluate(host, checkCases, `${CONFORMANCE}/lib/check.mjs`, stems);
  expect(failures).toEqual([]);
  expect(jobsEnded).toBeGreaterThan(0);
}, 540_000);
