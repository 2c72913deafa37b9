import { compile } from 'ambrotype';
import { race } from '../clock.mjs';
import { loadTile } from '../files.mjs';
import { FILTERS, checkAgreement, picturesFrom } from '../filters/index.mjs';
import { photo } from '../jobs.mjs';
import { geometricMeans, ms, orVoid, times } from '../table.mjs';

export const NAMES = Object.keys(FILTERS);

const [WIDTH, HEIGHT] = [1500, 1000];
const RACE_MS = 500;
/** Each filter counts once in the mean. */
const SECOND_FLOOD = 'flood_wide';

async function contest(filter, pictures) {
  const pipeline = await compile(filter.source, { threads: 1 });
  const ours = () => pipeline.runSync(filter.args(pictures)).out.data;
  const theirs = () => filter.plain(pictures);
  checkAgreement(filter, ours(), theirs());
  const { best, busy } = await race([ours, theirs], RACE_MS);
  return { ours: best[0], plain: best[1], ratio: best[1] / best[0], busy };
}

export async function measure({ kernels: names }) {
  const { data } = photo(await loadTile(), [WIDTH, HEIGHT], 3);
  const pictures = picturesFrom({ data, width: WIDTH, height: HEIGHT });
  const rows = {};
  for (const name of names) rows[name] = await orVoid(contest(FILTERS[name], pictures));
  const columns = { ours: ['ambrotype', ms], plain: ['JavaScript', ms], ratio: ['ratio', times] };
  const title = `Filters that stop or repeat: ms for ${WIDTH} x ${HEIGHT}, typed array to new typed array, one thread, no schedule. The mean leaves out ${SECOND_FLOOD}.`;
  const counted = Object.fromEntries(Object.entries(rows).filter(([name]) => name !== SECOND_FLOOD));
  return { title, columns, rows, means: geometricMeans(counted, ['ratio']) };
}
