// Parses the colours of CSS Color 4, and converts them to sRGB.

import {
  type Rgb,
  modeA98,
  modeHsl,
  modeHwb,
  modeLab,
  modeLch,
  modeLrgb,
  modeOklab,
  modeOklch,
  modeP3,
  modeProphoto,
  modeRec2020,
  modeRgb,
  modeXyz50,
  modeXyz65,
  useMode,
} from 'culori/fn';

const FUNCTIONS = [modeHsl, modeHwb, modeLab, modeLch, modeOklab, modeOklch];
const SPACES = [modeA98, modeLrgb, modeP3, modeProphoto, modeRec2020, modeXyz50, modeXyz65];
for (const mode of [...FUNCTIONS, ...SPACES]) useMode(mode);

/** Gives nothing for text that is no colour. */
export const toRgb: (text: string) => Rgb | undefined = useMode(modeRgb);
