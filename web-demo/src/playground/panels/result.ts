// The picture, what there is to say of it, and the timings.

import { byId, element } from '../../shared/dom.js';
import { Viewer } from '../../shared/viewer.js';
import { type Plane, valuesAt } from '../engine/display.js';
import type { FrameRendering, Rendering } from '../engine/services.js';
import { figure } from './figures.js';
import { FrameRate } from './frame-rate.js';
import { ViewChooser } from './views.js';

const F32_DIGITS = 9;
const WHY_TRANSPARENT = {
  photo: 'Nothing shows, because every pixel of this photo is transparent. Tick Stretch to see the colours.',
  result: `Nothing shows, because channel 3, the alpha, is 0 at every pixel. To leave the alpha alone, write
    “c < 3 ? … : src(x, y, c)”. Tick Stretch to see the colours.`,
};

/** The fewest digits that tell an `f32` from its neighbours. */
function shortest(value: number): number {
  const rounded = Array.from({ length: F32_DIGITS }, (_, index) => Number(value.toPrecision(index + 1)));
  return rounded.find((candidate) => Math.fround(candidate) === value) ?? value;
}

function describePixel(plane: Plane, x: number, y: number): string {
  const isF32 = plane.data instanceof Float32Array;
  const values = valuesAt(plane, x, y).map((value) => (isF32 ? shortest(Number(value)) : value));
  const point = plane.stride[1] === 0 ? [x + plane.origin[0]] : [x + plane.origin[0], y + plane.origin[1]];
  return `(${point.join(', ')}) = ${values.join(', ')}`;
}

function describeLevels(levels: Rendering['levels']): string {
  if (!levels) return '';
  const [black, white] = levels.map(figure);
  return levels[0] === levels[1] ? `, every value is ${black}` : `, black is ${black} and white ${white}`;
}

export class ResultPanel {
  readonly views: ViewChooser;
  readonly frameRate = new FrameRate();
  #plane: Plane | undefined;
  #inputs: string | undefined;
  readonly #viewer = new Viewer(byId('viewer', HTMLElement), {
    describePixel: (x, y) => (this.#plane ? describePixel(this.#plane, x, y) : ''),
  });

  constructor(onChooseView: () => void) {
    this.views = new ViewChooser(onChooseView);
  }

  get isComparing(): boolean {
    return this.#viewer.isComparing;
  }

  fit(): void {
    this.#viewer.fit();
  }

  forgetPhoto(): void {
    this.#inputs = undefined;
    this.frameRate.restart();
  }

  /** What the program reads, which may be a grey or raw form of the photo, goes left of the divider. */
  async showInput(inputs: string, load: () => Promise<ImageData>): Promise<void> {
    if (inputs === this.#inputs) return;
    this.#viewer.setBefore(await load());
    this.#inputs = inputs;
  }

  show(rendering: Rendering): void {
    const { image, plane, levels, compileMs, inputNotes, transparent } = rendering;
    this.#plane = plane;
    this.#viewer.setAfter(image);
    this.views.follow(rendering);
    const notes = inputNotes.flatMap(({ name, description }) => [element('code', {}, name), ` is ${description}. `]);
    byId('input-notes', HTMLElement).replaceChildren(...notes);
    const [warning, why] = [byId('picture-warning', HTMLElement), transparent ? WHY_TRANSPARENT[transparent] : ''];
    // Or a screen reader would say it at every frame.
    if (warning.textContent !== why) warning.textContent = why;
    byId('picture-note', HTMLElement).textContent = `${image.width} × ${image.height}${describeLevels(levels)}`;
    byId('compile-time', HTMLElement).textContent = compileMs > 0 ? `${figure(compileMs)} ms` : 'cached';
  }

  showFrame(rendering: FrameRendering): void {
    this.show(rendering);
    if (rendering.input) this.#viewer.setBefore(rendering.input);
    this.frameRate.count();
  }

  showSpeed(ms: number, pixels: number): void {
    byId('run-time', HTMLElement).textContent = `${figure(ms)} ms`;
    byId('speed-figure', HTMLElement).textContent = pixels > 0 && ms > 0 ? `${figure(pixels / ms / 1000)} MP/s` : '–';
  }
}
