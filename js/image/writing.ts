// A chain's results that are image files.

import type { PixelBuffer } from '../buffers/pixel-buffer.js';
import { PATHS, isOneOf } from '../codecs/classes.js';
import type { Codec } from '../codecs/codec.js';
import { replaceFile } from '../codecs/files.js';
import {
  type Format,
  type Origin,
  checkCodecWrites,
  colourspaceIn,
  depthIn,
  discard,
  encode,
  formatKeepsAlpha,
  formatLike,
  formatNamed,
  formatOfPath,
  isSameFormat,
  mediaTypeOf,
  usesSharp,
} from '../codecs/index.js';
import { type Timing, filmstripOf, holdsFrames } from '../codecs/write/animation.js';
import {
  CHOICE_RULES,
  type EncoderChoices,
  type EncoderOptions,
  encoderOptionsFor,
} from '../codecs/write/encoder-options.js';
import { AmbrotypeError, badArgument } from '../errors.js';
import { checkOptions } from '../options.js';
import { RUN_RULES, type RunOptions } from '../run/options.js';
import type { Animation } from './animation.js';
import type { Manner } from './draft.js';
import { COLOUR_RULES, type ColourOptions } from './gamut.js';
import { withDrafted } from './job.js';
import type { CutOffsets, Picture, Size } from './picture.js';
import type { PixelType } from './planes.js';
import { FLAG } from './quantity.js';
import { toFilePixels } from './results.js';
import { FOR_FILE, refuseSharpNames } from './sharp-names.js';
import type { Drafted, Recipe } from './source.js';
import { flatten } from './steps/layers.js';
import { inGivenPalette } from './steps/palette.js';

export interface FileOptions extends RunOptions, ColourOptions, EncoderChoices {
  /** 'same' is the source's, or PNG if that cannot be written. */
  readonly format?: Format | 'jpg' | 'tif' | 'same';
  /** Keeps the source's resolution, and what its EXIF, XMP, IPTC and PNG text say that is still true. */
  readonly keepMetadata?: boolean;
}

export interface DataOptions extends FileOptions {
  /** Gives `{ data, info }`. */
  readonly resolveWithObject?: boolean;
}

/** An animation's height is that of one frame. */
export interface FileInfo extends Size, CutOffsets {
  readonly format: Format;
  readonly channels: number;
  readonly hasAlpha: boolean;
  /** In bytes. */
  readonly size: number;
  /** How many frames the file of an animation has. */
  readonly pages?: number;
}

export interface Written<Data = Uint8Array<ArrayBuffer>> {
  readonly data: Data;
  readonly info: FileInfo;
}

interface Encoding {
  readonly format: Format;
  readonly codec?: Codec;
  readonly settings: EncoderOptions;
}

/** A picture as its file is to show it, and the pixels for the encoder. */
interface Rendered {
  readonly drafted: Drafted;
  readonly pixels: PixelBuffer;
}

const FILE_RULES = {
  ...RUN_RULES,
  ...COLOUR_RULES,
  format: { wanted: 'a string', accepts: (value: unknown) => typeof value === 'string' },
  keepMetadata: FLAG,
  ...CHOICE_RULES,
};
/** Leaves the GIF encoder nothing to choose. With less effort than this it would round the colours. */
const ALREADY_IN_PALETTE = { reuse: false, dither: 0, effort: 4 };
const DATA_RULES = { ...FILE_RULES, resolveWithObject: FLAG };

/** Floats and Display P3 have profiles of RGB. A browser encodes from a canvas, which has no grey. */
function inChannelsOfFile(picture: Picture, encoding: Encoding, type: PixelType): Picture {
  const keepsGrey = type !== 'f32' && picture.draft.gamut === 'srgb' && (usesSharp(encoding) || encoding.codec);
  return keepsGrey ? picture : picture.asRgb();
}

async function render(drafted: Drafted, encoding: Encoding, options: RunOptions): Promise<Rendered> {
  const { format, settings } = encoding;
  const visible = formatKeepsAlpha(format, settings) ? drafted.picture : flatten({})(drafted.picture);
  const type = depthIn(encoding, drafted.sourceType);
  const picture = inChannelsOfFile(visible, encoding, type);
  const forEncoder = usesSharp(encoding) ? picture : picture.asRgb().ensuringAlpha();
  return { drafted: { ...drafted, picture }, pixels: await toFilePixels(forEncoder, type, options, settings.exact) };
}

/** An encoder may join frames that are alike. */
async function frameCountOf(file: Uint8Array): Promise<number> {
  const { readHeader } = await import('../codecs/read/openers.js');
  return (await readHeader(file)).details?.timing?.delay.length || 1;
}

/** With `timing`, the pixels are frames, each below the one before. */
async function encodeRendered(
  { drafted: { picture, packing, ...metadata }, pixels }: Rendered,
  encoding: Encoding,
  { keepMetadata, signal }: FileOptions,
  timing?: Timing,
): Promise<Written> {
  const { draft, frame, hasAlpha, channels } = picture;
  const kept = keepMetadata ? metadata : {};
  const data = await encode(pixels, { ...kept, ...encoding, channels, packing, signal, timing, gamut: draft.gamut });
  await discard(pixels);
  const info = {
    format: encoding.format,
    width: frame.width,
    height: frame.height,
    channels,
    hasAlpha,
    size: data.length,
    ...frame.offsets,
  };
  return { data: data as Uint8Array<ArrayBuffer>, info: timing ? { ...info, pages: await frameCountOf(data) } : info };
}

