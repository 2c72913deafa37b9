export { AmbrotypeError } from '../errors.js';
export { Chain } from './chain.js';
export type { PixelOptions, ResultOptions } from './endings.js';
export { type ImageOptions, image } from './start.js';
export type { FileInfo, FileOptions, Written } from './writing.js';
export type {
  AvifOptions,
  EncoderOptions,
  GifOptions,
  JpegOptions,
  PngOptions,
  TiffOptions,
  WebpOptions,
} from '../codecs/write/encoder-options.js';
export type { Format, ImageMetadata } from '../codecs/index.js';
export type { Codec, CodecPixels, DecodeRequest, EncodeRequest } from '../codecs/codec.js';
export type { Colour } from './colours.js';
export type { Creation } from './created.js';
export { type Cube, type CubeTable, parseCube } from './cube.js';
export type { PixelType } from './planes.js';
export type { ChainExplanation, ChannelStats, Stats } from './results.js';
export type { ImageSource } from './source.js';
export type { StepArguments } from './steps/apply.js';
export type { Channel } from './steps/channels.js';
export type { ExtendOptions } from './steps/geometry.js';
export type { LutOptions, ModulateOptions } from './steps/grade.js';
export type { FocalPoint, Gravity, Position } from './steps/gravity.js';
export type { Blend, Layer } from './steps/layers.js';
export type { CannyOptions, SelectOptions } from './steps/masks.js';
export type { BilateralOptions, BlurOptions, Kernel, SharpenOptions } from './steps/neighbourhood.js';
export type { PaletteOptions } from './steps/palette.js';
export type { Corners, PerspectiveOptions } from './steps/perspective.js';
export type { ClaheOptions, GuidedOptions } from './steps/repair.js';
export type { ResizeOptions } from './steps/resize.js';
export type { NormaliseOptions } from './steps/survey.js';
export type { Curve, CurvesOptions, LevelsOptions, ThresholdOptions, WhiteBalanceOptions } from './steps/tone.js';
export type { TrimOptions } from './steps/trim.js';
export type { AffineOptions, Matrix, RotateOptions } from './steps/warp.js';
export type { Tensor, TensorOptions } from './tensor.js';
export type { VideoFrameOptions } from '../video/write.js';
