import { image } from 'ambrotype/image';
import { codec } from 'ambrotype/wasm-codec';
import { race } from '../clock.mjs';
import { inNewProcess, withFile } from '../processes.mjs';
import { picture, sharp, toSharp } from '../sharp-steps.mjs';
import { SIX_MEGAPIXELS, tableAgainstSharp } from '../sharp-table.mjs';

const WIDTH = 640;
const COLD_STARTS = 5;
const COLD = 'jpeg to webp, cold';
const FORMATS = ['jpeg', 'png', 'webp', 'avif'];
/** So that making the sources takes little time. */
const QUICKLY = { png: { compressionLevel: 1 }, webp: { effort: 0 }, avif: { effort: 0 } };
export const NAMES = [...FORMATS.flatMap((format) => [`read ${format}`, `write ${format}`]), 'jpeg to webp', COLD];

async function oursFromCold(path, width) {
  const [{ image }, { codec }] = await Promise.all([import('ambrotype/image'), import('ambrotype/wasm-codec')]);
  await image(path, { codec }).resize(width).toBuffer({ format: 'webp' });
}

async function sharpFromCold(path, width) {
  const { default: sharp } = await import('sharp');
  await sharp(path).resize(width).webp().toBuffer();
}

function raceFromCold(path) {
  const starts = Array.from({ length: COLD_STARTS }, () =>
    [oursFromCold, sharpFromCold].map((job) => inNewProcess(job, path, WIDTH).ms),
  );
  return { best: [0, 1].map((side) => Math.min(...starts.map((times) => times[side]))) };
}

export async function measure({ kernels: names, size = SIX_MEGAPIXELS }) {
  const source = picture(size, 3);
  const small = picture([WIDTH, Math.round((WIDTH * size[1]) / size[0])], 3);
  const raceOne = async (name) => {
    const [, verb, format] = /^(read|write)? ?(\w+)/.exec(name);
    if (verb === 'write') {
      const ours = () => image(small, { codec }).toBuffer({ format });
      return race([ours, () => toSharp(small).toFormat(format).toBuffer()], 1000);
    }
    const file = await toSharp(source).toFormat(format, QUICKLY[format]).toBuffer();
    if (name === COLD) return withFile(file, raceFromCold);
    if (verb) return race([() => image(file, { codec }).toPixels(), () => sharp(file).raw().toBuffer()], 1000);
    const ours = () => image(file, { codec }).resize(WIDTH).toBuffer({ format: 'webp' });
    return race([ours, () => sharp(file).resize(WIDTH).webp().toBuffer()], 1000);
  };
  const title = `The wasm codec: ms to read a file of ${size.join(' x ')}, to write one ${WIDTH} wide, or both.`;
  return tableAgainstSharp(title, names, raceOne);
}
