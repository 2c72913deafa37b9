// The picture so far: which stages of the draft hold it, and in what form. Each conversion is put off
// until a step needs it, so bytes stay bytes, and light stays linear, for as long as they can.

import type { Rectangle } from '../buffers/pixel-buffer.js';
import type { Code, Draft } from './draft.js';
import type { Mapping } from './mapping.js';
import { type Patch, patched, widened } from './patch.js';
import { type PixelType, type Plane, WHITE, converted, normalized } from './planes.js';

export type Space = 'srgb' | 'linear';

export interface Size {
  readonly width: number;
  readonly height: number;
}

/** How far a picture's edges lie inside those of its pixels, as in a JPEG that was decoded smaller. */
export type Insets = readonly [left: number, top: number, right: number, bottom: number];

/** Where the uncut picture's corner lies from that of what the last such step kept, as in sharp. */
export interface CutOffsets {
  readonly trimOffsetLeft?: number;
  readonly trimOffsetTop?: number;
  /** Of a `resize` by 'attention' or 'entropy', in its pixels. */
  readonly cropOffsetLeft?: number;
  readonly cropOffsetTop?: number;
}

export interface Frame extends Size {
  /** The same size in the program. */
  readonly w: Code;
  readonly h: Code;
  /** Where its points lie in the upright source, if that is elsewhere. */
  readonly toSource?: Mapping;
  readonly offsets?: CutOffsets;
}

/** The same colours in sRGB, by a quicker way. */
interface Shortcut {
  /** These are too coarse for any step but a move to go on from. */
  readonly bytes: Code;
  /** Of a level. They are fine enough for one more step that leads to bytes. */
  readonly sixteenths?: Code;
}

interface State {
  readonly frame: Frame;
  /** It has channels 0 to 2, which are alike if the picture is grey. */
  readonly colour: Plane;
  readonly alpha?: Plane;
  /** Whether a step made `alpha`, and so may have cut something away. */
  readonly isCutOut?: boolean;
  /** What the steps so far make of each byte of `colour`. */
  readonly ramp?: Code;
  /** If not, one small table serves all channels. */
  readonly rampHasColour?: boolean;
  readonly shortcut?: Shortcut;
  readonly patch?: Patch;
  /** Looks whether `alpha` is 1 everywhere, if there is a way to tell. */
  readonly isOpaque?: () => boolean;
  /** The stage that holds both planes side by side, while there is one. */
  readonly packed?: Code;
  readonly isGrey: boolean;
  readonly space: Space;
}

/** The colours times alpha, and then alpha, if the picture has any. */
export interface Weighted {
  readonly stage: Code;
  /** The value of opaque white. Above 1, the values are integers. */
  readonly white: number;
}

export type Transform = (stage: Code) => Code;

export class Picture {
  readonly #state: State;

  private constructor(
    readonly draft: Draft,
    state: State,
  ) {
    this.#state = state;
  }

  /** From a stage of sRGB with straight alpha. */
  static stored(draft: Draft, { stage, type }: Plane, channels: number, frame: Frame): Picture {
    const isGrey = channels < 3;
    const plane = (channel: number): Plane => ({ stage: draft.call('pixels.channel', stage, channel), type });
    const colour = isGrey ? plane(0) : { stage, type };
    const alpha = channels % 2 === 0 ? plane(channels - 1) : undefined;
    return new Picture(draft, { frame, colour, alpha, packed: stage, isGrey, space: 'srgb' });
  }

  get frame(): Frame {
    return this.#state.frame;
  }

  get isGrey(): boolean {
    return this.#state.isGrey;
  }

  get hasAlpha(): boolean {
    return this.#state.alpha !== undefined;
  }

  get isCutOut(): boolean {
    return this.#state.isCutOut ?? false;
  }

  /** The count of channels without alpha, which is also the place of alpha. */
  get colours(): number {
    return this.isGrey ? 1 : 3;
  }

  get channels(): number {
    return this.colours + Number(this.hasAlpha);
  }

