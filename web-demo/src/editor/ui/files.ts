// Takes photos, LUTs and looks from the pickers, a drop or the clipboard. A file joins the work only once it has been read.

import { cannotOpen } from '../../shared/cannot-open.js';
import { byId } from '../../shared/dom.js';
import { reasonFor } from '../../shared/failure.js';
import { onDropOrPaste, onPick } from '../../shared/incoming-files.js';
import { type Photo, loadFile } from '../model/edit.js';
import type { Shoot } from '../model/shoot.js';
import { NEUTRAL } from '../model/sliders.js';
import type { Darkroom } from '../render/darkroom.js';
import { readLook } from '../storage/look-file.js';
import { setDisabled } from './disabling.js';
import { keepLook } from './looks.js';
import type { Stage } from './stage.js';
import { clearProblem, counted, showNotice, showProblem } from './status.js';

/** About twice the text of a table of 129 a side. */
const LARGEST_TEXT_MEGABYTES = 128;

export async function openPhoto(darkroom: Darkroom, name: string, bytes: Blob): Promise<Photo> {
  const file = await loadFile(name, bytes);
  return { ...file, ...(await darkroom.run('open', [file])) };
}

function kindOf({ name }: File): 'photo' | 'LUT' | 'look' {
  return /\.cube$/i.test(name) ? 'LUT' : /\.json$/i.test(name) ? 'look' : 'photo';
}

/** Opens files in turn, and tells how it goes. */
class Opener {
  #queue = Promise.resolve();

  constructor(
    readonly shoot: Shoot,
    readonly darkroom: Darkroom,
    readonly stage: Stage,
  ) {}

  /** Photos come first, so that a LUT or a look which comes with them is put on one of those. */
  take(files: readonly File[]): void {
    const ordered = files.toSorted(
      (first, second) => Number(kindOf(second) === 'photo') - Number(kindOf(first) === 'photo'),
    );
    this.#queue = this.#queue.then(() => this.#openAll(ordered));
  }

  async #openAll(files: readonly File[]): Promise<void> {
    clearProblem('opening');
    document.body.classList.add('reading');
    const failures: string[] = [];
    let [photos, outcome] = [0, ''];
    for (const [index, file] of files.entries()) {
      const place = files.length > 1 ? ` (${index + 1} of ${files.length})` : '';
      showNotice(`Opening “${file.name}”${place}…`, { lasts: true });
      try {
        if (kindOf(file) === 'photo') {
          const shot = this.shoot.addPhoto(await openPhoto(this.darkroom, file.name, file));
          if (++photos === 1) this.shoot.select(shot);
          outcome = `Opened ${counted(photos, 'photo')}.`;
        } else {
          outcome = `Applied “${await this.#apply(file)}”.`;
        }
      } catch (error) {
        failures.push(cannotOpen(file, reasonFor(error)));
        showProblem('opening', failures.join('\n'));
      }
    }
    document.body.classList.remove('reading');
    showNotice(outcome);
  }

  /** Gives the name of what it has applied. */
  async #apply(file: File): Promise<string> {
    const { shoot, stage } = this;
    const { selected, current } = shoot;
    if (file.size > LARGEST_TEXT_MEGABYTES << 20) {
      throw new Error(`a ${kindOf(file)} may have at most ${LARGEST_TEXT_MEGABYTES} MB`);
    }
    if (kindOf(file) === 'look') {
      const named = await readLook(file);
      await stage.tryOut({ ...current, ...named.look });
      shoot.applyLook([selected], named.look);
      return keepLook(shoot, named);
    }
    const lut = await loadFile(file.name, file);
    await stage.tryOut({ ...current, lut, step: undefined });
    shoot.changeEach([selected], ({ sliders }) => ({ lut, sliders: { ...sliders, lutStrength: NEUTRAL.lutStrength } }));
    return file.name;
  }
}

export function setUpFiles(shoot: Shoot, darkroom: Darkroom, stage: Stage): void {
  const opener = new Opener(shoot, darkroom, stage);
  const take = opener.take.bind(opener);
  for (const name of ['photo', 'lut', 'look']) onPick(name, take);
  onDropOrPaste(take);

  const remove = byId('remove-lut', HTMLButtonElement);
  remove.addEventListener('click', () => {
    shoot.change({ lut: undefined });
  });
  shoot.watch(({ lut }) => {
    byId('lut-name', HTMLParagraphElement).textContent = lut?.name ?? 'None';
    byId('lut-settings', HTMLFieldSetElement).disabled = !lut;
    setDisabled(remove, !lut);
  });
}
