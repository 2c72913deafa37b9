// Runs one case through the package, and judges what comes out.
//
// A verdict is `{ outcome, reason?, detail? }`, where `outcome` is 'passed', 'refused' or 'failed'.
// One that passed names the `rewrites` that were made, and says whether its schedule `isAutomatic`.
// Verdicts with the same `reason` are taken to be of one kind.

import { Refusal } from '../interpreter/index.mjs';
import { DENSE, GuardedBuffer, elementsOf } from './buffers.mjs';
import { makeInputs } from './inputs.mjs';
import { isPromised } from './legality.mjs';
import { partOf } from './parts.mjs';
import { printProgram, printSchedule } from './print.mjs';
import { interpretProgram, publish } from './reuse.mjs';

const APPROXIMATE = /\b(fast_\w+|exp2?|log2?|pow|a?sin|a?cos|a?tan|atan2|tanh|cbrt|hypot|random)\(/;
const RESHAPING_DIRECTIVE = /\.(separate|running|ladder|wrap)\(/;

class Failure extends Error {
  constructor(reason, detail) {
    super(detail);
    this.reason = reason;
  }
}

const mapValues = (object, change) =>
  Object.fromEntries(Object.entries(object).map(([key, value]) => [key, change(value, key)]));
const show = (value) => (Object.is(value, -0) ? '-0' : String(value));

/** An error's code and first line, without the names and numbers that differ from case to case. */
function reasonOf(error) {
  const [line] = String(error?.message ?? error).split('\n');
  return `${error?.code ?? error?.name}: ${line.replace(/'[^']*'/g, "'_'").replace(/-?\b\d+\b/g, 'N')}`;
}

/** The inputs of a run and, by name, its outputs' `{ type, shape, data }`; `isRefused` if it reads out of bounds. */
function interpretRun(program, run) {
  const inputs = makeInputs(program, run);
  const params = Object.fromEntries(program.params.map(({ name }) => [name, run.params[name]]));
  const judge = run.isLarge || APPROXIMATE.test(printProgram(program)) ? "'reference'" : 'the interpreter';
  const expectation = { run, inputs, params, judge };
  try {
    const outputs = interpretProgram(program, { ...inputs, ...params });
    expectation.outputs = mapValues(outputs, ({ type, shape }) => ({ type, shape }));
    if (expectation.judge !== 'the interpreter') return expectation;
    for (const [name, output] of Object.entries(outputs)) expectation.outputs[name].data = output.toArray();
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    if (error.code === 'unsupported') return { ...expectation, judge: "'reference'" };
    if (error.code !== 'bounds')
      throw new Failure('invalid program', `the interpreter says: line ${error.line}: ${error.message}`);
    expectation.isRefused = true;
  }
  return expectation;
}

function describeDifference(name, got, { shape, data }, judge) {
  const differs = (value, index) => !Object.is(got[index], value);
  const first = data.findIndex(differs);
  if (first < 0) return undefined;
  const point = shape.map((extent, k) => Math.floor(first / shape.slice(0, k).reduce((a, b) => a * b, 1)) % extent);
  const count = `${data.filter(differs).length} of ${data.length} differ`;
  return `${name}(${point.join(', ')}) is ${show(got[first])}, but ${judge} gives ${show(data[first])} (${count})`;
}

function compareOutputs(outputs, declared, wanted, judge, place = '') {
  for (const [name, { type, shape, data }] of Object.entries(outputs)) {
    const form = `${declared.outputs[name].type}[${declared.outputs[name].shape}]`;
    if (`${type}[${shape}]` !== form) throw new Failure('wrong shape', `${name} is ${type}[${shape}], not ${form}`);
    const difference = describeDifference(name, data, wanted.outputs[name], judge);
    if (difference) throw new Failure('wrong value', difference + place);
  }
}

/** The shapes of the whole buffers, with the strides of their parts. */
function wholeViews(args, { wholes }) {
  return mapValues(wholes, (shape, name) => args[name] && { shape, stride: (args[name].pixels ?? args[name]).stride });
}

/** The schedule without the tentative statement that an error points at, if it points at one. */
function withoutRefused(schedule, { code, line }) {
  const refused = ['schedule', 'name'].includes(code) && schedule[line - 1];
  if (!refused?.isTentative) return undefined;
  return schedule.filter((other) => other !== refused && (code !== 'name' || other.stage !== refused.stage));
}

export class Checker {
  /** `product` is the package: its `compile` and `allocate` are used. See `loadTweaks` and `loadEstimate`. */
  constructor(product, scheduleAt = () => 'auto', estimateWork = undefined) {
    this.product = product;
    this.scheduleAt = scheduleAt;
    this.estimateWork = estimateWork;
    /** The program's `source` and `options`, and its `plain` form, which has the same stages and needs no options. */
    this.text = undefined;
    /** What the runs of `text` should give. */
    this.expectations = new Map();
    /** The latest case's schedule without what was refused of it, and the names of its rewrites once known. */
    this.accepted = {};
  }

  expectationOf(program, run) {
    const key = JSON.stringify(run, (_, value) => (typeof value === 'bigint' ? String(value) : value));
    if (!this.expectations.has(key)) this.expectations.set(key, interpretRun(program, run));
    return this.expectations.get(key);
  }

  compile(options) {
    return this.product.compile(this.text.source, { ...this.text.options, ...options });
  }

  async makeBuffers({ layouts, isInPlace }, { inputs, outputs }) {
    const buffers = {};
    for (const [name, input] of Object.entries(inputs)) {
      buffers[name] = await GuardedBuffer.create(this.product, input, layouts[name] ?? DENSE, input.data);
    }
    for (const [name, output] of Object.entries(outputs)) {
      const layout = layouts[name] ?? DENSE;
      const fitsSource =
        name === 'out' && output.type === inputs.src.type && String(output.shape) === String(inputs.src.shape);
      if (isInPlace && fitsSource) buffers[name] = buffers.src;
      else if (layout.memory !== 'left to the library')
        buffers[name] = await GuardedBuffer.create(this.product, output, layout);
    }
    return buffers;
  }

  /** Compiles `text`, or else what is accepted of the case's written schedule, and notes which rewrites it makes. */
  async compileAccepted(setup, text, options, explain) {
    const { accepted } = this;
    for (;;) {
      try {
        const pipeline = await this.compile({ ...options, schedule: text ?? printSchedule(accepted.schedule) });
        // Explaining costs a compile, so only the programs that are made for rewrites are asked.
        if (setup.program?.isShape && pipeline.explain) accepted.rewrites ??= explain(pipeline).rewrites;
        return pipeline;
      } catch (error) {
        const rest = text === undefined && withoutRefused(accepted.schedule, error);
        if (!rest) throw error;
        accepted.schedule = rest;
      }
    }
  }

  /** Gives `{ outputs }` or `{ error }`, once it has seen that nothing else was written. */
  async execute(setup, expectation) {
    const { schedule, tweaks, threads, isSync } = setup;
    const buffers = await this.makeBuffers(setup, expectation);
    const result = {};
    try {
      const { params, inputs, region } = expectation;
      const argumentOf = ({ view }, name) => (inputs[name]?.window ? { pixels: view, ...inputs[name].window } : view);
      const args = { ...params, ...mapValues(buffers, argumentOf) };
      // The text for a whole output is what `tune` would have given.
      const isTuned = schedule === 'auto' && tweaks;
      let chosen = isTuned
        ? this.scheduleAt(this.text.plain, region ? wholeViews(args, expectation) : args, tweaks)
        : schedule;
      // A standard step's stand-in has windows and reads of its own, which the step need not have.
      if (isTuned && RESHAPING_DIRECTIVE.test(chosen) && setup.program.stages.some(({ standard }) => standard))
        chosen = 'auto';
      const text = typeof chosen === 'string' ? chosen : undefined;
      // Work this small would otherwise never reach a worker.
      const options = { threads, offload: isSync ? 'auto' : 'always' };
      const pipeline = await this.compileAccepted(setup, text, options, (made) => made.explain(args, { region }));
      const returned = isSync ? pipeline.runSync(args, { region }) : await pipeline.run(args, { region });
      result.outputs = mapValues(expectation.outputs, ({ type }, name) => ({
        type: returned[name].type,
        shape: [...returned[name].shape],
        data: elementsOf(type, buffers[name]?.view ?? returned[name]),
      }));
    } catch (error) {
      result.error = error;
    }
    const excuses = ['bounds', 'schedule', 'limit', ...(expectation.isFar ? ['memory'] : [])];
    const isExpected = !result.error || excuses.includes(result.error.code);
    const written = Object.keys(result.outputs ?? {}).map((name) => buffers[name]);
    const strays = Object.entries(buffers).map(([name, buffer]) => [name, buffer.strayWrite(written.includes(buffer))]);
    for (const buffer of new Set(Object.values(buffers))) buffer.dispose();

    if (!isExpected) throw new Failure(reasonOf(result.error), String(result.error?.stack ?? result.error));
    const [name, offset] = strays.find(([, stray]) => stray !== undefined) ?? [];
    if (name) throw new Failure('stray write', `stray write ${offset} elements from the origin of ${name}`);
    return result;
  }

  async underReference(expectation) {
    expectation.reference ??= await this.execute(
      { schedule: 'reference', layouts: {}, threads: 1, isSync: true },
      expectation,
    );
    return expectation.reference;
  }

  /** Gives the error with which the run was rightly refused, if it was. */
  async checkRun(testCase, expectation) {
    const { outputs, error } = await this.execute(testCase, expectation);
    if (error) {
      if (error.code === 'bounds' && isPromised(testCase.program, expectation.run)) {
        if (expectation.isRefused) throw new Failure('false promise', 'the rule allows a run that reads outside');
        throw new Failure(`refused, though legal: ${reasonOf(error)}`, error.message);
      }
      const blamesSchedule = error.code !== 'bounds' && typeof testCase.schedule !== 'string';
      if (blamesSchedule || (error.code === 'bounds' && expectation.isRefused)) return error;
      if ((await this.underReference(expectation)).error?.code === error.code) return error;
      throw new Failure(`refused, unlike 'reference': ${reasonOf(error)}`, error.message);
    }
    if (expectation.isRefused)
      throw new Failure('missed refusal', 'the interpreter reads out of bounds, but the run was not refused');
    const reference = await this.underReference(expectation);
    const isInterpreted = expectation.judge === 'the interpreter';
    if (reference.error?.code === 'bounds' || (reference.error && !isInterpreted))
      throw new Failure("accepted, unlike 'reference'", reference.error.message);
    const wanted = isInterpreted ? expectation : reference;
    compareOutputs(outputs, expectation, wanted, expectation.judge);
    return undefined;
  }

  /** Like `checkRun`, for a region. That is refused just when the whole is, so any error is judged by the whole. */
  async checkPart(testCase, run, expectation) {
    const isInterpreted = expectation.judge === 'the interpreter';
    const wanted = isInterpreted || expectation.isRefused ? expectation : await this.underReference(expectation);
    if (expectation.isRefused || wanted.error || !expectation.outputs) return this.checkRun(testCase, expectation);
    let refusal;
    try {
      const pipeline = await this.compile({ schedule: 'reference' });
      const planner = { pipeline, workOf: (args, region) => this.estimateWork(this.text.plain, args, region) };
      const part = partOf(testCase.part, planner, testCase.program, run, expectation, wanted.outputs);
      const { outputs, error } = await this.execute(testCase, part);
      // The estimate leaves out boundary conditions, which a schedule may store across a huge image.
      if (error?.code === 'memory') return await this.checkRun(testCase, expectation);
      if (error) throw error;
      const windows = mapValues(part.inputs, ({ window }) => window);
      compareOutputs(outputs, part, part, expectation.judge, ` in ${JSON.stringify({ ...part.region, ...windows })}`);
      return undefined;
    } catch (error) {
      if (!error.code) throw error;
      refusal = error;
    }
    const error = await this.checkRun(testCase, expectation);
    if (error) return error;
    throw new Failure(`region refused, unlike the whole: ${reasonOf(refusal)}`, refusal.message);
  }

  async check(testCase) {
    const { program, runs } = testCase;
    const text = { ...publish(program), plain: printProgram(program) };
    if (JSON.stringify(text) !== JSON.stringify(this.text)) this.expectations.clear();
    this.text = text;
    this.accepted = { schedule: testCase.schedule };
    for (const [index, run] of runs.entries()) {
      // A stand-in for the package has no regions, and is too slow for a large run.
      if (run.isLarge && !this.estimateWork) continue;
      try {
        const expectation = this.expectationOf(program, run);
        const isPart = testCase.part && this.estimateWork;
        const error = await (isPart
          ? this.checkPart(testCase, run, expectation)
          : this.checkRun(testCase, expectation));
        // After the first run come tiny ones, whose inputs may rightly be too small.
        const isRefusal = error && (error.code !== 'bounds' || (index === 0 && !expectation.isRefused));
        if (isRefusal) return { outcome: 'refused', reason: reasonOf(error), detail: error.message };
      } catch (error) {
        if (!(error instanceof Failure)) throw error;
        return { outcome: 'failed', reason: error.reason, detail: error.message, run: index };
      }
    }
    const rewrites = [...new Set(this.accepted.rewrites?.map(({ name }) => name))];
    return { outcome: 'passed', ...(rewrites.length > 0 && { rewrites, isAutomatic: testCase.schedule === 'auto' }) };
  }
}
