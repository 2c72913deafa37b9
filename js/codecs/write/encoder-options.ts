// The options of each format's encoder, which have sharp's names, ranges and meanings.

import { AmbrotypeError } from '../../errors.js';
import { real, whole } from '../../image/quantity.js';
import { FLAG, type Rule, checkOptions, isObject, oneOf } from '../../options.js';
import type { Format } from '../formats.js';
import { TIMING_RULES, type TimingOptions } from './animation.js';

interface CommonOptions {
  /** From 1 to 100. A GIF pays it no heed, and nor does a PNG, unless it has a palette or this is under `png`. */
  readonly quality?: number;
}

interface QuantiserOptions {
  readonly colours?: number;
  readonly colors?: number;
  readonly dither?: number;
  readonly effort?: number;
}

export interface JpegOptions extends CommonOptions {
  readonly progressive?: boolean;
  readonly chromaSubsampling?: '4:2:0' | '4:4:4';
  readonly mozjpeg?: boolean;
  readonly optimiseCoding?: boolean;
  readonly optimizeCoding?: boolean;
  readonly trellisQuantisation?: boolean;
  readonly trellisQuantization?: boolean;
  readonly overshootDeringing?: boolean;
  readonly optimiseScans?: boolean;
  readonly optimizeScans?: boolean;
  readonly quantisationTable?: number;
  readonly quantizationTable?: number;
}

export interface PngOptions extends CommonOptions, QuantiserOptions {
  readonly progressive?: boolean;
  readonly compressionLevel?: number;
  readonly adaptiveFiltering?: boolean;
  /** By default, whether `effort`, `colours`, `dither`, or a `quality` under `png` is given. */
  readonly palette?: boolean;
}

export interface WebpOptions extends CommonOptions, TimingOptions {
  readonly alphaQuality?: number;
  readonly lossless?: boolean;
  readonly nearLossless?: boolean;
  readonly smartSubsample?: boolean;
  readonly smartDeblock?: boolean;
  readonly preset?: 'default' | 'photo' | 'picture' | 'drawing' | 'icon' | 'text';
  readonly effort?: number;
  readonly minSize?: boolean;
  readonly mixed?: boolean;
  /** Keeps the colour of transparent pixels. */
  readonly exact?: boolean;
}

export interface AvifOptions extends CommonOptions {
  readonly lossless?: boolean;
  readonly effort?: number;
  readonly chromaSubsampling?: '4:2:0' | '4:4:4';
  readonly bitdepth?: 8 | 10 | 12;
  readonly tune?: 'auto' | 'iq' | 'psnr' | 'ssim';
}

export interface GifOptions extends CommonOptions, QuantiserOptions, TimingOptions {
  readonly reuse?: boolean;
  readonly progressive?: boolean;
  readonly interFrameMaxError?: number;
  readonly interPaletteMaxError?: number;
  readonly keepDuplicateFrames?: boolean;
}

export interface TiffOptions extends CommonOptions {
  /** 'lzw' by default, where sharp has the lossy 'jpeg'. */
  readonly compression?: 'none' | 'jpeg' | 'deflate' | 'packbits' | 'ccittfax4' | 'lzw' | 'webp' | 'zstd' | 'jp2k';
  readonly predictor?: 'none' | 'horizontal' | 'float';
  readonly bitdepth?: 1 | 2 | 4;
  readonly miniswhite?: boolean;
  readonly tile?: boolean;
  readonly tileWidth?: number;
  readonly tileHeight?: number;
  readonly pyramid?: boolean;
  readonly bigtiff?: boolean;
  /** In pixels a millimetre. */
  readonly xres?: number;
  readonly yres?: number;
  readonly resolutionUnit?: 'inch' | 'cm';
}

export interface OptionsByFormat {
  readonly jpeg: JpegOptions;
  readonly png: PngOptions;
  readonly webp: WebpOptions;
  readonly avif: AvifOptions;
  readonly gif: GifOptions;
  readonly tiff: TiffOptions;
}

type NamesOf<Options> = Options extends unknown ? keyof Options : never;
type ValuesOf<Options, Name> = Options extends unknown ? Options[Name & keyof Options] : never;

/** Those of all formats. Which of them a format takes is checked when it is known. */
export type EncoderOptions = {
  readonly [Name in NamesOf<OptionsByFormat[Format]>]?: ValuesOf<OptionsByFormat[Format], Name>;
};

/** Options under a format's name count only when that format is written, and then come first. */
export type EncoderChoices = EncoderOptions & Partial<OptionsByFormat>;

function oneNumberOf(...choices: readonly number[]): Rule {
  return { wanted: choices.join(' or '), accepts: (value) => choices.includes(value as number) };
}

/** From here, colour at half the resolution would lose more than the quantiser does. */
const FULL_COLOUR_QUALITY = 90;
const QUALITY = whole('quality', 1, 100);
const SUBSAMPLING = oneOf('4:2:0', '4:4:4');
const TABLE = whole('table', 0, 8);
const COLOURS = whole('colours', 2, 256);
const QUANTISER = { colours: COLOURS, colors: COLOURS, dither: real('dither', 0, 1), effort: whole('effort', 1, 10) };
const TILE_SIDE = whole('side', 1, 32768);
const DOTS = real('dots', 0.001, 1e6);

