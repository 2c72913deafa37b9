import type { Completion, CompletionContext, CompletionResult, CompletionSource } from '@codemirror/autocomplete';
import type { StageDescription } from 'ambrotype';
import { DIRECTIVES, FUNCTIONS, KEYWORDS, TYPES } from './vocabulary.js';

/** The directives that name new loops, and at which of their arguments those names start. */
const FIRST_NEW_LOOP: Partial<Record<string, number>> = { split: 1, fuse: 2, tile: 2 };

const DIRECTIVE_OPTIONS = Object.entries(DIRECTIVES).map(([label, [detail, info]]) => ({ label, detail, info }));

const optionsOf = (labels: Iterable<string>, detail: string): Completion[] =>
  [...new Set(labels)].map((label) => ({ label, detail }));

const withoutComments = (text: string): string => text.replace(/\/\/.*|\/\*[^]*?\*\//g, '');

function offer(context: CompletionContext, options: Completion[], isPrompted = false): CompletionResult | null {
  const word = context.matchBefore(/[a-z_]\w*/i);
  if (context.matchBefore(/\/\/.*/) || !(word ?? (isPrompted || context.explicit))) return null;
  return { from: word?.from ?? context.pos, options, validFor: /^\w*$/ };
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
    ...optionsOf(names(/\b(?:input|param|const|let|def)\s+(\w+)/g), ''),
    ...optionsOf(FUNCTIONS, 'built in'),
    ...optionsOf(TYPES, 'type'),
    ...optionsOf(KEYWORDS, 'keyword'),
  ]);
}

/** `stages` gives those of the last program that compiled. */
export function scheduleCompleter(stages: () => readonly StageDescription[]): CompletionSource {
  return (context) => {
    if (context.matchBefore(/(?<![\d.]\.?)\.\w*|[a-z_]\w*\.\w*/i)) return offer(context, DIRECTIVE_OPTIONS, true);
    const takesLoop = context.matchBefore(/\([^()]*/) && !context.matchBefore(/_at\(\s*\w*/);
    if (!takesLoop) {
      const names = stages().map(({ name }) => name);
      return offer(context, optionsOf(names, 'stage'));
    }
    const made = loopsMadeIn(withoutComments(context.state.doc.toString()));
    return offer(context, optionsOf([...stages().flatMap(({ variables }) => variables), ...made], 'loop'));
  };
}
