// The fuzzer's own tests. They run against a stand-in for the package, with faults planted in it.

import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { Checker } from './check.mjs';
import { CASES_PER_PROGRAM, generateCase } from './generate/case.mjs';
import { isPromised } from './legality.mjs';
import { printProgram, printSchedule } from './print.mjs';
import { describeCase } from './report.mjs';
import { shrink } from './shrink.mjs';
import { standIn } from './stand-in.mjs';

const COMMAND = fileURLToPath(new URL('run.mjs', import.meta.url));
const STAND_IN = new URL('stand-in.mjs', import.meta.url);

const directory = mkdtempSync(path.join(tmpdir(), 'ambrotype-fuzz-'));
afterAll(() => rmSync(directory, { recursive: true }));

/** The first case from seed 0 that `wanted` accepts. */
async function findCase(wanted) {
  for (let seed = 0; seed < 5000; seed++) {
    if (await wanted(generateCase(seed))) return generateCase(seed);
  }
  throw new Error('no case is as wanted');
}

const isPlain = ({ layouts, isInPlace }) => !isInPlace && layouts.out.memory === 'allocated';
const isVectorized = ({ schedule }) => printSchedule(schedule).includes('vectorize');

function fuzz(fault, ...args) {
  const entry = `import { standIn } from ${JSON.stringify(STAND_IN)};
    export const { allocate, compile } = standIn(${JSON.stringify(fault)});`;
  writeFileSync(path.join(directory, 'index.mjs'), entry);
  writeFileSync(path.join(directory, 'package.json'), JSON.stringify({ name: 'ambrotype', exports: './index.mjs' }));
  return spawnSync(process.execPath, [COMMAND, '--package', directory, ...args], { encoding: 'utf8' });
}

