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

export type SliderName = keyof typeof SLIDERS;
export type Sliders = Readonly<Record<SliderName, number>>;

export const NEUTRAL = Object.fromEntries(
  Object.entries(SLIDERS).map(([name, { neutral }]) => [name, neutral]),
) as Sliders;
