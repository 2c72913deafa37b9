import { compile } from 'ambrotype';
import { race } from '../clock.mjs';
import { loadTile, sourceOf } from '../files.mjs';
import { mustMatch, photo } from '../jobs.mjs';
import { add } from '../plain.mjs';
import { orVoid, plain, times } from '../table.mjs';

/** One call is too short for the clock. */
const CALLS = 200;

function addInto(out, data) {
  for (let i = 0; i < data.length; i++) out[i] = data[i] + 30;
  return out;
}

async function contest(expected, ours, theirs) {
  mustMatch(ours(), expected);
  const repeated = (run) => () => {
    for (let call = 0; call < CALLS; call++) run();
  };
  const { best, busy } = await race([repeated(ours), repeated(theirs)], 1000);
  const [ambrotype, loop] = best.map((total) => (1000 * total) / CALLS);
  return { ambrotype, loop, ratio: loop / ambrotype, busy };
}

export async function measure() {
  const src = photo(await loadTile(), [64, 64]);
  const expected = { ...src, data: add({ src }) };
  const out = { ...src, data: new Uint8ClampedArray(src.data.length) };
  const pipeline = await compile(sourceOf('add'), { schedule: 'auto' });
  const rows = {
    'new result': await orVoid(
      contest(
        expected,
        () => pipeline.runSync({ src }).out.data,
        () => add({ src }),
      ),
    ),
    'reused result': await orVoid(
      contest(
        expected,
        () => pipeline.runSync({ src, out }).out.data,
        () => addInto(out.data, src.data),
      ),
    ),
  };
  const columns = { loop: ['plain JS', plain], ambrotype: ['ambrotype', plain], ratio: ['ratio', times] };
  return { title: 'add on 64 x 64 RGBA: microseconds for a warm runSync, copies included.', columns, rows };
}
