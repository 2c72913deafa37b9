import { compile } from 'ambrotype';
import { valuesOf } from '../wrapper/helpers.js';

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
