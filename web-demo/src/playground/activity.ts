// The one task in hand, with its status and its Stop button.

import { byId } from '../shared/dom.js';

type State = 'busy' | 'ready' | 'failed' | 'stopped';

/** Quicker work is over before anyone could stop it. */
const SHOW_STOP_AFTER_MS = 300;

export interface ActivityEvents {
  readonly onFault: (error: unknown) => void;
  readonly onStop: () => void;
}

export class Activity {
  readonly #status = byId('status', HTMLElement);
  readonly #stop = byId('stop', HTMLButtonElement);
  #task = new AbortController();

  constructor(readonly events: ActivityEvents) {
    this.#stop.addEventListener('click', () => {
      events.onStop();
      this.cancel();
      this.#setStatus('stopped', 'Stopped');
    });
  }

  get isSlow(): boolean {
    return !this.#stop.hidden;
  }

  cancel(): void {
    this.#task.abort();
    this.#setStatus('busy', '');
  }

  /** Runs `action` in place of whatever is running. */
  async run(label: string, action: (signal: AbortSignal) => Promise<void>): Promise<void> {
    this.cancel();
    this.#task = new AbortController();
    const { signal } = this.#task;
    const timer = setTimeout(() => {
      if (signal.aborted) return;
      this.#status.textContent = label;
      this.#stop.hidden = false;
    }, SHOW_STOP_AFTER_MS);
    try {
      await action(signal);
      if (!signal.aborted) this.#setStatus('ready', '');
    } catch (error) {
      if (signal.aborted) return;
      this.events.onFault(error);
      this.#setStatus('failed', 'Last good picture');
    } finally {
      clearTimeout(timer);
    }
  }

  #setStatus(state: State, text: string): void {
    this.#status.dataset.state = state;
    this.#status.textContent = text;
    if (document.activeElement === this.#stop) this.#status.focus({ preventScroll: true });
    this.#stop.hidden = true;
  }
}
