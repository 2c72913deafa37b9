// `image`, where every chain starts, and its options.

import { type OpenOptions, READING_RULES, isEncoded } from '../codecs/index.js';
import { AmbrotypeError, badArgument } from '../errors.js';
import { checkHost } from '../host.js';
import { checkOptions, isObject, oneOf } from '../options.js';
import { checkArgumentCount } from './arity.js';
import { Chain } from './chain.js';
import { checkSource } from './check-source.js';
import { type Creation, created, isCreation } from './created.js';
import type { Manner } from './draft.js';
import { whole } from './quantity.js';
import { FOR_IMAGE, refuseSharpNames } from './sharp-names.js';
import type { ImageSource } from './source.js';

export interface ImageOptions extends Omit<OpenOptions, 'keepsGamut'>, Manner {}

const IMAGE_RULES = {
  ...READING_RULES,
  threads: whole('threads', 1, Infinity),
  offload: oneOf('auto', 'always'),
  target: oneOf('wasm', 'webgpu'),
  device: { wanted: 'a GPUDevice', accepts: (value: unknown) => isObject(value) && 'createComputePipeline' in value },
};

/** Starts a chain. Nothing is read until a result is asked for. */
export function image(source: ImageSource | Creation, options?: ImageOptions): Chain;
export function image(...args: [source: ImageSource | Creation, options?: ImageOptions]): Chain {
  checkHost();
  checkArgumentCount('image', args, 2);
  const [source, options = {}] = args;
  if (source instanceof Chain) {
    throw new AmbrotypeError(
      'argument',
      "the image is a chain already: add steps to it, or pass its 'await toPixels()'",
    );
  }
  refuseSharpNames(options, FOR_IMAGE);
  checkOptions(options, IMAGE_RULES);
  if (isCreation(source)) return image(created(source, options.limitPixels), options);
  checkSource('the image', source);
  const { threads, offload, target, device, ...reading } = options;
  if (reading.frame && !isEncoded(source)) throw badArgument("the option 'frame'", '0 for pixels', reading.frame);
  return new Chain({ source, options: reading, steps: [] }, { threads, offload, target, device });
}
