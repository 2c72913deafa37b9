// Tries each of limit-cases.mjs and prints a line of JSON for it. The test runs this with little memory.

import { compile } from 'ambrotype';
import { CASES, COPY, LIMITS } from './limit-cases.mjs';

const src = { data: Uint8Array.of(1, 2, 3), shape: [3, 1], stride: [1, 3] };

async function outcomeOf(request) {
  const { source, args = { src }, traces, ...options } = typeof request === 'string' ? { source: request } : request;
  try {
    const pipeline = await compile(source, { ...options, threads: 1 });
    await (traces ? pipeline.trace(args) : pipeline.runSync(args));
    return 'accepted';
  } catch (error) {
    return `${error.code}: ${error.message}`;
  }
}

for (const [index, [limit, , make, sizes]] of CASES.entries()) {
  const [within, beyond] = sizes ?? [LIMITS[limit], LIMITS[limit] + 1];
  const at = within === undefined ? 'not tried' : await outcomeOf(make(within));
  const past = await outcomeOf(make(beyond));
  // Its own comment, so that no cache can answer.
  const next = [...(await compile(`${COPY} // ${index}`, { threads: 1 })).runSync({ src }).out.data];
  console.log(JSON.stringify({ at, past, next }));
}
