// Files that every host must read alike. A case is a name, a file, what it must give, and any options of `image`.
// What it must give is the colour in the middle, another file that has the same pixels, or an error's code and message.

import { gzipSync } from 'node:zlib';
import sharp from 'sharp';
import { P3_AS_SRGB, P3_COLOUR, PATCH, drawn, hugePng, patches, truncated } from './files.js';
import * as make from './structures.js';

const { SIDE, avifOf, concat, dataUrl, iCCP, jpegOf, longs, pngOf, profileOf, short, shorts, svgOf, svgPicture } = make;

export const levelOf = (light) => 255 * (light > 0.0031308 ? 1.055 * light ** (1 / 2.4) - 0.055 : 12.92 * light);
export const grey = (level) => [level, level, level];

const RUST = P3_COLOUR;
const [RED, GREEN, BLUE] = [
  [255, 0, 0],
  [0, 255, 0],
  [0, 0, 255],
];
/** `RUST` in other spaces, by the matrices of CSS Color 4. */
const ADOBE_AS_SRGB = [227, 100, 42];
const REC_2020_AS_SRGB = [241, 76, 29];

const gAMA = (gamma) => ({ gAMA: longs(1e5 * gamma) });
const cHRM = (...primaries) => ({ cHRM: longs(31270, 32900, ...primaries.map((value) => Math.round(1e5 * value))) });
const ADOBE = cHRM(0.64, 0.33, 0.21, 0.71, 0.15, 0.06);
const SRGB_TERMS = make.termsCurve(3, 2.4, 1 / 1.055, 0.055 / 1.055, 1 / 12.92, 0.04045);
const P3_PROFILE = profileOf(SRGB_TERMS, make.P3_COLORANTS);
const LINEAR_GREY = profileOf(make.gammaCurve(1));
const LIGHTNESS = profileOf(make.gammaCurve(1)).fill('Lab ', 20, 24);
const ADOBE_MARK = { 34665: { child: { 40961: short(0xffff), 40965: { child: { 1: make.text('R03') } } } } };
const deep = (colour) => colour.map((level) => 257 * level);
const withProfile = (jpeg, profile) => make.withSegment(jpeg, 0xe2, 'ICC_PROFILE\0', [1, 1], profile);

