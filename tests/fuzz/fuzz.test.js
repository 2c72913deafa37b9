import { spawnSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';

const COMMAND = fileURLToPath(new URL('run.mjs', import.meta.url));
const REWRITES = [
  'column_tables',
  'ladder',
  'multiplied_means',
  'paired_products',
  'registers',
  'rfactor',
  'rows_in_phase',
  'running',
  'scan',
  'separate',
  'share_pass',
  'share_taps',
  'vector_reductions',
];

/** Gives what the fuzzer printed, once it has seen that no case failed. */
function fuzz(...flags) {
  const { stdout, stderr } = spawnSync(process.execPath, [COMMAND, '--seed', '0', ...flags], { encoding: 'utf8' });
  expect(stdout + stderr).toMatch(/ 0 failed in \d+ s, from seed 0\n$/);
  // A refused case proves nothing, so there must be few.
  const [passed, refused] = stdout
    .match(/^(\d+) passed, (\d+) refused/m)
    .slice(1)
    .map(Number);
  expect(refused).toBeLessThan(passed / 50);
  return stdout;
}

test('random cases are seldom refused, and give the same bits as the interpreter', () => {
  fuzz('--cases', '500');
}, 180_000);

test('every rewrite fires, under automatic and written schedules, and changes no bit', () => {
  const printed = fuzz('--shapes', '--cases', '300');
  for (const kind of ['automatic', 'written']) {
    const [, counts] = printed.match(new RegExp(`^rewrites under ${kind} schedules: (.*)`, 'm'));
    // The planner inlines a stage that would fit in registers.
    const expected = REWRITES.filter((name) => kind === 'written' || name !== 'registers');
    expect(counts.match(/[a-z_]+/g)).toEqual(expected);
  }
}, 180_000);
