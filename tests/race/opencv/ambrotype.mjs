// Ambrotype's side of the race, in whichever Node runs it. See sides.mjs for what it is asked.

import { writeFileSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { compile } from 'ambrotype';
import { race } from '../clock.mjs';
import { WORKLOADS } from '../workloads.mjs';

const RACE_MS = 60;

let pipeline;
let args = {};

async function load({ load: name, result }) {
  for (const arg of Object.values(args)) arg.dispose?.();
  args = {};
  const { source, options, makeArguments } = WORKLOADS.find((workload) => workload.name === name);
  pipeline = await compile(source, options);
  args = await makeArguments();
  pipeline.runSync(args);
  writeFileSync(result, new Float64Array(args.out.data));
  return { version: `Node ${process.version}` };
}

async function time() {
  const { best, busy } = await race([() => pipeline.runSync(args)], RACE_MS);
  return { ms: best[0], busy };
}

for await (const line of createInterface({ input: process.stdin })) {
  const request = JSON.parse(line);
  const answer = await (request.load ? load(request) : time()).catch((error) => ({ error: error.message }));
  console.log(JSON.stringify(answer));
}
