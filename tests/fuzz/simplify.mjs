// The cases that are one step simpler than a given one, boldest steps first.
// A step need not keep the case valid: one that breaks it no longer fails in the same way, and is not taken.

import { DENSE } from './buffers.mjs';
import { cast, integer, redirected, typedAs } from './expressions.mjs';
import { innerNames } from './generate/iterations.mjs';
import { prune } from './prune.mjs';

const FEWEST_ARGUMENTS = { reduce: 1, tuple: 2, min: 2, max: 2, mux: 3, random: 1 };

const without = (items, index) => items.toSpliced(index, 1);
const isSame = (a, b) => String(a) === String(b);

/** Each list in which one item is replaced by a simpler form of it. */
function* eachReplaced(items, simpler) {
  for (const [index, item] of items.entries()) {
    for (const replacement of simpler(item)) yield items.with(index, replacement);
  }
}

/** Each object in which one field is replaced by a simpler form of it. */
function* withField(object, key, replacements) {
  for (const replacement of replacements) yield { ...object, [key]: replacement };
}

function* simplerRanges(ranges) {
  if (ranges.length > 1) yield* ranges.map((_, index) => without(ranges, index));
  yield* eachReplaced(ranges, function* (range) {
    const isShortest = range.start.value === 0n && range.end.value <= 2n && !range.inclusive;
    if (!isShortest) yield { ...range, start: integer(0), end: integer(2), inclusive: false };
  });
}

function* simplerExpressions(node) {
  const { op, type, args, value } = node;
  if (op === 'literal') {
    if (Number(value) !== 0 && value !== 1n) yield* [integer(0), integer(1)];
    return;
  }
  if (op === 'reduce' && args[0].op === 'tuple') yield* args[0].args;
  if (op !== 'read' && op !== 'tuple') yield* args;
  const isConstant = args.length > 0 && args.every((arg) => arg.op === 'literal') && op !== 'read';
  if (type === 'bool' && !isConstant) yield typedAs('bool', '<', 0, 1);
  if (type !== 'bool' && op !== 'tuple') yield integer(1);
  if (!['bool', 'i32', 'tuple'].includes(type) && !isConstant) yield cast(type, integer(1));
  if (op === 'read') yield args.find((arg) => arg.op !== 'literal') ?? integer(0);
  if (args.length > FEWEST_ARGUMENTS[op]) yield { ...node, args: args.slice(0, -1) };
  if (node.goesOn) yield* withField(node, 'goesOn', [undefined, ...simplerExpressions(node.goesOn)]);
  if (node.ranges) yield* withField(node, 'ranges', simplerRanges(node.ranges));
  yield* withField(node, 'args', eachReplaced(args, simplerExpressions));
}

function* simplerDefinitions(definition) {
  const { value, site, ranges, filter, goesOn } = definition;
  if (filter) yield { ...definition, filter: undefined };
  yield* withField(definition, 'value', simplerExpressions(value));
  if (!site) return;
  if (goesOn) yield* withField(definition, 'goesOn', [undefined, ...simplerExpressions(goesOn)]);
  if (filter) yield* withField(definition, 'filter', simplerExpressions(filter));
  if (ranges.length === 1) yield { ...definition, ranges: [] };
  yield* withField(definition, 'ranges', simplerRanges(ranges));
  yield* withField(definition, 'site', eachReplaced(site, simplerExpressions));
}

function* simplerStages(stage) {
  const { boundary, definitions, output } = stage;
  if (boundary) {
    if (boundary.kind !== 'repeat_edge')
      yield { ...stage, boundary: { ...boundary, kind: 'repeat_edge', fill: undefined } };
    return;
  }
  if (stage.standard) {
    yield { ...stage, standard: undefined };
    return;
  }
  if (stage.declared) yield { ...stage, declared: undefined };
  yield* withField(stage, 'definitions', eachReplaced(definitions, simplerDefinitions));
  if (!output) return;
  const { type } = definitions[0].value;
  if (output.type !== type && type !== 'bool') yield { ...stage, output: { ...output, type } };
  const plainer = (extent) => extent.args.filter(({ op }) => op !== 'literal');
  yield* withField(stage, 'output', withField(output, 'extents', eachReplaced(output.extents, plainer)));
}

