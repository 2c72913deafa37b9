// Holds the work, and connects the controls that change it to the panels that show it.

import { byId } from '../shared/dom.js';
import { showError, showNotice } from '../shared/messages.js';
import { setUpTabs } from '../shared/tabs.js';
import { TargetSwitch } from '../shared/target-switch.js';
import { Engine } from './engine/engine.js';
import { CodePanel } from './panels/code.js';
import { Gallery } from './panels/gallery.js';
import { setUpPhotos } from './panels/photos.js';
import { type PinActions, showPins } from './panels/pins.js';
import { ResultPanel } from './panels/result.js';
import { Sliders } from './panels/sliders.js';
import { showTarget } from './panels/target.js';
import { Tour, stopOf, tourWork } from './panels/tour.js';
import { Refresher } from './refresher.js';
import { loadCurrent, saveCurrent, setAside } from './storage.js';
import { type Work, fromLink, toLink } from './work.js';

const DEBOUNCE_MS = 200;

let { work, isEdited } = loadCurrent() ?? { work: tourWork(0), isEdited: false };
let hasPhoto = false;
let debounce: ReturnType<typeof setTimeout> | undefined;

const engine = new Engine();
const targets = new TargetSwitch(byId('target', HTMLElement));
const gallery = new Gallery(open);
const tour = new Tour({ open: openStop, showRace });
const result = new ResultPanel(refresh);
const code = new CodePanel(() => {
  edit({ source: code.algorithm.text, schedule: code.schedule.text });
  refresher.cancel();
  clearTimeout(debounce);
  debounce = setTimeout(refresh, DEBOUNCE_MS);
});
const sliders = new Sliders((name, value) => {
  work = { ...work, params: { ...work.params, [name]: value } };
  saveCurrent({ work, isEdited });
  refresher.refreshSoon(work);
});
const pinActions: PinActions = {
  use: writeSchedule,
  remove(schedule) {
    setPins(work.pins.filter((pin) => pin !== schedule));
  },
};
const refresher = new Refresher(engine, targets, { code, result, sliders, pinActions });

function refresh(): void {
  clearTimeout(debounce);
  if (hasPhoto) refresher.refresh(work);
}

function edit(changes: Partial<Work>): void {
  work = { ...work, ...changes };
  if (!isEdited) gallery.update();
  isEdited = true;
  saveCurrent({ work, isEdited });
}

function showWork(): void {
  code.algorithm.text = work.source;
  code.schedule.text = work.schedule;
  result.stage = '';
  sliders.forget();
  showPins(work.pins, pinActions);
  tour.follow(work);
  gallery.update(work);
  refresh();
}

function open(next: Work): void {
  if (isEdited) {
    setAside(work);
    showNotice('Your edited program is kept at the end of the Examples menu.');
  }
  work = next;
  isEdited = false;
  saveCurrent({ work, isEdited });
  showWork();
}

/** Pins go along from one stop of the tour to the next. */
function openStop(stop: Work): void {
  if (stopOf(work) < 0) {
    open(stop);
    return;
  }
  work = { ...stop, pins: [...new Set([...work.pins, ...stop.pins])] };
  saveCurrent({ work, isEdited });
  showWork();
}

function writeSchedule(schedule: string): void {
  code.schedule.text = schedule;
  edit({ schedule });
  refresh();
}

function setPins(pins: readonly string[]): void {
  edit({ pins });
  showPins(pins, pinActions);
  showRace();
}

function showRace(): void {
  byId('compare-tab', HTMLButtonElement).click();
}

/** The address then drops the link, so that a reload brings back later edits. */
async function openLink(): Promise<void> {
  const { hash, pathname, search } = location;
  if (hash === '') return;
  history.replaceState(null, '', pathname + search);
  await fromLink(hash).then(open, showError);
}

async function share(): Promise<void> {
  const field = byId('link', HTMLInputElement);
  field.value = new URL(await toLink(work), location.href).href;
  byId('share-dialog', HTMLDialogElement).showModal();
  field.select();
}

async function copyLink(): Promise<void> {
  await navigator.clipboard.writeText(byId('link', HTMLInputElement).value);
  showNotice('The link is copied.');
}

function onClick(id: string, action: () => unknown): void {
  byId(id, HTMLButtonElement).addEventListener('click', () => void Promise.resolve().then(action).catch(showError));
}

function chooseSchedule(label: string, title: string, choose: (signal: AbortSignal) => Promise<string>): Promise<void> {
  clearTimeout(debounce);
  return refresher.run(label, async (signal) => {
    writeSchedule(`// ${title}\n${(await choose(signal)).trimEnd()}`);
  });
}

onClick('share', share);
onClick('copy-link', copyLink);
onClick('pin', () => {
  setPins([...new Set([...work.pins, work.schedule])]);
});
onClick('automatic', () =>
  chooseSchedule('Working…', 'Automatic', async (signal) => {
    return (await engine.ask(signal, 'describe', { ...work, schedule: 'auto' })).schedule;
  }),
);
onClick('tune', () => chooseSchedule('Tuning…', 'Tuned on this device', (signal) => engine.ask(signal, 'tune', work)));
byId('trace-size', HTMLSelectElement).addEventListener('change', refresh);
setUpTabs(byId('tabs', HTMLElement), (panel) => {
  refresher.tab = panel;
  refresh();
});
setUpPhotos((photo) => {
  hasPhoto = true;
  engine.setPhoto(photo);
  result.forgetPhoto();
  refresh();
});
targets.watch(() => {
  showTarget(targets);
  refresh();
});
addEventListener('hashchange', () => void openLink());
byId('threads', HTMLElement).textContent = crossOriginIsolated
  ? `up to ${navigator.hardwareConcurrency}`
  : '1 (page not isolated)';
showWork();
void openLink();
