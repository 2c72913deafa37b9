import { allocate, compile } from 'ambrotype';
import { TWELVE_MEGAPIXELS } from '../jobs.mjs';
import { usage, watchForMemory } from '../memory.mjs';
import { plain } from '../table.mjs';
import { STENCILS } from './compile.mjs';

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
