// The compiler's own account of the rewrites that it found, and of why it chose its plan.

import type { Reason, Rewrite } from 'ambrotype';
import { byId, element } from '../../shared/dom.js';
import { withoutComments } from '../code/comments.js';
import type { Description } from '../engine/services.js';

const code = (text: string): HTMLElement => element('code', {}, text);
const note = (text: string): HTMLElement => element('p', { class: 'muted' }, text);
const bare = (schedule: string): string => withoutComments(schedule).replace(/\s/g, '');

function listRewrites(rewrites: readonly Rewrite[]): HTMLElement {
  if (rewrites.length === 0) return note('None: each stage is computed as it is written.');
  const items = rewrites.map(({ name, stage, description }) =>
    element('li', {}, code(stage), ` ${description} `, element('span', { class: 'muted' }, `(${name})`)),
  );
  return element('ul', {}, ...items);
}

/** The planner starts at the outputs, and so does this. */
function listReasons(reasons: readonly Reason[]): HTMLElement {
  const stages = [...new Set(reasons.map(({ stage }) => stage))].reverse();
  const items = stages.map((name) => {
    const own = reasons.filter(({ stage }) => stage === name);
    const lines = own.map(({ description }) => element('dd', {}, description));
    return element('div', {}, element('dt', {}, code(name)), ...lines);
  });
  return element('dl', {}, ...items);
}

/** `automatic` is what the compiler does with no schedule. The GPU's planner gives no such account. */
export function showPlan(inForce: Description, automatic?: Description): void {
  const parts = [element('h3', {}, 'Rewrites'), listRewrites(inForce.rewrites)];
  if (!automatic) {
    parts.push(note('Stages and Dispatches show the plan for the GPU. Choose CPU for the reasons behind a plan.'));
  } else if (bare(automatic.schedule) === bare(inForce.schedule)) {
    parts.push(element('h3', {}, 'Why this plan'), listReasons(automatic.reasons));
  } else {
    parts.push(
      note('A written schedule is in force. What follows is what Automatic would give.'),
      element('h3', {}, 'Rewrites with no schedule'),
      listRewrites(automatic.rewrites),
      element('h3', {}, 'The plan with no schedule, and why'),
      listReasons(automatic.reasons),
    );
  }
  byId('plan-panel', HTMLElement).replaceChildren(...parts);
}
