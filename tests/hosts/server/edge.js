// A worker for workerd, which answers with how each way into the package ends.

import { allocate, compile } from 'ambrotype';
import { image } from 'ambrotype/image';

const pixel = { data: new Uint8Array(4), width: 1, height: 1 };
const CALLS = [
  () => compile('output out: u8[1]; out(x) = 1'),
  () => allocate('u8', [1]),
  () => image(pixel).negate().toPixels(),
  () => image(pixel).toBuffer({ format: 'png' }),
  () => image(Uint8Array.of(0xff, 0xd8, 0xff)).stats(),
];

async function outcomeOf(call) {
  try {
    await call();
    return 'done';
  } catch ({ code, message }) {
    return `${code}: ${message}`;
  }
}

export default { fetch: async () => Response.json(await Promise.all(CALLS.map(outcomeOf))) };
