import { grey } from '../compiler/helpers.js';
import { SPREAD } from '../compiler/iterations.js';
import { BUILD_TIMEOUT_MS, exportFolder } from './helpers.js';

const { build } = exportFolder();

test(
  'an export iterates until settled',
  async () => {
    const { exported } = await build('spread', SPREAD);
    const args = grey(40, 30);
    const { out } = await exported.run(args);
    expect(new Set(out.data)).toEqual(new Set([Math.max(...args.src.data)]));
  },
  BUILD_TIMEOUT_MS,
);
