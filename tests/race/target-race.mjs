// One kernel on WebGPU against itself on wasm. This runs in browsers too.

import { compile } from 'ambrotype';
import { race } from './clock.mjs';
import { makeJob, mustMatch } from './jobs.mjs';
import { withResident } from './resident.mjs';

const BUDGET_MS = 1000;
const SOFTWARE = /swiftshader|llvmpipe|lavapipe|software|basic render/i;

/** Gives `{ device, name, isSoftware }`, or nothing if there is no adapter. */
export async function openAdapter(gpu) {
  const adapter = await gpu?.requestAdapter({ powerPreference: 'high-performance' });
  if (!adapter) return undefined;
  const { info, limits } = adapter;
  const name = [info.vendor, info.architecture, info.description || info.device].filter(Boolean).join(', ');
  const { maxStorageBufferBindingSize, maxBufferSize } = limits;
  const device = await adapter.requestDevice({ requiredLimits: { maxStorageBufferBindingSize, maxBufferSize } });
  return { device, name: name || 'unnamed', isSoftware: info.isFallbackAdapter || SOFTWARE.test(name) };
}

async function withTransfers(job, onCpu, onGpu, expected) {
  const runOnGpu = () => onGpu.run(job.args);
  mustMatch((await runOnGpu()).out.data, expected, job.tolerance);
  const { compile: compileMs } = onGpu.timings;
  const [wasmMs, gpuMs] = (await race([() => onCpu.run(job.args), runOnGpu], BUDGET_MS)).best;
  return { wasmMs, gpuMs, ratio: wasmMs / gpuMs, compileMs };
}

async function withoutTransfers(job, onCpu, onGpu, expected) {
  const onDevice = { ...job.args };
  try {
    for (const [name, arg] of Object.entries(job.args)) {
      if (arg.data) onDevice[name] = await onGpu.upload(name, arg);
    }
    onDevice.out = (await onGpu.runOnDevice(onDevice)).out;
    const { best } = await withResident(job, (own) =>
      race([() => onCpu.run(own), () => onGpu.runOnDevice(onDevice)], BUDGET_MS),
    );
    mustMatch((await onDevice.out.read()).data, expected, job.tolerance);
    return { residentWasmMs: best[0], residentGpuMs: best[1], residentRatio: best[0] / best[1] };
  } finally {
    for (const arg of Object.values(onDevice)) arg.dispose?.();
  }
}

export async function raceTargets(device, { name, source, options, tile, growth }) {
  try {
    const job = makeJob(name, tile, growth);
    const onCpu = await compile(source, options);
    const onGpu = await compile(source, { target: 'webgpu', device });
    const contest = [job, onCpu, onGpu, (await onCpu.run(job.args)).out];
    return { ...(await withTransfers(...contest)), ...(await withoutTransfers(...contest)) };
  } catch (error) {
    return { void: error.message };
  }
}
