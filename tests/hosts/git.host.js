import { cp, readdir } from 'node:fs/promises';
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
  // The checkout has just compiled the compiler's sources, which is most of a build's time. All the rest is redone.
  project.env.CMAKE_C_COMPILER_LAUNCHER = path.join(root, 'tests/hosts/reuse-object.sh');
  project.env.BUILT_OBJECTS = path.join(root, 'build/wasm');
  try {
    await project.install(await snapshot(project));
    const built = await readdir(project.at('node_modules/ambrotype/dist'));
    expect(built).toEqual(
      expect.arrayContaining(['compiler.wasm', 'runtime.wasm', 'stdlib.wasm', 'index.d.ts', 'index.js']),
    );
    expect(await project.runExample('invert.mjs')).toBe(promisedBy('invert.mjs'));
    const program = path.join(root, 'examples/brighten.ambro');
    expect(await project.run('npx', '--no', 'ambrotype', 'check', program)).toContain('amount');
  } finally {
    await project.remove();
  }
}, 600_000);

test('with no toolchain, a checkout still installs its dependencies, but will not pack itself unbuilt', async () => {
  const project = await Project.create();
  try {
    for (const name of ['package.json', 'package-lock.json', '.npmrc', 'scripts']) {
      await cp(path.join(root, name), project.at(name), { recursive: true });
    }
    await project.hideToolchain();
    await project.run('npm', 'ci', '--omit=dev', '--prefer-offline', '--no-audit');
    await project.install('--omit=dev');
    // As if the packages that were left out had come too.
    await project.write('node_modules/.package-lock.json', '{}');
    await expect(project.run('npm', 'pack')).rejects.toThrow('Could not install emcc, cmake, make');
  } finally {
    await project.remove();
  }
});
