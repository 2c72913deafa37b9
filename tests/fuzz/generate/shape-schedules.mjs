// Random schedules that ask for other algorithms, and then place the stages that those add.
//
// Only the compiler knows which rewrites apply and what they leave, so every statement is tentative: the checker
// leaves out those that are refused. A stage here is `{ name, variables, updates, reader }`, where an update is
// `{ pure, ranges }`, and `reader` is the stage that it was made for. One point of a stage that `readsAll` may need the
// whole picture, as in a search or in scans along both axes.

import { expressionsOf, walk } from '../expressions.mjs';
import { direct } from './directives.mjs';
import { LoopNest } from './loop-nest.mjs';
import { outlineOf } from './outline.mjs';
import { RANGE_NAMES } from './window-shapes.mjs';

const MOST_COPIES = 8;
const SPAN = [0, 99];

function reductionsIn(definition) {
  const found = [];
  for (const root of expressionsOf(definition)) walk(root, (node) => node.op === 'reduce' && found.push(node));
  return found;
}

const scannedAxes = (variables, definitions) =>
  definitions.reduce((count, { pure }) => count + variables.length - pure.length, 0);

class ShapeScheduler {
  constructor(random) {
    this.random = random;
    this.statements = [];
    /** Each comes before its readers. */
    this.stages = [];
    this.nameCount = 0;
    this.freshName = (prefix) => `${prefix}${++this.nameCount}`;
  }

  say(stage, update, ...directives) {
    if (directives.length > 0) this.statements.push({ stage: stage.name, update, directives, isTentative: true });
  }

  addHelper(reader, name, { variables = reader.variables, along } = {}) {
    const pure = variables.filter((variable) => variable !== along);
    const updates = along ? [{ pure, ranges: [{ name: along, isOrdered: true }] }] : [];
    const helper = { name, variables, updates, reader, readsAll: reader.readsAll };
    this.stages.splice(this.stages.indexOf(reader), 0, helper);
    return helper;
  }

  shortenWindow(stage, update, rangeNames, isSum) {
    const { random } = this;
    const [range, ...others] = random.shuffled(rangeNames);
    const ask = (directive) => {
      const name = this.freshName(directive);
      this.say(stage, update, { name: directive, args: [range, name] });
      return name;
    };
    if (others.length > 0 || random.chance(0.3)) {
      const terms = this.addHelper(stage, ask('separate'));
      if (others.length > 0 && random.chance(0.8)) this.shortenWindow(terms, undefined, others, isSum);
    }
    if (random.chance(0.15)) return;
    const isLadder = !isSum && random.chance(0.5);
    const name = ask(isLadder ? 'ladder' : 'running');
    const along = isLadder ? undefined : stage.variables[RANGE_NAMES.indexOf(range)];
    this.addHelper(stage, name, { along });
    if (!isSum) this.addHelper(stage, `${name}.${isLadder ? 'wide' : 'tails'}`, { along });
  }

  factor(stage, { name: kind, ranges }) {
    const name = this.freshName('part');
    this.say(stage, undefined, { name: 'rfactor', args: [this.random.pick(ranges).name, 'v', name] });
    this.addHelper(stage, name, { variables: ['v', ...stage.variables] });
    if (kind !== 'sum') this.addHelper(stage, `${name}.best`);
  }

  rewrite(stage, { definitions, isResampler }) {
    const { random } = this;
    for (const reduction of isResampler ? [] : reductionsIn(definitions[0])) {
      const names = reduction.ranges.map(({ name }) => name).filter((name) => RANGE_NAMES.includes(name));
      const mayFactor = reduction.ranges.length > 1;
      // Left inlined, a reduction of the whole picture might be redone at every point of a large one.
      if (mayFactor && stage.variables.length < 2) this.say(stage, undefined, { name: 'compute_root', args: [] });
      if (mayFactor && (stage.variables.length < 2 || random.chance(0.1))) this.factor(stage, reduction);
      else if (names.length > 0) this.shortenWindow(stage, undefined, names, reduction.name === 'sum');
    }
    if (isResampler && random.chance(0.8)) {
      const name = this.freshName('taps');
      this.say(stage, undefined, { name: 'share_taps', args: [random.pick(['y', 'y', 'y', 'x']), name] });
      this.addHelper(stage, name);
    }
    for (const [k, update] of stage.updates.entries()) {
      if (update.pure.length < stage.variables.length || update.ranges.length === 0) continue;
      const names = update.ranges.map(({ name }) => name);
      this.shortenWindow(stage, k, names, definitions[k + 1].operator !== '=');
      update.ranges = [];
    }
    if (stage.updates.length === 0 || random.chance(0.4)) return;
    const args = [random.between(1, stage.updates.length), random.pick(['y', 'y', 'x']), random.pick([1, 2, 3, 8, 20])];
    this.say(stage, undefined, { name: 'share_pass', args });
  }

