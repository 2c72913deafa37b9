// Shows an intermediate stage, by adding an output that reads it.

import { AmbrotypeError, type Arguments, type StageDescription, compile } from 'ambrotype';
import { type Plane, planeOf } from './display.js';

const OUTPUT = 'playground_view';
const MOST_CHANNELS = 4;

/** Which of a stage's dimensions runs across the picture. The next one runs down it. */
export function acrossOf({ variables }: StageDescription): number {
  const x = variables.indexOf('x');
  return variables[x + 1] === 'y' ? x : 0;
}

/**
 * A tuple's components are its channels. Of any further dimensions, the first slice is taken.
 * Gives nothing for a stage that the algorithm cannot name, such as one that a schedule made.
 */
export async function peek(source: string, args: Arguments, name: string): Promise<Plane | undefined> {
  const reference = await compile(source, { schedule: 'reference' });
  const stage = reference.trace(args, { points: false }).stages.find((candidate) => candidate.name === name);
  if (!stage?.region) return undefined;
  const { min, max } = stage.region;
  const across = acrossOf(stage);
  const isTuple = stage.types.length > 1;
  const shown = [across, across + 1, across === 0 ? 2 : 0].slice(0, Math.min(min.length, isTuple ? 2 : 3));
  const extents = shown.map((dimension) => max[dimension] - min[dimension] + 1);
  if (extents.length === 3 && extents[2] > MOST_CHANNELS) extents[2] = 1;

  const variables = shown.map((dimension) => `${OUTPUT}_${dimension}`);
  const indices = min.map((first, dimension) =>
    shown.includes(dimension) ? `${OUTPUT}_${dimension} + ${first}` : first,
  );
  const read = `${name}(${indices.join(', ')})`;
  let value = `f64(${read})`;
  if (isTuple) {
    const components = stage.types.slice(0, extents.length === 2 ? MOST_CHANNELS : 1);
    value = `mux(${OUTPUT}_c, ${components.map((_, index) => `f64(${read}[${index}])`).join(', ')})`;
    variables.push(`${OUTPUT}_c`);
    extents.push(components.length);
  }
  const type = stage.laneTypes.every((lane) => lane === 'u8') && stage.types[0] !== 'bool' ? 'u8' : 'f64';
  const addition = `output ${OUTPUT}: ${type}[${extents.join(', ')}]\n${OUTPUT}(${variables.join(', ')}) = ${value}`;
  const viewer = await compile(`${source}\n${addition}`, { schedule: 'auto' }).catch((error: unknown) => {
    if (error instanceof AmbrotypeError && ['name', 'syntax'].includes(error.code)) return undefined;
    throw error;
  });
  if (!viewer) return undefined;
  const origin = [min.at(across) ?? 0, min.at(across + 1) ?? 0];
  return planeOf((await viewer.run(args))[OUTPUT], 0, origin);
}
