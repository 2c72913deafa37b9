// Arguments that are spoilt in one way or another.

import fc from 'fast-check';
import { checkSabotage, fieldsOf, flicker, goodRuns, junk, oddNumbers, victims } from './sabotage.js';
import { TIMEOUT_MS, cases } from './settings.js';

const pick = (list, index) => list[index % list.length];

function testProperty(name, count, arbitraries, check) {
  const property = fc.asyncProperty(...arbitraries, async (...values) => void (await check(...values)));
  test(name, () => fc.assert(property, cases(count)), TIMEOUT_MS);
}

testProperty('any field may hold anything', 400, [goodRuns, victims, fc.nat(), junk], (plan, victim, index, value) =>
  checkSabotage(plan, (args, run) => {
    const [holder, key] = pick(fieldsOf(args, victim), index);
    holder[key] = typeof holder[key] === 'function' && index % 2 === 0 ? () => value : value;
    return run();
  }),
);

testProperty(
  'any field may change each time that it is read',
  300,
  [goodRuns, victims, fc.nat(), junk, fc.array(fc.boolean(), { minLength: 2, maxLength: 6 })],
  (plan, victim, index, value, isHonest) =>
    checkSabotage(plan, (args, run) => {
      const [holder, key] = pick(fieldsOf(args, victim), index);
      flicker(
        holder,
        key,
        isHonest.map((honest) => (honest ? holder[key] : value)),
      );
      return run();
    }),
);

testProperty(
  'memory may be detached or shrunk, before a run or while it waits',
  200,
  [goodRuns, victims, fc.option(fc.nat(600), { freq: 2 }), fc.boolean()],
  (plan, victim, bytes, isEarly) =>
    checkSabotage({ ...plan, homes: Array(2).fill(bytes === null ? 'plain' : 'resizable') }, (args, run, arenas) => {
      const { buffer } = arenas[victim];
      const spoil = () =>
        bytes === null
          ? structuredClone(buffer, { transfer: [buffer] })
          : buffer.resize(Math.min(bytes, buffer.byteLength));
      if (isEarly) spoil();
      const running = run();
      if (!isEarly && plan.method === 'run') spoil();
      return running;
    }),
);

testProperty(
  'a typed array may lie about itself',
  100,
  [
    goodRuns,
    victims,
    fc.constantFrom('length', 'byteOffset', 'byteLength', 'buffer', 'BYTES_PER_ELEMENT'),
    oddNumbers,
    fc.array(fc.boolean(), { minLength: 1, maxLength: 6 }),
  ],
  (plan, victim, key, value, isHonest) =>
    checkSabotage(plan, (args, run) => {
      for (const array of fieldsOf(args, victim)
        .map(([holder, name]) => holder[name])
        .filter(ArrayBuffer.isView)) {
        flicker(
          array,
          key,
          isHonest.map((honest) => (honest ? array[key] : value)),
        );
      }
      return run();
    }),
);
