export type { Arguments, InputWindow } from './run/admission.js';
export { type AllocateOptions, allocate } from './buffers/allocate.js';
export type { ElementType, TypedArray } from './buffers/element-types.js';
export type { BufferArgument } from './buffers/forms.js';
export { type Dimension, PixelBuffer, type Rectangle } from './buffers/pixel-buffer.js';
export type { Outputs } from './targets/wasm/call.js';
export { type CompileOptions, compile } from './compile.js';
export type { BufferDeclaration, StageDescription } from './compiler/binding.js';
export { AmbrotypeError, type Diagnostic, type ErrorCode } from './errors.js';
export type { ParamDeclaration, Scalar } from './compiler/params.js';
export {
  type ExplainOptions,
  type Explanation,
  Pipeline,
  type RunOptions,
  type Timings,
  type TuneOptions,
} from './pipeline.js';
export type { Signature } from './compiler/program.js';
export type { Region, RegionOptions, RegionRequest } from './run/region.js';
export type { Source } from './run/source-window.js';
export type { StreamOptions, Strip } from './run/stream.js';
export type { Box, Trace, TraceEvent, TraceOptions, TracedStage } from './targets/wasm/trace.js';
export type { DeviceBuffer } from './targets/webgpu/device-buffer.js';
export type { GpuExplanation, GpuPipeline } from './targets/webgpu/pipeline.js';
