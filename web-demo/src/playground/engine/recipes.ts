// How each input is made up: a program that makes it from the photo, and words that say so.

import type { BufferDeclaration } from 'ambrotype';

/** `second` is any picture after the first, which is `earlier` when a video has a frame before this one. */
export type Role = 'first' | 'second' | 'earlier' | 'table';

export interface Recipe {
  /** It reads `photo`, and writes `made`. */
  readonly program: string;
  /** Follows the input's name. */
  readonly description: string;
}

interface Formula {
  /** Of the indices `i0`, `i1` and so on. */
  readonly value: string;
  readonly description: string;
}

const NOISE_LEVELS = 40;
const WHITES: Partial<Record<string, number>> = { i8: 127, u16: 65535, f32: 1, f64: 1 };

/** Two motions, or a program that looks for motion would find the same everywhere. */
const MOVED = `
  let radius = min(w, h) / 3
  let isInDisc = hypot(x - w / 2, y - h / 2) < radius
  isInDisc ? edge(x - 3, y + 2, c) : edge(x + 1, y - 1, c)`;

const ORIGINS = {
  first: 'the photo',
  second: 'the photo moved by (−1, 1), and by (3, −2) in a disc',
  earlier: 'the frame before',
};

/** Which dimension runs across the picture. The next one runs down it. */
export function acrossDimension({ extents }: BufferDeclaration): number {
  return Math.max(Math.min(extents.indexOf('w'), extents.length - 2), 0);
}

const indicesOf = (shape: readonly number[]): string[] => shape.map((_, dimension) => `i${dimension}`);

function pictureFormula(input: BufferDeclaration, shape: readonly number[], origin: string): Formula {
  const others = indicesOf(shape);
  const [x, y] = others.splice(acrossDimension(input), 2);
  if (input.name === 'raw' && input.type === 'u16') {
    const value = `4095 * pow(pixel(${x}, ${y}, ${x} % 2 + ${y} % 2) / 255, 2.2)`;
    return { value, description: `a 12-bit RGGB mosaic of ${origin}` };
  }
  const [channel, layer] = others;
  const channels = others.length === 0 ? 1 : shape[indicesOf(shape).indexOf(channel)];
  let level = channels === 1 ? `luma(${x}, ${y})` : `pixel(${x}, ${y}, ${channel} % 4)`;
  let description = channels === 1 ? `the luma of ${origin}` : origin;
  if (channels > 4) description += ', with its four channels repeated';
  if (others.length > 1) {
    const noise = `${NOISE_LEVELS} * (random(${indicesOf(shape).join()}) - 0.5)`;
    level = `clamp(${level} + (${channel} < 3 && ${layer} > 0 ? ${noise} : 0), 0, 255)`;
    description = `copies of ${description}, all but the first with noise`;
  }
  const white = WHITES[input.type];
  if (white === undefined) return { value: level, description };
  const value = `${input.type === 'f64' ? 'f64' : 'f32'}(${level}) * ${white} / 255`;
  return { value, description: `${description}, from 0 to ${white}` };
}

function tableFormula({ name, type }: BufferDeclaration, shape: readonly number[]): Formula {
  const size = shape.join(' × ');
  if (name === 'cube' && shape.length === 4) {
    const value = `{
      let (red, green, blue) = (i1, i2, i3) / ${shape[1] - 1}
      let warmth = 0.3 * red + 0.6 * green + 0.1 * blue - 0.4
      mux(i0, red + 0.3 * warmth, green, blue - 0.35 * warmth)
    }`;
    return { value, description: `a warm grade, of size ${size}` };
  }
  if (type.startsWith('f')) {
    return {
      value: `random(${indicesOf(shape).join()}) - 0.5`,
      description: `noise from −0.5 to 0.5, of size ${size}`,
    };
  }
  const value = `i64(i0) * 255 div ${Math.max(shape[0] - 1, 1)}`;
  return { value, description: `a ramp from 0 to 255, of size ${size}` };
}

export function recipeFor(input: BufferDeclaration, shape: readonly number[], role: Role): Recipe {
  const { value, description } =
    role === 'table' ? tableFormula(input, shape) : pictureFormula(input, shape, ORIGINS[role]);
  const program = `
    input photo: u8[w, h, 4]
    output made: ${input.type}[${shape.join()}]
    let edge = repeat_edge(photo)
    def pixel(x, y, c) = { ${role === 'second' ? MOVED : 'edge(x, y, c)'} }
    def luma(x, y) = (77 * pixel(x, y, 0) + 150 * pixel(x, y, 1) + 29 * pixel(x, y, 2) + 128) >> 8
    made(${indicesOf(shape).join()}) = ${value}`;
  return { program, description };
}

/** Whether it needs no remark. */
export const isThePhoto = ({ description }: Recipe): boolean => description === ORIGINS.first;
