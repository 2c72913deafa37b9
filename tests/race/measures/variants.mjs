import { allocate, compile } from 'ambrotype';
import { race } from '../clock.mjs';
import { loadTile, sourceOf } from '../files.mjs';
import { LARGE, photo } from '../jobs.mjs';
import { ms, orVoid, times } from '../table.mjs';

/** The point and stencil kernels, each with the edit that gives it other constants and the same work. */
const OTHER_CONSTANTS = {
  add: ['+ 30', '- 77'],
  blur3: ['/ 9', '/ 11'],
  gaussian: ['sigma = 2\nconst r = 3 * sigma', 'sigma = 1.7\nconst r = 6'],
  sobel: [/0\.299(.*)0\.587(.*)0\.114/, '0.2126$10.7152$20.0722'],
  median3: undefined,
};
const BOUNDARIES = ['mirror_image(src)', 'mirror_interior(src)', 'repeat_image(src)', 'constant_exterior(src, 9)'];
/** The reference schedule is slow, so results are checked on a corner. */
const CHECKED = { left: 0, top: 0, width: 301, height: 97 };

const COPY = 'input src: u8[w, h, ch]; output out: u8[w, h, ch]; out(x, y, c) = src(x, y, c)';

function variantsOf(name) {
  const source = sourceOf(name);
  const edited = (pattern, replacement) => {
    const text = source.replace(pattern, replacement);
    if (text === source) throw new Error(`${name} has no ${pattern}`);
    return { source: text };
  };
  const variants = { rgba: { source } };
  if (OTHER_CONSTANTS[name]) variants.constants = edited(...OTHER_CONSTANTS[name]);
  for (const boundary of source.includes('repeat_edge') ? BOUNDARIES : []) {
    variants[boundary.split('(')[0]] = edited('repeat_edge(src)', boundary);
  }
  variants.rgb = { source: source.replace('[w, h, 4]', '[w, h, 3]'), channels: 3 };
  variants.planar = { source, layout: 'planar' };
  return variants;
}

async function prepareVariant(rgba, label, { source, channels = 4, layout = 'interleaved' }) {
  const src = await allocate('u8', [...LARGE, channels], { layout });
  await (await compile(COPY)).run({ src: { ...rgba, shape: src.shape }, out: src });
  const pipeline = await compile(source, { schedule: 'auto', threads: 1 });
  const isGrey = pipeline.signature.outputs[0].extents.length === 2;
  const out = await (isGrey ? allocate('u8', LARGE) : allocate('u8', src.shape, { layout }));

  const corner = { src: src.crop(CHECKED), out: out.crop(CHECKED) };
  (await compile(source, { schedule: 'reference' })).runSync(corner);
  const expected = out.data.slice();
  out.data.fill(0);
  pipeline.runSync(corner);
  if (Buffer.compare(out.data, expected) !== 0) throw new Error(`${label} differs from the reference schedule`);
  return { label, src, out, run: () => pipeline.runSync({ src, out }) };
}

async function contest(name, rgba) {
  const variants = [];
  for (const [label, variant] of Object.entries(variantsOf(name)))
    variants.push(await prepareVariant(rgba, label, variant));
  const { best, busy } = await race(
    variants.map(({ run }) => run),
    1500,
  );
  const perElement = variants.map(({ out }, index) => best[index] / out.data.length);
  const ratios = Object.fromEntries(variants.map(({ label }, index) => [label, perElement[index] / perElement[0]]));
  for (const buffer of variants.flatMap(({ src, out }) => [src, out])) buffer.dispose();
  return { ...ratios, rgba: best[0], busy };
}

export async function measure({ kernels }) {
  const rgba = photo(await loadTile(), LARGE);
  const rows = {};
  for (const name of kernels.filter((kernel) => kernel in OTHER_CONSTANTS))
    rows[name] = await orVoid(contest(name, rgba));
  const labels = Object.keys(variantsOf('blur3'));
  const columns = Object.fromEntries(labels.map((label) => [label, [label, label === 'rgba' ? ms : times]]));
  const title =
    "Variants: ms for RGBA on one thread with no schedule written, and each one's time per element over that.";
  return { title, columns, rows };
}
