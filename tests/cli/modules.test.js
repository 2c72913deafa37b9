// The modules that lie beside a program.

import { existsSync } from 'node:fs';
import { workplace } from './command.js';

const { ambrotype, scratch, write } = workplace();
const importing = (name) => `import "${name}"; output n: i32[]; n() = twice(4)`;
const TWICE = 'def twice(v) = 2 * v';

test('one is found whatever the case of its suffix', async () => {
  write('p.ambro', importing('Helps'));
  write('Helps.AMBRO', TWICE);
  expect(await ambrotype('run p.ambro')).toEqual({ status: 0, stdout: expect.stringMatching(/\b8\n/), stderr: '' });
});

test('an import that misses its file is told why', async () => {
  const names = ['tone', 'absent', './helps.ambro', 'helps.ambro'];
  names.forEach((name, at) => write(`${at}.ambro`, importing(name)));
  for (const name of ['tone.ambro', 'helps.ambro']) write(name, TWICE);
  const { status, stderr } = await ambrotype('check 0.ambro 1.ambro 2.ambro 3.ambro');
  expect([status, ...stderr.match(/.*warning.*/g)]).toEqual([
    1,
    '0.ambro: warning: import "tone" gets the standard module, and not tone.ambro: give that file another name',
    '1.ambro: warning: import "absent" looks for absent.ambro, which is not there',
    '2.ambro: warning: import "./helps.ambro" takes no path or suffix: write "helps", with that file in this folder',
    '3.ambro: warning: import "helps.ambro" takes no path or suffix: write "helps", with that file in this folder',
  ]);
});

test('a program may have the name of a standard module that it imports', async () => {
  write('blur.ambro', 'import "blur"; output n: i32[]; n() = 1');
  expect(await ambrotype('check blur.ambro')).toMatchObject({ status: 0, stderr: '' });
});

test.each([
  ['check', 'helps.ambro: ok, a module\n'],
  ['types', 'helps.d.ambro.ts\n'],
])('%s takes a sound one, and refuses one that is broken', async (command, stdout) => {
  write('helps.ambro', TWICE);
  write('cut.ambro', 'def twice(v) = v +');
  write('misspelt.ambro', `${TWICE}\noutptu n: i32[]\nn() = twice(4)`);
  expect(await ambrotype(command, 'cut.ambro misspelt.ambro helps.ambro')).toEqual({
    status: 1,
    stdout,
    stderr: expect.stringMatching(/^cut\.ambro: syntax error at 1:19[^]*^misspelt\.ambro: \w+ error at 2:/m),
  });
  expect(existsSync(scratch('cut.d.ambro.ts'))).toBe(false);
});
