import { compile } from 'ambrotype';
import { race } from '../clock.mjs';
import { loadTile, sourceOf } from '../files.mjs';
import { makeJob } from '../jobs.mjs';
import { withResident } from '../resident.mjs';
import { ms, orVoid, times } from '../table.mjs';

const pixelsOf = ({ out }) => out.width * out.height;

async function contest(name, tile) {
  const pipeline = await compile(sourceOf(name), { schedule: 'auto', threads: 1 });
  return withResident(makeJob(name, tile), (usual) =>
    withResident(makeJob(name, tile, 10), async (large) => {
      const { best, busy } = await race([() => pipeline.runSync(usual), () => pipeline.runSync(large)], 1000);
      const [usualMs, largeMs] = best;
      return { usualMs, largeMs, ratio: largeMs / pixelsOf(large) / (usualMs / pixelsOf(usual)), busy };
    }),
  );
}

export async function measure({ kernels }) {
  const tile = await loadTile();
  const rows = {};
  for (const name of kernels) rows[name] = await orVoid(contest(name, tile));
  const columns = { usualMs: ['usual size', ms], largeMs: ['10x the pixels', ms], ratio: ['time per pixel', times] };
  return { title: 'On ten times the pixels: ms on one thread, no copies, no schedule written.', columns, rows };
}
