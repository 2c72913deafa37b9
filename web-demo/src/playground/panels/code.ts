// The two editors, and what the compiler has to say about their text.

import type { StageDescription } from 'ambrotype';
import { layOut } from '../../shared/compiler-message.js';
import { byId } from '../../shared/dom.js';
import type { Failure } from '../../shared/failure.js';
import { completeAlgorithm, scheduleCompleter } from '../code/completion.js';
import { CodeEditor, type Underline } from '../code/editor.js';

/** A message says which text its line and column are in, unless that is the algorithm. */
function textOf({ message }: Failure): string {
  return / at \d+:\d+ (?:of|in) ([^:]*):/.exec(message.split('\n')[0])?.[1] ?? 'the algorithm';
}

export class CodePanel {
  readonly algorithm: CodeEditor;
  readonly schedule: CodeEditor;
  /** For completion. */
  stages: readonly StageDescription[] = [];

  constructor(onEdit: () => void) {
    this.algorithm = new CodeEditor(byId('algorithm', HTMLElement), {
      label: 'Algorithm',
      hint: 'Say what each pixel is.',
      complete: completeAlgorithm,
      onEdit,
    });
    this.schedule = new CodeEditor(byId('schedule', HTMLElement), {
      label: 'Schedule',
      hint: 'While this is empty, the compiler chooses.',
      complete: scheduleCompleter(() => this.stages),
      onEdit,
    });
  }

  report(severity: Underline['severity'], faults: readonly Failure[]): void {
    const marksIn = (text: string): Underline[] =>
      faults.flatMap((fault) => {
        const { message, line, column = 1 } = fault;
        return line && textOf(fault) === text ? [{ severity, message, line, column }] : [];
      });
    this.algorithm.underline(marksIn('the algorithm'));
    this.schedule.underline(marksIn('the schedule'));
    const box = byId('problems', HTMLElement);
    box.classList.toggle('error', severity === 'error');
    box.replaceChildren(...faults.flatMap(({ message }) => layOut(message)));
  }
}
