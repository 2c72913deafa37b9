// Checks random programs, schedules, layouts and sizes against the interpreter. See docs/testing.md.

import { randomInt } from 'node:crypto';
import { createRequire } from 'node:module';
import path from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { parseArgs } from 'node:util';
import { generateCase } from './generate/case.mjs';
import { generateGpuCase } from './generate/gpu-case.mjs';
import { RemoteChecker } from './remote-checker.mjs';
import { describeCase, describeVerdict, signatureOf } from './report.mjs';
import { shrink } from './shrink.mjs';

const USAGE = `usage: node tests/fuzz/run.mjs [options]
  --seed N       the first case's seed; the next cases count up from it (default: a random one)
  --seconds S    stop after this long (default: 60, unless --cases is given)
  --cases N      stop after this many cases
  --case SEED    print and check one case
  --regions      compute a region from windows in every case, not in one of five
  --shapes       make only programs that the compiler's rewrites look for, not one in six
  --target webgpu  compare programs of 32-bit integers between wasm and WebGPU
  --keep-going   print up to ten distinct failures, not only the first
  --no-shrink    print failures as they were generated
  --package DIR  check the package built in DIR`;

const HANG_MS = 20_000;
/** A software driver can take many seconds to compile a shader. */
const GPU_HANG_MS = 120_000;
const HANG_WHILE_SHRINKING_MS = 2000;
const SHRINKING_MS = 20_000;
const PROGRESS_MS = 30_000;
const MOST_FAILURES = 10;

function readOptions() {
  const texts = ['seed', 'seconds', 'cases', 'case', 'package', 'target'].map((name) => [name, { type: 'string' }]);
  const flags = ['regions', 'shapes', 'keep-going', 'no-shrink', 'help'].map((name) => [name, { type: 'boolean' }]);
  const { values } = parseArgs({ options: Object.fromEntries([...texts, ...flags]) });
  const number = (name) => {
    if (values[name] === undefined) return undefined;
    if (!/^\d{1,9}$/.test(values[name]))
      throw new Error(`--${name} takes a whole number of up to nine digits, not '${values[name]}'`);
    return Number(values[name]);
  };
  if (![undefined, 'wasm', 'webgpu'].includes(values.target)) throw new Error('--target takes wasm or webgpu');
  const isOnGpu = values.target === 'webgpu';
  if (isOnGpu && values.package) throw new Error('--target webgpu checks only this checkout');
  const only = number('case');
  const cases = only === undefined ? number('cases') : 1;
  const directory = path.resolve(values.package ?? fileURLToPath(new URL('../..', import.meta.url)));
  return {
    help: values.help,
    isSingle: only !== undefined,
    firstSeed: only ?? number('seed') ?? randomInt(9e8),
    cases: cases ?? Infinity,
    seconds: number('seconds') ?? (cases === undefined ? 60 : Infinity),
    mostFailures: values['keep-going'] ? MOST_FAILURES : 1,
    shrinks: !values['no-shrink'],
    directory,
    focus: { isAlwaysPart: values.regions, isAlwaysShape: values.shapes },
    isOnGpu,
    flags: [
      values.package && ` --package ${values.package}`,
      values.regions && ' --regions',
      values.shapes && ' --shapes',
      isOnGpu && ' --target webgpu',
    ]
      .filter(Boolean)
      .join(''),
  };
}

class Campaign {
  constructor(options) {
    this.options = options;
    const entry = createRequire(path.join(options.directory, 'package.json')).resolve('ambrotype');
    const product = options.isOnGpu ? new URL('both-targets.mjs', import.meta.url) : pathToFileURL(entry);
    this.checker = new RemoteChecker(product.href);
    this.generate = (seed) => (options.isOnGpu ? generateGpuCase : generateCase)(seed, options.focus);
    this.counts = { passed: 0, refused: 0, failed: 0 };
    /** `{ count, seed }` by reason. */
    this.refusals = new Map();
    /** By name, the number of passed cases in which a rewrite was made, under each kind of schedule. */
    this.rewrites = { automatic: {}, written: {} };
    this.signatures = new Set();
    this.start = Date.now();
  }