async function colourCases() {
  const jpeg = await jpegOf(RUST);
  const greyJpeg = await make.filled([128]).toColourspace('b-w').jpeg({ quality: 100 }).toBuffer();
  const light = grey(levelOf(128 / 255));
  const hdrProfile = profileOf(SRGB_TERMS, make.P3_COLORANTS, { cicp: concat('cicp', longs(0), [9, 16, 0, 1]) });
  return [
    ['gAMA of 1', pngOf(grey(128), gAMA(1)), light],
    ['gAMA of 1 on grey with alpha', pngOf([128, 255], gAMA(1)), light],
    ['gAMA of 1 / 1.8 on 16 bits', pngOf([32896], gAMA(0.55556), { bits: 16 }), grey(levelOf((128 / 255) ** 1.8))],
    [
      'gAMA and cHRM that stand for sRGB',
      pngOf(grey(20), { ...gAMA(0.45455), ...cHRM(0.64, 0.33, 0.3, 0.6, 0.15, 0.06) }),
      pngOf(grey(20)),
    ],
    ['gAMA and cHRM of Adobe RGB', pngOf(RUST, { ...gAMA(0.45471), ...ADOBE }), ADOBE_AS_SRGB],
    ['gAMA and cHRM of zeros', pngOf(RUST, { ...gAMA(0), cHRM: Buffer.alloc(32) }), RUST],
    ['sRGB before gAMA', pngOf(RUST, { sRGB: [0], ...gAMA(1), ...ADOBE }), RUST],
    ['a profile before gAMA', pngOf(RUST, { ...iCCP(P3_PROFILE), ...gAMA(1) }), P3_AS_SRGB],
    ['cICP of Display P3', pngOf(RUST, { cICP: [12, 13, 0, 1] }), P3_AS_SRGB],
    [
      'cICP on 16 bits with alpha',
      pngOf(deep([...RUST, 255]), { cICP: [9, 13, 0, 1] }, { bits: 16 }),
      REC_2020_AS_SRGB,
    ],
    ['cICP before a profile', pngOf(RUST, { cICP: [1, 13, 0, 1], ...iCCP(P3_PROFILE) }), RUST],
    ['cICP in video range', pngOf([16, 126, 235], { cICP: [1, 13, 0, 0] }), [0, 128, 255]],
    ['cICP of PQ', pngOf(RUST, { cICP: [9, 16, 0, 1] }), /^format: .*HDR \(PQ\)/],
    ['cICP of XYZ', pngOf(RUST, { cICP: [10, 17, 0, 1] }), /^format: .*primaries 10 and the transfer curve 17/],
    ['nclx of Display P3', await avifOf(RUST, 12, 13), P3_AS_SRGB],
    ['nclx of light', await avifOf(grey(128), 1, 8), light],
    ['nclx of Rec. 709', await avifOf(RUST, 1, 1), RUST],
    ['an AV1 stream of Display P3', await make.unboxedAvif(RUST, 12, 13), P3_AS_SRGB],
    ['an AV1 stream of PQ', await make.unboxedAvif(RUST, 9, 16), /^format: .*HDR \(PQ\)/],
    ['nclx of HLG', await avifOf(RUST, 9, 18), /^format: .*HDR \(HLG\)/],
    [
      'an AVIF with a profile',
      await make.filled(P3_AS_SRGB).withIccProfile('p3').avif({ lossless: true }).toBuffer(),
      P3_AS_SRGB,
    ],
    ['a profile for HDR', pngOf(RUST, iCCP(hdrProfile)), /^format: .*HDR \(PQ\)/],
    ['a profile on 16 bits with alpha', pngOf(deep([...RUST, 255]), iCCP(P3_PROFILE), { bits: 16 }), P3_AS_SRGB],
    ['a grey profile', pngOf([128], iCCP(LINEAR_GREY)), light],
    ['a grey profile of lightness', pngOf([64], iCCP(LIGHTNESS)), grey(levelOf(0.04448))],
    [
      'a grey profile of lightness on 16 bits',
      pngOf(deep([64]), iCCP(LIGHTNESS), { bits: 16 }),
      grey(levelOf(0.04448)),
    ],
    ['a grey profile on a JPEG', withProfile(greyJpeg, LINEAR_GREY), light],
    ['a grey profile on colours, where it is void', withProfile(jpeg, LINEAR_GREY), RUST],
    ['a grey profile on 16 bits with alpha', pngOf(deep([128, 255]), iCCP(LINEAR_GREY), { bits: 16 }), light],
    [
      'a grey profile with a table',
      pngOf(deep([64]), iCCP(profileOf(make.tableCurve(0, 0.2, 0.6, 1))), { bits: 16 }),
      grey(levelOf(0.1506)),
    ],
    ["EXIF's mark of Adobe RGB", make.withExif(jpeg, ADOBE_MARK), ADOBE_AS_SRGB],
    ["a profile before EXIF's mark", withProfile(make.withExif(jpeg, ADOBE_MARK), P3_PROFILE), P3_AS_SRGB],
    ['EXIF that says only "uncalibrated"', make.withExif(jpeg, { 34665: { child: { 40961: short(0xffff) } } }), RUST],
    ['EXIF that is junk', make.withSegment(jpeg, 0xe1, 'Exif\0\0MM\0*junk'), RUST],
  ];
}

async function orientationCases() {
  const cases = [];
  for (const orientation of [2, 3, 4, 5, 6, 7, 8]) {
    for (const format of ['webp', 'png']) {
      const file = await patches().withMetadata({ orientation }).toFormat(format, { lossless: true }).toBuffer();
      cases.push([`a ${format} of orientation ${orientation}`, file, await sharp(file).autoOrient().png().toBuffer()]);
    }
  }
  return cases;
}

