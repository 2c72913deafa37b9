// Arguments whose fields are all integers, against the model.

import fc from 'fast-check';
import { coordinates, valuesOf } from '../wrapper/helpers.js';
import { TIMEOUT_MS, cases, outcomeOf } from './settings.js';
import * as views from './views.js';

const { MARGIN, areDistinct, arenaOf, argumentOf, elementOf, gainAt, isInside, pipelineFor, placesOf } = views;

/** A stack of no layers does not say what its other extents are. */
const isClear = ({ shape, src, out }) => shape.at(-1) > 0 || (src.form !== 'stack' && out.form !== 'stack');

async function checkRun({ type, shape, src, out, homes, method }, destination) {
  const pipeline = await pipelineFor(type, shape.length);
  const source = await arenaOf(type, homes[0], 0);
  const target = destination === 'the same array' ? source : await arenaOf(type, homes[1], 50);
  const [from, to] = [placesOf(shape, src), placesOf(shape, out)];
  const isSupplied = destination !== 'a new result';
  const isValid = isInside(from) && (!isSupplied || (isInside(to) && areDistinct(to)));

  const [wantedSource, wantedTarget] = [[...source], [...target]];
  const gains = coordinates(shape).map((point) => elementOf(type, gainAt(point)));
  const values = isValid ? from.map((place, index) => source[MARGIN + place] + gains[index]) : [];
  if (isSupplied) values.forEach((value, index) => (wantedTarget[MARGIN + to[index]] = value));

  const args = { src: argumentOf(type, source, shape, src) };
  if (isSupplied) args.out = argumentOf(type, target, shape, out);
  const { value, error } = await outcomeOf(() => pipeline[method](args));

  expect(error?.code).toBe(isValid ? undefined : 'argument');
  if (isValid) expect([value.out.shape, valuesOf(value.out)]).toEqual([shape, values]);
  expect(target.join()).toBe(wantedTarget.join());
  if (source !== target) expect(source.join()).toBe(wantedSource.join());
}

test(
  'a run is right and writes only its output, or is refused and writes nothing',
  async () => {
    const destinations = fc.constantFrom('a new result', 'another array', 'the same array');
    await fc.assert(fc.asyncProperty(views.runs.filter(isClear), destinations, checkRun), cases(400));
  },
  TIMEOUT_MS,
);

test(
  'one element that is repeated past all memory is refused',
  async () => {
    const extents = fc.array(fc.integer({ min: 2 ** 17, max: 2 ** 31 - 1 }), { minLength: 2, maxLength: 4 });
    const property = fc.asyncProperty(extents, async (shape) => {
      const pipeline = await pipelineFor('u8', shape.length);
      const src = { data: Uint8Array.of(5), shape, stride: shape.map(() => 0) };
      const { error } = await outcomeOf(() => pipeline.run({ src }));
      expect(['limit', 'memory']).toContain(error.code);
      const { out } = await pipeline.run({ src: { ...src, shape: shape.map(() => 1) } });
      expect([...out.data]).toEqual([6]);
    });
    await fc.assert(property, cases(30));
  },
  TIMEOUT_MS,
);
