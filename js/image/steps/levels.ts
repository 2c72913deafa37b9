// For steps that work on 256 whole levels, whatever the picture's depth.

import type { Code } from '../draft.js';
import type { Picture } from '../picture.js';

/** Floats, which are black where the picture is transparent, so that a hidden colour affects nothing. */
export function visibleColour(picture: Picture): Code {
  const { draft, colours } = picture;
  if (!picture.hasAlpha) return picture.colour();
  const joined = draft.call('pixels.with_alpha', picture.colour(), picture.alpha(), colours);
  const visible = draft.call('pixels.without_hidden_colour', joined, colours, '0.5 / 255');
  return picture.isGrey ? draft.call('pixels.channel', visible, 0) : visible;
}

/** The same as bytes. */
export function levelsOf(picture: Picture): Code {
  const { draft } = picture;
  if (picture.hasAlpha) return draft.call('pixels.to_bytes', visibleColour(picture));
  return picture.isGrey ? draft.call('pixels.channel', picture.store('u8'), 0) : picture.store('u8');
}

export function withLevels(picture: Picture, bytes: Code): Picture {
  return picture.withColour(picture.draft.call('pixels.scaled', bytes, '1 / 255'));
}
