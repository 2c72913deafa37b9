// Which part of which stage is looked at.

export type Slice = number | 'colour';

export interface View {
  /** Blank for the first output. */
  readonly stage: string;
  /** By the axis's name. One that is left out, or does not fit, has its usual slice. */
  readonly slices: Readonly<Partial<Record<string, Slice>>>;
  /** For bytes. Usually a stage's are stretched, and the result's are not. */
  readonly stretchesBytes?: boolean;
}

/** A dimension besides the two of the picture, or a tuple's components. */
export interface Axis {
  readonly name: string;
  readonly first: number;
  readonly count: number;
  /** Its slices are different kinds of thing, as are the places and the cost that `argmin` gives. */
  readonly isMixed?: boolean;
}

export interface Cut extends Axis {
  readonly offersColour: boolean;
  readonly slice: Slice;
}

/** The first axis of three or four may be the picture's colours. */
export function cutsOf(axes: readonly Axis[], slices: View['slices']): Cut[] {
  const colours = axes.find(({ count }) => count === 3 || count === 4);
  return axes.map((axis) => {
    const offersColour = axis === colours;
    const wanted = slices[axis.name];
    const usual = offersColour && !axis.isMixed ? 'colour' : axis.first;
    const fits = typeof wanted === 'number' ? wanted >= axis.first && wanted < axis.first + axis.count : offersColour;
    return { ...axis, offersColour, slice: fits ? (wanted ?? usual) : usual };
  });
}
