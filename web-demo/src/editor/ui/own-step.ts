// The box for the user's own step. A text joins the edit only once it has drawn a picture, and until then is
// the photo's draft.

import { layOut } from '../../shared/compiler-message.js';
import { byId } from '../../shared/dom.js';
import { reasonFor } from '../../shared/failure.js';
import type { Shoot } from '../model/shoot.js';
import { JobError } from '../render/darkroom.js';
import { setDisabled } from './disabling.js';
import type { Stage } from './stage.js';

const EXAMPLE = `// Fewer shades as the amount rises.
def step(src, w, h, amount) = {
  let n = 2 + 10 * (1 - amount)
  poster(x, y, c) =
    round(src(x, y, c) * n) / n
  poster
}
`;

/** The chain's name for the text would mean nothing here. */
const MODULE_NAME = / of your step/;

/** An error may point into the program round the step instead. */
function quotesLine(message: string, text: string, line: number): boolean {
  const quoted = text
    .split('\n')
    .at(line - 1)
    ?.trim();
  return !!quoted && message.includes(quoted);
}

function putCaretAt(box: HTMLTextAreaElement, line: number, column = 1): void {
  const earlier = box.value.split('\n').slice(0, line - 1);
  const place = earlier.reduce((length, text) => length + text.length + 1, column - 1);
  box.focus();
  box.setSelectionRange(place, place);
}

export function setUpOwnStep(shoot: Shoot, stage: Stage): void {
  const box = byId('step-text', HTMLTextAreaElement);
  const problem = byId('step-error', HTMLDivElement);
  const status = byId('step-status', HTMLSpanElement);
  const remove = byId('remove-step', HTMLButtonElement);
  let isTrying = false;

  function showStatus(): void {
    const { step } = shoot.current;
    const settled = step === undefined ? 'Off' : step === box.value ? 'Applied' : 'Changed';
    status.textContent = isTrying ? 'Trying it…' : settled;
  }

  function showProblem(text: string): void {
    problem.replaceChildren(...layOut(text.replace(MODULE_NAME, '')));
    box.setAttribute('aria-invalid', String(text !== ''));
  }

  function showFailure(error: unknown): void {
    showProblem(`Not applied: ${reasonFor(error)}`);
    const { line, column } = error instanceof JobError ? error.failure : {};
    if (line && quotesLine(reasonFor(error), box.value, line)) putCaretAt(box, line, column);
    problem.scrollIntoView({ block: 'nearest' });
  }

  async function apply(): Promise<void> {
    if (isTrying) return;
    const [shot, step] = [shoot.selected, box.value];
    isTrying = true;
    showStatus();
    try {
      await stage.tryOut({ ...shoot.current, step });
      shoot.changeEach([shot], () => ({ step }));
      if (shot.draft === step) shoot.setDraft(shot, undefined);
      showProblem('');
    } catch (error) {
      if (box.value === step) showFailure(error);
    }
    isTrying = false;
    showStatus();
  }

  byId('apply-step', HTMLButtonElement).addEventListener('click', () => void apply());
  box.addEventListener('keydown', ({ key, ctrlKey, metaKey }) => {
    if (key === 'Enter' && (ctrlKey || metaKey)) void apply();
  });
  box.addEventListener('input', () => {
    showProblem('');
    shoot.setDraft(shoot.selected, box.value === (shoot.current.step ?? EXAMPLE) ? undefined : box.value);
  });
  remove.addEventListener('click', () => {
    shoot.setDraft(shoot.selected, box.value);
    shoot.change({ step: undefined });
  });
  shoot.watch(({ step }) => {
    const text = shoot.selected.draft ?? step ?? EXAMPLE;
    if (text !== box.value) {
      box.value = text;
      showProblem('');
    }
    byId('step-settings', HTMLFieldSetElement).disabled = step === undefined;
    setDisabled(remove, step === undefined);
    showStatus();
  });
}
