import { type PixelBuffer, compile } from 'ambrotype';
import HISTOGRAM from './programs/histogram.ambro?raw';

const LEVELS = 256;
/** Of a larger picture, rows are skipped. */
const MOST_COUNTED_PIXELS = 200_000;

/** Red, green and blue, of dense RGBA pixels. */
export async function histogramOf({ data, width, height, stride }: PixelBuffer): Promise<Uint32Array[]> {
  const rowStep = Math.ceil((width * height) / MOST_COUNTED_PIXELS);
  const src = { data, shape: [width, Math.ceil(height / rowStep), 4], stride: stride.with(1, stride[1] * rowStep) };
  const { counts } = await (await compile(HISTOGRAM)).run({ src });
  return [0, 1, 2].map((channel) => counts.data.slice(channel * LEVELS, (channel + 1) * LEVELS) as Uint32Array);
}
