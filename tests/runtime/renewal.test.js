// A large memory is replaced once it is idle. Each scenario has a process or a page of its own.

import { ISOLATED, withPage } from '../browser/chromium.js';
import { SLOW, inOwnProcess, slowAt } from '../wrapper/helpers.js';

async function restAfterGrowth(_, source) {
  const { allocate, compile } = await import('ambrotype');
  const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
  const slow = await compile(source, { threads: 2, offload: 'always' });
  const corner = async () => (await slow.run({ rounds: 100 })).out.get(255, 255);
  const megabytes = async () => {
    const probe = await allocate('u8', [1]);
    const { byteLength } = probe.data.buffer;
    probe.dispose();
    return byteLength >> 20;
  };
  const before = await corner();
  const kept = await allocate('u8', [130 << 20]);
  const stale = kept.data.subarray(0, 4).fill(7);
  await corner();
  await sleep(2200);
  const whileHeld = { isLarge: (await megabytes()) > 128, values: [...kept.data.subarray(3, 5)] };
  kept.dispose();
  do await sleep(2200);
  while ((await megabytes()) > 8);
  const copy = await compile('input src: u8[n]; output out: u8[n]; out(x) = src(x)');
  const refusal = await copy.run({ src: { data: stale, shape: [4], stride: [1] } }).catch((error) => error.message);
  return { before, whileHeld, after: await corner(), refusal };
}

const CORNER = slowAt(255, 255, 100);
const EXPECTED = {
  before: CORNER,
  whileHeld: { isLarge: true, values: [7, 0] },
  after: CORNER,
  refusal: expect.stringMatching(/disposed|detached/),
};

test.concurrent.each([
  ['with workers', ''],
  ['with no shared memory', 'delete globalThis.SharedArrayBuffer'],
])('%s, a buffer keeps the memory, and pipelines outlive it', async (_, prelude) => {
  expect(await inOwnProcess(restAfterGrowth, [SLOW], { prelude })).toEqual(EXPECTED);
});

test.concurrent('the same in a page', async () => {
  const scenario = `(${restAfterGrowth})(null, ${JSON.stringify(SLOW)})`;
  expect(await withPage(ISOLATED, (page) => page.evaluate(scenario))).toEqual(EXPECTED);
});
