// The export dialog. Each export has a worker of its own, so that cancelling stops even an encoder.

import { downloadZip } from 'client-zip';
import { byId } from '../../shared/dom.js';
import { reasonFor } from '../../shared/failure.js';
import { firstFree } from '../../shared/names.js';
import type { TargetSwitch } from '../../shared/target-switch.js';
import type { Edit } from '../model/edit.js';
import { framedSize, limitedSize } from '../model/framing.js';
import type { Shoot } from '../model/shoot.js';
import { QUALITY } from '../model/sliders.js';
import { Darkroom, JobError } from '../render/darkroom.js';
import type { ExportOptions } from '../render/export.js';
import { download } from './download.js';
import { sliderControl } from './slider.js';
import { clearProblem, counted, showNotice, showProblem } from './status.js';

const SUFFIXES = { jpeg: 'jpg', png: 'png', webp: 'webp', avif: 'avif' };
const ARCHIVE_NAME = 'photos-edited.zip';

/** A name that could be read as a path loses its separators. */
function nameFor({ photo }: Edit, format: ExportOptions['format'], others: readonly File[]): string {
  const stem = photo.name.replace(/\.[^.]*$/, '').replace(/[/\\]/g, '_');
  const taken = others.map(({ name }) => name);
  return firstFree(taken, (suffix) => `${stem}-edited${suffix}.${SUFFIXES[format]}`);
}

export class ExportDialog {
  readonly #shoot: Shoot;
  readonly #targets: TargetSwitch;
  readonly #darkroom = new Darkroom();
  readonly #dialog = byId('export-dialog', HTMLDialogElement);
  readonly #settings = byId('export-settings', HTMLFieldSetElement);
  readonly #scope = byId('export-scope', HTMLSelectElement);
  readonly #format = byId('format', HTMLSelectElement);
  readonly #longestSide = byId('longest-side', HTMLInputElement);
  readonly #quality = sliderControl(QUALITY);
  readonly #progress = byId('export-progress', HTMLProgressElement);
  readonly #status = byId('export-status', HTMLParagraphElement);
  readonly #cancel = byId('cancel-export', HTMLButtonElement);
  #isFormatChosen = false;
  #running: AbortController | undefined;

  constructor(shoot: Shoot, targets: TargetSwitch) {
    this.#shoot = shoot;
    this.#targets = targets;
    byId('export-quality', HTMLDivElement).append(this.#quality.row);
    this.#settings.addEventListener('input', ({ target }) => {
      this.#isFormatChosen ||= target === this.#format;
      this.#showSettings();
    });
    byId('export', HTMLButtonElement).addEventListener('click', this.#open.bind(this));
    byId('export-form', HTMLFormElement).addEventListener('submit', (event) => {
      event.preventDefault();
      void this.#export();
    });
    this.#cancel.addEventListener('click', () => {
      this.#stop();
      this.#dialog.close();
    });
    this.#dialog.addEventListener('cancel', this.#stop.bind(this));
  }

  get #edits(): Edit[] {
    return this.#scope.value === 'all'
      ? this.#shoot.shots.map(({ history }) => history.current)
      : [this.#shoot.current];
  }

  get #options(): ExportOptions {
    return {
      format: this.#format.value as ExportOptions['format'],
      quality: this.#quality.input.valueAsNumber,
      longestSide: this.#longestSide.valueAsNumber > 0 ? this.#longestSide.valueAsNumber : Infinity,
      keepMetadata: byId('keep-metadata', HTMLInputElement).checked,
    };
  }

  #open(): void {
    const { length } = this.#shoot.shots;
    byId('export-scope-field', HTMLLabelElement).hidden = length === 1;
    this.#scope.options[1].text = `All ${length}, in a ZIP file`;
    if (length === 1) this.#scope.value = 'one';
    this.#showSettings();
    this.#dialog.showModal();
  }

  #showSettings(): void {
    const edits = this.#edits;
    const isOpaque = edits.every(({ photo }) => photo.isOpaque);
    if (!this.#isFormatChosen) this.#format.value = isOpaque ? 'jpeg' : 'png';
    const { format, longestSide } = this.#options;
    const { width, height } = limitedSize(framedSize(edits[0].photo, edits[0].framing), longestSide);
    const what = edits.length > 1 ? counted(edits.length, 'photo') : `${width} × ${height} pixels`;
    const colours = edits.length === 1 && edits[0].photo.colourSpace === 'display-p3' ? ', in Display P3' : '';
    const loss = format === 'jpeg' && !isOpaque ? ' In a JPEG, what is transparent turns white.' : '';
    this.#status.textContent = `${what}${colours}.${loss}`;
    this.#quality.input.disabled = format === 'png';
  }

  #setWorking(isWorking: boolean): void {
    if (isWorking) this.#cancel.focus();
    this.#settings.disabled = byId('save', HTMLButtonElement).disabled = isWorking;
    this.#progress.hidden = !isWorking;
  }

  #stop(): void {
    this.#running?.abort();
    this.#darkroom.stop();
    this.#setWorking(false);
  }

  async #render(edit: Edit, options: ExportOptions, onProgress: (fraction: number) => void): Promise<Blob> {
    const { target } = this.#targets;
    try {
      return await this.#darkroom.run('export', [edit, options, target], { onProgress });
    } catch (error) {
      if (target === 'webgpu' && error instanceof JobError && this.#targets.fallBack(error.failure)) {
        return this.#render(edit, options, onProgress);
      }
      throw error;
    }
  }

  /** A photo that fails does not stop the others. */
  async #renderAll(edits: readonly Edit[], signal: AbortSignal): Promise<{ files: File[]; failures: string[] }> {
    const options = this.#options;
    const files: File[] = [];
    const failures: string[] = [];
    for (const [index, edit] of edits.entries()) {
      const place = edits.length > 1 ? `Photo ${index + 1} of ${edits.length}. ` : '';
      const showProgress = (fraction: number): void => {
        this.#status.textContent = place + (fraction < 1 ? 'Applying the edit…' : 'Encoding…');
        this.#progress.value = (index + fraction) / edits.length;
      };
      showProgress(0);
      try {
        const blob = await this.#render(edit, options, showProgress);
        files.push(new File([blob], nameFor(edit, options.format, files), { type: blob.type }));
      } catch (error) {
        failures.push(`“${edit.photo.name}” was not exported: ${reasonFor(error)}`);
      }
      if (signal.aborted) break;
    }
    return { files, failures };
  }

  async #export(): Promise<void> {
    const { signal } = (this.#running = new AbortController());
    const edits = this.#edits;
    clearProblem('exporting');
    this.#setWorking(true);
    const { files, failures } = await this.#renderAll(edits, signal);
    let result = files.at(0);
    try {
      if (result && edits.length > 1 && !signal.aborted)
        result = new File([await downloadZip(files).blob()], ARCHIVE_NAME);
    } catch (error) {
      failures.push(`The ZIP file could not be made: ${reasonFor(error)}`);
      result = undefined;
    }
    if (signal.aborted) return;
    this.#stop();
    if (!result) {
      this.#status.textContent = failures.join('\n');
      return;
    }
    download(result, result.name);
    this.#dialog.close();
    showNotice(`Exported “${result.name}” (${Math.ceil(result.size / 1000).toLocaleString('en')} kB).`);
    if (failures.length > 0) showProblem('exporting', failures.join('\n'));
  }
}
