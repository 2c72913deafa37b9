// The video frames, canvases and images among a run's inputs. Reading one takes a while, but a run must take its
// place among the others at the call. So it is admitted with room for their pixels, which is filled in its turn.

import { type Drawable, isVideoFrame } from '../buffers/drawables.js';
import { CHANNEL, MAX_CHANNELS, show } from '../buffers/geometry.js';
import { Loans } from '../buffers/loans.js';
import type { PixelBuffer } from '../buffers/pixel-buffer.js';
import { isOneOf } from '../codecs/classes.js';
import type { BufferDeclaration } from '../compiler/binding.js';
import type { Program } from '../compiler/program.js';
import { AmbrotypeError, causedBy } from '../errors.js';
import type { Port } from './arguments.js';

interface DrawnInput {
  readonly port: Port;
  readonly index: number;
  readonly source: Drawable;
  pixels?: PixelBuffer;
}

/** What it shows now, as a frame for the caller to close. Images do not change, and are given back as they are. */
export function snapshotOf(name: string, source: Drawable): Drawable {
  if (typeof VideoFrame !== 'function' || isOneOf(['HTMLImageElement', 'ImageBitmap'], source)) return source;
  try {
    return isVideoFrame(source) ? source.clone() : new VideoFrame(source, { timestamp: 0 });
  } catch (error) {
    throw causedBy('format', `${name} is broken, closed or empty`, error);
  }
}

function sizeOf(source: Drawable): [width: number, height: number] {
  if ('displayWidth' in source) return [source.displayWidth, source.displayHeight];
  if ('videoWidth' in source) return [source.videoWidth, source.videoHeight];
  return 'naturalWidth' in source ? [source.naturalWidth, source.naturalHeight] : [source.width, source.height];
}

/** None for a plane. */
function channelsOf({ name, type, extents, fixed }: BufferDeclaration): number[] {
  const channels = fixed.slice(CHANNEL).map((extent) => extent ?? MAX_CHANNELS);
  const isImage = extents.length === CHANNEL || (channels.length === 1 && [1, 2, 3, 4].includes(channels[0]));
  if (isImage && ['u8', 'u16', 'f32'].includes(type)) return channels;
  const wanted = 'u8, u16 or f32, with [w, h] or [w, h, 1 to 4]';
  throw new AmbrotypeError(
    'argument',
    `to take a picture, '${name}' must be ${wanted}, but is ${type}${show(extents)}`,
  );
}

export class DrawnInputs {
  readonly #inputs: DrawnInput[] = [];
  readonly #loans = new Loans();

  get isEmpty(): boolean {
    return this.#inputs.length === 0;
  }

  /** Gives a port that has no pixels until `makeRoom`. */
  add(declaration: BufferDeclaration, index: number, given: Drawable): Port {
    const name = `'${declaration.name}'`;
    const channels = channelsOf(declaration);
    const source = snapshotOf(name, given);
    const port = { declaration, whole: [...sizeOf(source), ...channels] };
    this.#inputs.push({ port, index, source });
    if (!port.whole.includes(0)) return port;
    throw new AmbrotypeError('format', `${name} is broken, closed or empty (for an <img>, first await its decode())`);
  }

  makeRoom({ heap, readers }: Program): void {
    for (const input of this.#inputs) {
      const { port, index } = input;
      input.pixels = this.#loans.takePixels(heap, port.declaration.type, port.whole);
      port.supplied = readers[index](input.pixels);
    }
  }

  async fill(threads: number | undefined, signal: AbortSignal | undefined): Promise<void> {
    const { readInto } = await import('../video/index.js');
    for (const { port, source, pixels } of this.#inputs) {
      await readInto(pixels as PixelBuffer, `'${port.declaration.name}'`, source, { threads }, signal);
    }
  }

  release(): void {
    this.#loans.end();
    for (const { source } of this.#inputs) if (isVideoFrame(source)) source.close();
  }
}
