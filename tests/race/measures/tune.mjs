import { compile } from 'ambrotype';
import { timed } from '../clock.mjs';
import { loadTile, sourceOf } from '../files.mjs';
import { makeJob } from '../jobs.mjs';
import { withResident } from '../resident.mjs';
import { geometricMeans, ms, orVoid, times } from '../table.mjs';
import { raceAlike } from './schedules.mjs';

const BUDGET_MS = 5000;

async function contest(source, own) {
  const tuned = await compile(source, { schedule: 'reference', threads: 1 });
  tuned.runSync(own);
  const poorMs = tuned.timings.run;
  const tuningMs = await timed(() => tuned.tune(own, { budgetMs: BUDGET_MS }));
  const { best, busy } = await raceAlike([await compile(source, { schedule: 'auto', threads: 1 }), tuned], own);
  const [autoMs, tunedMs] = best;
  return { poorMs, tuningMs, tunedMs, autoMs, ratio: tunedMs / autoMs, busy };
}

export async function measure({ kernels }) {
  const tile = await loadTile();
  const rows = {};
  for (const name of kernels)
    rows[name] = await orVoid(withResident(makeJob(name, tile), (own) => contest(sourceOf(name), own)));
  const columns = {
    poorMs: ['reference', ms],
    tuningMs: ['tuning', ms],
    tunedMs: ['tuned', ms],
    autoMs: ['auto', ms],
    ratio: ['tuned / auto', times],
  };
  const title = `tune from 'reference' with a budget of ${BUDGET_MS}: ms on one thread, no copies.`;
  return { title, columns, rows, means: geometricMeans(rows, ['ratio']) };
}
