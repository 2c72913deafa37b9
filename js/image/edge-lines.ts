// In a JPEG that is decoded smaller, the pixels on an edge of a crop mix what is kept with what is cut away. Those on
// an odd side mix the picture with its encoder's filling. That shows only if something runs along the edge.

import type { PixelBuffer } from '../buffers/pixel-buffer.js';
import type { Insets } from './picture.js';

/** In levels. Measured: in photos 400 pixels wide, up to 3% of all lines would be taken for such an edge. */
const GREATEST_STEP = 10;

/** Of each channel, in the column or row `line` and between the insets. */
function meansOfLine(
  { data, shape, stride, offset, channels }: PixelBuffer,
  axis: number,
  line: number,
  insets: Insets,
): number[] {
  const along = 1 - axis;
  const [start, end] = [Math.floor(insets[along]), shape[along] - Math.floor(insets[along + 2])];
  return Array.from({ length: channels }, (_, channel) => {
    const first = offset + line * stride[axis] + channel * stride[2];
    let sum = 0;
    for (let at = start; at < end; at++) sum += Number(data[first + at * stride[along]]);
    return sum / (end - start);
  });
}

/** Whether a frame, a border or a filling of black lies at one of the edges that are inset. */
export function hasLineAtEdge(pixels: PixelBuffer, insets: Insets): boolean {
  return insets.some((inset, side) => {
    if (inset === 0) return false;
    const axis = side % 2;
    const last = pixels.shape[axis] - 1;
    const depths = [-1, 0, 1, 2].map((step) => Math.floor(inset) + step).filter((depth) => depth >= 0 && depth <= last);
    const means = depths.map((depth) => meansOfLine(pixels, axis, side < 2 ? depth : last - depth, insets));
    return means
      .slice(1)
      .some((line, index) => line.some((mean, channel) => Math.abs(mean - means[index][channel]) > GREATEST_STEP));
  });
}