async function oddityCases() {
  const busy = () => drawn(2 * PATCH, PATCH, (x, y) => [(x * y) % 256, 7 * y, 255 * (x % 2)]);
  const jpeg = await busy().jpeg({ optimiseCoding: false }).toBuffer();
  const scan = jpeg.indexOf(Buffer.of(0xff, 0xda));
  const data = scan + 2 + jpeg.readUInt16BE(scan + 2);
  const tables = jpeg.indexOf(Buffer.of(0xff, 0xc4));
  const gif = await busy().gif().toBuffer();
  const png = await busy().png().toBuffer();
  const control = (sequence) => ['fcTL', concat(longs(sequence, SIDE, SIDE, 0, 0), shorts(1, 10), [0, 0])];
  const frames = [GREEN, BLUE].flatMap((colour, n) => [
    control(2 * n),
    ['fdAT', concat(longs(2 * n + 1), make.pngRows(colour))],
  ]);
  const apng = pngOf(RED, { acTL: longs(2, 0) }, { after: frames });
  const tiled = make.tiledAvif([await avifOf(RED), await avifOf(BLUE)]);
  const stacked = await drawn(64, 128, (x, y) => (y < 64 ? RED : BLUE))
    .png()
    .toBuffer();
  return [
    ['a JPEG with zeros for its scan parameters', Buffer.from(jpeg).fill(0, data - 3, data), jpeg],
    ['a JPEG with bytes between its segments', concat(jpeg.subarray(0, scan), [0, 0, 0], jpeg.subarray(scan)), jpeg],
    ['a JPEG with bytes before its end', concat(jpeg.subarray(0, -2), Buffer.alloc(99, 1), jpeg.subarray(-2)), jpeg],
    ['a JPEG with a video after its end', concat(jpeg, 'ftypmp42', jpeg.subarray(0, 200)), jpeg],
    ['a JPEG with no last marker', jpeg.subarray(0, -2), jpeg],
    [
      "a JPEG that leaves out the standard's Huffman tables",
      concat(jpeg.subarray(0, tables), jpeg.subarray(scan)),
      jpeg,
    ],
    ['a JPEG of an unknown JFIF version', make.withSegment(jpeg, 0xe0, 'JFIF\0', [3, 0, 0, 0, 1, 0, 1, 0, 0]), jpeg],
    ['a GIF with no trailer', gif.subarray(0, -1), gif],
    ['a PNG with bytes after its end', concat(png, 'more'), png],
    ['a PNG with no IEND', png.subarray(0, -12), png],
    ['an APNG with a hidden fallback', apng, GREEN, { frame: 0 }],
    ['an AVIF of tiles', tiled, stacked],
    ['frame 0 of an AVIF of tiles', tiled, stacked, { frame: 0 }],
    ['frame 1 of an AVIF of tiles', tiled, /^argument: there is no frame 1/, { frame: 1 }],
  ];
}

async function refusalCases() {
  const cases = [];
  for (const format of ['JPEG', 'PNG', 'WebP', 'GIF', 'AVIF']) {
    const file = await truncated(format.toLowerCase());
    const whole = await patches().toFormat(format.toLowerCase(), { effort: 1 }).toBuffer();
    cases.push([`part of a ${format}`, file, new RegExp(`^format: .*truncated or damaged ${format}`)]);
    cases.push([`a ${format} over the limit`, whole, /^limit: .*96 x 64/, { limitPixels: 96 * 64 - 1 }]);
  }
  const progressive = await patches().jpeg({ progressive: true }).toBuffer();
  const lossless = await jpegOf(RUST);
  lossless[lossless.indexOf(Buffer.of(0xff, 0xc0)) + 1] = 0xc7;
  const preview = (tags) => make.tiffOf(make.tiffPage(RUST, { 254: make.long(1), ...tags }));
  return [
    ...cases,
    [
      'a JPEG without its last scan',
      progressive.subarray(0, progressive.lastIndexOf(Buffer.of(0xff, 0xda))),
      /truncated/,
    ],
    ['a lossless JPEG', lossless, /^format: the image is a lossless or hierarchical JPEG/],
    ['a DNG', preview({ 50706: make.opaque(Buffer.of(1, 4, 0, 0)) }), /^format: .*raw camera file \(DNG\)/],
    ['a NEF', preview({ 330: { child: make.tiffPage([9], { 262: short(32803) }) } }), /^format: .*raw camera file/],
    ['a CR2', concat('II*\0\x10\0\0\0CR\x02\0', longs(0, 0)), /^format: .*camera raw format/],
    ['a CR3', concat(longs(24), 'ftypcrx ', longs(1), 'crx isom'), /^format: .*camera raw format/],
    [
      'a Radiance file',
      concat('#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 1 +X 1\n', [128, 128, 128, 129]),
      /Radiance HDR/,
    ],
  ];
}

