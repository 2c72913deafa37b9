// Random legal schedules. Stages are placed from the outputs back, so all readers of one are settled first.
//
// A path is the list of loops round some code, outermost first. A use is one definition's reading of a
// stage: `{ paths, evaluations, copies }`, which say where, how often at run time, and how often in the code.

import { integer, named } from '../expressions.mjs';
import { hull, isWithin, lengthOf } from '../intervals.mjs';
import { copiesIn, direct } from './directives.mjs';
import { isConstantRange } from './domains.mjs';
import { innerNames } from './iterations.mjs';
import { LoopNest } from './loop-nest.mjs';
import { Estimator, copyingDefinition, outlineOf } from './outline.mjs';
import { VARIABLES } from './windows.mjs';

// For each stage. They keep a case quick to run and to compile.
const MOST_WORK = 2e6;
const MOST_CODE = 1500;

const sum = (items, measure) => items.reduce((total, item) => total + measure(item), 0);
const depthOf = (path, { stage, name }) => path.findIndex((loop) => loop.stage === stage && loop.name === name);

/** The named loops that lie on every one of the paths. */
const commonLoops = (paths) => paths[0].filter((loop) => loop.name && paths.every((path) => depthOf(path, loop) >= 0));

class ScheduleBuilder {
  constructor(random, program, sizes) {
    Object.assign(this, { random, program });
    this.stages = outlineOf(program);
    this.estimator = new Estimator(this.stages, sizes);
    this.statements = [];
    this.uses = new Map();
    this.nameCount = 0;
    this.freshName = (prefix) => `${prefix}${++this.nameCount}`;
  }

  say(stage, definition, directives) {
    if (directives.length > 0)
      this.statements.push({ stage, update: definition > 0 ? definition - 1 : undefined, directives });
  }

  addUses(definition, paths, evaluations, copies) {
    for (const { name, ranges } of definition.reads) {
      const use = { paths, evaluations: evaluations * this.estimator.countOf(ranges), copies };
      this.uses.set(name, [...(this.uses.get(name) ?? []), use]);
    }
  }

  wrap() {
    const { random, stages } = this;
    const reader = random.pick(stages);
    const reads = reader.definitions.flatMap((definition) => definition.reads);
    if (reader.boundary || reads.length === 0) return;
    const { name: source, args } = random.pick(reads);
    const name = this.freshName('copy');
    const variables = VARIABLES.slice(0, args.length);
    for (const read of reads) if (read.name === source) read.name = name;
    stages.splice(stages.indexOf(reader), 0, {
      name,
      variables,
      definitions: [copyingDefinition(variables, source)],
      isWrapper: true,
    });
    this.say(source, 0, [{ name: 'wrap', args: [reader.name, name] }]);
  }

  /** Moves the update into a new stage, and leaves a merge whose loops no directive names. */
  rfactor(stage, index, nest) {
    const { random, stages } = this;
    const update = stage.definitions[index];
    const rangeLoops = () => nest.loops.filter(({ isRange }) => isRange);
    if (random.chance(0.7))
      nest.split(random.pick(rangeLoops()), this.freshName('o'), this.freshName('n'), random.between(2, 9));
    const loop = random.pick(rangeLoops());
    const [variable, name] = [this.freshName('v'), this.freshName('part')];
    nest.record('rfactor', loop.name, variable, name);

    const rangeOf = ({ name: loopName, extent }) => ({
      name: loopName,
      start: integer(0),
      end: integer(extent),
      isOrdered: true,
      isEstimate: true,
    });
    const variables = [...stage.variables, variable];
    const partial = {
      ...update,
      pure: [...update.pure, variable],
      ranges: rangeLoops()
        .filter((other) => other !== loop)
        .map(rangeOf),
      rangesBeforeSplit: update.ranges,
      ownReads: update.ownReads.map((read) => ({ ...read, args: [...read.args, named(variable)] })),
    };
    const start = { pure: variables, ranges: [], reads: [], ownReads: [], size: 1 };
    stages.splice(stages.indexOf(stage), 0, { name, variables, definitions: [start, partial], isPartial: true });
    const args = [...stage.variables, loop.name].map((argument) => named(argument));
    stage.definitions[index] = { ...copyingDefinition(stage.variables, name, args), ranges: [rangeOf(loop)] };
    this.rootBoxes = this.estimator.boxesAtRoot();
  }

