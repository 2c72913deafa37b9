import sampleUrl from '../../../examples/photos/coffee.png';
import { byId } from '../shared/dom.js';
import { reasonFor } from '../shared/failure.js';
import { setUpTabs } from '../shared/tabs.js';
import { TargetSwitch } from '../shared/target-switch.js';
import { Shoot } from './model/shoot.js';
import { keepForOffline } from './offline/register.js';
import { Darkroom } from './render/darkroom.js';
import { setUpCrop } from './ui/crop.js';
import { CurvesPanel } from './ui/curves.js';
import { ExportDialog } from './ui/export.js';
import { openPhoto, setUpFiles } from './ui/files.js';
import { Filmstrip } from './ui/filmstrip.js';
import { setUpHealing } from './ui/healing.js';
import { drawHistogram } from './ui/histogram.js';
import { LocalsPanel } from './ui/locals.js';
import { setUpLooks } from './ui/looks.js';
import { setUpOwnStep } from './ui/own-step.js';
import { setUpSaving } from './ui/saving.js';
import { setUpSliders } from './ui/slider.js';
import { Stage } from './ui/stage.js';
import { clearProblem, showProblem } from './ui/status.js';
import { setUpUndo } from './ui/undo.js';

async function start(): Promise<void> {
  const darkroom = new Darkroom();
  const targets = new TargetSwitch(byId('target', HTMLElement), showProblem.bind(undefined, 'gpu'));
  targets.watch(() => {
    if (targets.target === 'webgpu') clearProblem('gpu');
  });
  const stage = new Stage(byId('stage', HTMLElement), darkroom, targets, ({ histogram }) => {
    drawHistogram(byId('histogram', HTMLCanvasElement), histogram);
  });
  setUpTabs(byId('tabs', HTMLDivElement), (panel) => {
    stage.setPanel(panel);
    // On a phone the tabs scroll, and this brings the next ones into sight.
    byId(`${panel}-tab`, HTMLButtonElement).scrollIntoView({ block: 'nearest', inline: 'center' });
  });

  const sample = await (await fetch(sampleUrl)).blob();
  const shoot = new Shoot(await openPhoto(darkroom, 'coffee.png', sample));
  await setUpSaving(shoot);
  shoot.watch(stage.show.bind(stage));
  new Filmstrip(shoot, darkroom);
  new CurvesPanel(shoot);
  new LocalsPanel(shoot, stage);
  new ExportDialog(shoot, targets);
  setUpSliders(shoot);
  setUpCrop(shoot, stage.overlayFor('crop'));
  setUpHealing(shoot, stage.overlayFor('heal'));
  setUpLooks(shoot);
  setUpOwnStep(shoot, stage);
  setUpFiles(shoot, darkroom, stage);
  setUpUndo(shoot);
  for (const part of document.querySelectorAll('[inert]')) part.removeAttribute('inert');
  keepForOffline();
}

start().catch((error: unknown) => {
  showProblem('starting', `The editor could not start: ${reasonFor(error)}`);
});
