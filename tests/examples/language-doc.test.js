import { readFileSync } from 'node:fs';
import { compile } from 'ambrotype';
import { interpret } from '../interpreter/index.mjs';
import { photo } from './arguments.js';
import { largestGap } from './harness.js';

const page = readFileSync(new URL('../../docs/language.md', import.meta.url), 'utf8');
const programs = [...page.matchAll(/^```\w*\n(.*?)^```/gms)].map(([, source]) => source);

test.each(programs.map((source, index) => [index + 1, source]))(
  'program %d of docs/language.md runs',
  async (_, source) => {
    const args = { src: photo(41, 35, source.includes('src: u8[w, h]') ? 1 : 3) };
    const outputs = await (await compile(source)).run(args);
    const expected = interpret(source, args);
    expect(Object.keys(outputs).sort()).toEqual(Object.keys(expected).sort());
    for (const name of Object.keys(expected)) expect(largestGap(expected[name], outputs[name])).toBe(0);
  },
);