  /** The stage computed at `loop`, or at root: its paths, how often it is computed, and over which box. */
  placement(stage, paths, loop) {
    if (!loop) return { paths: [[]], runs: 1, box: this.rootBoxes.get(stage.name) };
    const prefixes = paths.map((path) => path.slice(0, depthOf(path, loop) + 1));
    const unique = [...new Map(prefixes.map((path) => [path.at(-1), path])).values()];
    const boxes = unique.map((path) => path.at(-1).boxes().get(stage.name));
    const box = boxes.reduce((a, b) => a.map((span, k) => hull(span, b[k])));
    return { loop, paths: unique, runs: sum(unique, (path) => path.at(-1).runs), box };
  }

  /** Gives no placement for a stage that is inlined. */
  choosePlacement(stage, uses) {
    const { random, estimator } = this;
    if (stage.output || stage.isAtRoot) return this.placement(stage);
    const [first, ...updates] = stage.definitions;
    const isCheapInline =
      sum(uses, (use) => use.evaluations) * estimator.costOfPoint(first) <= MOST_WORK &&
      sum(uses, (use) => use.copies) * first.size <= MOST_CODE;
    if (updates.length === 0 && random.chance(stage.boundary ? 0.85 : isCheapInline * 0.25)) return undefined;

    const paths = [...new Set(uses.flatMap((use) => use.paths))];
    const isOutsideVectors = (loop) => paths.every((path) => !path[depthOf(path, loop)].isInVector);
    const loops = random.oneOf([
      [15, () => commonLoops(paths).filter(isOutsideVectors)],
      [2, () => commonLoops(paths)],
      [3, () => []],
    ]);
    const inUpdates = random.chance(0.5) ? random.shuffled(loops.filter(({ isRange }) => isRange)) : [];
    for (const loop of [...inUpdates, ...random.shuffled(loops).slice(0, 3), undefined]) {
      const placement = this.placement(stage, paths, loop);
      if (placement.runs * estimator.costOf(stage, placement.box) <= MOST_WORK) return placement;
    }
    // A boundary condition may be read at any i32, and so may a copy of it.
    const mayBeHuge = stage.boundary || stage.isWrapper;
    return mayBeHuge ? undefined : this.placement(stage);
  }

  storageDirectives({ variables, output }, { paths, loop }) {
    const { random } = this;
    const directives = [];
    if (!output)
      directives.push(
        loop ? { name: 'compute_at', args: [loop.stage, loop.name] } : { name: 'compute_root', args: [] },
      );
    if (loop && random.chance(0.6)) {
      const isSerialBelow = (level) =>
        paths.every((path) =>
          path.slice(level ? depthOf(path, level) + 1 : 0).every(({ kind }) => kind !== 'parallel'),
        );
      const levels = [undefined, ...commonLoops(paths)].filter(isSerialBelow);
      const level = random.pick(levels.length > 1 && random.chance(0.95) ? levels.slice(0, -1) : levels);
      directives.push(level ? { name: 'store_at', args: [level.stage, level.name] } : { name: 'store_root', args: [] });
    }
    if (!output && variables.length > 1 && random.chance(variables.includes('c') ? 0.5 : 0.12)) {
      const isInterleaved = variables.length === 3 && variables[2] === 'c' && random.chance(0.75);
      directives.push({ name: 'reorder_storage', args: isInterleaved ? ['c', 'x', 'y'] : random.shuffled(variables) });
    }
    return directives;
  }

  firstNest(stage, definition, spans) {
    const channels = stage.variables[2] === 'c' && this.rootBoxes.get(stage.name)[2];
    const channelBound = channels && isWithin(channels, [0, 3]) ? lengthOf(channels) : undefined;
    const ranges = definition.ranges.map((range) => {
      const length =
        isConstantRange(range) && !range.isEstimate && Number(range.end.value - range.start.value) + range.inclusive;
      return { ...LoopNest.loop(range.name, spans[range.name], length || undefined, range.isOrdered), isRange: true };
    });
    const pure = definition.pure.map((name) =>
      LoopNest.loop(name, spans[name], name === 'c' ? channelBound : undefined),
    );
    return new LoopNest(definition.stops ? pure : [...ranges, ...pure], definition.commutes);
  }

