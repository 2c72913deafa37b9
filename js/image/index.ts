export { AmbrotypeError } from '../errors.js';
export { Chain, type FileOptions, type ImageOptions, type PixelOptions, image } from './chain.js';
export type { Format } from './codecs/index.js';
export type { Colour } from './colours.js';
export { type Cube, type CubeTable, parseCube } from './cube.js';
export type { PixelType } from './picture.js';
export type { ChainExplanation, ChannelStats, Stats } from './results.js';
export type { ImageSource } from './source.js';
export type { StepArguments } from './steps/apply.js';
export type { AffineOptions, ExtendOptions, Matrix, RotateOptions } from './steps/geometry.js';
export type { LutOptions } from './steps/grade.js';
export type { Gravity } from './steps/gravity.js';
export type { Blend, Layer } from './steps/layers.js';
export type { BilateralOptions, BlurOptions, Kernel, SharpenOptions } from './steps/neighbourhood.js';
export type { ResizeOptions } from './steps/resize.js';
export type {
  Curve,
  CurvesOptions,
  LevelsOptions,
  NormaliseOptions,
  ThresholdOptions,
  WhiteBalanceOptions,
} from './steps/tone.js';
