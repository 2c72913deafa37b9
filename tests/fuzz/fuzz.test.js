import { spawnSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';

const COMMAND = fileURLToPath(new URL('run.mjs', import.meta.url));

test('random cases are seldom refused, and give the same bits as the interpreter', () => {
  const { stdout, stderr } = spawnSync(process.execPath, [COMMAND, '--seed', '0', '--cases', '500'], {
    encoding: 'utf8',
  });
  expect(stdout + stderr).toMatch(/ 0 failed in \d+ s, from seed 0\n$/);
  // A refused case proves nothing, so there must be few.
  const [passed, refused] = stdout
    .match(/^(\d+) passed, (\d+) refused/m)
    .slice(1)
    .map(Number);
  expect(refused).toBeLessThan(passed / 50);
}, 180_000);
