import binaryen from 'binaryen';

// What Node 20 and current browsers all have. Relaxed SIMD, for one, is not among them.
const { Atomics, BulkMemory, BulkMemoryOpt, Multivalue, MutableGlobals, NontrappingFPToInt, SignExt, SIMD128 } =
  binaryen.Features;
const FEATURES =
  Atomics | BulkMemory | BulkMemoryOpt | Multivalue | MutableGlobals | NontrappingFPToInt | SignExt | SIMD128;

export function isValid(bytes) {
  let module;
  try {
    module = binaryen.readBinary(bytes);
  } catch {
    return false;
  }
  module.setFeatures(FEATURES);
  const verdict = module.validate();
  module.dispose();
  return Boolean(verdict);
}
