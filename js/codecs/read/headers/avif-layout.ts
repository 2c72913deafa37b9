// How an AVIF's coded picture becomes the one that is shown: it is cropped, turned and mirrored, in that order.

import type { Rectangle } from '../../../buffers/pixel-buffer.js';
import type { Size } from '../../../image/picture.js';
import { viewOf } from '../../bytes.js';
import type { Box } from './boxes.js';
import type { Layout } from './details.js';

const APERTURE_BYTES = 32;
/** By quarter turns anticlockwise. Then: with no mirror, with top and bottom exchanged, and with left and right. */
const ORIENTATIONS = [
  [1, 4, 2],
  [8, 5, 7],
  [3, 2, 4],
  [6, 7, 5],
];

/** Four fractions: the size, and how far its middle is from the picture's. */
function cropOf(aperture: Uint8Array, coded: Size): Rectangle | undefined {
  if (aperture.length < APERTURE_BYTES) return undefined;
  const view = viewOf(aperture);
  const [width, height, across, down] = [0, 8, 16, 24].map((at) => view.getInt32(at) / view.getUint32(at + 4));
  const [left, top] = [across + (coded.width - width) / 2, down + (coded.height - height) / 2].map(Math.floor);
  const crop = { left, top, width: Math.round(width), height: Math.round(height) };
  const isInside = left >= 0 && top >= 0 && left + crop.width <= coded.width && top + crop.height <= coded.height;
  return isInside && crop.width > 0 && crop.height > 0 ? crop : undefined;
}

export function avifLayout(properties: readonly Box[], coded: Size): Layout {
  const [aperture, turn, mirror] = ['clap', 'irot', 'imir'].map(
    (wanted) => properties.find(({ type }) => type === wanted)?.content,
  );
  return {
    orientation: ORIENTATIONS[(turn?.[0] ?? 0) & 3][mirror ? 1 + (mirror[0] & 1) : 0],
    crop: aperture && cropOf(aperture, coded),
  };
}
