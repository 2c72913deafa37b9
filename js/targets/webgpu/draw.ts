// Shows a buffer on a canvas, with no copy to the CPU.

import { CHANNEL, show } from '../../buffers/geometry.js';
import { AmbrotypeError, badArgument } from '../../errors.js';
import { isObject } from '../../options.js';
import type { Steps } from '../../run/steps.js';
import type { Canvas, DeviceBuffer } from './device-buffer.js';
import type { Device } from './device.js';
import { USAGES } from './recycler.js';
import { channelsOf } from './slab.js';

const FORMAT = 'rgba8unorm';

const SHADER = `
struct Strides { pixel: u32, row: u32 }
@group(0) @binding(0) var<uniform> strides: Strides;
@group(0) @binding(1) var<storage, read> words: array<u32>;

// One triangle that covers the canvas.
@vertex fn corner(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
  return vec4f(f32(index / 2) * 4 - 1, f32(index % 2) * 4 - 1, 0, 1);
}

fn level(byte: u32) -> f32 {
  return f32(extractBits(words[byte / 4], byte % 4 * 8, 8)) / 255;
}

@fragment fn colour(@builtin(position) at: vec4f) -> @location(0) vec4f {
  let channels = strides.pixel;
  let first = u32(at.y) * strides.row + u32(at.x) * channels;
  let next = u32(channels >= 3);
  let alpha = select(1.0, level(first + channels - 1), channels % 2 == 0);
  return vec4f(level(first), level(first + next), level(first + 2 * next), 1) * alpha;
}`;

const pipelines = new WeakMap<Device, GPURenderPipeline>();

function pipelineOn(device: Device): GPURenderPipeline {
  let pipeline = pipelines.get(device);
  if (!pipeline) {
    const module = device.gpu.createShaderModule({ code: SHADER });
    const fragment = { module, targets: [{ format: FORMAT }] } as const;
    pipeline = device.gpu.createRenderPipeline({ layout: 'auto', vertex: { module }, fragment });
    pipelines.set(device, pipeline);
  }
  return pipeline;
}

function checkDrawable({ type, shape, width, height, slab, device }: DeviceBuffer): void {
  const described = `${type}${show(shape)}`;
  if (type !== 'u8' || (shape.length !== CHANNEL && channelsOf(shape) === 0) || shape.includes(0)) {
    const wanted = 'u8[w, h] or u8[w, h, 1 to 4] with at least one pixel';
    throw new AmbrotypeError('argument', `draw needs ${wanted}, but the buffer is ${described}`);
  }
  const side = device.gpu.limits.maxTextureDimension2D;
  if (Math.max(width, height) > side || slab.bytes > device.mostBoundBytes) {
    const most = `${side} pixels a side and ${device.mostBoundBytes} bytes`;
    throw new AmbrotypeError('limit', `this GPU device draws at most ${most}, but the buffer is ${described}`);
  }
}

function contextOf(canvas: Canvas): GPUCanvasContext {
  if (!isObject(canvas) || typeof canvas.getContext !== 'function') throw badArgument('the canvas', 'a canvas', canvas);
  const context = canvas.getContext('webgpu' as never);
  if (!context) throw new AmbrotypeError('argument', "the canvas already has another kind of context, such as '2d'");
  return context as GPUCanvasContext;
}

export function* drawTo(canvas: Canvas, source: DeviceBuffer): Steps<void> {
  checkDrawable(source);
  const { device, slab, width, height } = source;
  const { gpu, recycler } = device;
  const context = contextOf(canvas);
  if (canvas.width !== width) canvas.width = width;
  if (canvas.height !== height) canvas.height = height;
  device.watch(() => {
    context.configure({ device: gpu, format: FORMAT, alphaMode: 'premultiplied' });
    const strides = Uint32Array.from(slab.strides.slice(0, CHANNEL));
    const uniform = recycler.take(USAGES.uniform, strides.byteLength);
    gpu.queue.writeBuffer(uniform, 0, strides);
    const resources = [{ buffer: uniform }, { buffer: source.buffer, size: slab.bytes }];
    const entries = resources.map((resource, binding) => ({ binding, resource }));
    const pipeline = pipelineOn(device);
    const commands = gpu.createCommandEncoder();
    const view = context.getCurrentTexture().createView();
    const pass = commands.beginRenderPass({ colorAttachments: [{ view, loadOp: 'clear', storeOp: 'store' }] });
    pass.setPipeline(pipeline);
    pass.setBindGroup(0, gpu.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries }));
    pass.draw(3);
    pass.end();
    gpu.queue.submit([commands.finish()]);
    recycler.give(uniform);
  });
  yield* device.wait(gpu.queue.onSubmittedWorkDone());
}
