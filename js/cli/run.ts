import type { BufferDeclaration } from '../compiler/binding.js';
import { AmbrotypeError, unknownName } from '../errors.js';
import type { Pipeline } from '../pipeline.js';
import type { Arguments, Outputs } from '../run/arguments.js';
import { type Invocation, type Options, UsageError, wholeNumber } from './command-line.js';
import { bindInputs } from './inputs.js';
import { loadProgram, reportWarnings } from './program.js';
import { complain, hideProgress, note, showProgress } from './report.js';
import { writeResult } from './results.js';
import { planTargets } from './targets.js';

function isScalar({ extents }: BufferDeclaration): boolean {
  return extents.length === 0;
}

/** The output to write. Scalars are printed, so a program that has only those need write none. */
function pickOutput({ signature: { outputs } }: Pipeline, { pick, output }: Options): string | undefined {
  const names = outputs.map(({ name }) => name);
  if (pick !== undefined && !names.includes(pick)) throw new UsageError(unknownName('output', pick, names).message);
  const arrays = outputs.filter((declared) => !isScalar(declared)).map(({ name }) => name);
  if (output === undefined && (pick === undefined ? arrays.length === 0 : !arrays.includes(pick))) return undefined;
  const choices = pick !== undefined ? [pick] : arrays.length > 0 ? arrays : names;
  if (choices.length > 1) throw new UsageError(`add --pick with one of: ${choices.join(', ')}`);
  if (!output) throw new UsageError('run needs --output, with a file or a folder');
  return choices[0];
}

export async function run(invocation: Invocation): Promise<boolean> {
  const { program, options, signal } = invocation;
  wholeNumber('quality', options.quality, 1, 100);
  const pipeline = await loadProgram(program, options);
  const binding = await bindInputs(pipeline, invocation);
  const picked = pickOutput(pipeline, options);
  const names = binding.groups.map((files) => files.at(0) ?? program.replace(/\.ambro$/i, ''));
  const targets = options.output ? await planTargets(options.output, names, options) : [];

  const runOne = async (index: number): Promise<void> => {
    const showShare = (share: number): void => {
      showProgress((index + share) / names.length, `${index + 1}/${names.length} ${names[index]}`);
    };
    showShare(0);
    const format = picked ? targets[index].format : undefined;
    const loaded = await binding.load(binding.groups[index], format === 'json' ? undefined : format);
    const scalars: string[] = [];
    const compute = async (args: Arguments, frame: number): Promise<Outputs> => {
      const onProgress = (share: number): void => {
        showShare((frame + share) / (loaded.animation?.frames.count ?? 1));
      };
      const outputs = await pipeline.run(args, { signal, onProgress });
      const place = `${names.length > 1 ? `${names[index]}: ` : ''}${loaded.animation ? `frame ${frame}: ` : ''}`;
      for (const { name } of pipeline.signature.outputs.filter(isScalar)) {
        scalars.push(`${place}${name} = ${String(outputs[name].get())}`);
      }
      return outputs;
    };
    if (picked) {
      await writeResult(
        async (args, frame) => (await compute(args, frame))[picked],
        targets[index],
        loaded,
        invocation,
      );
    } else {
      await compute(loaded.args, 0);
    }
    if (scalars.length > 0) hideProgress();
    for (const line of scalars) console.log(line);
  };

  let failures = 0;
  for (const [index, name] of names.entries()) {
    try {
      await runOne(index);
    } catch (error) {
      hideProgress();
      if (!(error instanceof AmbrotypeError) || names.length === 1) throw error;
      complain(name, error);
      failures++;
    }
  }
  hideProgress();
  reportWarnings(pipeline, program);
  if (names.length > 1) note(`${names.length - failures} of ${names.length} files done`);
  return failures === 0;
}
