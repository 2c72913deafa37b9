import { spawnSync } from 'node:child_process';
import { ROOT } from '../wrapper/helpers.js';

test('the types take a frame where the library does', () => {
  const flags = '--noEmit --strict --skipLibCheck --module nodenext --target es2022 --lib es2023,dom'.split(' ');
  const command = ['node_modules/typescript/bin/tsc', ...flags, 'tests/video/typed-use.ts'];
  const { status, stdout } = spawnSync(process.execPath, command, { cwd: ROOT, encoding: 'utf8' });
  expect({ status, stdout }).toEqual({ status: 0, stdout: '' });
});
