// Calls an export's documented function as a C host would, with descriptors in a memory of the host's own.

const TYPES = { Int: 0, Uin: 1, Flo: 2, BigInt: 0, BigUin: 1 };
const PAGE_BYTES = 65536;
const UNTOUCHED = 0xa5;

const bytesOf = (data) => new Uint8Array(data.buffer, data.byteOffset, data.byteLength);

export class Host {
  memory = new WebAssembly.Memory({ initial: 1 });
  /** What the module has allocated and not freed. */
  live = new Set();
  /** How many more of the module's allocations succeed. */
  allowance = Infinity;

  /** Memory is handed out from `top` upwards: dirty, aligned only to 8 bytes, and never reused. */
  constructor(module, top = 1024) {
    this.top = top;
    const malloc = (bytes) => {
      if (this.allowance-- <= 0) return 0;
      const address = this.allocate(bytes >>> 0);
      new Uint8Array(this.memory.buffer, address, bytes >>> 0).fill(UNTOUCHED);
      this.live.add(address);
      return address;
    };
    const free = (address) => {
      if (!this.live.delete(address >>> 0)) throw new Error(`${address} was not allocated`);
    };
    this.exports = new WebAssembly.Instance(module, { host: { memory: this.memory, malloc, free } }).exports;
  }

  allocate(bytes) {
    const address = this.top;
    this.top += 8 * Math.ceil(Math.max(bytes, 1) / 8);
    const missing = Math.ceil((this.top - this.memory.buffer.byteLength) / PAGE_BYTES);
    if (missing > 0) this.memory.grow(missing);
    return address;
  }

  /** Copies an array in, and gives its address. */
  put(data) {
    const address = this.allocate(data.byteLength);
    new Uint8Array(this.memory.buffer).set(bytesOf(data), address);
    return address;
  }

  /** Copies back over `data` what now lies at `address`. */
  take(data, address) {
    bytesOf(data).set(new Uint8Array(this.memory.buffer, address, data.byteLength));
    return data;
  }

  /** Gives the address of a halide_buffer_t for a view whose array is at `address`, or nowhere if that is 0. */
  describe({ data, shape, stride, offset = 0, min = 0, lanes = 1, bits = 8 * data.BYTES_PER_ELEMENT }, address) {
    const dim = this.put(Int32Array.from(shape.flatMap((extent, at) => [min, extent, stride[at], 0])));
    const host = address && address + offset * data.BYTES_PER_ELEMENT;
    const code = TYPES[/^(Big)?.../.exec(data[Symbol.toStringTag])[0]];
    return this.put(Int32Array.of(0, 0, 0, host, 0, 0, code | (bits << 8) | (lanes << 16), shape.length, dim, 0));
  }

  /** The extents and strides that a descriptor now holds. */
  read(descriptor) {
    const [count, dim] = new Uint32Array(this.memory.buffer, descriptor + 28, 2);
    const words = [...new Int32Array(this.memory.buffer, dim, 4 * count)];
    return { shape: words.filter((_, at) => at % 4 === 1), stride: words.filter((_, at) => at % 4 === 2) };
  }

  /** Each argument is a scalar or a view. Views of one array stay so, and each array is copied back. Gives the code. */
  run(...args) {
    const arrays = new Set(args.flatMap((arg) => (arg.data ? [arg.data] : [])));
    const addresses = new Map([...arrays].map((data) => [data, this.put(data)]));
    const code = this.exports.run(...args.map((arg) => (arg.data ? this.describe(arg, addresses.get(arg.data)) : arg)));
    for (const [data, address] of addresses) this.take(data, address);
    return code;
  }
}
