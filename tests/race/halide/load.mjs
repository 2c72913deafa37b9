// Runs the modules that build.py makes.
import { ARRAYS, buffer } from '../jobs.mjs';

const PAGE = 65536,
  ALIGN = 64;
const TYPE_CODES = { u8: [1, 8], i32: [0, 32], f32: [2, 32] };

/**
 * Copies `args` into a fresh instance of the module, and gives `run()` and `output()`.
 * `packed` lists the RGBA buffers that the pipeline wants to see as one i32 per pixel.
 */
export async function loadHalide(bytes, packed, job, args) {
  // Halide frees all that it takes within a run, so a stack will do for its heap.
  let top;
  const blocks = [];
  function take(size) {
    const at = Math.ceil(top / ALIGN) * ALIGN;
    top = at + size + ALIGN;
    if (top > memory.buffer.byteLength) memory.grow(Math.ceil((top - memory.buffer.byteLength) / PAGE));
    return at;
  }
  const env = {
    halide_malloc(_, size) {
      blocks.push({ top, at: take(size), live: true });
      return blocks.at(-1).at;
    },
    halide_free(_, at) {
      blocks.findLast((block) => block.at === at).live = false;
      while (blocks.at(-1)?.live === false) top = blocks.pop().top;
    },
    sinf: Math.sin,
    cosf: Math.cos,
  };
  const { instance } = await WebAssembly.instantiate(bytes, { env });
  const { memory, pipeline, __heap_base } = instance.exports;
  top = __heap_base.value;

  /** Copies a buffer in and describes it with a halide_buffer_t. */
  function place(name, { type, shape, stride, data }) {
    const host = take(data.byteLength),
      header = take(40 + 16 * shape.length);
    new ARRAYS[type](memory.buffer, host).set(data);
    if (packed.includes(name)) [type, shape, stride] = ['i32', shape.slice(0, 2), [1, shape[0]]];
    const [code, bits] = TYPE_CODES[type];
    new Int32Array(memory.buffer, header).set([
      0,
      0,
      0,
      host,
      0,
      0,
      code | (bits << 8) | (1 << 16),
      shape.length,
      header + 40,
      0,
      ...shape.flatMap((extent, d) => [0, extent, stride[d], 0]),
    ]);
    return { host, header };
  }

  const values = Object.entries(args).map(([name, arg]) => (arg.data ? place(name, arg).header : arg));
  const out = buffer(job.type, job.shape),
    { host, header } = place('out', out);
  return {
    run() {
      if (pipeline(...values, header) !== 0) throw new Error("Halide's pipeline failed");
    },
    output: () => ({ ...out, data: new ARRAYS[job.type](memory.buffer, host, out.data.length).slice() }),
  };
}
