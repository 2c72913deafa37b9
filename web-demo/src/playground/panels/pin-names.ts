// Names that tell pinned schedules apart.

import { withoutComments } from '../code/comments.js';

const MOST_DIRECTIVES = 3;

const directivesOf = (schedule: string): string[] => withoutComments(schedule).match(/[^\s;()]+\([^()]*\)/g) ?? [];

/** Its first line, which may be a comment. */
function titleOf(schedule: string): string {
  const [line] = schedule.trim().split('\n');
  return line.replace(/^\/\/\s*/, '') || 'Automatic';
}

/** A title that several pins share is followed by the directives that not all of them have. */
export function nameOf(schedule: string, pins: readonly string[]): string {
  const title = titleOf(schedule);
  const namesakes = pins.filter((pin) => titleOf(pin) === title).map(directivesOf);
  const own = directivesOf(schedule).filter((directive) => !namesakes.every((other) => other.includes(directive)));
  if (own.length === 0) return title;
  const shown = own.slice(0, MOST_DIRECTIVES).map((directive) => directive.replace(/^\./, ''));
  return `${title}: ${shown.join(', ')}${own.length > shown.length ? ', …' : ''}`;
}
