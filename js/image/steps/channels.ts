// Steps that take channels apart, and put them together.

import { AmbrotypeError } from '../../errors.js';
import { oneOf } from '../../options.js';
import type { Code } from '../draft.js';
import type { Picture } from '../picture.js';
import { check, either, whole } from '../quantity.js';
import { type Recipe, draftRecipe } from '../source.js';
import type { Step } from '../step.js';
import { checkSameSize, removeAlpha, shareOf } from './layers.js';

const CHANNELS = ['red', 'green', 'blue', 'alpha'] as const;
const ALPHA = CHANNELS.indexOf('alpha');

export type Channel = (typeof CHANNELS)[number] | 0 | 1 | 2 | 3;

export function extractChannel(channel: Channel): Step {
  check('the channel', channel, either(oneOf(...CHANNELS), whole('channel', 0, ALPHA)));
  const index = typeof channel === 'number' ? channel : CHANNELS.indexOf(channel);
  return (original) => {
    if (index === ALPHA) return original.withAlpha(undefined).withGrey(original.alpha(), 'srgb');
    const picture = removeAlpha(original);
    if (picture.isGrey) return picture;
    const picked = (f: Code): Code => picture.draft.call('pixels.channel', f, index);
    return picture.withGrey(picked(picture.colour()), 'srgb').withShortcut(picture, picked);
  };
}

/** Each as a grey picture of floats. */
function planesOf(picture: Picture): Code[] {
  const colours = Array.from({ length: picture.colours }, (_, index) =>
    picture.draft.call('pixels.channel', picture.colour(), index),
  );
  return picture.hasAlpha ? [...colours, picture.alpha()] : colours;
}

export function joinChannel(recipes: readonly Recipe[]): Step {
  const step: Step = async (picture) => {
    const { draft } = picture;
    const planes = planesOf(picture);
    for (const recipe of recipes) {
      const { picture: other } = await draftRecipe(draft, recipe);
      checkSameSize('the picture to join', other, picture);
      planes.push(...planesOf(other));
      if (planes.length > CHANNELS.length) {
        throw new AmbrotypeError('argument', `joinChannel would make ${planes.length} channels, but the most is 4`);
      }
    }
    const alpha = planes.length % 2 === 0 ? planes.pop() : undefined;
    if (planes.length === picture.colours) return picture.withAlpha(alpha);
    return picture
      .asRgb()
      .withColour(draft.call('profile.by_channel', ...planes))
      .withAlpha(alpha);
  };
  return Object.assign(step, { recipes });
}

export function cutOut(mask: Recipe): Step {
  const step: Step = async (picture) => {
    const share = await shareOf(mask, picture);
    return picture.withAlpha(picture.draft.call('blend.coverage', picture.alpha(), share, 0, 1));
  };
  return Object.assign(step, { recipes: [mask] });
}

export function unflatten(picture: Picture): Picture {
  const { draft } = picture;
  const light = draft.call('pixels.clipped', picture.colour('linear'));
  const luminance = picture.isGrey ? light : draft.call('colour.greyscale', light);
  return picture.withAlpha(draft.call('blend.without_white', picture.alpha(), luminance));
}
