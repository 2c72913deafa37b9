import { create } from 'webgpu';
import { compile } from 'ambrotype';
import { valuesOf } from '../wrapper/helpers.js';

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
  const counts = { submits: 0 };
  const overrides = {
    counts,
    limits: new Proxy({}, { get: (_, name) => limits[name] ?? device.limits[name] }),
    createBindGroup(descriptor) {
      const sizes = descriptor.entries.slice(1).map(({ resource }) => resource.size);
      if (sizes.some((size) => !(size <= mostBytes))) throw new Error(`bindings of ${sizes} bytes pass ${mostBytes}`);
      counts.dispatches = (counts.dispatches ?? 0) + 1;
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

/** The elements of each output, by name. */
export function contentsOf(outputs) {
  const entries = Object.entries(outputs).map(([name, buffer]) => [
    name,
    `${buffer.type}[${buffer.shape}] ${valuesOf(buffer)}`,
  ]);
  return Object.fromEntries(entries);
}

/** Checks that both targets give the same bits, and gives the GPU's pipeline. */
export async function expectSameAsWasm(source, args, { region, ...options } = {}) {
  const onCpu = await compile(source);
  const onGpu = await compile(source, { target: 'webgpu', ...options });
  const wanted = contentsOf(await onCpu.run(args, { region }));
  expect(contentsOf(await onGpu.run(args, { region }))).toEqual(wanted);
  return onGpu;
}
