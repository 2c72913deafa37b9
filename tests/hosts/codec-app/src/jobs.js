import { image } from 'ambrotype/image';
import { codec } from 'ambrotype/wasm-codec';

/** Writes the file in each format, and reads that again. Gives what came of each. */
export async function convert(bytes, formats) {
  const outcomes = [];
  for (const format of formats) {
    try {
      const file = await image(Uint8Array.from(bytes), { codec }).resize(16).toBuffer({ format });
      const { shape, data } = await image(file, { codec }).toPixels();
      outcomes.push({ format: (await image(file).metadata()).format, shape, corner: [...data.subarray(0, 3)] });
    } catch ({ code, message }) {
      outcomes.push(`${code}: ${message}`);
    }
  }
  return outcomes;
}
