// Fuzzes the parser and the whole compiler with libFuzzer, under ASan and UBSan.
// usage: node run.mjs [--seconds N] [--jobs N] [--seed N] [--target parser|compiler] [FILE...]
// The seconds are CPU time in all, of which the parser gets a twentieth. Jobs are processes that share
// a corpus. With files, it only tries those.

import { spawn } from 'node:child_process';
import { createHash, randomInt } from 'node:crypto';
import { once } from 'node:events';
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { parseArgs } from 'node:util';
import { Failure, attempt, root, run } from '../../scripts/lib/shell.mjs';
import { answersIn, judge } from './answers.mjs';
import { gatherDictionary, gatherSeeds } from './seeds.mjs';

const FOLDER = path.join(root, 'build/libfuzzer');
const FINDINGS = path.join(FOLDER, 'findings');
const SHARES = { parser: 0.05, compiler: 0.95 };
const FLAGS = [
  '-max_len=8192',
  '-len_control=0',
  '-timeout=120',
  '-rss_limit_mb=2048',
  '-entropic_scale_per_exec_time=1',
  '-print_final_stats=1',
];

const { values: options, positionals: files } = parseArgs({
  options: {
    seconds: { type: 'string', default: '120' },
    jobs: { type: 'string', default: '1' },
    seed: { type: 'string', default: String(randomInt(1, 2 ** 30)) },
    target: { type: 'string' },
  },
  allowPositionals: true,
});

async function build() {
  await run(['cmake', '-S', 'tests/libfuzzer', '-B', FOLDER, '-DCMAKE_C_COMPILER=clang'], { quiet: true });
  await run(['cmake', '--build', FOLDER], { quiet: true });
  mkdirSync(FINDINGS, { recursive: true });
}

/** Gives libFuzzer's arguments for a corpus, which it then adds to. */
function prepareCorpus(target) {
  const corpus = path.join(FOLDER, `${target}-corpus`);
  const dictionary = path.join(FOLDER, 'dictionary');
  rmSync(corpus, { recursive: true, force: true });
  mkdirSync(corpus);
  for (const [index, parts] of gatherSeeds(Number(options.seed)).entries()) {
    const text = target === 'parser' ? parts[0] : [index, ...parts].join('\f');
    writeFileSync(path.join(corpus, String(index)), text);
  }
  writeFileSync(dictionary, gatherDictionary());
  return [`-dict=${dictionary}`, corpus];
}

function keepFinding(input, error) {
  const file = path.join(FINDINGS, `answer-${createHash('sha1').update(input).digest('hex')}`);
  writeFileSync(file, input);
  console.error(`finding: ${error.message}\nits input is ${file}`);
}

/** Runs one process, and adds its answers to `counts`. Gives whether it ended cleanly. */
async function runJob(target, inputs, seconds, counts) {
  const child = spawn(path.join(FOLDER, target), [...FLAGS, `-artifact_prefix=${FINDINGS}/`, ...inputs], {
    stdio: ['ignore', 'pipe', 'inherit'],
    env: { UBSAN_OPTIONS: 'print_stacktrace=1', ...process.env, CPU_SECONDS: String(Math.ceil(seconds)) },
  });
  const closed = once(child, 'close');
  for await (const answer of answersIn(child.stdout)) {
    let kind = 'findings';
    try {
      kind = judge(answer);
    } catch (error) {
      keepFinding(answer.input, error);
    }
    counts[kind] = (counts[kind] ?? 0) + 1;
  }
  const [status] = await closed;
  return status === 0;
}

async function fuzz(target, seconds) {
  const jobs = files.length > 0 ? 1 : Number(options.jobs);
  const inputs = files.length > 0 ? files : prepareCorpus(target);
  const counts = {};
  const endings = await Promise.all(
    Array.from({ length: jobs }, (_, job) =>
      runJob(target, [`-seed=${Number(options.seed) + job}`, ...inputs], seconds / jobs, counts),
    ),
  );
  for (const kind of Object.keys(counts).sort()) console.log(`${String(counts[kind]).padStart(8)} ${kind}`);
  if (endings.includes(false) || counts.findings) throw new Failure(`the ${target} has findings, in ${FINDINGS}`);
  console.log(`the ${target} has no findings`);
}

await attempt(async () => {
  const { target, seconds } = options;
  if (target && !Object.hasOwn(SHARES, target)) throw new Failure(`no target '${target}': use parser or compiler`);
  for (const name of ['seconds', 'jobs', 'seed']) {
    if (!/^[1-9]\d*$/.test(options[name])) throw new Failure(`--${name} takes a whole number above 0`);
  }
  await build();
  for (const [name, share] of Object.entries(target ? { [target]: 1 } : SHARES)) await fuzz(name, share * seconds);
});
