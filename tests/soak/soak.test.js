import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { ROOT } from '../wrapper/helpers.js';

const LONGEST_MS = 240_000;

test(
  '5,000 runs, 5,000 compiles and 200 overlapping runs are right, and leave memory level',
  async () => {
    // These modules are all alike, and would swamp the validation step.
    const env = { ...process.env, RECORD_MODULES_IN: '' };
    const options = { cwd: ROOT, env, timeout: LONGEST_MS };
    const { stdout } = await promisify(execFile)(process.execPath, ['--expose-gc', 'tests/soak/run.mjs'], options);
    const { runs, compiles, ...rest } = JSON.parse(stdout);
    expect(rest).toEqual({ wrong: [], workers: 2, overlapping: 200 });
    for (const { early, late } of [runs, compiles]) {
      expect(late.wasmBytesInUse).toBe(early.wasmBytesInUse);
      // Nearly 1 GB is dropped. How much of it waits for the collector at once varies.
      expect(late.wasmMB).toBeLessThan(320);
      expect(late.heapMB - early.heapMB).toBeLessThan(1);
      expect(late.arraysMB - early.arraysMB).toBeLessThan(1);
    }
  },
  LONGEST_MS,
);
