// The choice between CPU and GPU. It is shown only where there is an adapter, and every visit starts on the CPU.

/// <reference types="@webgpu/types" />

import type { ErrorCode } from 'ambrotype';
import { button, element } from './dom.js';
import type { Failure } from './failure.js';

export type Target = 'wasm' | 'webgpu';

/** Any other error is the program's, and would be the same on the CPU. */
const GPU_FAULTS: readonly string[] = ['unsupported', 'limit', 'memory', 'internal'] satisfies ErrorCode[];

export class TargetSwitch {
  #target: Target = 'wasm';
  #isSoftware = false;
  readonly #watchers: (() => void)[] = [];
  readonly #buttons = { wasm: this.#button('CPU', 'wasm'), webgpu: this.#button('GPU', 'webgpu') };
  readonly #report: (problem: string) => void;

  /** It takes the place of `placeholder`. `report` tells the user of a fall back. */
  constructor(placeholder: HTMLElement, report: (problem: string) => void) {
    this.#report = report;
    this.#mark();
    void this.#offer(placeholder);
  }

  get target(): Target {
    return this.#target;
  }

  /** Whether the adapter only imitates a GPU. */
  get isSoftware(): boolean {
    return this.#isSoftware;
  }

  watch(onChange: () => void): void {
    this.#watchers.push(onChange);
  }

  /** For work that failed on the GPU. If the GPU may be the cause, this says so, goes back to the CPU and gives true. */
  fallBack({ message, code = '' }: Failure): boolean {
    if (!GPU_FAULTS.includes(code)) return false;
    this.#report(`The GPU could not do this, so the CPU has taken over.\n${message.split('\n')[0]}`);
    this.#choose('wasm');
    return true;
  }

  #button(label: string, target: Target): HTMLButtonElement {
    return button(label, () => {
      this.#choose(target);
    });
  }

  async #offer(placeholder: HTMLElement): Promise<void> {
    const adapter = await (navigator as Partial<Navigator>).gpu?.requestAdapter().catch(() => null);
    if (!adapter) return;
    this.#isSoftware = (adapter as Partial<GPUAdapter>).info?.isFallbackAdapter ?? false;
    if (this.#isSoftware) this.#buttons.webgpu.title = 'This browser imitates a GPU in software, which is slow.';
    const attributes = { class: 'target-switch', role: 'group', 'aria-label': 'Run on' };
    placeholder.replaceWith(element('div', attributes, this.#buttons.wasm, this.#buttons.webgpu));
  }

  #choose(target: Target): void {
    if (target === this.#target) return;
    this.#target = target;
    this.#mark();
    for (const onChange of this.#watchers) onChange();
  }

  #mark(): void {
    for (const [target, choice] of Object.entries(this.#buttons)) {
      choice.setAttribute('aria-pressed', String(target === this.#target));
    }
  }
}