  /** Gives the names of the loops, innermost first. */
  shapeLoops(stage, update, { pure, ranges }) {
    const { random } = this;
    const nest = new LoopNest([
      ...ranges.map(({ name, isOrdered }) => ({ ...LoopNest.loop(name, SPAN, undefined, isOrdered), isRange: true })),
      ...pure.map((name) => LoopNest.loop(name, SPAN)),
    ]);
    const ordered = nest.loops.find(({ isOrdered }) => isOrdered);
    if (ordered && random.chance(0.5)) {
      const width = random.pick([2, 3, 4, 4, 7, 8, 8, 16, 16, 32]);
      this.say(stage, update, { name: 'scan', args: [ordered.name, width] });
      nest.cut(ordered, ordered.name, undefined, width, 'serial', 'vectorize');
    }
    if (nest.loops.length > 0) direct(random, nest, this.freshName, MOST_COPIES);
    this.say(stage, update, ...nest.directives);
    return nest.loops.filter(({ name, kind }) => name && kind !== 'vectorize').map(({ name }) => name);
  }

  /** Gives the loops that lie round the stage, innermost first. */
  place(stage) {
    const { random } = this;
    const say = (name, args = []) => this.say(stage, undefined, { name, args });
    // The next stage is often another that was made for the same reader, and reads this one.
    const host = random.chance(0.7) ? stage.reader : this.stages[this.stages.indexOf(stage) + 1];
    const around = host?.loops ?? [];
    say('compute_root');
    if (stage.variables.length > 1 && random.chance(0.25)) say('reorder_storage', random.shuffled(stage.variables));
    if (around.length === 0 || random.chance(0.2)) return [];
    const level = Math.max(random.between(0, around.length - 1), random.between(0, 1) % around.length);
    say('compute_at', around[level]);
    this.statements.at(-1).isQuadratic = stage.readsAll;
    const outer = random.between(level + 1, around.length);
    if (random.chance(0.75)) say(around[outer] ? 'store_at' : 'store_root', around[outer]);
    return around.slice(level);
  }

  /** Gives the stage a block of vectors, with any `guest` just outside it. */
  tile(stage, guest) {
    const { random } = this;
    const say = (whose, name, ...args) => this.say(whose, undefined, { name, args });
    const width = random.pick([4, 8, 16]);
    say(stage, 'compute_root');
    say(stage, 'tile', 'x', 'y', 'xo', 'yo', 'xi', 'yi', width, random.between(1, 4));
    say(stage, 'vectorize', 'xi');
    say(stage, 'unroll', 'yi');
    if (!guest) return;
    say(guest, 'compute_at', stage.name, 'xo');
    guest.isPlaced = true;
  }

  schedule(stage) {
    if (stage.isPlaced) return;
    if (stage.suitsTiles && this.random.chance(0.7)) {
      this.tile(stage, this.stages[this.stages.indexOf(stage) - 1]);
      return;
    }
    if (stage.updates.length === 0 && !stage.isOutput && this.random.chance(0.15)) {
      stage.loops = stage.reader?.loops;
      return;
    }
    const around = stage.isOutput ? [] : this.place(stage);
    const own = this.shapeLoops(stage, undefined, { pure: stage.variables, ranges: [] });
    for (const [k, update] of stage.updates.entries()) this.shapeLoops(stage, k, update);
    stage.loops = [...own.map((name) => [stage.name, name]), ...around];
  }

  build(program) {
    const written = program.stages.filter(({ boundary }) => !boundary);
    const stages = outlineOf({ stages: written }).map(({ name, variables, definitions, output }) => ({
      name,
      variables,
      updates: definitions.slice(1),
      isOutput: Boolean(output),
      readsAll: variables.length < 2 || scannedAxes(variables, definitions) > 1,
    }));
    this.stages = [...stages];
    for (const [k, stage] of stages.entries()) {
      stage.reader = stages[k + 1];
      stage.suitsTiles = written[k].suitsTiles;
      this.rewrite(stage, written[k]);
    }
    for (const stage of this.stages.toReversed()) this.schedule(stage);
    return this.statements;
  }
}

export const generateShapeSchedule = (random, program) => new ShapeScheduler(random).build(program);
