// The sliders, in the units that the page shows.

export interface Slider {
  readonly label: string;
  readonly min: number;
  readonly max: number;
  readonly step: number;
  readonly neutral: number;
  readonly unit: string;
}

const signed = (label: string): Slider => ({ label, min: -100, max: 100, step: 1, neutral: 0, unit: '' });
const share = (label: string, neutral = 0): Slider => ({ ...signed(label), min: 0, neutral });

export const SLIDERS = {
  exposure: { ...signed('Exposure'), min: -4, max: 4, step: 0.05, unit: ' EV' },
  contrast: signed('Contrast'),
  highlights: signed('Highlights'),
  shadows: signed('Shadows'),
  whites: signed('Whites'),
  blacks: signed('Blacks'),
  temperature: signed('Temperature'),
  tint: signed('Tint'),
  vibrance: signed('Vibrance'),
  saturation: signed('Saturation'),
  hue: { ...signed('Hue'), min: -180, max: 180, unit: '°' },
  clarity: signed('Clarity'),
  sharpen: share('Sharpen'),
  sharpenRadius: { label: 'Sharpen radius', min: 0.6, max: 4, step: 0.1, neutral: 1.2, unit: ' px' },
  denoise: share('Denoise'),
  vignette: signed('Vignette'),
  grain: share('Grain'),
  lutStrength: share('LUT strength', 100),
  stepAmount: share('Amount', 50),
} satisfies Record<string, Slider>;

export const STRAIGHTEN: Slider = { label: 'Straighten', min: -45, max: 45, step: 0.1, neutral: 0, unit: '°' };
export const QUALITY: Slider = { ...share('Quality', 90), min: 1 };
export const FEATHER = share('Feather', 50);
/** The width of a brush, against the photo's longer side. */
export const BRUSH_SIZE: Slider = { label: 'Size', min: 0.2, max: 40, step: 0.2, neutral: 10, unit: '%' };
export const HEALING_SIZE: Slider = { ...BRUSH_SIZE, min: 0.1, max: 10, step: 0.1, neutral: 2.5 };

/** In the order in which `programs/locals.ambro` reads them. */
export const LOCAL_SLIDERS = [
  'exposure',
  'contrast',
  'highlights',
  'shadows',
  'temperature',
  'tint',
  'saturation',
] as const satisfies SliderName[];

export type SliderName = keyof typeof SLIDERS;
export type Sliders = Readonly<Record<SliderName, number>>;
export type LocalSliders = Pick<Sliders, (typeof LOCAL_SLIDERS)[number]>;

export const SLIDER_NAMES = Object.keys(SLIDERS) as SliderName[];

export function bySlider<Name extends SliderName, Value>(
  names: readonly Name[],
  valueOf: (slider: Slider) => Value,
): Record<Name, Value> {
  return Object.fromEntries(names.map((name) => [name, valueOf(SLIDERS[name])])) as Record<Name, Value>;
}

export const NEUTRAL: Sliders = bySlider(SLIDER_NAMES, ({ neutral }) => neutral);
export const LOCAL_NEUTRAL: LocalSliders = bySlider(LOCAL_SLIDERS, ({ neutral }) => neutral);