  /** The paths to the inside of a loop nest. */
  pathsThrough(stage, definition, nest, spans, placement) {
    return placement.paths.map((outer) => {
      const path = [...outer];
      let runs = outer.at(-1)?.runs ?? 1;
      let isInVector = false;
      for (const [depth, { name, kind, extent, bound, isRange }] of [...nest.loops.entries()].reverse()) {
        runs *= extent;
        isInVector ||= kind === 'vectorize';
        const unrolled = (path.at(-1)?.unrolled ?? 1) * (kind === 'unroll' ? bound : 1);
        const boxes = () => this.estimator.boxesWithin(definition, nest.spansInside(depth, spans));
        path.push({ stage: stage.name, name, kind, isRange, runs, isInVector, unrolled, boxes });
      }
      return path;
    });
  }

  condition() {
    const { random, program } = this;
    const onParams = program.params.map(({ name, type }) => (type === 'bool' ? name : `${name} > 0`));
    const onHeight = program.inputs[0].extents.includes('h') ? ['h > 4', 'w > h'] : [];
    return random.pick(['w >= 16', 'w % 4 == 0', 'w < 8', ...onHeight, ...onParams]);
  }

  scheduleDefinition(stage, index, placement) {
    const { random, estimator } = this;
    const definition = stage.definitions[index];
    const spans = estimator.spansIn(stage, definition, placement.box);
    const nest = this.firstNest(stage, definition, spans);
    const outerCopies = sum(placement.paths, (path) => path.at(-1)?.unrolled ?? 1);
    const evaluations = placement.runs * estimator.pointsOf(stage, definition, placement.box);

    const mayFactor = definition.commutes && !stage.isPartial && definition.ranges.length > 0;
    if (mayFactor && random.chance(0.65)) {
      this.rfactor(stage, index, nest);
      this.say(stage.name, index, nest.directives);
      this.addUses(stage.definitions[index], placement.paths, evaluations, outerCopies);
      return;
    }
    // The language does not say in which order the loops of an rfactor's new stage start.
    if (stage.isPartial && index > 0) nest.reorder(nest.loops.map(({ name }) => name));
    const mostCopies = Math.max(2, MOST_CODE / (definition.size * outerCopies));
    const nests = [nest];
    const isSpecialized = random.chance(0.05);
    if (!isSpecialized || random.chance(0.5)) direct(random, nest, this.freshName, mostCopies);
    if (isSpecialized) {
      nests.push(nest.copy());
      nests[1].record('specialize', this.condition());
      direct(random, nests[1], this.freshName, mostCopies);
    }
    this.say(
      stage.name,
      index,
      nests.flatMap(({ directives }) => directives),
    );
    const paths = nests.flatMap((one) => this.pathsThrough(stage, definition, one, spans, placement));
    this.addUses(definition, paths, evaluations, outerCopies * sum(nests, copiesIn));
  }

  scheduleStage(stage) {
    const uses = this.uses.get(stage.name) ?? [];
    // A step may ignore its argument.
    if (stage.opens && uses.length === 0) return;
    const placement = this.choosePlacement(stage, uses);
    if (placement) {
      this.say(stage.name, 0, this.storageDirectives(stage, placement));
      stage.definitions.forEach((_, index) => this.scheduleDefinition(stage, index, placement));
      return;
    }
    if (this.random.chance(0.1)) this.say(stage.name, 0, [{ name: 'compute_inline', args: [] }]);
    const paths = [...new Set(uses.flatMap((use) => use.paths))];
    this.addUses(
      stage.definitions[0],
      paths,
      sum(uses, (use) => use.evaluations),
      sum(uses, (use) => use.copies),
    );
  }

  build() {
    if (this.random.chance(0.12)) this.wrap();
    this.rootBoxes = this.estimator.boxesAtRoot();
    // An rfactor adds stages as it goes, each just before the one it came from.
    for (let stage = this.stages.at(-1); stage; stage = this.stages[this.stages.indexOf(stage) - 1])
      this.scheduleStage(stage);
    const names = innerNames(this.program.stages);
    const renamed = (name) => names.get(name) ?? name;
    return this.statements.map(({ stage, update, directives }) => ({
      stage: renamed(stage),
      update,
      directives: directives.map(({ name, args }) => ({ name, args: args.map(renamed) })),
    }));
  }
}

/** `sizes` are the largest at which the schedule will run. */
export const generateSchedule = (random, program, sizes) => new ScheduleBuilder(random, program, sizes).build();
