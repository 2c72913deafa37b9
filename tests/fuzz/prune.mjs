import { expressionsOf, walk } from './expressions.mjs';

/** Every name that a stage's text mentions. */
export function namesIn({ boundary, definitions = [], output, closes }) {
  const names = new Set(boundary ? [boundary.source] : []);
  if (closes) names.add(closes.edge);
  const roots = [closes?.turns, boundary?.fill, boundary?.extents, output?.extents, definitions.map(expressionsOf)];
  for (const root of roots.flat(2).filter(Boolean)) walk(root, ({ name }) => names.add(name));
  return names;
}

/** Leaves out what no output needs. An input stays if it is the first to name a size that is needed. */
export function prune(program) {
  const needed = new Set([program.inputs[0].name]);
  for (const stage of program.stages.toReversed()) {
    if (stage.output) needed.add(stage.name);
    if (needed.has(stage.name)) namesIn(stage).forEach((name) => needed.add(name));
  }
  for (const { name, extents } of program.inputs) {
    if (extents.some((extent) => needed.has(extent) && !program.inputs[0].extents.includes(extent))) needed.add(name);
  }
  const keep = (items) => items.filter(({ name }) => needed.has(name));
  return { ...program, inputs: keep(program.inputs), params: keep(program.params), stages: keep(program.stages) };
}
