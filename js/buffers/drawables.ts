// What a browser can draw, and the types of those classes for projects that may lack them.

import { isOneOf } from '../codecs/classes.js';

/** A class that a project's types lack, as they may in Node or in a worker, drops out. */
type InstanceOf<Name> = Name extends keyof typeof globalThis
  ? (typeof globalThis)[Name] extends { prototype: infer Instance }
    ? Instance
    : never
  : never;

export type Drawable = InstanceOf<(typeof DRAWABLES)[number]>;
export type VideoFrameLike = InstanceOf<'VideoFrame'>;

export const DRAWABLES = [
  'ImageBitmap',
  'HTMLCanvasElement',
  'OffscreenCanvas',
  'HTMLImageElement',
  'HTMLVideoElement',
  'VideoFrame',
] as const;

export function isDrawable(source: unknown): source is Drawable {
  return isOneOf(DRAWABLES, source);
}

export function isVideoFrame(source: unknown): source is VideoFrameLike {
  return isOneOf(['VideoFrame'], source);
}