  /** The same picture in a copy of the draft. */
  fork(): Picture {
    return new Picture(this.draft.fork(), this.#state);
  }

  /** Floats. */
  colour(space: Space = 'srgb'): Code {
    const { colour, ramp } = this.#in(space).#state;
    return ramp ? this.#lookUp(ramp) : this.#as('f32', colour);
  }

  /** Floats, which are 1 if the picture has no alpha. */
  alpha(): Code {
    const { alpha } = this.#state;
    return alpha ? this.#as('f32', alpha) : this.draft.call('pixels.opaque');
  }

  /** All channels side by side, in sRGB. */
  store(type: PixelType): Code {
    const { patch } = this.#state;
    const all = this.#storeAll(type);
    return patch ? patched(this.draft, patch, all, type) : all;
  }

  /** Says that it differs from an earlier picture only inside a rectangle, so that the rest can be copied. */
  asPatchOf(earlier: Picture, area: Rectangle): Picture {
    const { colour, ramp, packed, patch, isCutOut } = earlier.#state;
    if (earlier.channels !== this.channels) return this;
    if (patch) return this.#with({ patch: widened(patch, area) });
    // What an earlier step has computed would be compiled twice.
    if (!packed || ramp || isCutOut) return this;
    return this.#with({ patch: { stored: { stage: packed, type: colour.type }, area } });
  }

  #storeAll(type: PixelType): Code {
    const { colour, alpha, ramp, packed } = this.#state;
    if (packed && !ramp) return this.#as(type, { stage: packed, type: colour.type });
    const colours = this.#storeColour(type);
    return alpha ? this.draft.call('pixels.with_alpha', colours, this.#as(type, alpha), this.colours) : colours;
  }

  /** For a step that treats each value alone, wherever it is. */
  mapValues(space: Space, transform: Transform): Picture {
    return this.#in(space).#mapValues(transform);
  }

  /** Like `mapValues` in sRGB, for arithmetic that costs less than a table does. */
  mapCheaply(transform: Transform): Picture {
    const ofBytes = (stage: Code): Code =>
      this.#as('u8', { stage: transform(this.#as('f32', { stage, type: 'u8' })), type: 'f32' });
    return this.mapValues('srgb', transform).withShortcut(this, ofBytes);
  }

  /** Like `mapValues`, for a step that treats red, green and blue differently. */
  mapChannels(space: Space, transform: Transform): Picture {
    return this.asRgb().mapValues(space, transform).#with({ rampHasColour: true });
  }

  /** Takes floats. If the picture is grey it stays so, and only channel 0 is used. */
  withColour(stage: Code, space: Space = 'srgb'): Picture {
    const colour: Plane = { stage: this.#ofColours(stage), type: 'f32' };
    return this.#with({ colour, space, ramp: undefined, packed: undefined });
  }

  /** Takes a grey picture of floats. */
  withAlpha(stage: Code | undefined): Picture {
    const alpha: Plane | undefined = stage === undefined ? undefined : { stage, type: 'f32' };
    return this.#with({ alpha, isCutOut: alpha !== undefined, packed: undefined, isOpaque: undefined });
  }

  withOpacityTest(isOpaque: () => boolean): Picture {
    return this.#with({ isOpaque });
  }

  /** For a step that alpha makes slower. It is spared an alpha that is 1 everywhere, as a canvas often gives. */
  sparingAlpha(step: (picture: Picture) => Picture): Picture {
    if (!this.hasAlpha || !this.#state.isOpaque?.()) return step(this);
    return step(this.withAlpha(undefined)).ensuringAlpha();
  }

  /** With an alpha of 1, if it had none. */
  ensuringAlpha(): Picture {
    return this.hasAlpha ? this : this.withAlpha(this.alpha()).withOpacityTest(() => true);
  }

  /** The shortcut has been drafted all the same, so that results which take none have the same program either way. */
  keepingShortcutIf(isFit: boolean): Picture {
    return isFit ? this : this.#with({ shortcut: undefined });
  }

  /** Offers a quicker way from the bytes of an earlier picture to this one's, which a result in bytes will take. */
  withShortcut(from: Picture, transform: Transform, toSixteenths?: Transform): Picture {
    const { colour, ramp } = from.#state;
    if (colour.type !== 'u8' || ramp || this.draft.isForGpu) return this;
    const bytes = this.#ofColours(transform(colour.stage));
    return this.#with({ shortcut: { bytes, sixteenths: toSixteenths && this.#ofColours(toSixteenths(colour.stage)) } });
  }

  /** Like `withShortcut`, from the sixteenths of a level that an earlier picture may offer. */
  continuingShortcut(from: Picture, transform: Transform): Picture {
    const sixteenths = from.#state.shortcut?.sixteenths;
    return sixteenths ? this.#with({ shortcut: { bytes: this.#ofColours(transform(sixteenths)) } }) : this;
  }

  #ofColours(stage: Code): Code {
    return this.isGrey ? this.draft.call('pixels.channel', stage, 0) : stage;
  }

  /** Takes a stage whose channels are alike. */
  withGrey(stage: Code, space: Space): Picture {
    return this.#with({ isGrey: true }).withColour(stage, space);
  }

  asRgb(): Picture {
    return this.isGrey ? this.#with({ isGrey: false, packed: undefined }) : this;
  }

  /** For a step that only moves pixels. */
  move(transform: Transform, frame: Frame = this.frame): Picture {
    const { colour, alpha, packed, ramp, rampHasColour, space, isOpaque, isCutOut } = this.#state;
    const { bytes, sixteenths } = this.#state.shortcut ?? {};
    const shortcut = bytes ? { bytes: transform(bytes), sixteenths: sixteenths && transform(sixteenths) } : undefined;
    if (packed) {
      const plane = { stage: transform(packed), type: colour.type };
      const kept = { ramp, rampHasColour, space, shortcut, isOpaque, isCutOut };
      return Picture.stored(this.draft, plane, this.channels, frame).#with(kept);
    }
    const moved = ({ stage, type }: Plane): Plane => ({ stage: transform(stage), type });
    return this.#with({ frame, colour: moved(colour), alpha: alpha && moved(alpha), shortcut });
  }

  /** What a step that mixes pixels works on. */
  weighted(space: Space): Weighted {
    const { draft, colours } = this;
    const { colour, alpha, ramp, packed } = this.#in(space).#state;
    if (!alpha) return ramp ? { stage: this.colour(space), white: 1 } : { ...colour, white: WHITE[colour.type] };
    if (packed && !ramp && colour.type === 'u8') {
      return { stage: draft.call('pixels.premultiplied', packed, colours, WHITE.u8), white: WHITE.u8 ** 2 };
    }
    if (packed && ramp) return { stage: draft.call('pixels.look_up_premultiplied', packed, ramp, colours), white: 1 };
    const joined = draft.call('pixels.with_alpha', this.colour(space), this.alpha(), colours);
    return { stage: draft.call('pixels.premultiplied', joined, colours, 1), white: 1 };
  }

  /**
   * For a step that mixes pixels. It gets the stage of `weighted`, and gives one in the same units. `ofBytes` does the
   * same in fixed point, which has too few bits for colour that is weighted by alpha.
   */
  mix(
    space: Space,
    transform: (weighted: Weighted) => Code,
    frame = this.frame,
    ofBytes?: Transform,
    toSixteenths?: Transform,
  ): Picture {
    const { draft, colours } = this;
    const weighted = this.weighted(space);
    const mixed = normalized(draft, transform(weighted), weighted.white);
    const framed = this.#with({ frame });
    if (!this.hasAlpha) {
      const result = framed.withColour(mixed, space);
      return ofBytes ? result.withShortcut(this, ofBytes, toSixteenths) : result;
    }
    if (space === 'srgb') {
      const stage = draft.call('pixels.with_straight_alpha', mixed, colours);
      return Picture.stored(draft, { stage, type: 'f32' }, this.channels, frame).#with({ isCutOut: true });
    }
    const alpha = draft.call('pixels.clipped', draft.call('pixels.channel', mixed, colours));
    return framed.withColour(draft.call('pixels.unpremultiplied', mixed, colours), space).withAlpha(alpha);
  }

  /** Like `mix`, for a step whose every result is one of the values that it was given. */
  pick(transform: (weighted: Weighted) => Code): Picture {
    const { colour, alpha, ramp, space } = this.#state;
    if (alpha && this.#state.isOpaque?.()) return this.sparingAlpha((opaque) => opaque.pick(transform));
    if (alpha || ramp || space !== 'srgb') return this.mix('srgb', transform);
    const plane = { stage: transform(this.weighted(space)), type: colour.type };
    return Picture.stored(this.draft, plane, this.channels, this.frame);
  }

  #with(changes: Partial<State>): Picture {
    const shortcut = 'colour' in changes || 'ramp' in changes ? undefined : this.#state.shortcut;
    return new Picture(this.draft, { ...this.#state, shortcut, patch: undefined, ...changes });
  }

  #mapValues(transform: Transform): Picture {
    const { colour, ramp } = this.#state;
    if (colour.type === 'u8') return this.#with({ ramp: transform(ramp ?? this.draft.call('pixels.byte_ramp')) });
    return this.#with({ colour: { stage: transform(this.#as('f32', colour)), type: 'f32' }, packed: undefined });
  }

  #in(space: Space): Picture {
    if (space === this.#state.space) return this;
    return this.#mapValues((stage) => this.draft.call(`colour.to_${space}`, stage)).#with({ space });
  }

  #lookUp(ramp: Code): Code {
    const { colour, rampHasColour } = this.#state;
    return this.draft.call(
      'pixels.look_up',
      colour.stage,
      rampHasColour ? ramp : this.draft.call('pixels.channel', ramp, 0),
    );
  }

  #storeColour(type: PixelType): Code {
    const { colour, ramp, space, shortcut } = this.#state;
    if (type === 'u8' && shortcut) return shortcut.bytes;
    if (type === 'u8' && space === 'linear' && !ramp) {
      return this.draft.call(this.draft.isForGpu ? 'colour.to_srgb_bytes' : 'colour.look_up_srgb_bytes', colour.stage);
    }
    const encoded = this.#in('srgb').#state;
    return encoded.ramp
      ? this.#lookUp(this.#as(type, { stage: encoded.ramp, type: 'f32' }))
      : this.#as(type, encoded.colour);
  }

  #as(type: PixelType, plane: Plane): Code {
    return converted(this.draft, plane, type);
  }
}
