import { setTimeout as sleep } from 'node:timers/promises';
import { compile } from 'ambrotype';
import { image } from 'ambrotype/image';
import { loadTile } from '../files.mjs';
import { mustMatch, photo } from '../jobs.mjs';
import { ms, orVoid } from '../table.mjs';

const TRIES = 20;
const PAUSE_MS = 30;
const SLOW = `
  input src: u8[w, h, ch]
  output out: f32[w, h, ch]
  out(x, y, c) = sum(sqrt(src(x, y, c) + k) for k in 0..4000)`;

async function timeBehind(startSlow, quick, expected) {
  const controller = new AbortController();
  let hasSettled = false;
  const slow = startSlow(controller.signal)
    .catch(() => undefined)
    .then(() => (hasSettled = true));
  const times = [];
  try {
    while (times.length < TRIES) {
      // The time counts from when the request was due, so it includes any wait for the calling thread.
      const due = performance.now() + PAUSE_MS;
      await sleep(PAUSE_MS);
      const { data } = await quick();
      times.push(performance.now() - due);
      mustMatch(data, expected);
    }
    if (hasSettled) throw new Error('the slow run ended too soon');
  } finally {
    controller.abort();
    await slow;
  }
  times.sort((a, b) => a - b);
  return { median: times[TRIES / 2], worst: times.at(-1) };
}

export async function measure() {
  const tile = await loadTile();
  const [small, src] = [photo(tile, [200, 200], 3), photo(tile, [3000, 2000], 3)];
  const rows = {};
  for (const threads of [undefined, 1]) {
    const quick = () => image(small, { threads }).sharpen().toPixels();
    const expected = await quick();
    const slow = await compile(SLOW, { threads });
    slow.explain({ src });
    const startSlow = (signal) => slow.run({ src }, { signal });
    rows[threads ? 'one thread' : 'default threads'] = await orVoid(timeBehind(startSlow, quick, expected));
  }
  const columns = { median: ['median', ms], worst: ['worst', ms] };
  return {
    title: `A 200 x 200 sharpen behind a run of many seconds: ms until it is done, of ${TRIES}.`,
    columns,
    rows,
  };
}
