// An `iterate` among a program's stages. Its step lies between two boundary conditions: the one that `opens` it is the
// step's argument, and the one that `closes` it is the result.

import { integer } from '../expressions.mjs';
import { VARIABLES } from './windows.mjs';

const boundaryOf = (name, source, rank, extents) => ({
  name,
  variables: VARIABLES.slice(0, rank),
  boundary: { kind: 'repeat_edge', source: source.name, extents, reach: extents },
});

/** `addStep(edge)` adds the stages of the step to `stages`, and gives the last as a source. */
export function addIteration(stages, { name, start, rank, extents, turns }, addStep) {
  const edge = `${name}_edge`;
  stages.push({ ...boundaryOf(edge, start, rank, extents), opens: name });
  const last = addStep(edge);
  stages.push({ ...boundaryOf(name, last, rank, extents), closes: { edge, start: start.name, turns } });
}

/** Some pass the count of turns that are always tested for a change. */
export const someTurns = (random, param) =>
  random.chance(0.4) ? param('radius') : integer(random.pick([-1, 0, 1, 2, 2, 3, 3, 4, 5, 13]));

/** What a schedule calls the stages inside iterations, by their names in the text. */
export function innerNames(stages) {
  const names = new Map();
  const open = [];
  const inside = (name) => [...open.map((outer) => `${outer}.step`), name].join('.');
  for (const { name, opens, closes, boundary } of stages) {
    if (closes) names.set(boundary.source, open.map((outer) => `${outer}.step`).join('.'));
    if (closes) open.pop();
    names.set(name, inside(opens ? `${opens}.edge` : name));
    for (const holder of opens ? [`${opens}.state`, `${opens}.next`] : []) names.set(holder, inside(holder));
    if (opens) open.push(opens);
  }
  return names;
}
