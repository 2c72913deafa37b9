// All that decides the result, as plain values that never change, so that history, workers and storage can share them.

import type { Curve } from 'ambrotype/image';
import { newId } from '../../shared/ids.js';
import { isEqual } from './equal.js';
import { type Framing, WHOLE_FRAME, type Size } from './framing.js';
import type { LocalEdit, Stroke } from './locals.js';
import { NEUTRAL, type Sliders } from './sliders.js';

/** The `id` stands for the bytes, so a worker can keep what it has made of them, and storage need hold them once. */
export interface Bytes {
  readonly id: string;
  readonly bytes: Blob;
}

export interface LoadedFile extends Bytes {
  readonly name: string;
}

export interface PhotoFacts extends Size {
  readonly isOpaque: boolean;
  /** What it is shown and exported in. */
  readonly colourSpace: PredefinedColorSpace;
  /** The unedited photo as a few raw RGBA pixels, from which its thumbnail is made. */
  readonly miniature: Bytes & Size;
}

export type Photo = LoadedFile & PhotoFacts;
export type Channel = 'rgb' | 'red' | 'green' | 'blue';

/** The part of an edit that suits any photo. */
export interface Look {
  readonly sliders: Sliders;
  readonly curves: Readonly<Record<Channel, Curve>>;
  readonly lut?: LoadedFile;
  /** The text of the user's own step. */
  readonly step?: string;
}

export interface NamedLook {
  readonly name: string;
  readonly look: Look;
}

export interface Edit extends Look {
  readonly photo: Photo;
  readonly framing: Framing;
  readonly healing: readonly Stroke[];
  readonly locals: readonly LocalEdit[];
}

export const STRAIGHT: Curve = [
  [0, 0],
  [255, 255],
];

export function unedited(photo: Photo): Edit {
  const curves = { rgb: STRAIGHT, red: STRAIGHT, green: STRAIGHT, blue: STRAIGHT };
  return { photo, framing: WHOLE_FRAME, healing: [], locals: [], sliders: NEUTRAL, curves };
}

export function isEdited(edit: Edit): boolean {
  return !isEqual(edit, unedited(edit.photo));
}

/** It has every field, so that laying it over an edit also takes away a LUT or a step. */
export function lookOf({ sliders, curves, lut, step }: Look): Look {
  return { sliders, curves, lut, step };
}

/** Copies the bytes, since a browser will not read a file again once it has changed on disk. */
export async function loadFile(name: string, file: Blob): Promise<LoadedFile> {
  return { id: newId(), name, bytes: new Blob([await file.arrayBuffer()]) };
}
