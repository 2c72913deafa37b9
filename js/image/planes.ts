// Stages of pixels in each type, and the conversions between them.

import type { Code, Draft } from './draft.js';

export type PixelType = 'u8' | 'u16' | 'f32';

/** A stage over (x, y, c), which may be read only inside the frame. */
export interface Plane {
  readonly stage: Code;
  readonly type: PixelType;
}

export const WHITE = { u8: 255, u16: 65535, f32: 1 };
const QUANTIZERS = { u8: 'pixels.to_bytes', u16: 'pixels.to_words' };

export function normalized(draft: Draft, stage: Code, white: number): Code {
  return white === 1 ? stage : draft.call('pixels.scaled', stage, `1 / ${white}`);
}

export function converted(draft: Draft, plane: Plane, type: PixelType): Code {
  if (plane.type === type) return plane.stage;
  const floats = normalized(draft, plane.stage, WHITE[plane.type]);
  return type === 'f32' ? floats : draft.call(QUANTIZERS[type], floats);
}
