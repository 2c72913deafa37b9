import { AmbrotypeError, outOfMemory } from '../errors.js';
import { isNode } from '../host.js';

export interface ArrayOf {
  u8: Uint8Array | Uint8ClampedArray;
  i8: Int8Array;
  u16: Uint16Array;
  i16: Int16Array;
  u32: Uint32Array;
  i32: Int32Array;
  u64: BigUint64Array;
  i64: BigInt64Array;
  f32: Float32Array;
  f64: Float64Array;
}

export type ElementType = keyof ArrayOf;
export type TypedArray = ArrayOf[ElementType];

/** Holds an array that may be replaced, as when the memory under it grows. */
export interface Store {
  readonly data: TypedArray;
}

interface ArrayClass {
  new (length: number): TypedArray;
  new (buffer: ArrayBufferLike, byteOffset?: number, length?: number): TypedArray;
  readonly BYTES_PER_ELEMENT: number;
  readonly name: string;
}

interface Element {
  readonly array: ArrayClass;
  readonly bytes: number;
  /** The `halide_type_code_t`. */
  readonly code: number;
  /** The least and the greatest value of an integer type. */
  readonly limits?: readonly [number | bigint, number | bigint];
}

function element(array: ArrayClass, code: number, limits?: Element['limits']): Element {
  return { array, bytes: array.BYTES_PER_ELEMENT, code, limits };
}

const SIGNED = 0;
const UNSIGNED = 1;
const FLOAT = 2;

export const ELEMENTS: Readonly<Record<ElementType, Element>> = {
  u8: element(Uint8Array, UNSIGNED, [0, 255]),
  i8: element(Int8Array, SIGNED, [-128, 127]),
  u16: element(Uint16Array, UNSIGNED, [0, 65535]),
  i16: element(Int16Array, SIGNED, [-32768, 32767]),
  u32: element(Uint32Array, UNSIGNED, [0, 2 ** 32 - 1]),
  i32: element(Int32Array, SIGNED, [-(2 ** 31), 2 ** 31 - 1]),
  u64: element(BigUint64Array, UNSIGNED, [0n, 2n ** 64n - 1n]),
  i64: element(BigInt64Array, SIGNED, [-(2n ** 63n), 2n ** 63n - 1n]),
  f32: element(Float32Array, FLOAT),
  f64: element(Float64Array, FLOAT),
};

export const ELEMENT_TYPES = Object.keys(ELEMENTS) as readonly ElementType[];

const TYPE_BY_CLASS = new Map(ELEMENT_TYPES.map((type) => [ELEMENTS[type].array.name, type]));
TYPE_BY_CLASS.set('Uint8ClampedArray', 'u8');

/** The type of a typed array's elements. `instanceof` would fail on an array from another realm. */
export function elementTypeOf(value: unknown): ElementType | undefined {
  return ArrayBuffer.isView(value) ? TYPE_BY_CLASS.get((value as TypedArray)[Symbol.toStringTag]) : undefined;
}

const FACTS = ['length', 'byteOffset', 'byteLength', 'buffer', 'BYTES_PER_ELEMENT', Symbol.toStringTag];
/** Those of its class, of all typed arrays, and of all objects. */
const BUILT_IN_PROTOTYPES = 3;

/** Addresses are worked out from what an array says of itself, so neither it nor a subclass may say otherwise. */
export function checkUndisguised(name: string, data: unknown): void {
  if (!ArrayBuffer.isView(data)) return;
  const chain: object[] = [];
  for (let link: object | null = data; link; link = Reflect.getPrototypeOf(link)) chain.push(link);
  for (const link of chain.slice(0, -BUILT_IN_PROTOTYPES)) {
    const hidden = FACTS.find((fact) => Object.hasOwn(link, fact));
    if (hidden) throw new AmbrotypeError('argument', `the data of ${name} overrides its ${String(hidden)}`);
  }
}

/** Clearing this much takes longer than asking Node not to. */
const LARGE_ARRAY_BYTES = 1 << 16;

/** An array in ordinary memory. It holds anything at all, so every element must be written before it is given out. */
export function createArray(type: ElementType, length: number, purpose: string): TypedArray {
  const { array, bytes } = ELEMENTS[type];
  try {
    if (isNode && length * bytes >= LARGE_ARRAY_BYTES) return new array(Buffer.allocUnsafeSlow(length * bytes).buffer);
    return new array(length);
  } catch {
    throw outOfMemory(length * bytes, purpose);
  }
}
