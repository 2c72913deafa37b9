// The sample photos, the user's own, and video.

import astronaut from '../../../../examples/photos/astronaut.png';
import coffee from '../../../../examples/photos/coffee.png';
import { cannotOpen } from '../../shared/cannot-open.js';
import { byId, context2d, element } from '../../shared/dom.js';
import { onDropOrPaste, onPick } from '../../shared/incoming-files.js';
import { showError } from '../../shared/messages.js';
import { firstFree } from '../../shared/names.js';
import type { Decoded } from '../engine/decoder.js';
import { Video, isClip } from './video.js';

type Choice = () => Promise<ImageData | Video>;

/** The listeners must close any frame. */
export interface PhotoEvents {
  /** For a photo, or a video's first frame. */
  readonly onPhoto: (photo: ImageData | VideoFrame) => void;
  /** For a video's other frames. */
  readonly onFrame: (frame: VideoFrame) => void;
  /** For when a video is paused, or goes on. */
  readonly onPause: () => void;
}

/** The samples are plain and opaque, so a canvas reads them rightly, and the first picture waits for no compiler. */
async function readSample(url: string, scale = 1): Promise<ImageData> {
  const bitmap = await createImageBitmap(await (await fetch(url)).blob());
  const [width, height] = [bitmap.width * scale, bitmap.height * scale];
  const context = context2d(element('canvas', { width: String(width), height: String(height) }));
  context.drawImage(bitmap, 0, 0, width, height);
  bitmap.close();
  return context.getImageData(0, 0, width, height);
}

async function readFile(file: File): Promise<ImageData> {
  const worker = new Worker(new URL('../engine/decoder.ts', import.meta.url), { type: 'module' });
  const decoded = await new Promise<Decoded>((resolve) => {
    worker.onmessage = ({ data }: MessageEvent<Decoded>) => {
      resolve(data);
    };
    worker.onerror = () => {
      resolve({ reason: 'the worker that reads photos has failed' });
    };
    worker.postMessage(file);
  });
  worker.terminate();
  if ('reason' in decoded) throw new Error(cannotOpen(file, decoded.reason));
  return decoded.photo;
}

/** Starts with the first sample, and goes on to whatever is chosen, opened, dropped or pasted. */
export function setUpPhotos({ onPhoto, onFrame, onPause }: PhotoEvents): void {
  const menu = byId('photo', HTMLSelectElement);
  const pause = byId('pause-video', HTMLButtonElement);
  const choices = new Map<string, Choice>([
    ['Coffee', () => readSample(coffee)],
    ['Astronaut', () => readSample(astronaut)],
    ['Coffee at 6 MP', () => readSample(coffee, 5)],
    ['Camera', () => Video.ofCamera()],
  ]);
  let shown = 'Coffee';
  let requests = 0;
  let video: Video | undefined;
  let problem: HTMLElement | undefined;

  function showProblem(error: unknown): void {
    problem = showError(error);
  }

  function show(source: ImageData | Video): void {
    const photo = source instanceof Video ? source.grab() : source;
    problem?.remove();
    video?.close();
    video = source instanceof Video ? source : undefined;
    document.body.classList.toggle('has-video', video !== undefined);
    pause.textContent = 'Pause video';
    onPhoto(photo);
    video?.watch({ onFrame, onFault: showProblem });
  }

  async function choose(name: string, choice = choices.get(name)): Promise<void> {
    if (!choice) return;
    const request = ++requests;
    try {
      const source = await choice();
      if (request !== requests) {
        if (source instanceof Video) source.close();
        return;
      }
      choices.set((shown = name), choice);
      show(source);
    } catch (error) {
      showProblem(error);
    }
    menu.replaceChildren(...[...choices.keys()].map((key) => new Option(key, key, false, key === shown)));
  }

  function openFirst([file]: File[]): void {
    // Browsers give every pasted picture the same name.
    const name = firstFree(choices.keys(), (suffix) => file.name + suffix);
    void choose(name, () => (isClip(file) ? Video.ofClip(file) : readFile(file)));
  }

  menu.addEventListener('change', () => void choose(menu.value));
  pause.addEventListener('click', () => {
    if (video?.isPaused) video.resume();
    else video?.pause();
    pause.textContent = video?.isPaused ? 'Play video' : 'Pause video';
    onPause();
  });
  onPick('photo', openFirst);
  onDropOrPaste(openFirst);
  void choose(shown);
}
