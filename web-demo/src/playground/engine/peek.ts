// Shows an intermediate stage, by adding an output that reads it.

import {
  AmbrotypeError,
  type Arguments,
  type Box,
  type Pipeline,
  PixelBuffer,
  type StageDescription,
  compile,
} from 'ambrotype';
import { type Plane, planeOf } from './display.js';
import { type Axis, type Cut, type View, cutsOf } from './view.js';

const OUTPUT = 'playground_view';
const [X, Y, C] = ['x', 'y', 'c'].map((variable) => `${OUTPUT}_${variable}`);

interface Peephole {
  readonly pipeline: Pipeline;
  readonly origin: readonly number[];
  readonly cuts: readonly Cut[];
}

/** The frames of a video all look through the same one. */
let latest: { readonly key: string; readonly peephole: Peephole | undefined } | undefined;

/** Which of a stage's dimensions runs across the picture. The next one runs down it. */
export function acrossOf({ variables }: StageDescription): number {
  const x = variables.indexOf('x');
  return variables[x + 1] === 'y' ? x : 0;
}

/** A tuple's components come first. */
function axesOf(stage: StageDescription, { min, max }: Box): Axis[] {
  const { variables, laneTypes } = stage;
  const axes: Axis[] = variables.map((name, d) => ({ name, first: min[d], count: max[d] - min[d] + 1 }));
  axes.splice(acrossOf(stage), 2);
  if (laneTypes.length === 1) return axes;
  return [{ name: 'Component', first: 0, count: laneTypes.length, isMixed: new Set(laneTypes).size > 1 }, ...axes];
}

/** The text of an output that holds those slices of the stage. */
function outputFor(stage: StageDescription, { min, max }: Box, cuts: readonly Cut[]): string {
  const across = acrossOf(stage);
  const variables = [X, Y].slice(0, min.length);
  const extents = variables.map((_, index) => max[across + index] - min[across + index] + 1);
  const indices = cuts.map(({ slice, first }) => (slice === 'colour' ? `${C} + ${first}` : String(slice)));
  const component = stage.types.length > 1 ? indices.shift() : undefined;
  indices.splice(across, 0, ...variables.map((variable, index) => `${variable} + ${min[across + index]}`));
  const read = `${stage.name}(${indices.join(', ')})`;
  const components = stage.types.map((_, index) => `f64(${read}[${index}])`);
  const value = component === undefined ? `f64(${read})` : `mux(${component}, ${components.join(', ')})`;
  const colours = cuts.find(({ slice }) => slice === 'colour');
  if (colours) {
    variables.splice(0, 2, X, Y, C);
    extents.splice(0, 2, extents.at(0) ?? 1, extents.at(1) ?? 1, colours.count);
  }
  const type = stage.laneTypes.every((lane) => lane === 'u8') && stage.types[0] !== 'bool' ? 'u8' : 'f64';
  return `output ${OUTPUT}: ${type}[${extents.join(', ')}]\n${OUTPUT}(${variables.join(', ')}) = ${value}`;
}

async function peepholeFor(source: string, args: Arguments, view: View): Promise<Peephole | undefined> {
  const reference = await compile(source, { schedule: 'reference' });
  const stage = reference.trace(args, { points: false }).stages.find(({ name }) => name === view.stage);
  if (!stage?.region) return undefined;
  const cuts = cutsOf(axesOf(stage, stage.region), view.slices);
  const [left = 0, top = 0] = stage.region.min.slice(acrossOf(stage));
  try {
    const pipeline = await compile(`${source}\n${outputFor(stage, stage.region, cuts)}`, { schedule: 'auto' });
    return { pipeline, origin: [left, top], cuts };
  } catch (error) {
    if (error instanceof AmbrotypeError && ['name', 'syntax'].includes(error.code)) return undefined;
    throw error;
  }
}

/** Gives nothing for a stage that the algorithm cannot name, such as one that a schedule made. */
export async function peek(source: string, args: Arguments, view: View): Promise<Plane | undefined> {
  const sizes = Object.values(args).map((value) => (value instanceof PixelBuffer ? value.shape : value));
  const key = JSON.stringify([source, sizes, view.stage, view.slices]);
  if (key !== latest?.key) latest = { key, peephole: await peepholeFor(source, args, view) };
  if (!latest.peephole) return undefined;
  const { pipeline, origin, cuts } = latest.peephole;
  return { ...planeOf((await pipeline.run(args))[OUTPUT], 0), origin, cuts };
}
