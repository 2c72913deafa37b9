// Keeps the picture on the page up to date. It draws only the latest edit, and never lets frames queue up.

import { button, element } from '../../shared/dom.js';
import { reasonFor } from '../../shared/failure.js';
import type { Target, TargetSwitch } from '../../shared/target-switch.js';
import { Viewer } from '../../shared/viewer.js';
import type { Edit } from '../model/edit.js';
import { isEqual } from '../model/equal.js';
import { framedSize } from '../model/framing.js';
import { type Darkroom, JobError } from '../render/darkroom.js';
import type { Frame, View } from '../render/preview.js';
import { clearProblem, showProblem } from './status.js';

/** A user's own step may never end. One that has been accepted is given longer. */
export const TRIAL_SECONDS = 5;
const FRAME_SECONDS = 30;
/** A window that is being resized would otherwise have the photo shrunk anew for each frame. */
const RESIZE_PAUSE_MS = 150;
const MOST_PIXEL_RATIO = 2;

export class Stage {
  readonly viewer: Viewer;
  readonly #host: HTMLElement;
  readonly #darkroom: Darkroom;
  readonly #targets: TargetSwitch;
  readonly #onFrame: (frame: Frame) => void;
  readonly #caption = element('span', { class: 'caption' });
  #edit: Edit | undefined;
  #panel = '';
  #shownMask: string | undefined;
  /** By the id of their panel. */
  readonly #overlays = new Map<string, HTMLElement>();
  #isFullDetail = false;
  #room = { width: 1, height: 1 };
  /** The last frame's memory, which goes back to the worker for the next. */
  #spare: Uint8ClampedArray | undefined;
  #isStale = false;
  #isDrawing = false;
  #rehearsedPhoto: string | undefined;

  constructor(host: HTMLElement, darkroom: Darkroom, targets: TargetSwitch, onFrame: (frame: Frame) => void) {
    this.viewer = new Viewer(host);
    this.#host = host;
    this.#darkroom = darkroom;
    this.#targets = targets;
    this.#onFrame = onFrame;
    targets.watch(this.#redraw.bind(this));
    host.querySelector('.viewer-bar')?.append(this.#fullDetailButton(), this.#caption);
    this.#followSize();
  }

  show(edit: Edit): void {
    if (isEqual(edit, this.#edit)) return;
    if (edit.photo.id !== this.#edit?.photo.id) {
      this.viewer.fit();
      this.#host.classList.add('opening');
    }
    this.#edit = edit;
    const { width, height } = framedSize(edit.photo, edit.framing);
    this.#caption.replaceChildren(element('span', {}, edit.photo.name), element('span', {}, `${width} × ${height}`));
    this.#redraw();
  }

  /** Gives an element that lies exactly over the picture while this panel is open. */
  overlayFor(panel: string): HTMLElement {
    const overlay = element('div', { class: `overlay ${panel}-overlay`, hidden: '' });
    this.#overlays.set(panel, overlay);
    return this.viewer.overlay.appendChild(overlay);
  }

  setPanel(panel: string): void {
    if ((panel === 'crop') !== (this.#panel === 'crop')) this.viewer.fit();
    for (const [id, overlay] of this.#overlays) overlay.hidden = id !== panel;
    this.#changeView(() => (this.#panel = panel));
  }

  /** Takes the id of a local edit. Its mask shows while the panel for those is open. */
  showMask(id: string | undefined): void {
    this.#changeView(() => (this.#shownMask = id));
  }

  /** Rejects if the edit cannot be drawn. */
  async tryOut(edit: Edit): Promise<void> {
    this.#rehearsedPhoto = undefined; // The trial may end the worker.
    try {
      await this.#darkroom.run('check', [edit, this.#view], { limitSeconds: edit.step ? TRIAL_SECONDS : undefined });
    } finally {
      this.#redraw();
    }
  }

  get #view(): View {
    return {
      ...(this.#isFullDetail ? { width: Infinity, height: Infinity } : this.#room),
      isCropping: this.#panel === 'crop',
      shownMask: this.#panel === 'local' ? this.#shownMask : undefined,
    };
  }

  #changeView(change: () => void): void {
    const view = this.#view;
    change();
    if (!isEqual(view, this.#view)) this.#redraw();
  }

  #fullDetailButton(): HTMLElement {
    const toggle = (): void => {
      this.#isFullDetail = !this.#isFullDetail;
      made.setAttribute('aria-pressed', String(this.#isFullDetail));
      this.#redraw();
    };
    const title = 'Draw every pixel of the photo, to zoom in on. Sliders are slower.';
    const made = button('Full detail', toggle, { 'aria-pressed': 'false', title });
    return made;
  }

  #followSize(): void {
    const measure = (): void => {
      const ratio = Math.min(devicePixelRatio, MOST_PIXEL_RATIO);
      const { clientWidth, clientHeight } = this.viewer.window;
      this.#changeView(() => {
        this.#room = { width: Math.max(clientWidth * ratio, 1), height: Math.max(clientHeight * ratio, 1) };
      });
    };
    let timer: number | undefined;
    new ResizeObserver(() => {
      clearTimeout(timer);
      timer = window.setTimeout(measure, RESIZE_PAUSE_MS);
    }).observe(this.viewer.window);
    measure();
  }

  #redraw(): void {
    this.#isStale = true;
    if (!this.#isDrawing && this.#edit) void this.#drawUntilFresh();
  }

  async #drawUntilFresh(): Promise<void> {
    this.#isDrawing = true;
    this.#host.setAttribute('aria-busy', 'true');
    while (this.#isStale && this.#edit) {
      this.#isStale = false;
      const { target } = this.#targets;
      await this.#draw(this.#edit, target).catch((error: unknown) => {
        this.#rehearsedPhoto = undefined;
        if (target === 'webgpu' && error instanceof JobError && this.#targets.fallBack(error.failure)) return;
        showProblem('drawing', `The picture could not be drawn: ${reasonFor(error)}`);
      });
    }
    this.#isDrawing = false;
    this.#host.setAttribute('aria-busy', 'false');
  }

  async #draw(edit: Edit, target: Target): Promise<void> {
    const limitSeconds = edit.step ? FRAME_SECONDS : undefined;
    const spare = this.#spare;
    this.#spare = undefined;
    const options = { limitSeconds, transfer: spare && [spare.buffer] };
    const frame = await this.#darkroom.run('draw', [edit, this.#view, target, spare], options);
    const { data, width, height, colorSpace } = frame.after;
    this.#spare = data;
    if (frame.before) this.viewer.setBefore(frame.before);
    this.viewer.setAfter(new ImageData(data, width, height, { colorSpace }));
    this.#onFrame(frame);
    clearProblem('drawing');
    if (edit.photo.id === this.#edit?.photo.id) this.#host.classList.remove('opening');
    if (target === 'webgpu' || this.#rehearsedPhoto === edit.photo.id) return;
    this.#rehearsedPhoto = edit.photo.id;
    await this.#darkroom.run('rehearse', [edit.photo]);
  }
}
