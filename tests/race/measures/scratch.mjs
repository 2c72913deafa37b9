import { allocate, compile } from 'ambrotype';
import { TWELVE_MEGAPIXELS } from '../jobs.mjs';
import { plain } from '../table.mjs';
import { STENCILS } from './compile.mjs';

const PAGE_BYTES = 4096;
const ZEROS = new Uint8Array(PAGE_BYTES);

/** A buffer's view of a shared memory does not show its growth, so this catches the memory as it is made. */
function watchForMemory() {
  let made;
  WebAssembly.Memory = new Proxy(WebAssembly.Memory, {
    construct(Memory, args) {
      made = new Memory(...args);
      return made;
    },
  });
  return () => made;
}

/** The memory never shrinks and is not wiped, so it shows the most that a run has used. */
function usage({ buffer }) {
  let written = 0;
  for (let at = 0; at < buffer.byteLength; at += PAGE_BYTES) {
    if (Buffer.compare(new Uint8Array(buffer, at, PAGE_BYTES), ZEROS) !== 0) written += PAGE_BYTES;
  }
  return { written, size: buffer.byteLength };
}

export async function measure() {
  const memory = watchForMemory();
  const [src, out] = [await allocate('u16', TWELVE_MEGAPIXELS), await allocate('u16', TWELVE_MEGAPIXELS)];
  for (const { data } of [src, out]) data.forEach((_, index) => (data[index] = index % 65521));
  const before = usage(memory());
  const rows = {};
  for (const threads of [1, 2]) {
    await (await compile(STENCILS, { constants: { depth: 32 }, threads })).run({ src, out });
    const { written, size } = usage(memory());
    rows[`threads: ${threads}`] = { writtenMb: (written - before.written) / 1e6, growthMb: (size - before.size) / 1e6 };
  }
  const columns = { writtenMb: ['pages written', plain], growthMb: ['growth of the memory', plain] };
  return { title: 'Scratch for a chain of 32 stencils on 12 MP: MB besides the input and the output.', columns, rows };
}
