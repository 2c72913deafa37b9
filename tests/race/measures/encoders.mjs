import { image } from 'ambrotype/image';
import { race } from '../clock.mjs';
import { withFile } from '../processes.mjs';
import { picture, sharp, toSharp } from '../sharp-steps.mjs';
import { SIX_MEGAPIXELS, tableAgainstSharp } from '../sharp-table.mjs';

const WIDTH = 640;
/** Most are what Next.js's image optimizer asks for. */
const ENCODINGS = {
  mozjpeg: ['jpeg', { quality: 75, mozjpeg: true }],
  'progressive JPEG': ['jpeg', { quality: 50, progressive: true }],
  'PNG with a palette': ['png', { quality: 75, palette: true }],
  'PNG at level 9': ['png', { compressionLevel: 9, adaptiveFiltering: true }],
  WebP: ['webp', { quality: 75 }],
  AVIF: ['avif', { quality: 47, effort: 3 }],
};
const HEADERS = ['JPEG', 'PNG', 'WebP'].flatMap((format) =>
  ['bytes', 'path'].map((by) => `metadata of a ${format}'s ${by}`),
);
export const NAMES = [...Object.keys(ENCODINGS), ...HEADERS];

async function raceEncoding(file, [format, options]) {
  const runs = [
    () =>
      image(file)
        .resize(WIDTH)
        .toBuffer({ format, ...options }),
    () => sharp(file).resize(WIDTH).toFormat(format, options).toBuffer(),
  ];
  return race(runs, 1500);
}

function raceMetadata(source) {
  return race([() => image(source).metadata(), () => sharp(source).metadata()], 300);
}

export async function measure({ kernels: names, size = SIX_MEGAPIXELS }) {
  const encoder = () => toSharp(picture(size, 3));
  const files = {
    JPEG: await encoder()
      .withExif({ IFD0: { Artist: 'Someone' } })
      .jpeg({ quality: 90 })
      .toBuffer(),
    PNG: await encoder().png({ compressionLevel: 1 }).toBuffer(),
    WebP: await encoder().webp({ effort: 0 }).toBuffer(),
  };
  const raceOne = async (name) => {
    if (name in ENCODINGS) return raceEncoding(files.JPEG, ENCODINGS[name]);
    const [, format, by] = /a (\w+)'s (\w+)/.exec(name);
    return by === 'path' ? withFile(files[format], raceMetadata) : raceMetadata(files[format]);
  };
  return tableAgainstSharp(
    `Files of ${size.join(' x ')}: ms to write a JPEG anew, ${WIDTH} wide, or to read a header.`,
    names,
    raceOne,
  );
}