async function svgCases() {
  const square = '<rect width="100%" height="100%" fill="#c86432"/>';
  const plain = svgOf(square);
  const embedding = (type, file) => svgOf(svgPicture(dataUrl(type, file)));
  const hidden = `<!DOCTYPE svg [<!ENTITY p '${svgPicture(dataUrl('png', hugePng()))}'>]>`;
  return [
    ['an SVG', plain, pngOf(RUST)],
    ['an SVG with only a view box', svgOf(square, `viewBox="0 0 ${SIDE} ${SIDE}"`), pngOf(RUST)],
    [
      'an SVG after a mark and a long comment',
      concat('\xef\xbb\xbf<?xml version="1.0"?>\r\n<!--', ' '.repeat(3000), '-->', plain),
      RUST,
    ],
    ['a zipped SVG', gzipSync(plain), RUST],
    ['part of an SVG', plain.subarray(0, -3), /^format: .*truncated or damaged SVG/],
    ['an SVG over the limit', svgOf(square, 'width="20000" height="20000"'), /^limit: .*20000 x 20000/],
    ['an SVG with a picture', embedding('png', pngOf(RUST)), RUST, { limitPixels: SIDE * SIDE }],
    [
      'a WebP two SVGs deep',
      embedding('svg+xml', embedding('webp', await make.filled(RUST).webp({ lossless: true }).toBuffer())),
      RUST,
    ],
    ['an SVG with a huge picture', embedding('png', hugePng()), /^limit: .*50000 x 50000/],
    [
      'a huge picture two zipped SVGs deep',
      gzipSync(embedding('svg+xml', gzipSync(embedding('png', hugePng())))),
      /^limit/,
    ],
    [
      'a huge picture spelt with references',
      svgOf(svgPicture(dataUrl('png', hugePng()).replace('d', '&#100;'))),
      /^limit/,
    ],
    ['a huge picture in an entity', concat(hidden, svgOf('&p;')), /^format: .*links in its DOCTYPE/],
    [
      'pictures that are over the limit together',
      svgOf([RED, BLUE].map((colour) => svgPicture(dataUrl('png', pngOf(colour)))).join('')),
      /^limit/,
      { limitPixels: 100 },
    ],
    [
      'an SVG with a link in a comment, and one for readers',
      svgOf(`<!-- ${svgPicture('a.png')} --><a href="b.html">${square}</a>`),
      RUST,
    ],
    ['bytes of an SVG with a link', svgOf(svgPicture('beside.png')), /^unsupported: .*links to "beside.png"/],
  ];
}

export async function readingCases() {
  return [
    ...(await colourCases()),
    ...(await orientationCases()),
    ...(await oddityCases()),
    ...(await refusalCases()),
    ...(await svgCases()),
  ];
}

/** Runs in pages too. Gives RGBA bytes, or the error as text. */
export async function outcomeOf(image, source, options) {
  try {
    const { width, height, data } = await image(source, options).toImageData();
    return { width, height, data: [...data] };
  } catch ({ code, message }) {
    return `${code}: ${message}`;
  }
}

/** `read` gives what `outcomeOf` does. The result is what is wrong, if anything. */
export async function faultIn([, file, wanted, options], read) {
  const got = await read(file, options);
  if (wanted instanceof RegExp) return typeof got === 'string' && wanted.test(got) ? undefined : (got.width ?? got);
  if (typeof got === 'string') return got;
  const { width, height, data } = got;
  const middle = data.slice(4 * (width * (height >> 1) + (width >> 1))).slice(0, 4);
  if (Array.isArray(wanted))
    return [...wanted, 255].every((level, c) => Math.abs(level - middle[c]) <= 2) ? undefined : middle;
  const plain = await read(wanted);
  return plain.width === width && String(plain.data) === String(data) ? undefined : { width, height, middle };
}

/** By the names of the cases that have one. */
export async function faultsIn(cases, read) {
  const faults = {};
  for (const each of cases) {
    const fault = await faultIn(each, read);
    if (fault !== undefined) faults[each[0]] = fault;
  }
  return faults;
}