export const ENCODER_RULES: { readonly [Each in Format]: Readonly<Record<keyof OptionsByFormat[Each], Rule>> } = {
  jpeg: {
    quality: QUALITY,
    progressive: FLAG,
    chromaSubsampling: SUBSAMPLING,
    mozjpeg: FLAG,
    optimiseCoding: FLAG,
    optimizeCoding: FLAG,
    trellisQuantisation: FLAG,
    trellisQuantization: FLAG,
    overshootDeringing: FLAG,
    optimiseScans: FLAG,
    optimizeScans: FLAG,
    quantisationTable: TABLE,
    quantizationTable: TABLE,
  },
  png: {
    quality: QUALITY,
    progressive: FLAG,
    compressionLevel: whole('level', 0, 9),
    adaptiveFiltering: FLAG,
    palette: FLAG,
    ...QUANTISER,
  },
  webp: {
    quality: QUALITY,
    alphaQuality: whole('quality', 0, 100),
    lossless: FLAG,
    nearLossless: FLAG,
    smartSubsample: FLAG,
    smartDeblock: FLAG,
    preset: oneOf('default', 'photo', 'picture', 'drawing', 'icon', 'text'),
    effort: whole('effort', 0, 6),
    minSize: FLAG,
    mixed: FLAG,
    exact: FLAG,
    ...TIMING_RULES,
  },
  avif: {
    quality: QUALITY,
    lossless: FLAG,
    effort: whole('effort', 0, 9),
    chromaSubsampling: SUBSAMPLING,
    bitdepth: oneNumberOf(8, 10, 12),
    tune: oneOf('auto', 'iq', 'psnr', 'ssim'),
  },
  gif: {
    quality: QUALITY,
    reuse: FLAG,
    progressive: FLAG,
    interFrameMaxError: real('error', 0, 32),
    interPaletteMaxError: real('error', 0, 256),
    keepDuplicateFrames: FLAG,
    ...QUANTISER,
    ...TIMING_RULES,
  },
  tiff: {
    quality: QUALITY,
    compression: oneOf('none', 'jpeg', 'deflate', 'packbits', 'ccittfax4', 'lzw', 'webp', 'zstd', 'jp2k'),
    predictor: oneOf('none', 'horizontal', 'float'),
    bitdepth: oneNumberOf(1, 2, 4),
    miniswhite: FLAG,
    tile: FLAG,
    tileWidth: TILE_SIDE,
    tileHeight: TILE_SIDE,
    pyramid: FLAG,
    bigtiff: FLAG,
    xres: DOTS,
    yres: DOTS,
    resolutionUnit: oneOf('inch', 'cm'),
  },
};

export const FORMATS = Object.keys(ENCODER_RULES) as Format[];
const NAMES = [...new Set(FORMATS.flatMap((format) => Object.keys(ENCODER_RULES[format])))] as (keyof EncoderOptions)[];
const ANYTHING: Rule = { wanted: 'anything', accepts: () => true };

/** These know only the names. The values are for `encoderOptionsFor` to check. */
export const CHOICE_RULES = Object.fromEntries([
  ...NAMES.map((name) => [name, ANYTHING]),
  ...FORMATS.map((format) => [format, { wanted: 'an object', accepts: isObject }]),
]) as Readonly<Record<keyof EncoderChoices, Rule>>;

/** Without other options, and without those that are `undefined`. */
function given(options: EncoderOptions = {}): EncoderOptions {
  return Object.fromEntries(NAMES.flatMap((name) => (options[name] === undefined ? [] : [[name, options[name]]])));
}

/** Another format's switch asks for nothing while it is off, as in `progressive: format === 'jpeg'`. */
function withoutIdleSwitches(format: Format, options: EncoderOptions): EncoderOptions {
  const counts = ([name, value]: [string, unknown]): boolean => value !== false || name in ENCODER_RULES[format];
  return Object.fromEntries(Object.entries(options).filter(counts));
}

function checkFor(format: Format, options: EncoderOptions): void {
  const rules = ENCODER_RULES[format];
  const stranger = NAMES.find((name) => options[name] !== undefined && !(name in rules));
  if (stranger) {
    const owners = FORMATS.filter((each) => stranger in ENCODER_RULES[each]).join(' and ');
    throw new AmbrotypeError('argument', `the option '${stranger}' is for ${owners}, but the format is ${format}`);
  }
  checkOptions<object>(options, rules);
}

/** One that is meant for any format leaves a PNG lossless, and if high, spares a JPEG's colour. */
function withCommonQuality(format: Format, options: EncoderOptions, canChooseChroma: boolean): EncoderOptions {
  const { quality = 0, ...others } = options;
  if (format === 'png' && !asksForPalette(others)) return others;
  const sparesColour = format === 'jpeg' && quality >= FULL_COLOUR_QUALITY && canChooseChroma;
  return sparesColour ? { chromaSubsampling: '4:4:4', ...options } : options;
}

/** Picks the encoder's options out of all of a call's, and checks them. */
export function encoderOptionsFor(format: Format, choices: EncoderChoices, canChooseChroma = true): EncoderOptions {
  for (const each of FORMATS) if (choices[each]) checkFor(each, choices[each]);
  const options = { ...withoutIdleSwitches(format, given(choices)), ...given(choices[format]) };
  checkFor(format, options);
  return choices[format]?.quality === undefined ? withCommonQuality(format, options, canChooseChroma) : options;
}

/** Whether a PNG is to be reduced to a palette, by sharp's rule. */
export function asksForPalette({ palette, quality, effort, colours, colors, dither }: EncoderOptions): boolean {
  return palette ?? (quality ?? effort ?? colours ?? colors ?? dither) !== undefined;
}

/** `who` is a phrase such as 'a browser'. */
export function cannotHonour(who: string, name: string, value: unknown): AmbrotypeError {
  return new AmbrotypeError('unsupported', `${who} cannot honour the option '${name}' as ${JSON.stringify(value)}`);
}
