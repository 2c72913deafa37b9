// The words and controls that differ between the CPU and the GPU.

import { byId } from '../../shared/dom.js';
import type { TargetSwitch } from '../../shared/target-switch.js';

function nameTab(id: string, name: string): void {
  byId(`${id}-tab`, HTMLElement).textContent = name;
  byId(`${id}-panel`, HTMLElement).setAttribute('aria-label', name);
}

export function showTarget({ target, isSoftware }: TargetSwitch): void {
  const isOnGpu = target === 'webgpu';
  document.body.dataset.target = target;
  nameTab('loops', isOnGpu ? 'Dispatches' : 'Loops');
  nameTab('wasm', isOnGpu ? 'WGSL' : 'Wasm');
  byId('tune', HTMLButtonElement).disabled = isOnGpu;
  byId('adapter', HTMLElement).textContent = isSoftware ? 'in software' : 'WebGPU';
  for (const id of ['compile-time', 'run-time', 'speed-figure']) byId(id, HTMLElement).textContent = '–';
}