/** An output holds one number, so a stage of tuples gives one for each part, if they are all spelled out. */
function partsApart(stage) {
  const values = stage.definitions.map(({ value }) => value);
  if (values[0].type !== 'tuple') return [stage];
  if (values.some(({ op }) => op !== 'tuple')) return [];
  return values[0].args.map((_, part) => ({
    ...stage,
    definitions: stage.definitions.map((definition) => ({ ...definition, value: definition.value.args[part] })),
  }));
}

function* withFewerStages({ stages, inputs }) {
  const asInner = (stage) => (stage.output ? { ...stage, output: undefined, declared: stage.output.type } : stage);
  const outputCount = stages.filter(({ output }) => output).length;
  for (const [index, stage] of stages.entries()) {
    if (stage.boundary || (stage.output && outputCount === 1)) continue;
    for (const part of partsApart(stage)) {
      const output = part.output ?? { type: part.declared ?? part.definitions[0].value.type, extents: part.extents };
      yield stages.map(asInner).with(index, { ...part, declared: undefined, output });
    }
    if (stage.output) yield stages.with(index, asInner(stage));
  }
  for (const [index, stage] of stages.entries()) {
    if (stage.output || stage.opens || stage.closes) continue;
    const rankOf = ({ variables, extents }) => (variables ?? extents).length;
    const earlier = [...inputs, ...stages.slice(0, index)].filter((source) => rankOf(source) === rankOf(stage));
    for (const { name } of earlier.reverse()) yield redirected(without(stages, index), stage.name, name);
  }
}

/** Drops what a schedule says of stages that are gone. */
function scheduleFor({ inputs, stages }, schedule) {
  if (typeof schedule === 'string') return schedule;
  const known = new Set([...inputs.map(({ name }) => name), ...innerNames(stages).values()]);
  const statements = [];
  for (const statement of schedule.filter(Boolean)) {
    if (!known.has(statement.stage) && !statement.isTentative) continue;
    const isMeaningful = ({ name, args }) => statement.isTentative || !/_at$|wrap/.test(name) || known.has(args[0]);
    const directives = statement.directives.filter(isMeaningful);
    for (const { name, args } of directives) if (name === 'wrap' || name === 'rfactor') known.add(args.at(-1));
    if (directives.length > 0) statements.push({ ...statement, directives });
  }
  return statements;
}

function withStages(testCase, stages, schedule = testCase.schedule) {
  const program = prune({ ...testCase.program, stages });
  return { ...testCase, program, schedule: scheduleFor(program, schedule) };
}

function* fewerStages(testCase) {
  const { program, schedule } = testCase;
  for (const stages of withFewerStages(program)) {
    // An output is always at root, and has the caller's layout.
    const isOutput = (name) => stages.some((stage) => stage.name === name && stage.output);
    const forOutput = (statement) => ({
      ...statement,
      directives: statement.directives.filter(({ name }) => !/^(compute|store)_|storage/.test(name)),
    });
    yield withStages(
      testCase,
      stages,
      schedule.map?.((statement) => (isOutput(statement.stage) ? forOutput(statement) : statement)),
    );
  }
}

function* fewerUpdates(testCase) {
  const { program, schedule } = testCase;
  for (const [index, stage] of program.stages.entries()) {
    for (let dropped = 0; dropped < stage.definitions?.length - 1; dropped++) {
      const renumbered = (statement) => {
        if (statement.stage !== stage.name || !(statement.update >= dropped)) return statement;
        return statement.update > dropped && { ...statement, update: statement.update - 1 };
      };
      const stages = program.stages.with(index, { ...stage, definitions: without(stage.definitions, dropped + 1) });
      yield withStages(testCase, stages, schedule.map?.(renumbered));
    }
  }
}

