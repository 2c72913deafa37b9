// Arguments that are spoilt in one way or another.

import fc from 'fast-check';
import { checkSabotage, fieldsOf, flicker, goodRuns, junk, victims } from './sabotage.js';
import { TIMEOUT_MS, cases } from './settings.js';

const pick = (list, index) => list[index % list.length];
const runs = goodRuns.filter(({ src, out }) => src.form !== 'mat' && out.form !== 'mat');

function testProperty(name, count, arbitraries, check) {
  const property = fc.asyncProperty(...arbitraries, async (...values) => void (await check(...values)));
  test(name, () => fc.assert(property, cases(count)), TIMEOUT_MS);
}

testProperty('any field may hold anything', 400, [runs, victims, fc.nat(), junk], (plan, victim, index, value) =>
  checkSabotage(plan, (args, run) => {
    const [holder, key] = pick(fieldsOf(args, victim), index);
    holder[key] = value;
    return run();
  }),
);

testProperty(
  'any field may change each time that it is read',
  300,
  [runs, victims, fc.nat(), junk, fc.array(fc.boolean(), { minLength: 2, maxLength: 6 })],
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
  [runs, victims, fc.option(fc.nat(600), { freq: 2 }), fc.boolean()],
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
