// Tells people who come from sharp what stands in for an option of its own.

import { AmbrotypeError } from '../errors.js';
import { isObject } from '../options.js';

type Advice = Readonly<Record<string, string>>;

const EVERY_FRAME = "every frame is read, unless 'frame' picks one";
const AS_PIXELS = 'give pixels as { data, width, height, channels }';
const COLOURSPACE = "it is spelled 'colourspace'";

export const FOR_IMAGE: Advice = {
  limitInputPixels: "use 'limitPixels', where Infinity is no limit",
  failOnError: "use 'failOn', where 'none' stands for false",
  page: "use 'frame'",
  pages: EVERY_FRAME,
  animated: EVERY_FRAME,
  raw: AS_PIXELS,
  density: "an SVG is drawn at the size that 'resize' asks for",
  autoOrient: 'files always come upright',
  sequentialRead: 'leave it out, since it changes no pixel',
};

export const FOR_LAYER: Advice = { raw: AS_PIXELS };

export const FOR_FILE: Advice = {
  force: "for false, write format: 'same', with each format's options under its name",
  colorspace: COLOURSPACE,
  colorSpace: COLOURSPACE,
};

export function refuseSharpNames(options: unknown, advice: Advice): void {
  const name = isObject(options) && Object.keys(options).find((each) => Object.hasOwn(advice, each));
  if (name) throw new AmbrotypeError('argument', `there is no option '${name}': ${advice[name]}`);
}
