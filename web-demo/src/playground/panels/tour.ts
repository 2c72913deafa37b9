// Six schedules for one blur, each of which mends a fault of the one before.

import { byId } from '../../shared/dom.js';
import type { Work } from '../work.js';
import { orderCards } from './card-order.js';

const BLUR = `// A 3 x 3 blur, as a pass across and a pass down.
input  src: u8[w, h]
output out: u8[w - 2, h - 2]

blur_x(x, y) = src(x, y) + src(x + 1, y) + src(x + 2, y)
out(x, y) = (blur_x(x, y) + blur_x(x, y + 1)
             + blur_x(x, y + 2)) div 9`;

const TILES = 'out.tile(x, y, xi, yi, 8, 4)';

const STOPS = [
  {
    title: 'Inline',
    text: `The algorithm says what each pixel is. The schedule says when it is computed, and never changes the
      picture. Here blur_x is worked out wherever out needs it. Nothing is stored, but most of its points are
      computed three times.`,
    schedule: 'blur_x.compute_inline()',
  },
  {
    title: 'Root',
    text: `Now all of blur_x is finished before out begins, so each point is computed once. The price is
      memory: a whole image of sums, which on a large photo has left the cache by the time it is read.`,
    schedule: 'blur_x.compute_root()',
  },
  {
    title: 'Sliding',
    text: `blur_x is stored outside the loop over rows, and computed inside it. Each row of out adds one row
      to a small window, and an old one drops out. No work is repeated, but the rows must come in order.`,
    schedule: 'blur_x.store_root().compute_at(out, y)',
  },
  {
    title: 'Tiles',
    text: `out is cut into tiles, and each computes just the blur_x that it needs. The rows where tiles meet
      are computed twice. In return, no tile depends on another. These tiles are tiny so that you can watch them.`,
    schedule: `${TILES}\nblur_x.compute_at(out, x)`,
  },
  {
    title: 'Vectors',
    text: `One SIMD instruction now computes eight neighbours, drawn as one bar. The compiler has proved that
      blur_x fits in 16 bits, so eight of them fill a vector. Watch the run time.`,
    schedule: `${TILES}.vectorize(xi)\nblur_x.compute_at(out, x).vectorize(x, 8)`,
  },
  {
    title: 'Threads',
    text: `Each row of tiles becomes a task for any free core, and has its own colour. The animation plays the
      tasks one after another. Next, race all six, or press Automatic to see what the compiler would choose.`,
    schedule: `${TILES}.vectorize(xi).parallel(y)\nblur_x.compute_at(out, x).vectorize(x, 8)`,
  },
];

const SCHEDULES = STOPS.map(({ title, schedule }) => `// ${title}\n${schedule}`);

export const TOUR_WORKS = SCHEDULES.map((schedule): Work => ({ source: BLUR, schedule, params: {}, pins: [] }));

/** Gives -1 for work that is not a stop of the tour. */
export const stopOf = ({ source, schedule }: Work): number => (source === BLUR ? SCHEDULES.indexOf(schedule) : -1);

export interface TourActions {
  readonly open: (work: Work) => void;
  readonly showRace: () => void;
}

export class Tour {
  readonly #card = byId('tour', HTMLElement);
  readonly #back = byId('tour-back', HTMLButtonElement);
  readonly #next = byId('tour-next', HTMLButtonElement);
  #stop = 0;

  constructor({ open, showRace }: TourActions) {
    const start = byId('start-tour', HTMLButtonElement);
    start.addEventListener('click', () => {
      open(TOUR_WORKS[0]);
    });
    byId('tour-close', HTMLButtonElement).addEventListener('click', () => {
      this.#setShown(false);
      start.focus();
    });
    this.#back.addEventListener('click', () => {
      open(TOUR_WORKS[this.#stop - 1]);
    });
    this.#next.addEventListener('click', () => {
      const isLast = this.#stop === STOPS.length - 1;
      open(isLast ? { ...TOUR_WORKS[this.#stop], pins: SCHEDULES } : TOUR_WORKS[this.#stop + 1]);
      if (isLast) showRace();
    });
    addEventListener('resize', orderCards);
  }

  #setShown(isShown: boolean): void {
    this.#card.hidden = !isShown;
    orderCards();
  }

  /** Shows the stop that this work is, if it is one. */
  follow(work: Work): void {
    const stop = stopOf(work);
    this.#setShown(stop >= 0);
    if (stop < 0) return;
    this.#stop = stop;
    byId('tour-title', HTMLElement).textContent = `Tour ${stop + 1} of ${STOPS.length}: ${STOPS[stop].title}`;
    byId('tour-text', HTMLElement).textContent = STOPS[stop].text;
    if (stop === 0 && document.activeElement === this.#back) this.#next.focus();
    this.#back.disabled = stop === 0;
    this.#next.textContent = stop === STOPS.length - 1 ? 'Race all six' : 'Next';
  }
}
