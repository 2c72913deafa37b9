// A user's project, outside the checkout.

import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { cp, mkdir, mkdtemp, readFile, realpath, rename, rm, symlink, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { createInterface } from 'node:readline';
import { promisify } from 'node:util';
import { hostProgram } from '../../scripts/lib/host-tools.mjs';
import { npmProgram, root, which } from '../../scripts/lib/shell.mjs';

export const PHOTO = path.join(root, 'examples/photos/coffee.png');
const PAGES = ['install', 'tools', 'recipes', 'wasm-codec'].map((name) => path.join(root, `docs/${name}.md`));
const MANUAL = (await Promise.all(PAGES.map((page) => readFile(page, 'utf8')))).join('\n');

/** The block of the manual whose first line is a comment with this name. */
export function example(name) {
  const blocks = [...MANUAL.matchAll(/^```\w+\n([^]*?)^```/gm)].map(([, code]) => code);
  const found = blocks.find((code) => [`// ${name}\n`, `<!-- ${name} -->\n`].some((line) => code.startsWith(line)));
  if (!found) throw new Error(`the manual has no example called ${name}`);
  return found;
}

/** What an example's comments say that it prints. */
export function promisedBy(name) {
  return [...example(name).matchAll(/console\.log\(.*\); \/\/ (.*)/g)].map(([, text]) => text).join('\n');
}

/** No tool may report on its use, or look for a newer version. */
const OFFLINE = { DO_NOT_TRACK: '1', DENO_NO_UPDATE_CHECK: '1', NEXT_TELEMETRY_DISABLED: '1', NO_COLOR: '1' };

/** What comes before a script's name. Bun would otherwise fetch a package that is missing. */
const HOST_ARGUMENTS = { bun: ['--no-install'], deno: ['run', '--allow-all'] };

/** What is left of the environment without all that npm and Jest have told this process about the checkout. */
function usersEnvironment() {
  const isOurs = /^(npm_(package_|lifecycle_|command|config_(local_prefix|loglevel))|INIT_CWD|NODE_ENV|JEST_)/;
  const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !isOurs.test(name)));
  const folders = env.PATH.split(path.delimiter).filter((folder) => !folder.endsWith('node_modules/.bin'));
  return { ...env, ...OFFLINE, PATH: folders.join(path.delimiter) };
}

export class Project {
  env = usersEnvironment();

  constructor(home) {
    /** Holds the project's folder, and whatever must lie outside it. */
    this.home = home;
    this.folder = path.join(home, 'project');
  }

  static async create() {
    const project = new Project(await realpath(await mkdtemp(path.join(tmpdir(), 'ambrotype-host-'))));
    await project.write('package.json', JSON.stringify({ private: true, type: 'module' }));
    return project;
  }

  /** Gives a project that has installed the output of `npm pack`, and has no toolchain. */
  static async withTarball() {
    const project = await Project.create();
    const [{ filename }] = JSON.parse(await project.run('npm', 'pack', root, '--json', '--ignore-scripts'));
    await project.hideToolchain();
    await project.install(`./${filename}`);
    return project;
  }

  /** Leaves only Node and a shell on the PATH. */
  async hideToolchain() {
    const bin = path.join(this.home, 'bin');
    await mkdir(bin);
    for (const name of ['node', 'npm', 'npx', 'sh']) await symlink(which(name), path.join(bin, name));
    this.env.PATH = bin;
  }

  at(name) {
    return path.join(this.folder, name);
  }

  /** Copies in the files of a folder of tests/hosts. */
  copy(folder) {
    return cp(path.join(root, 'tests/hosts', folder), this.folder, { recursive: true });
  }

  /** Lends the project a package that is installed elsewhere. */
  lend(folder) {
    return symlink(folder, this.at(`node_modules/${path.basename(folder)}`));
  }

  /** Calls `use` while one of the project's packages is gone. */
  async without(name, use) {
    const [installed, hidden] = [this.at(`node_modules/${name}`), path.join(this.home, 'hidden')];
    await rename(installed, hidden);
    try {
      return await use();
    } finally {
      await rename(hidden, installed);
    }
  }

  async write(name, content) {
    await mkdir(path.dirname(this.at(name)), { recursive: true });
    await writeFile(this.at(name), content);
  }

  /** Gives `{ stdout, stderr }`, or throws with both. */
  exec(program, ...args) {
    const options = { cwd: this.folder, env: this.env, timeout: 540_000 };
    return promisify(execFile)(program, args, options).catch((error) => {
      throw new Error(error.message + error.stdout);
    });
  }

  async run(program, ...args) {
    return (await this.exec(program, ...args)).stdout.trim();
  }

  /** Runs a script in 'node', which is the one that runs the tests, 'node22', 'node24', 'node26', 'bun' or 'deno'. */
  runIn(host, script, ...args) {
    return this.run(host === 'node' ? host : hostProgram(host), ...(HOST_ARGUMENTS[host] ?? []), script, ...args);
  }

  /** Runs `scenario(...args)` as a module of the project. Arguments and result travel as JSON. */
  async evaluate(host, scenario, ...args) {
    await this.write('scenario.js', `console.log(JSON.stringify(await (${scenario})(...${JSON.stringify(args)})));`);
    return JSON.parse(await this.runIn(host, 'scenario.js'));
  }

  /** Starts a tool's server, and calls `use` with the local URL that it prints. */
  async serve([program, ...args], use) {
    const server = spawn(program, args, { cwd: this.folder, env: this.env, stdio: ['pipe', 'pipe', 'inherit'] });
    const exit = once(server, 'exit');
    try {
      const url = await new Promise((resolve, reject) => {
        createInterface(server.stdout).on('line', (line) => line.includes('Local:') && resolve(line.split(' ').at(-1)));
        exit.then(() => reject(new Error(`${program} ended`)));
      });
      return await use(url);
    } finally {
      server.kill();
      await exit;
    }
  }

  install(...packages) {
    return this.run('npm', 'install', '--prefer-offline', '--no-audit', '--no-fund', ...packages);
  }

  /** Gives what `tsc --strict` says of these files. Only TypeScript's own libraries are skipped. */
  async checkTypes(files, options) {
    const checks = { strict: true, skipDefaultLibCheck: true, noEmit: true };
    const compilerOptions = { target: 'es2022', types: [], ...checks, ...options };
    await this.write('tsconfig.json', JSON.stringify({ compilerOptions, files }));
    return this.run(npmProgram('tsc'));
  }

  async runExample(name) {
    await this.write(name, example(name));
    return this.run('node', name);
  }

  remove() {
    return rm(this.home, { recursive: true });
  }
}
