import { type CompletionSource, autocompletion } from '@codemirror/autocomplete';
import { defaultKeymap, history, historyKeymap } from '@codemirror/commands';
import { bracketMatching } from '@codemirror/language';
import { setDiagnostics } from '@codemirror/lint';
import { EditorState, Prec } from '@codemirror/state';
import { EditorView, keymap, lineNumbers, placeholder } from '@codemirror/view';
import { partsOf } from '../../shared/compiler-message.js';
import { dismissIfTyped } from './completion.js';
import { highlighting } from './highlighting.js';

export interface Underline {
  readonly severity: 'error' | 'warning';
  readonly message: string;
  readonly line: number;
  readonly column: number;
}

export interface EditorOptions {
  readonly label: string;
  readonly hint: string;
  readonly complete: CompletionSource;
  /** Called for the user's changes, but not for those made through `text`. */
  readonly onEdit: () => void;
}

/** Tab is left to move the focus. */
export class CodeEditor {
  readonly #view: EditorView;
  #isBeingSet = false;

  constructor(parent: HTMLElement, { label, hint, complete, onEdit }: EditorOptions) {
    const extensions = [
      lineNumbers(),
      EditorView.lineWrapping,
      history(),
      bracketMatching(),
      highlighting,
      placeholder(hint),
      Prec.highest(keymap.of([{ key: 'Enter', run: dismissIfTyped }])),
      autocompletion({ override: [complete], icons: false }),
      keymap.of([...defaultKeymap, ...historyKeymap]),
      EditorView.contentAttributes.of({ 'aria-label': label }),
      EditorView.updateListener.of(({ docChanged }) => {
        if (docChanged && !this.#isBeingSet) onEdit();
      }),
    ];
    this.#view = new EditorView({ parent, extensions });
  }

  get text(): string {
    return this.#view.state.doc.toString();
  }

  /** It is shown from its start, and can be undone. */
  set text(insert: string) {
    if (insert === this.text) return;
    this.#isBeingSet = true;
    const changes = { from: 0, to: this.#view.state.doc.length, insert };
    this.#view.dispatch({ changes, selection: { anchor: 0 }, scrollIntoView: true });
    this.#isBeingSet = false;
  }

  focus(): void {
    this.#view.focus();
  }

  underline(marks: readonly Underline[]): void {
    const { state } = this.#view;
    const diagnostics = marks.map(({ severity, message, line, column }) => {
      const { from: start, to: end, text } = state.doc.line(Math.min(line, state.doc.lines));
      const { headline, carets, mend } = partsOf(message);
      // Columns count code points. A mark past the line's end moves back onto its last character.
      const before = Array.from(text).slice(0, column - 1);
      const from = Math.max(Math.min(start + before.join('').length, end - 1), start);
      const summary = `${headline}\n${mend}`.trim();
      return { severity, message: summary, from, to: Math.min(from + carets, end) };
    });
    this.#view.dispatch(setDiagnostics(state, diagnostics));
  }
}

/** Shows long text, of which only the visible part is in the page. Gives a function that sets it. */
export function createListing(parent: HTMLElement, usualLabel: string): (text: string, label?: string) => void {
  const view = new EditorView({ parent });
  return (doc, label = usualLabel) => {
    const extensions = [EditorState.readOnly.of(true), EditorView.contentAttributes.of({ 'aria-label': label })];
    view.setState(EditorState.create({ doc, extensions }));
  };
}
