// Hosts that will not set aside 4 GB. Each scenario has a process of its own.

import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { ROOT, inOwnProcess } from '../wrapper/helpers.js';

const PAGES_PER_MB = 16;
const NO_SHARED_MEMORY = 'delete globalThis.SharedArrayBuffer';
const OUT_OF_MEMORY = expect.stringMatching(/^memory: out of memory: no room for /);

/** Past `pages`, Safari throws, and V8 gives a memory that cannot grow. */
function limitMemories(pages, manner) {
  globalThis.mostPages = pages;
  WebAssembly.Memory = new Proxy(WebAssembly.Memory, {
    construct(Memory, [wanted]) {
      if (wanted.maximum <= globalThis.mostPages) return new Memory(wanted);
      if (manner === 'throws') throw new RangeError('Out of memory');
      return new Memory({ ...wanted, maximum: wanted.initial });
    },
  });
}

const hostWith = (megabytes, manner = 'throws') => `(${limitMemories})(${megabytes * PAGES_PER_MB}, '${manner}')`;

/** Asks in each way for `megabytes`, which is too much, and then for a little. */
async function overreach({ allocate, compile }, megabytes, threads) {
  let workers = 0;
  process.on('worker', () => workers++);
  const resident = await allocate('u8', [8, 8]);
  const pipeline = await compile(
    `param rows: i32 = 8
     param reach: i32 = 0
     output out: u8[8, rows]
     stage(x, y) = (x + 3 * y) & 127
     out(x, y) = stage(x, y) + stage(x, y + reach)
     schedule { stage.compute_root().parallel(y); out.parallel(y) }`,
    { threads, offload: 'always' },
  );
  const run = async (args) => (threads > 1 ? pipeline.run(args) : pipeline.runSync(args));
  const tooMany = (megabytes * 2 ** 20) / 8;
  const attempts = [
    () => run({ rows: tooMany }),
    () => run({ reach: tooMany }),
    async () => pipeline.runSync({ reach: tooMany }),
    () => allocate('u8', [8, tooMany]),
  ];
  const outcomes = [];
  for (const [reach, attempt] of attempts.entries()) {
    outcomes.push(await attempt().catch(({ code, message }) => `${code}: ${message}`));
    outcomes.push((await run({ reach, out: resident })).out.get(7, 7));
  }
  const large = await run({ rows: 2 ** 21 });
  return { outcomes, workers, last: large.out.get(7, 2 ** 21 - 1) };
}

const RECOVERED = { outcomes: [56, 59, 62, 65].flatMap((value) => [OUT_OF_MEMORY, value]), last: 8 };

test.each([
  ['throws past 300 MB', hostWith(300), 256, 2],
  ['gives a memory that cannot grow past 64 MB', hostWith(64, 'stunts'), 64, 2],
  ['throws past 64 MB, and shares no memory', `${hostWith(64)}; ${NO_SHARED_MEMORY}`, 64, 0],
])('on a host that %s, too much is refused and the next call works', async (_, prelude, megabytes, workers) => {
  expect(await inOwnProcess(overreach, [megabytes, 2], { prelude })).toEqual({ ...RECOVERED, workers });
});

async function askTwice({ allocate }) {
  const { code, message } = await allocate('u8', [4]).catch((error) => error);
  globalThis.mostPages = Infinity;
  return [code, message, (await allocate('u8', [4])).data.length];
}

test('a host that gives no memory is asked again at the next call', async () => {
  const seen = await inOwnProcess(askTwice, [], { prelude: hostWith(1) });
  expect(seen).toEqual(['memory', expect.stringMatching(/will not make a WebAssembly memory/), 4]);
});

async function compileTwice({ allocate, compile }) {
  await allocate('u8', [4]);
  const source = 'output out: u8[1]\nout(x) = 7';
  const { Instance } = WebAssembly;
  WebAssembly.Instance = function () {
    throw new RangeError('Out of memory');
  };
  const { code, message } = await compile(source).catch((error) => error);
  WebAssembly.Instance = Instance;
  return [code, message, (await compile(source)).runSync().out.get(0)];
}

test('so is one that gives none to the compiler', async () => {
  expect(await inOwnProcess(compileTwice)).toEqual(['memory', expect.stringMatching(/memory for the compiler/), 7]);
});

async function dropBuffers({ allocate, compile }) {
  const halve = await compile('input src: u8[n]\noutput out: u8[n]\nout(x) = src(x) >> 1');
  const lasts = new Set();
  for (const [times, length] of [
    [400, 1 << 18],
    [8, 14 << 20],
  ]) {
    for (let count = 0; count < times; count++) {
      const src = await allocate('u8', [length]);
      src.data[length - 1] = 6;
      lasts.add((await halve.run({ src })).out.get(length - 1));
    }
  }
  return [...lasts];
}

test('dropped buffers do not fill a small memory', async () => {
  expect(await inOwnProcess(dropBuffers, [], { prelude: hostWith(64) })).toEqual([3]);
});

/**
 * With its trap handler, V8 takes 10 GB of addresses for any memory. The C library takes 64 MB for each arena.
 * V8 sets aside nearly all the rest, so now and then Node's own heap finds none, and it aborts: see docs/limits.md.
 */
async function underLimit(kilobytes, text, tries = 5) {
  const node = [process.execPath, '--disable-wasm-trap-handler', '--input-type=module', '--eval', text];
  const options = { cwd: ROOT, env: { ...process.env, MALLOC_ARENA_MAX: '1' }, timeout: 20_000 };
  const command = ['-c', `ulimit -v ${kilobytes} && exec "$@"`, 'sh', ...node];
  try {
    return JSON.parse((await promisify(execFile)('sh', command, options)).stdout);
  } catch (error) {
    if (!error.signal || tries === 1) throw error;
    return underLimit(kilobytes, text, tries - 1);
  }
}

const PRINT_OWN_SIZE = `
  const status = await (await import('node:fs/promises')).readFile('/proc/self/status', 'utf8');
  console.log(/VmSize:\\s*(\\d+)/.exec(status)[1])`;

(process.platform === 'linux' ? test : test.skip)('the same holds with 900 MB of real addresses to spare', async () => {
  const kilobytes = (await underLimit('unlimited', PRINT_OWN_SIZE)) + 900 * 1024;
  const scenario = `console.log(JSON.stringify(await (${overreach})(await import('ambrotype'), 900, 2)))`;
  expect(await underLimit(kilobytes, scenario)).toEqual({ ...RECOVERED, workers: 2 });
});
