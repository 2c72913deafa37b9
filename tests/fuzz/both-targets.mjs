// Stands in for the package. It runs each program on wasm and on WebGPU, and throws if they differ by a bit.
// The GPU's result is the one given back, so the interpreter judges it too.

import * as ambrotype from 'ambrotype';
import { useSwiftShader } from '../../scripts/lib/swiftshader.mjs';
import { elementsOf } from './buffers.mjs';
import { mix } from './random.mjs';

export const { allocate, Pipeline } = ambrotype;

useSwiftShader();
const { newDevice, tightened } = await import('../webgpu/devices.mjs');
const device = await newDevice();
// Small images are then cut into pieces, and their grids into several calls.
const smallDevice = tightened(device, { maxStorageBufferBindingSize: 2048, maxComputeWorkgroupsPerDimension: 2 });

const mapValues = async (object, change) =>
  Object.fromEntries(
    await Promise.all(Object.entries(object).map(async ([name, value]) => [name, await change(value, name)])),
  );

const without = (args, declarations) =>
  Object.fromEntries(Object.entries(args).filter(([name]) => !declarations.some((one) => one.name === name)));

/** Uploads whole inputs first and leaves the outputs on the device, then copies them as `run` would. */
async function runOnDevice(pipeline, args, options) {
  const { outputs } = pipeline.signature;
  const uploaded = await mapValues(without(args, outputs), (value, name) =>
    value.data ? pipeline.upload(name, value) : value,
  );
  const resident = await pipeline.runOnDevice(uploaded, options);
  const results = await mapValues(resident, (buffer) => buffer.read());
  for (const buffer of [...Object.values(uploaded), ...Object.values(resident)]) buffer.dispose?.();
  return results;
}

const settle = (promise) =>
  promise.then(
    (outputs) => ({ outputs }),
    (error) => ({ error }),
  );

function compare(got, wanted, how) {
  if (got.error || wanted.error) {
    if (got.error?.message === wanted.error?.message) return;
    throw new Error(`the targets disagree ${how}: ${got.error?.stack ?? 'only wasm refuses'}\n${wanted.error ?? ''}`);
  }
  for (const [name, buffer] of Object.entries(wanted.outputs)) {
    const [ours, theirs] = [got.outputs[name], buffer].map((output) => elementsOf(output.type, output));
    const index = theirs.findIndex((value, at) => value !== ours[at]);
    if (index < 0) continue;
    throw new Error(`the targets differ ${how}\nelement ${index} of ${name} is ${ours[index]}, not ${theirs[index]}`);
  }
}

export async function compile(source, options) {
  const onCpu = await ambrotype.compile(source, options);
  if (options.schedule === 'reference') return onCpu;
  const choice = mix([...source].reduce((hash, letter) => mix(hash + letter.charCodeAt(0)), 0));
  const forGpu = { target: 'webgpu', modules: options.modules, constants: options.constants };
  const onGpu = await ambrotype.compile(source, { ...forGpu, device });
  const inPieces = await ambrotype.compile(source, { ...forGpu, device: smallDevice });

  async function runInPieces(run) {
    const outcome = await settle(run(inPieces));
    // Some stages are needed whole.
    return outcome.error?.code === 'limit' ? settle(run(onGpu)) : outcome;
  }

  async function run(given, { region }) {
    // The library's memory may grow between the runs, so its views are copied.
    const args = await mapValues(without(given, onCpu.signature.outputs), (value) => {
      const copy = (view) => ({ ...view, data: view.data.slice() });
      if (value.pixels) return { ...value, pixels: copy(value.pixels) };
      return value.data ? copy(value) : value;
    });
    const attempt = choice % 2 === 0 ? runInPieces : (action) => settle(action(onGpu));
    const got = await attempt((pipeline) => pipeline.run(given, { region }));
    const wanted = await settle(onCpu.run(args, { region }));
    compare(got, wanted, 'with plain buffers');
    if (choice % 3 === 0) {
      compare(await attempt((pipeline) => runOnDevice(pipeline, args, { region })), wanted, 'on the device');
    }
    if (got.error) throw got.error;
    return got.outputs;
  }
  return { run, explain: (args, settings) => onGpu.explain(args, settings) };
}
