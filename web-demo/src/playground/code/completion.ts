import {
  type Completion,
  type CompletionContext,
  type CompletionResult,
  type CompletionSource,
  closeCompletion,
  selectedCompletion,
} from '@codemirror/autocomplete';
import { syntaxTree } from '@codemirror/language';
import type { EditorView } from '@codemirror/view';
import type { StageDescription } from 'ambrotype';
import { withoutComments } from './comments.js';
import { DIRECTIVES, FUNCTIONS, KEYWORDS, TECHNIQUES, TYPES } from './vocabulary.js';

/** The directives that name new loops, and at which of their arguments those names start. */
const FIRST_NEW_LOOP: Partial<Record<string, number>> = { split: 1, fuse: 2, tile: 2 };

const DIRECTIVE_OPTIONS = Object.entries(DIRECTIVES).map(([label, [detail, info]]) => ({ label, detail, info }));

const optionsOf = (labels: Iterable<string>, detail: string): Completion[] =>
  [...new Set(labels)].map((label) => ({ label, detail }));

/** The first option of each name is offered. */
function offer(context: CompletionContext, options: Completion[], isPrompted = false): CompletionResult | null {
  const word = context.matchBefore(/\w+/);
  const token = syntaxTree(context.state).resolveInner(context.pos, -1).name;
  if (['comment', 'string', 'number'].includes(token) || !(word ?? (isPrompted || context.explicit))) return null;
  const byName = new Map(options.toReversed().map((option) => [option.label, option]));
  return { from: word?.from ?? context.pos, options: [...byName.values()], validFor: /^\w*$/ };
}

/** All but the one that is being typed. As options, they keep a whole name from being taken for the start of another. */
function otherWords(context: CompletionContext): string[] {
  const { state, pos } = context;
  const { from, to } = state.wordAt(pos) ?? { from: pos, to: pos };
  return withoutComments(`${state.sliceDoc(0, from)} ${state.sliceDoc(to)}`).match(/\b[a-z_]\w*/gi) ?? [];
}

/** For Enter, which then goes on to make a new line. */
export function dismissIfTyped(view: EditorView): boolean {
  const { state } = view;
  const word = state.wordAt(state.selection.main.head);
  if (word && selectedCompletion(state)?.label === state.sliceDoc(word.from, word.to)) closeCompletion(view);
  return false;
}

function loopsMadeIn(schedule: string): string[] {
  return [...schedule.matchAll(/\b(split|fuse|tile)\(([^)]*)\)/g)].flatMap(([, directive, list]) =>
    list
      .split(',')
      .slice(FIRST_NEW_LOOP[directive])
      .map((name) => name.trim())
      .filter((name) => /^[a-z_]\w*$/i.test(name)),
  );
}

export function completeAlgorithm(context: CompletionContext): CompletionResult | null {
  const text = withoutComments(context.state.doc.toString());
  const names = (pattern: RegExp): string[] => [...text.matchAll(pattern)].map(([, name]) => name);
  return offer(context, [
    ...optionsOf(names(/^\s*(\w+)\(.*\).*=/gm), 'stage'),
    ...optionsOf(names(/\bconst\s+(\w+)\s*=\s*\[/g), 'table'),
    ...optionsOf(FUNCTIONS, 'built in'),
    ...optionsOf(TYPES, 'type'),
    ...optionsOf(KEYWORDS, 'keyword'),
    ...optionsOf(otherWords(context), ''),
  ]);
}

/** `stages` gives those of the last program that compiled. */
export function scheduleCompleter(stages: () => readonly StageDescription[]): CompletionSource {
  return (context) => {
    if (context.matchBefore(/(?<![\d.]\.?)\.\w*|[a-z_]\w*\.\w*/i)) return offer(context, DIRECTIVE_OPTIONS, true);
    if (context.matchBefore(/\bwithout\([^()]*/)) return offer(context, optionsOf(TECHNIQUES, 'technique'), true);
    const takesLoop = context.matchBefore(/\([^()]*/) && !context.matchBefore(/_at\(\s*\w*/);
    if (!takesLoop) {
      const names = stages().map(({ name }) => name);
      return offer(context, optionsOf(names, 'stage'));
    }
    const made = loopsMadeIn(withoutComments(context.state.doc.toString()));
    return offer(context, optionsOf([...stages().flatMap(({ variables }) => variables), ...made], 'loop'));
  };
}
