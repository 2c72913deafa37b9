import { execFile } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';

const RACE = fileURLToPath(new URL('run.mjs', import.meta.url));

test('the race of the two targets has a checked result with transfers and without, and names the adapter', async () => {
  const args = [RACE, '--gpu', '--growth', '0.001', '--json', 'add'];
  const { rows, notes } = JSON.parse((await promisify(execFile)(process.execPath, args)).stdout);
  expect(rows).toEqual({
    add: expect.objectContaining({ gpuMs: expect.any(Number), residentGpuMs: expect.any(Number) }),
  });
  expect(notes[0]).toMatch(/^Adapter: \w/);
  if (/swiftshader/i.test(notes[0])) expect(notes[1]).toMatch(/mean nothing for a GPU/);
});
