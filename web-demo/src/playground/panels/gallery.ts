// The menu of examples, and of the user's work that they took the place of.

import { byId, element } from '../../shared/dom.js';
import { loadSetAside } from '../storage.js';
import type { Work } from '../work.js';

const LONGEST_LABEL = 48;

const SOURCES = import.meta.glob<string>('../../../../examples/*.ambro', {
  query: '?raw',
  import: 'default',
  eager: true,
});

const EXAMPLES = Object.entries(SOURCES).map(([path, source]) => ({
  label: path.replace(/.*\/|\.ambro$/g, '').replaceAll('_', ' '),
  work: { source, schedule: '', params: {}, pins: [] },
}));

export class Gallery {
  readonly #menu = byId('gallery', HTMLSelectElement);
  /** One for each option after the first. */
  #works: Work[] = [];

  constructor(open: (work: Work) => void) {
    this.#menu.addEventListener('change', () => {
      if (this.#menu.selectedIndex > 0) open(this.#works[this.#menu.selectedIndex - 1]);
    });
  }

  /** The open work stays selected, so that the arrow keys go on from it. */
  update(current?: Work): void {
    const setAside = loadSetAside().map((work, index) => ({
      label: `${index + 1}. ${work.source.trim().split('\n')[0].slice(0, LONGEST_LABEL)}`,
      work,
    }));
    const groups = Object.entries({ Examples: EXAMPLES, 'Your earlier work': setAside })
      .filter(([, entries]) => entries.length > 0)
      .map(([label, entries]) => element('optgroup', { label }, ...entries.map((entry) => new Option(entry.label))));
    this.#works = [...EXAMPLES, ...setAside].map(({ work }) => work);
    this.#menu.replaceChildren(new Option('Examples…'), ...groups);
    this.#menu.selectedIndex = 1 + this.#works.findIndex((work) => JSON.stringify(work) === JSON.stringify(current));
  }
}
