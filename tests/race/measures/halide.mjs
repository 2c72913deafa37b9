import { readFileSync } from 'node:fs';
import { loadTile, sourceOf } from '../files.mjs';
import { raceKernel } from '../kernel-race.mjs';
import { buildHalide } from '../setup.mjs';
import { geometricMeans, ms, times } from '../table.mjs';

const COLUMNS = {
  memcpyMs: ['memcpy', ms],
  halideMs: ['halide', ms],
  ambrotypeMs: ['ambrotype', ms],
  ratio: ['ratio', times],
  twoThreads: ['2 threads', times],
  firstRunMs: ['first run', ms],
  coldMs: ['cold', ms],
  compileMs: ['compile', ms],
  halideCompileMs: ['halide compile', ms],
  compileRatio: ['ratio', times],
};

export async function heatsOf(kernels, options) {
  const [built, tile] = [await buildHalide(kernels), await loadTile()];
  return kernels.map((name) => {
    const { file, packed, compileMs: halideCompileMs } = built[name];
    return { name, tile, options, packed, halideCompileMs, source: sourceOf(name), halideBytes: readFileSync(file) };
  });
}

export async function measure({ kernels, options, browser }) {
  const heats = await heatsOf(kernels, options);
  const raceAll = async (engine, raceOne) => {
    const rows = {};
    for (const heat of heats) {
      const { name, halideCompileMs } = heat;
      const row = await raceOne(heat);
      rows[name] = { ...row, halideCompileMs, compileRatio: halideCompileMs / row.compileMs };
    }
    const schedules = options.schedule ? 'no schedule written' : 'written schedules where there are any';
    const title = `Against Halide, ${schedules}: ms on one thread, no copies. Above 1x, Ambrotype is faster.`;
    return {
      title,
      engine,
      columns: COLUMNS,
      rows,
      means: geometricMeans(rows, ['ratio', 'twoThreads', 'compileRatio']),
    };
  };
  if (!browser) return raceAll(undefined, raceKernel);
  const { withBrowser } = await import('../browser.mjs');
  return withBrowser(browser, raceAll);
}
