import { readdir } from 'node:fs/promises';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { root } from '../../scripts/lib/shell.mjs';
import { Project, promisedBy } from './project.js';

/** Commits the checkout as it stands to a new repository, and gives its URL. */
async function snapshot(project) {
  const repository = path.join(project.home, 'ambrotype.git');
  const identity = ['-c', 'user.name=test', '-c', 'user.email=test@example.com', '-c', 'commit.gpgsign=false'];
  const git = (...args) => project.run('git', '-C', root, '--git-dir', repository, '--work-tree', root, ...args);
  await project.run('git', 'init', '--quiet', '--bare', repository);
  // A link by this name is not covered by .gitignore.
  await project.write(path.relative(project.folder, path.join(repository, 'info/exclude')), 'node_modules\n');
  await git('add', '--all');
  await git(...identity, 'commit', '--quiet', '--message', 'Snapshot');
  return `git+${pathToFileURL(repository)}`;
}

test('from a git URL, the package builds itself, and runs a program and its command line', async () => {
  const project = await Project.create();
  try {
    await project.install(await snapshot(project));
    const built = await readdir(project.at('node_modules/ambrotype/dist'));
    expect(built).toEqual(expect.arrayContaining(['compiler.wasm', 'runtime.wasm', 'index.d.ts', 'worker.js']));
    expect(await project.runExample('invert.mjs')).toBe(promisedBy('invert.mjs'));
    const program = path.join(root, 'examples/brighten.ambro');
    expect(await project.run('npx', '--no', 'ambrotype', 'check', program)).toContain('amount');
  } finally {
    await project.remove();
  }
}, 600_000);