/** The source's, if a GIF is to keep it. Choosing one for each frame takes the encoder five times as long. */
function paletteToReuse({ frames, recipe }: Animation, { format, settings }: Encoding): Uint8Array | undefined {
  const { reuse, colours, colors, dither = 1 } = settings;
  const suits = recipe.steps.every((step) => step.keepsColours) && !(colours ?? colors) && Number.isInteger(dither);
  return format === 'gif' && (reuse ?? suits) ? frames.palette : undefined;
}

async function writeFrames(animation: Animation, encoding: Encoding, options: FileOptions): Promise<Written> {
  const { frames, file } = animation;
  const { signal, onProgress } = options;
  // 'same' may turn out to be PNG. An animation refuses to be decoded as one picture.
  if (!holdsFrames(encoding.format)) await file.decode();
  const palette = paletteToReuse(animation, encoding);
  // Pixels that are only moved are in that palette already.
  const isMixed = animation.recipe.steps.some((step) => !step.keepsColours || step.forSource);
  let last!: Rendered;
  const finish = async (drafted: Drafted): Promise<PixelBuffer> => {
    const picture =
      palette && isMixed ? inGivenPalette(drafted.picture, palette, encoding.settings.dither !== 0) : drafted.picture;
    last = await render({ ...drafted, picture }, encoding, { signal });
    return last.pixels;
  };
  const { pixels, timing } = await filmstripOf(frames, encoding.settings, async (frame, index) => {
    const edited = await animation.edit(frame, finish);
    onProgress?.((index + 1) / frames.count);
    return edited;
  });
  const settings = palette ? { ...encoding.settings, ...ALREADY_IN_PALETTE } : encoding.settings;
  return encodeRendered({ ...last, pixels }, { ...encoding, settings }, options, timing);
}

function writesFullColourJpeg(codec: Codec | undefined): boolean {
  if (!codec?.writes?.includes('jpeg')) return usesSharp({ codec });
  return codec.honours?.('jpeg', 'chromaSubsampling', '4:4:4') ?? false;
}

/** Refuses options that the format or the codec does not take. */
function encodingOf(format: Format, options: FileOptions, codec: Codec | undefined): Encoding {
  colourspaceIn(format, options.colourspace);
  const settings = encoderOptionsFor(format, options, format === 'jpeg' && writesFullColourJpeg(codec));
  if (codec) checkCodecWrites(codec, format, settings);
  return { format, codec, settings };
}

async function write(recipe: Recipe, manner: Manner, name: string, options: FileOptions): Promise<Written> {
  const { keepMetadata, colourspace, signal } = options;
  if (keepMetadata && isOneOf(['HTMLImageElement'], recipe.source)) {
    throw new AmbrotypeError('unsupported', "an <img> hides its metadata: to keep that, pass the file's Blob");
  }
  const { codec } = recipe.options;
  const named = isSameFormat(name) ? undefined : encodingOf(formatNamed(name), options, codec);
  const encodingFor = ({ sourceFormat }: Origin): Encoding =>
    named ?? encodingOf(formatLike(sourceFormat), options, codec);
  const writeStill = async (drafted: Drafted): Promise<Written> => {
    const encoding = encodingFor(drafted);
    return encodeRendered(await render(drafted, encoding, options), encoding, options);
  };
  const animate = (animation: Animation): Promise<Written> =>
    writeFrames(animation, encodingFor(animation.file), options);
  return withDrafted(recipe, manner, signal, writeStill, {
    colourspace: named ? colourspaceIn(named.format, colourspace) : colourspace,
    animate: !named || holdsFrames(named.format) ? animate : undefined,
  });
}

function checkFileOptions(options: FileOptions, rules: typeof FILE_RULES): void {
  refuseSharpNames(options, FOR_FILE);
  checkOptions(options, rules);
  // Those under a format's name.
  for (const inner of Object.values(options)) refuseSharpNames(inner, FOR_FILE);
}

export async function toBuffer(
  recipe: Recipe,
  manner: Manner,
  options: DataOptions,
): Promise<Written | Written['data']> {
  checkFileOptions(options, DATA_RULES);
  const written = await write(recipe, manner, options.format ?? 'png', options);
  return options.resolveWithObject ? written : written.data;
}

export async function toBlob(recipe: Recipe, manner: Manner, options: DataOptions): Promise<Written<Blob> | Blob> {
  checkFileOptions(options, DATA_RULES);
  const { data, info } = await write(recipe, manner, options.format ?? 'png', options);
  const blob = new Blob([data], { type: mediaTypeOf(info.format) });
  return options.resolveWithObject ? { data: blob, info } : blob;
}

export async function toFile(
  recipe: Recipe,
  manner: Manner,
  path: string | URL,
  options: FileOptions,
): Promise<FileInfo> {
  if (!isOneOf(PATHS, path)) throw badArgument('the path', 'a string or a file URL', path);
  checkFileOptions(options, FILE_RULES);
  const { data, info } = await write(recipe, manner, options.format ?? formatOfPath(path), options);
  await replaceFile(path, data, { signal: options.signal });
  return info;
}
