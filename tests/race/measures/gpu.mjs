import { loadTile, sourceOf } from '../files.mjs';
import { geometricMeans, ms, times } from '../table.mjs';
import { openAdapter, raceTargets } from '../target-race.mjs';

const COLUMNS = {
  wasmMs: ['wasm', ms],
  gpuMs: ['gpu', ms],
  ratio: ['ratio', times],
  residentWasmMs: ['resident wasm', ms],
  residentGpuMs: ['resident gpu', ms],
  residentRatio: ['ratio', times],
  compileMs: ['gpu compile', ms],
};
const TITLE = 'WebGPU against wasm on all cores: ms with transfers, and then without. Above 1x, the GPU is faster.';
const SKIPPED = 'Skipped: WebGPU has no adapter here, so there is nothing to race.';
const SOFTWARE_WARNING = 'This adapter is software that runs on the CPU. Its times mean nothing for a GPU.';

/** Dawn's devices last only as long as this does. */
let dawn;

async function raceAll(heats, { engine, adapter, raceOne }) {
  if (!adapter) return { title: SKIPPED, engine, columns: {}, rows: {} };
  const rows = {};
  for (const heat of heats) rows[heat.name] = await raceOne(heat);
  const means = geometricMeans(rows, ['ratio', 'residentRatio']);
  const notes = [`Adapter: ${adapter.name}`, ...(adapter.isSoftware ? [SOFTWARE_WARNING] : [])];
  return { title: TITLE, engine, columns: COLUMNS, rows, means, notes };
}

async function raceInNode(heats) {
  dawn = (await import('webgpu')).create([]);
  const adapter = await openAdapter(dawn);
  return raceAll(heats, { adapter, raceOne: (heat) => raceTargets(adapter.device, heat) });
}

async function openInPage({ data, ...tile }) {
  const { openAdapter: open, raceTargets: race } = await import('/tests/race/target-race.mjs');
  const adapter = await open(navigator.gpu);
  tile.data = Uint8Array.from(atob(data), (character) => character.charCodeAt(0));
  globalThis.raceOne = (heat) => race(adapter.device, { ...heat, tile });
  return adapter && { name: adapter.name, isSoftware: adapter.isSoftware };
}

async function raceInBrowser(name, heats, tile) {
  const { withRacePage } = await import('../browser.mjs');
  return withRacePage(name, { needsGpu: true }, async (engine, page) => {
    const adapter = await page.evaluate(openInPage, { ...tile, data: tile.data.toString('base64') });
    const raceOne = (heat) => page.evaluate((given) => globalThis.raceOne(given), heat);
    return raceAll(heats, { engine, adapter, raceOne });
  });
}

export async function measure({ kernels, options, browser, growth }) {
  const tile = await loadTile();
  const heats = kernels.map((name) => ({ name, source: sourceOf(name), options, growth }));
  return browser ? raceInBrowser(browser, heats, tile) : raceInNode(heats.map((heat) => ({ ...heat, tile })));
}
