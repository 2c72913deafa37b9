// Judges what compiler.c sends: for each call, its input, its report and its module.

const HEADER_BYTES = 12;

/** Cuts a stream into the three parts of each answer. */
export async function* answersIn(stream) {
  let pending = Buffer.alloc(0);
  for await (const chunk of stream) {
    pending = Buffer.concat([pending, chunk]);
    while (pending.length >= HEADER_BYTES) {
      const reportStart = HEADER_BYTES + pending.readUInt32LE(0);
      const moduleStart = reportStart + pending.readUInt32LE(4);
      const end = moduleStart + pending.readUInt32LE(8);
      if (pending.length < end) break;
      yield {
        input: pending.subarray(HEADER_BYTES, reportStart),
        report: pending.toString('utf8', reportStart, moduleStart),
        module: pending.subarray(moduleStart, end),
      };
      pending = pending.subarray(end);
    }
  }
}

/** Names the kind of a sound answer, and throws for any other. */
export function judge({ report, module }) {
  const { error, inputs, dispatches } = JSON.parse(report);
  if (error?.code === 'internal') throw new Error(error.message);
  if (error) return `${error.code} errors`;
  // Compiling an invalid module throws the engine's reason.
  if (!WebAssembly.validate(module)) throw new Error(`invalid, yet it compiles: ${new WebAssembly.Module(module)}`);
  if (dispatches) return 'valid planners';
  return inputs ? 'valid guards' : 'valid kernels';
}
