import { readFileSync } from 'node:fs';
import { Runtime } from '../../dist/targets/wasm/instance.js';

const module = await WebAssembly.compile(readFileSync(new URL('../../dist/runtime.wasm', import.meta.url)));

/** A runtime with a memory of its own. */
export function instantiate(mostPages = 65536) {
  return new Runtime(module, new WebAssembly.Memory({ initial: 1, maximum: mostPages, shared: true }));
}
