import { allocate } from 'ambrotype';

/** Calls `use` with a job's arguments and an output, all in the pipelines' own memory, and then frees them. */
export async function withResident({ args, type, shape }, use) {
  const own = { ...args, out: await allocate(type, shape) };
  try {
    for (const [name, arg] of Object.entries(args)) {
      if (!arg.data) continue;
      own[name] = await allocate(arg.type, arg.shape);
      own[name].data.set(arg.data);
    }
    return await use(own);
  } finally {
    for (const arg of Object.values(own)) arg.dispose?.();
  }
}
