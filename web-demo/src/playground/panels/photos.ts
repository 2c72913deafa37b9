// The sample photos, and the user's own.

import astronaut from '../../../../examples/photos/astronaut.png';
import coffee from '../../../../examples/photos/coffee.png';
import { byId, context2d, element } from '../../shared/dom.js';
import { showError } from '../../shared/messages.js';

interface Choice {
  readonly load: () => Promise<Blob>;
  readonly scale: number;
}

const MOST_PIXELS = 50e6;
const STRIP_PIXELS = 4e6;

const sample = (url: string, scale = 1): Choice => ({ load: async () => (await fetch(url)).blob(), scale });

/** Phones have no canvas as large as their own photos. */
function readInStrips(bitmap: ImageBitmap, width: number, height: number): ImageData {
  const photo = new ImageData(width, height);
  const rows = Math.min(Math.ceil(STRIP_PIXELS / width), height);
  const context = context2d(element('canvas', { width: String(width), height: String(rows) }));
  for (let top = 0; top < height; top += rows) {
    context.clearRect(0, 0, width, rows);
    context.drawImage(bitmap, 0, -top, width, height);
    photo.data.set(context.getImageData(0, 0, width, Math.min(rows, height - top)).data, 4 * width * top);
  }
  return photo;
}

async function decode(name: string, { load, scale }: Choice): Promise<ImageData> {
  const bitmap = await createImageBitmap(await load()).catch((cause: unknown) => {
    throw new Error(`${name} is not an image that this browser can open.`, { cause });
  });
  try {
    const [width, height] = [bitmap.width * scale, bitmap.height * scale];
    if (width * height > MOST_PIXELS) throw new Error(`${name} is over ${MOST_PIXELS / 1e6} megapixels.`);
    return readInStrips(bitmap, width, height);
  } finally {
    bitmap.close();
  }
}

/** Calls `onPhoto` with the first sample, and then with each photo that is chosen, opened, dropped or pasted. */
export function setUpPhotos(onPhoto: (photo: ImageData) => void): void {
  const menu = byId('photo', HTMLSelectElement);
  const picker = byId('photo-file', HTMLInputElement);
  const choices = new Map([
    ['Coffee', sample(coffee)],
    ['Astronaut', sample(astronaut)],
    ['Coffee at 6 MP', sample(coffee, 5)],
  ]);
  let shown = 'Coffee';
  let latest: Choice | undefined;

  async function choose(name: string, choice = choices.get(name)): Promise<void> {
    if (!choice) return;
    latest = choice;
    try {
      const photo = await decode(name, choice);
      if (latest !== choice) return;
      choices.set((shown = name), choice);
      onPhoto(photo);
    } catch (error) {
      showError(error);
    }
    menu.replaceChildren(...[...choices.keys()].map((key) => new Option(key, key, false, key === shown)));
  }

  function openFirst(files: FileList | null | undefined, event: Event): void {
    const file = files?.item(0);
    if (!file) return;
    event.preventDefault();
    event.stopPropagation();
    void choose(file.name, { load: () => Promise.resolve(file), scale: 1 });
  }

  menu.addEventListener('change', () => void choose(menu.value));
  byId('open-photo', HTMLButtonElement).addEventListener('click', () => {
    picker.click();
  });
  picker.addEventListener('change', (event) => {
    openFirst(picker.files, event);
    picker.value = '';
  });
  addEventListener('dragover', (event) => {
    if (event.dataTransfer?.types.includes('Files')) event.preventDefault();
  });
  // These capture, or the code editors would take a file for text.
  const onTransfer = (event: DragEvent | ClipboardEvent): void => {
    openFirst(('dataTransfer' in event ? event.dataTransfer : event.clipboardData)?.files, event);
  };
  addEventListener('drop', onTransfer, true);
  addEventListener('paste', onTransfer, true);
  void choose(shown);
}
