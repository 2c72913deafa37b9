import { cpuQuota } from '../../dist/cpu-quota.js';
import { SLOW, inOwnProcess } from '../wrapper/helpers.js';

const GROUPS = '/proc/self/cgroup';
const TOP = '/sys/fs/cgroup';
const VERSION_1 = '5:cpuset:/other\n4:cpu,cpuacct:/docker/abc\n0::/\n';
const PERIOD = { [`${TOP}/cpu/cpu.cfs_period_us`]: '100000\n' };

test.each([
  ['no control groups', {}, Infinity],
  ['version 2 with no quota', { [GROUPS]: '0::/\n', [`${TOP}/cpu.max`]: 'max 100000\n' }, Infinity],
  ['version 2 in a container', { [GROUPS]: '0::/\n', [`${TOP}/cpu.max`]: '250000 100000\n' }, 3],
  ['a small part of a core', { [GROUPS]: '0::/\n', [`${TOP}/cpu.max`]: '10000 100000\n' }, 1],
  [
    'a parent with less than the group',
    {
      [GROUPS]: '0::/pod/app\n',
      [`${TOP}/pod/cpu.max`]: '100000 50000\n',
      [`${TOP}/pod/app/cpu.max`]: '800000 100000\n',
    },
    2,
  ],
  ['version 1 in a container', { [GROUPS]: VERSION_1, ...PERIOD, [`${TOP}/cpu/cpu.cfs_quota_us`]: '400000\n' }, 4],
  ['version 1 with no quota', { [GROUPS]: VERSION_1, ...PERIOD, [`${TOP}/cpu/cpu.cfs_quota_us`]: '-1\n' }, Infinity],
  ['an empty file', { [GROUPS]: '0::/\n', [`${TOP}/cpu.max`]: '' }, Infinity],
])('the quota of %s', (_, files, cores) => {
  expect(cpuQuota((path) => files[path])).toBe(cores);
});

/** Has Node tell of 16 cores, and of these files. */
async function mockMachine(files) {
  const [{ default: fs }, { default: os }] = [await import('node:fs'), await import('node:os')];
  const { existsSync, readFileSync } = fs;
  fs.existsSync = (path) => path in files || existsSync(path);
  fs.readFileSync = (path, ...rest) => files[path] ?? readFileSync(path, ...rest);
  os.availableParallelism = () => 16;
  (await import('node:module')).syncBuiltinESMExports();
  globalThis.workers = 0;
  process.on('worker', () => globalThis.workers++);
}

async function countWorkers({ compile }, source) {
  const counts = [];
  for (const threads of [undefined, 4]) {
    await (await compile(source, { threads, offload: 'always' })).run({ rounds: 1 });
    await new Promise(setImmediate);
    counts.push(globalThis.workers);
  }
  return counts;
}

test('the quota sets the default count of threads, and no other', async () => {
  const files = { [GROUPS]: '0::/\n', [`${TOP}/cpu.max`]: '300000 100000\n' };
  const prelude = `await (${mockMachine})(${JSON.stringify(files)})`;
  expect(await inOwnProcess(countWorkers, [SLOW], { prelude })).toEqual([3, 4]);
});