describe('the generator', () => {
  test('makes each case from its seed alone', () => {
    const seeds = [7, 3, 912, 8, 4];
    const forwards = seeds.map((seed) => describeCase(generateCase(seed)));
    expect(seeds.toReversed().map((seed) => describeCase(generateCase(seed)))).toEqual(forwards.toReversed());
    expect(new Set(forwards).size).toBe(seeds.length);
  });

  test('makes valid programs, which pass when the package is right', () => {
    const { status, stdout } = fuzz('none', '--seed', '0', '--cases', '500');
    expect([status, stdout]).toEqual([0, expect.stringMatching(/^500 passed, 0 refused, 0 failed/m)]);
  });

  test('uses every directive and boundary condition', () => {
    const text = Array.from({ length: 1000 }, (_, seed) => describeCase(generateCase(seed))).join('\n');
    const names = `split tile fuse reorder vectorize unroll parallel compute_root compute_at compute_inline store_root
      store_at reorder_storage update rfactor separate running ladder scan share_pass share_taps
      wrap specialize repeat_edge repeat_image mirror_image mirror_interior
      constant_exterior`;
    expect(names.split(/\s+/).filter((name) => !text.includes(`${name}(`))).toEqual([]);
  });

  test('makes many programs that are legal only by their conditions, and many with defs, consts and modules', () => {
    const cases = Array.from({ length: 200 }, (_, number) => generateCase(number * CASES_PER_PROGRAM));
    const isGuarded = ({ program, runs: [run] }) =>
      isPromised(program, run) && !isPromised(program, run, { narrows: false });
    expect(cases.filter(isGuarded).length).toBeGreaterThan(35);
    const text = cases.map(describeCase).join('\n');
    const signs = [/^def /m, /^const /m, /^import "helpers"/m, /^import "(rank|geometry)"/m, /the caller's k/];
    expect(signs.filter((sign) => !sign.test(text))).toEqual([]);
  });
});

describe('the checker', () => {
  test.each([
    [
      'wrong pixel',
      'failed',
      /^wrong value$/,
      /^out\d*\(4(, 0)*\) is .+, but the interpreter gives .+ \(1 of \d+ differ\)$/,
    ],
    ['stray write', 'failed', /^stray write$/, /from the origin of out/],
    ['written input', 'failed', /^stray write$/, /^stray write 0 elements from the origin of src$/],
    ['trap', 'failed', /^internal: /, /out of bounds/],
    ['refused bounds', 'failed', /^refused, (though legal|unlike 'reference')/, /too small/],
    ['refused schedule', 'refused', /^limit: the loop '_' is too long$/, /too long/],
  ])('judges a %s as %s', async (fault, outcome, reason, detail) => {
    const testCase = await findCase((candidate) => isPlain(candidate) && isVectorized(candidate));
    expect(await new Checker(standIn('none')).check(testCase)).toEqual({ outcome: 'passed' });
    const verdict = await new Checker(standIn(fault)).check(testCase);
    expect(verdict).toMatchObject({
      outcome,
      reason: expect.stringMatching(reason),
      detail: expect.stringMatching(detail),
    });
  });

  test('does not let a legal run be refused, even by every schedule', async () => {
    const testCase = await findCase(({ program, runs }) => isPromised(program, runs[0]));
    const verdict = await new Checker(standIn('refused always')).check(testCase);
    expect(verdict).toMatchObject({ outcome: 'failed', reason: expect.stringMatching(/^refused, though legal/) });
  });

  test("does not let a schedule accept what 'reference' refuses", async () => {
    const testCase = await findCase(isVectorized);
    const verdict = await new Checker(standIn('refused reference')).check(testCase);
    expect(verdict).toMatchObject({ outcome: 'failed', reason: "accepted, unlike 'reference'" });
  });

  test("does not let 'auto' be refused where 'reference' is not", async () => {
    const testCase = await findCase(({ schedule }) => schedule === 'auto');
    expect(await new Checker(standIn('refused schedule')).check(testCase)).toMatchObject({ outcome: 'failed' });
  });
});

describe('the shrinker', () => {
  test('cuts a large failing case down to what the fault needs', async () => {
    const checker = new Checker(standIn('wrong pixel'));
    const fails = async (testCase) => (await checker.check(testCase)).reason === 'wrong value';
    // Updates, `iterate` and outputs of odd shapes, may be needed by the fault too.
    const isLarge = ({ stages, isRecipe }) =>
      isRecipe &&
      stages.length >= 5 &&
      stages.every(({ definitions = [], closes }) => definitions.length < 2 && !closes);
    const large = await findCase((testCase) => isLarge(testCase.program) && fails(testCase));
    const { program, schedule, runs, threads } = await shrink(large, fails);
    expect(program.stages).toHaveLength(1);
    expect(printProgram(program).split('\n').at(-1)).toMatch(/^\w+\([xyc, ]*\) = [01]$/);
    expect(printSchedule(schedule)).toMatch(/^\w+\.vectorize\([^.]*\)$/);
    expect([runs.length, runs[0].sizes.h, threads]).toEqual([1, 1, 1]);
    expect(runs[0].sizes.w).toBeLessThan(12);
  });

  test('keeps the subexpression that a fault depends on', async () => {
    const checker = new Checker(standIn('none'));
    const fails = async (testCase) =>
      /absd\(/.test(printProgram(testCase.program)) && (await checker.check(testCase)).outcome === 'passed';
    const large = await findCase((testCase) => printProgram(testCase.program).length > 800 && fails(testCase));
    const { program, schedule } = await shrink(large, fails);
    expect(printProgram(program)).toMatch(/= absd\([01], [01]\)/);
    expect(program.stages).toHaveLength(1);
    expect(schedule).toBe('reference');
  });
});

describe('the command', () => {
  test('prints a failure with a command that repeats it', () => {
    const { status, stdout } = fuzz('wrong pixel', '--seed', '0', '--cases', '100');
    const [, seed] = stdout.match(/To repeat it: node tests\/fuzz\/run\.mjs --case (\d+) --package/);
    const [report] = stdout.match(/Case \d+ failed[^]*To repeat it/);
    expect([status, report]).toEqual([1, expect.stringContaining('.vectorize(')]);
    expect(fuzz('wrong pixel', '--case', seed).stdout).toContain(report);
  });

  test('outlives a crash, and reports it', () => {
    const { status, stdout } = fuzz('crash', '--seed', '0', '--cases', '100', '--no-shrink');
    expect([status, stdout]).toEqual([1, expect.stringContaining('the process ended with status 7')]);
  });

  test('names a bad option', () => {
    const { status, stderr } = fuzz('none', '--cases', 'many');
    expect([status, stderr]).toEqual([
      2,
      expect.stringContaining("--cases takes a whole number of up to nine digits, not 'many'"),
    ]);
  });
});