function* simplerDirectives(directive) {
  const { name, args } = directive;
  if (name === 'compute_at') yield { name: 'compute_root', args: [] };
  const smaller = (arg) => (typeof arg === 'number' ? [2, 4, 8].filter((factor) => factor < arg) : []);
  yield* withField(directive, 'args', eachReplaced(args, smaller));
}

function* simplerSchedules(testCase) {
  const { program, schedule, tweaks } = testCase;
  if (schedule !== 'reference') yield { ...testCase, schedule: 'reference' };
  if (tweaks) yield* withField(testCase, 'tweaks', [undefined, ...eachReplaced(tweaks, (step) => (step ? [0] : []))]);
  if (typeof schedule === 'string') return;
  const use = (statements) => ({ ...testCase, schedule: scheduleFor(program, statements) });
  for (const index of schedule.keys()) yield use(without(schedule, index));
  const simplerStatements = function* (statement) {
    const { directives } = statement;
    yield* withField(statement, 'directives', directives.map((_, index) => without(directives, index)).reverse());
    yield* withField(statement, 'directives', eachReplaced(directives, simplerDirectives));
  };
  for (const statements of eachReplaced(schedule, simplerStatements)) yield use(statements);
}

function* simplerCalls(testCase) {
  const { runs, layouts, threads, isSync, isInPlace } = testCase;
  if (runs.length > 1) yield* runs.toReversed().map((run) => ({ ...testCase, runs: [run] }));
  if (testCase.part) yield { ...testCase, part: undefined };
  if (testCase.part?.isFar) yield { ...testCase, part: { ...testCase.part, isFar: false } };
  if (threads > 1) yield { ...testCase, threads: 1 };
  if (!isSync) yield { ...testCase, isSync: true };
  if (isInPlace) yield { ...testCase, isInPlace: false };
  for (const [key, plain] of Object.entries(DENSE)) {
    const names = Object.keys(layouts).filter((name) => !isSame(layouts[name][key], plain));
    const reset = (chosen) => Object.fromEntries(chosen.map((name) => [name, { ...layouts[name], [key]: plain }]));
    const choices = names.length > 1 ? [names, ...names.map((name) => [name])] : names.map((name) => [name]);
    for (const chosen of choices) yield { ...testCase, layouts: { ...layouts, ...reset(chosen) } };
  }
}

function* smallerRuns(run) {
  const { sizes, params, fills } = run;
  for (const [name, size] of Object.entries(sizes)) {
    const smaller = new Set([1, size >> 1, size - 16, size - 4, size - 1].filter((other) => other > 0 && other < size));
    yield* withField(run, 'sizes', withField(sizes, name, smaller));
  }
  for (const [name, value] of Object.entries(params)) {
    const one = typeof value === 'bigint' ? 1n : 1;
    if (typeof value !== 'boolean' && value !== one) yield { ...run, params: { ...params, [name]: one } };
  }
  for (const [name, fill] of Object.entries(fills)) {
    if (fill !== 'small') yield { ...run, fills: { ...fills, [name]: 'small' } };
  }
}

function* plainerTexts(testCase) {
  const { program } = testCase;
  if (program.reuse !== undefined) yield { ...testCase, program: { ...program, reuse: undefined } };
}

function* simplerPrograms(testCase) {
  for (const stages of eachReplaced(testCase.program.stages, simplerStages)) yield withStages(testCase, stages);
}

const smallerSizes = (testCase) => withField(testCase, 'runs', eachReplaced(testCase.runs, smallerRuns));

/** Each gives the simpler cases of one kind. */
export const SIMPLIFIERS = [
  plainerTexts,
  simplerCalls,
  fewerStages,
  fewerUpdates,
  simplerSchedules,
  smallerSizes,
  simplerPrograms,
];
