// A page with only the core, to be weighed.

import { compile } from 'ambrotype';

globalThis.invert = async () => {
  const source = 'input src: u8[n]; output out: u8[n]; out(i) = 255 - src(i)';
  const pipeline = await compile(source, { threads: 2, offload: 'always' });
  const { out } = await pipeline.run({ src: Uint8Array.of(0, 55, 255) });
  return [...out.data];
};
