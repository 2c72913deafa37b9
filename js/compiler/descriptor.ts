// A buffer as generated code sees it: a halide_buffer_t, with its dimensions behind it.

import { ELEMENTS } from '../buffers/element-types.js';
import type { Numbers } from '../buffers/geometry.js';
import {
  DESCRIPTOR_BYTES,
  DESCRIPTOR_DIMENSIONS,
  DESCRIPTOR_HOST,
  DESCRIPTOR_RANK,
  DESCRIPTOR_TYPE_BITS,
  DESCRIPTOR_TYPE_CODE,
  DESCRIPTOR_TYPE_LANES,
  DIMENSION_BYTES,
  DIMENSION_EXTENT,
  DIMENSION_STRIDE,
  MAX_DIMENSIONS,
} from './abi.js';
import type { BufferDeclaration } from './binding.js';

export const ROOM_FOR_DESCRIPTOR = DESCRIPTOR_BYTES + MAX_DIMENSIONS * DIMENSION_BYTES;

function dimensionAt(descriptor: number, dimension: number): number {
  return descriptor + DESCRIPTOR_BYTES + dimension * DIMENSION_BYTES;
}

/** Fills in a descriptor of zeros. An output's shape may be left empty, for the guard to find. */
export function describe(memory: DataView, descriptor: number, declaration: BufferDeclaration, shape: Numbers): void {
  const { code, bytes } = ELEMENTS[declaration.type];
  memory.setUint8(descriptor + DESCRIPTOR_TYPE_CODE, code);
  memory.setUint8(descriptor + DESCRIPTOR_TYPE_BITS, 8 * bytes);
  memory.setUint16(descriptor + DESCRIPTOR_TYPE_LANES, 1, true);
  memory.setInt32(descriptor + DESCRIPTOR_RANK, declaration.extents.length, true);
  memory.setUint32(descriptor + DESCRIPTOR_DIMENSIONS, dimensionAt(descriptor, 0), true);
  for (let dimension = 0; dimension < shape.length; dimension++) {
    memory.setInt32(dimensionAt(descriptor, dimension) + DIMENSION_EXTENT, shape[dimension], true);
  }
}

export function shapeAt(memory: DataView, descriptor: number, { extents }: BufferDeclaration): number[] {
  return extents.map((_, dimension) => memory.getInt32(dimensionAt(descriptor, dimension) + DIMENSION_EXTENT, true));
}

/** `host` is the address of element (0, 0, ...), modulo 2^32. */
export function locate(memory: DataView, descriptor: number, host: number, stride: Numbers): void {
  memory.setUint32(descriptor + DESCRIPTOR_HOST, host, true);
  for (let dimension = 0; dimension < stride.length; dimension++) {
    memory.setInt32(dimensionAt(descriptor, dimension) + DIMENSION_STRIDE, stride[dimension], true);
  }
}
