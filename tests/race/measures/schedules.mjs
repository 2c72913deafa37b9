import { compile } from 'ambrotype';
import { race } from '../clock.mjs';
import { loadTile, sourceOf } from '../files.mjs';
import { makeJob, mustMatch } from '../jobs.mjs';
import { withResident } from '../resident.mjs';
import { geometricMeans, ms, orVoid, times } from '../table.mjs';

/** Times pipelines in turns, once they have all given the same bits. */
export async function raceAlike(pipelines, own) {
  const runs = pipelines.map((pipeline) => () => pipeline.runSync(own).out);
  const first = runs[0]();
  const expected = { ...first, data: first.data.slice() };
  for (const run of runs) {
    own.out.data.fill(85);
    mustMatch(run().data, expected);
  }
  return race(runs, 1000);
}

async function contest(source, own) {
  const pipelines = [await compile(source, { threads: 1 }), await compile(source, { schedule: 'auto', threads: 1 })];
  const { best, busy } = await raceAlike(pipelines, own);
  const [writtenMs, autoMs] = best;
  return { writtenMs, autoMs, ratio: autoMs / writtenMs, busy };
}

export async function measure({ kernels }) {
  const tile = await loadTile();
  const rows = {};
  for (const name of kernels.filter((kernel) => /^schedule/m.test(sourceOf(kernel)))) {
    rows[name] = await orVoid(withResident(makeJob(name, tile), (own) => contest(sourceOf(name), own)));
  }
  const columns = { writtenMs: ['written', ms], autoMs: ['auto', ms], ratio: ['auto / written', times] };
  const title = "'auto' against the written schedules: ms on one thread, no copies.";
  return { title, columns, rows, means: geometricMeans(rows, ['ratio']) };
}
