import { create } from 'webgpu';

// Dawn's devices last only as long as this does.
const gpu = create([]);

/** A device with the default limits. */
export async function newDevice() {
  const adapter = await gpu.requestAdapter();
  return adapter.requestDevice();
}

/** The device as it would be with lower limits, which no adapter grants. It fails any call that passes them. */
export function tightened(device, limits) {
  const mostBytes = limits.maxStorageBufferBindingSize ?? Infinity;
  const counts = { dispatches: 0 };
  const overrides = {
    counts,
    limits: new Proxy({}, { get: (_, name) => limits[name] ?? device.limits[name] }),
    createBindGroup(descriptor) {
      const sizes = descriptor.entries.slice(1).map(({ resource }) => resource.size);
      if (sizes.some((size) => !(size <= mostBytes))) throw new Error(`bindings of ${sizes} bytes pass ${mostBytes}`);
      counts.dispatches++;
      return device.createBindGroup(descriptor);
    },
  };
  return new Proxy(device, {
    get(_, name) {
      const value = overrides[name] ?? device[name];
      return typeof value === 'function' ? value.bind(device) : value;
    },
  });
}
