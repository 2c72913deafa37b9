// What a frame's `colorSpace` means to the module "yuv", and to the chain.

import { type ColourSpace, spaceOfCodePoints } from '../image/colour-spaces.js';

/** The last arguments of the defs of "yuv". */
export interface YuvEncoding {
  readonly standard: number;
  readonly full_range: boolean;
}

/** TypeScript knows only some of the names. */
export interface FrameColours {
  readonly primaries?: string | null;
  readonly transfer?: string | null;
  readonly matrix?: string | null;
  readonly fullRange?: boolean | null;
}

type Codes = Partial<Record<string, number>>;

export const STANDARDS = { bt709: 709, smpte170m: 601, bt470bg: 601, 'bt2020-ncl': 2020 };
/** The numbers of H.273. Browsers show SMPTE 170M's primaries as sRGB's, and a camera's curve as sRGB's too. */
const PRIMARIES: Codes = { bt709: 1, smpte170m: 1, bt470bg: 5, bt2020: 9, smpte432: 12 };
const TRANSFERS: Codes = { bt709: 1, smpte170m: 6, 'iec61966-2-1': 13, linear: 8 };

/** Nothing for a matrix that "yuv" lacks. Like Chromium, it takes a frame that names none for BT.601. */
export function encodingOf({ matrix, fullRange }: FrameColours): YuvEncoding | undefined {
  const standard = (STANDARDS as Codes)[matrix ?? 'smpte170m'];
  return standard === undefined ? undefined : { standard, full_range: fullRange ?? false };
}

/** Nothing for HDR, which only the browser can map to a screen. */
export function spaceOf(colours: FrameColours): ColourSpace | undefined {
  const primaries = PRIMARIES[colours.primaries ?? 'bt709'];
  const transfer = TRANSFERS[colours.transfer ?? 'bt709'];
  return primaries && transfer ? spaceOfCodePoints('the frame', { primaries, transfer }) : undefined;
}
