// What version 1 of saved work and of a look's file may hold: see docs/editor.md. A field that is not known here makes
// the whole unreadable, since writing it back would lose that field. So any change to these needs a new version, and a
// migration from this one.

import type { Curve } from 'ambrotype/image';
import * as v from 'valibot';
import { LEAST_GAP, WHITE } from '../model/curve.js';
import { LEAST_RADIUS, MOST_LOCALS } from '../model/locals.js';
import type { Item } from '../model/shoot.js';
import { LOCAL_SLIDERS, SLIDER_NAMES, STRAIGHTEN, type Slider, bySlider } from '../model/sliders.js';

type Schema<Value> = v.GenericSchema<unknown, Value>;

const between = (least: number, most: number): Schema<number> =>
  v.pipe(v.number(), v.minValue(least), v.maxValue(most));
const whole = (least: number, most: number): Schema<number> => v.pipe(between(least, most), v.integer());
const onSlider = ({ min, max }: Slider): Schema<number> => between(min, max);

const FARTHEST = 2 ** 30;
const coordinate = between(-FARTHEST, FARTHEST);
const radius = between(LEAST_RADIUS, FARTHEST);
const share = between(0, 1);
const point = v.strictObject({ x: coordinate, y: coordinate });
const size = { width: whole(1, FARTHEST), height: whole(1, FARTHEST) };
const bytes = { id: v.string(), bytes: v.blob() };
const file = { ...bytes, name: v.string() };

const isRising = (points: Curve): boolean =>
  points.slice(1).every(([input], index) => input >= points[index][0] + LEAST_GAP);
const curve = v.pipe(
  v.array(v.strictTuple([between(0, WHITE), between(0, WHITE)])),
  v.minLength(2),
  v.check((points) => isRising(points), `Each input must be at least ${LEAST_GAP} above the last`),
);

/** All of a look but its LUT, which a file and storage hold in different ways. */
export const lookFields = {
  sliders: v.strictObject(bySlider(SLIDER_NAMES, onSlider)),
  curves: v.strictObject({ rgb: curve, red: curve, green: curve, blue: curve }),
  step: v.optional(v.string()),
};
const look = { ...lookFields, lut: v.optional(v.strictObject(file)) };

const path = v.pipe(
  v.array(coordinate),
  v.check(({ length }) => length > 0 && length % 2 === 0),
);
const mask = v.variant('kind', [
  v.strictObject({ kind: v.literal('linear'), from: point, to: point }),
  v.strictObject({
    kind: v.literal('radial'),
    centre: point,
    radii: v.strictObject({ x: radius, y: radius }),
    feather: share,
    isInverted: v.boolean(),
  }),
  v.strictObject({
    kind: v.literal('brush'),
    strokes: v.array(v.strictObject({ radius, path, feather: share, erases: v.boolean() })),
  }),
]);
const local = v.strictObject({ id: v.string(), mask, sliders: v.strictObject(bySlider(LOCAL_SLIDERS, onSlider)) });

/** Arithmetic on a crop may leave it a rounding error outside the picture. */
const fraction = between(-1e-6, 1 + 1e-6);
const framing = v.strictObject({
  quarterTurns: whole(0, 3),
  isMirrored: v.boolean(),
  straighten: onSlider(STRAIGHTEN),
  crop: v.strictObject({ left: fraction, top: fraction, width: fraction, height: fraction }),
  aspect: v.optional(between(1 / FARTHEST, FARTHEST)),
});

const edit = v.strictObject({
  ...look,
  photo: v.strictObject({
    ...file,
    ...size,
    isOpaque: v.boolean(),
    colourSpace: v.picklist(['srgb', 'display-p3']),
    miniature: v.strictObject({ ...bytes, ...size }),
  }),
  framing,
  healing: v.array(v.strictObject({ radius, path })),
  locals: v.pipe(v.array(local), v.maxLength(MOST_LOCALS)),
});

export const ITEM: Schema<Item> = v.variant('kind', [
  v.strictObject({ kind: v.literal('photo'), addedAt: v.number(), edit, draft: v.optional(v.string()) }),
  v.strictObject({ kind: v.literal('look'), addedAt: v.number(), name: v.string(), look: v.strictObject(look) }),
]);

/** An item as the database holds it. */
export const RECORD = v.strictObject({
  version: v.literal(1),
  files: v.array(v.string()),
  json: v.string(),
});