  async shrunk(testCase, verdict) {
    const { checker } = this;
    let latest = verdict;
    const stillFails = async (candidate) => {
      const result = await checker.check(candidate, HANG_WHILE_SHRINKING_MS);
      const isAlike = result.outcome === verdict.outcome && result.reason === verdict.reason;
      if (isAlike) latest = result;
      return isAlike;
    };
    const smallest = this.options.shrinks ? await shrink(testCase, stillFails, Date.now() + SHRINKING_MS) : testCase;
    return [smallest, latest];
  }

  async report(seed, verdict) {
    const original = this.generate(seed);
    if (this.signatures.has(signatureOf(original, verdict))) return;
    // A failure may leave the package's memory in disorder, so no process goes on after one.
    this.checker.stop();
    const [smallest, latest] = await this.shrunk(original, verdict);
    this.checker.stop();
    const signature = signatureOf(smallest, latest);
    if (this.signatures.has(signature)) return;
    this.signatures.add(signature);
    console.log(`\nCase ${seed} ${describeVerdict(latest)}\n\n${describeCase(smallest)}\n`);
    console.log(`To repeat it: node tests/fuzz/run.mjs --case ${seed}${this.options.flags}\n`);
  }

  async runCase(seed) {
    const { isSingle, focus, isOnGpu } = this.options;
    if (isSingle) console.log(describeCase(this.generate(seed)));
    const verdict = isOnGpu
      ? await this.checker.check(this.generate(seed), GPU_HANG_MS)
      : await this.checker.check([seed, focus], HANG_MS);
    this.counts[verdict.outcome]++;
    const fired = this.rewrites[verdict.isAutomatic ? 'automatic' : 'written'];
    for (const name of verdict.rewrites ?? []) fired[name] = (fired[name] ?? 0) + 1;
    if (verdict.outcome === 'refused') {
      const known = this.refusals.get(verdict.reason) ?? { count: 0, seed };
      this.refusals.set(verdict.reason, { ...known, count: known.count + 1 });
    }
    if (verdict.outcome === 'failed' || (isSingle && verdict.outcome === 'refused')) await this.report(seed, verdict);
  }

  get elapsed() {
    return (Date.now() - this.start) / 1000;
  }

  tally() {
    const { passed, refused, failed } = this.counts;
    return `${passed} passed, ${refused} refused, ${failed} failed in ${this.elapsed.toFixed(0)} s, from seed ${this.options.firstSeed}`;
  }

  async run() {
    const { firstSeed, cases, seconds, mostFailures } = this.options;
    const progress = setInterval(() => console.log(`so far: ${this.tally()}`), PROGRESS_MS);
    try {
      for (let k = 0; k < cases && this.elapsed < seconds && this.signatures.size < mostFailures; k++)
        await this.runCase(firstSeed + k);
    } finally {
      clearInterval(progress);
      this.checker.stop();
    }
    for (const [reason, { count, seed }] of [...this.refusals].sort(([, a], [, b]) => b.count - a.count)) {
      console.log(`refused ${count} times, first as case ${seed}: ${reason}`);
    }
    for (const [kind, fired] of Object.entries(this.rewrites)) {
      const counts = Object.entries(fired).map(([name, count]) => `${name} ${count}`);
      if (counts.length > 0) console.log(`rewrites under ${kind} schedules: ${counts.sort().join(', ')}`);
    }
    console.log(this.tally());
    return this.counts.failed === 0 ? 0 : 1;
  }
}

let options;
try {
  options = readOptions();
} catch (error) {
  console.error(`${error.message}\n\n${USAGE}`);
  process.exit(2);
}
if (options.help) console.log(USAGE);
else process.exitCode = await new Campaign(options).run();
