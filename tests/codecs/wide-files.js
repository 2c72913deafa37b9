// Files whose colours lie outside sRGB, and the arithmetic of CSS Color 4 that says what they are.

import sharp from 'sharp';
import { toLinear, toSrgb } from '../image/helpers.js';
import { P3_COLORANTS, concat, gammaCurve, iCCP, jpegOf, longs, pngOf, profileOf } from './structures.js';
import { shorts, tableCurve, termsCurve, withSegment } from './structures.js';

const SRGB_TO_P3 = [
  [0.8224621, 0.177538, 0],
  [0.0331941, 0.9668058, 0],
  [0.0170827, 0.0723974, 0.9105199],
];
const ADOBE_TO_P3 = [
  [1.1500944, -0.1500944, 0],
  [0.0464173, 0.9535827, 0],
  [0.0238876, 0.0265048, 0.9496076],
];
const ADOBE_COLORANTS = [0.60974, 0.31111, 0.01947, 0.20528, 0.62567, 0.06087, 0.14919, 0.06322, 0.74457];

function throughMatrix(matrix, light) {
  return matrix.map((row) => 255 * toSrgb(row.reduce((sum, weight, c) => sum + weight * light[c], 0)));
}

/** In levels. */
export const srgbInP3 = (rgb) =>
  throughMatrix(
    SRGB_TO_P3,
    rgb.map((level) => toLinear(level / 255)),
  );

/** In Display P3. sRGB would need a red far below 0. */
export const VIVID = [40, 200, 60];
const VIVID_IN_ADOBE = [90, 200, 60];

export const PHONE_PROFILE = profileOf(termsCurve(3, 2.4, 1 / 1.055, 0.055 / 1.055, 1 / 12.92, 0.04045), P3_COLORANTS);
const SRGB_LIGHTS = Array.from({ length: 1024 }, (_, index) => toLinear(index / 1023));
export const SAMPLED_PROFILE = profileOf(tableCurve(...SRGB_LIGHTS), P3_COLORANTS);

/** Display P3 again, as a grid of two points a side between curves, with no matrix to read. */
function profileOfTables() {
  const xyzAt = (corner) =>
    [0, 1, 2].map((axis) =>
      [4, 2, 1].reduce((sum, bit, c) => sum + (corner & bit ? P3_COLORANTS[3 * c + axis] : 0), 0),
    );
  const grid = [0, 1, 2, 3, 4, 5, 6, 7].flatMap(xyzAt).map((value) => Math.max(32768 * value, 0));
  const [curve, line] = [shorts(...SRGB_LIGHTS.map((light) => 65535 * light)), shorts(0, 65535)];
  const identity = longs(65536, 0, 0, 0, 65536, 0, 0, 0, 65536);
  const head = concat('mft2', longs(0), [3, 3, 2, 0], identity, shorts(SRGB_LIGHTS.length, 2));
  const A2B0 = concat(head, curve, curve, curve, shorts(...grid), line, line, line);
  const profile = profileOf(undefined, [], { A2B0 });
  profile.writeUInt32BE(0x02400000, 8);
  return profile;
}

export const withProfile = (jpeg, profile) => withSegment(jpeg, 0xe2, 'ICC_PROFILE\0', [1, 1], profile);

/** Each is a name, a file of one colour, and that colour in Display P3. */
export async function wideFiles() {
  const tagged = pngOf(VIVID, iCCP(PHONE_PROFILE));
  const rewritten = (format, options) => sharp(tagged).keepIccProfile().toFormat(format, options).toBuffer();
  const adobe = throughMatrix(
    ADOBE_TO_P3,
    VIVID_IN_ADOBE.map((level) => (level / 255) ** (563 / 256)),
  );
  return [
    ["a phone's JPEG", withProfile(await jpegOf(VIVID), PHONE_PROFILE), VIVID],
    ['a JPEG whose curve is a table', withProfile(await jpegOf(VIVID), SAMPLED_PROFILE), VIVID],
    ['a PNG with a profile', tagged, VIVID],
    [
      'a PNG of 16 bits',
      pngOf(
        VIVID.map((level) => 257 * level),
        iCCP(PHONE_PROFILE),
        { bits: 16 },
      ),
      VIVID,
    ],
    ['a PNG with code points', pngOf(VIVID, { cICP: [12, 13, 0, 1] }), VIVID],
    ['a WebP', await rewritten('webp', { lossless: true }), VIVID],
    ['an AVIF', await rewritten('avif', { quality: 100, effort: 0 }), VIVID],
    ['Adobe RGB', pngOf(VIVID_IN_ADOBE, iCCP(profileOf(gammaCurve(563 / 256), ADOBE_COLORANTS))), adobe],
    ['a profile of tables', pngOf(VIVID, iCCP(profileOfTables())), VIVID],
  ];
}

/** The most that any channel of the first pixel is off by. */
export const gap = (data, colour) => Math.max(...colour.map((level, c) => Math.abs(data[c] - level)));

/** The first pixel in Display P3, as sharp reads it by the file's own profile. */
export async function p3InFile(file) {
  const converted = sharp(file).pipelineColourspace('rgb16').withIccProfile('p3');
  return converted.toColourspace('srgb').raw().toBuffer();
}
