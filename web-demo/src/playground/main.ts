// Connects the controls that change the work to the panels that show it.

import { byId } from '../shared/dom.js';
import { showError, showNotice } from '../shared/messages.js';
import { TargetSwitch } from '../shared/target-switch.js';
import { Engine } from './engine/engine.js';
import { EXAMPLES, NEW_WORK } from './examples.js';
import { CodePanel } from './panels/code.js';
import { setUpGallery } from './panels/gallery.js';
import { InsidePanel } from './panels/inside.js';
import { setUpPhotos } from './panels/photos.js';
import { PinsPanel } from './panels/pins.js';
import { ResultPanel } from './panels/result.js';
import { setUpSaved } from './panels/saved.js';
import { Sliders } from './panels/sliders.js';
import { showTarget } from './panels/target.js';
import { TOUR_WORKS, Tour, stopOf } from './panels/tour.js';
import { Refresher } from './refresher.js';
import { type Work, fromLink, toLink } from './work.js';
import { Workspace } from './workspace.js';

const DEBOUNCE_MS = 200;

let hasPhoto = false;
let debounce: ReturnType<typeof setTimeout> | undefined;

const workspace = new Workspace([...TOUR_WORKS, NEW_WORK, ...EXAMPLES.map(({ work }) => work)]);
const engine = new Engine();
const targets = new TargetSwitch(byId('target', HTMLElement), showError);
const tour = new Tour({ open: openStop, showRace });
const result = new ResultPanel(look);
const code = new CodePanel(() => {
  edit({ source: code.algorithm.text, schedule: code.schedule.text });
  refresher.cancel();
  clearTimeout(debounce);
  debounce = setTimeout(refresh, DEBOUNCE_MS);
});
const sliders = new Sliders((name, value) => {
  const values = Object.entries({ ...workspace.work.params, [name]: value });
  edit({ params: Object.fromEntries(values.filter(([, chosen]) => chosen !== undefined)) });
  refresher.refreshSoon(workspace.work);
});
const pins = new PinsPanel({
  use: writeSchedule,
  remove(schedule) {
    setPins(workspace.work.pins.filter((pin) => pin !== schedule));
  },
});
const inside = new InsidePanel(engine, pins, look);
const refresher = new Refresher(engine, targets, { code, result, sliders, inside }, refresh);

function edit(changes: Partial<Work>): void {
  workspace.edit(changes);
  pins.follow(workspace.work);
}

function refresh(): void {
  clearTimeout(debounce);
  if (hasPhoto) refresher.refresh(workspace.work);
}

function look(): void {
  clearTimeout(debounce);
  if (hasPhoto) refresher.look(workspace.work);
}

function showWork(): void {
  const { work } = workspace;
  code.algorithm.text = work.source;
  code.schedule.text = work.schedule;
  result.views.reset();
  sliders.forget();
  pins.follow(work);
  tour.follow(work);
  refresh();
}

function showPhoto(): void {
  result.forgetPhoto();
  inside.forgetPhoto();
  refresh();
}

function open(work: Work): void {
  const wasUsers = !workspace.isBuiltIn;
  workspace.open(work);
  if (wasUsers && workspace.isStored) showNotice('Your edited program is kept at the end of the Examples menu.');
  showWork();
}

/** Pins go along from one stop of the tour to the next. */
function openStop(stop: Work): void {
  if (stopOf(workspace.work) < 0) {
    open(stop);
    return;
  }
  edit({ schedule: stop.schedule, pins: [...new Set([...workspace.work.pins, ...stop.pins])] });
  showWork();
}

/** Undo does not outlive the page, so a schedule that exists nowhere else is saved first. */
function writeSchedule(schedule: string): void {
  const { schedule: old, pins: pinned } = workspace.work;
  if (old.trim() !== '' && old !== schedule && !pinned.includes(old)) workspace.setAside();
  code.schedule.text = schedule;
  edit({ schedule });
  refresh();
}

function setPins(schedules: readonly string[]): void {
  edit({ pins: schedules });
  showRace();
}

function showRace(): void {
  byId('compare-tab', HTMLButtonElement).click();
}

/** The address drops the link once its work is saved, so that a reload brings back later edits. */
async function openLink(): Promise<void> {
  const { hash, pathname, search } = location;
  if (hash === '') return;
  open(await fromLink(hash));
  if (location.hash === hash) history.replaceState(null, '', pathname + search);
}

async function share(): Promise<void> {
  const field = byId('link', HTMLInputElement);
  field.value = new URL(await toLink(workspace.work), location.href).href;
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

function findSchedule(name: string, title: string, find: (signal: AbortSignal) => Promise<string>): Promise<void> {
  clearTimeout(debounce);
  const use = (schedule: string): void => {
    writeSchedule(`// ${title}\n${schedule.trimEnd()}`);
  };
  return refresher.findSchedule({ name, find, use });
}

onClick('new', () => {
  open(NEW_WORK);
  code.algorithm.focus();
});
onClick('share', share);
onClick('copy-link', copyLink);
onClick('pin', () => {
  setPins([...new Set([...workspace.work.pins, workspace.work.schedule])]);
});
onClick('automatic', () =>
  findSchedule('Scheduling', 'Automatic', async (signal) => {
    return (await engine.ask(signal, 'describe', { ...workspace.work, schedule: 'auto' })).schedule;
  }),
);
onClick('tune', () =>
  findSchedule('Tuning', 'Tuned on this device', (signal) => engine.ask(signal, 'tune', workspace.work)),
);
setUpGallery(workspace, open);
setUpSaved(workspace, open);
setUpPhotos({
  onPhoto(photo) {
    hasPhoto = true;
    engine.setPhoto(photo);
    result.fit();
    showPhoto();
  },
  onFrame(frame) {
    engine.setPhoto(frame);
    refresher.drawFrame();
  },
  onPause: showPhoto,
});
targets.watch(() => {
  showTarget(targets);
  pins.forgetTimes();
  refresh();
});
addEventListener('hashchange', () => void openLink().catch(showError));
byId('threads', HTMLElement).textContent = crossOriginIsolated
  ? `up to ${navigator.hardwareConcurrency}`
  : '1 (page not isolated)';
showWork();
void openLink().catch(showError);
