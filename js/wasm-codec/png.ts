// PNG, by Rust's crate of that name.

import { Copy } from '../buffers/copy.js';
import { type Bytes, allJoined, viewOf } from '../codecs/bytes.js';
import type { CodecPixels, DecodeRequest, EncodeRequest } from '../codecs/codec.js';
import { END_CHUNK, SIGNATURE_BYTES, chunksOf, hasRightChecksum, pngChunk } from '../codecs/png-chunks.js';
import type { FormatCodec } from './format.js';
import type { Parts } from './parts.js';

/** Those that pixels are made from. The decoder gives up at oddities in the others, which the chain reads itself. */
const PIXEL_CHUNKS = ['IHDR', 'PLTE', 'tRNS', 'IDAT'];
/** That of a `CompressionStream`. */
const ZLIB_LEVEL = 6;
const RGBA = 4;
/** By the count of channels, from 1. */
const COLOUR_TYPES = [0, 4, 2, 6];
const COLOUR_TYPE_AT = 9;

function decode(parts: Parts, file: Uint8Array, request: DecodeRequest): Promise<CodecPixels> {
  const chunks = [...chunksOf(file)].filter(({ type, end }) => PIXEL_CHUNKS.includes(type) && end <= file.length);
  // The decoder checks none, and would give wrong pixels.
  const spoilt = chunks.find((chunk) => !hasRightChecksum(file, chunk));
  if (spoilt) throw new Error(`the checksum of its ${spoilt.type} is wrong`);
  const whole = chunks.map(({ start, end }) => file.subarray(start, end));
  const plain = allJoined([file.subarray(0, SIGNATURE_BYTES), ...whole, END_CHUNK]);
  return parts.decode('png', plain, request);
}

function bigEndianCopy(words: CodecPixels['data']): Uint8Array {
  const bytes = new Uint8Array(words.byteLength);
  const view = viewOf(bytes);
  for (let at = 0; at < words.length; at++) view.setUint16(2 * at, words[at]);
  return bytes;
}

/** Filters work on each channel alone, so channels can be dropped after them. Each row starts with its filter. */
function withChannels(rows: Uint8Array, { data, width, height }: CodecPixels, channels: number): Uint8Array {
  if (channels === RGBA) return rows;
  const size = data.BYTES_PER_ELEMENT;
  const [oldRow, row] = [RGBA, channels].map((count) => 1 + width * count * size);
  const narrow = new Uint8Array(row * height);
  const copy = (shape: number[], offset: number, from: number[], to: number[]): void => {
    const source = { store: { data: rows }, offset, stride: from };
    new Copy(shape, source, { store: { data: narrow }, offset, stride: to }).finish();
  };
  copy([height], 0, [oldRow], [row]);
  // Grey with alpha takes the first and the last.
  const step = channels === 2 ? RGBA - 1 : 1;
  copy([width, height, channels, size], 1, [RGBA * size, oldRow, step * size, 1], [channels * size, row, size, 1]);
  return narrow;
}

async function through(bytes: Uint8Array, stream: CompressionStream): Promise<Uint8Array> {
  return new Uint8Array(await new Response(new Blob([bytes as Bytes]).stream().pipeThrough(stream)).arrayBuffer());
}

/** The encoder writes only RGBA, and hardly looks for repeats: the host's zlib makes a drawing two fifths smaller. */
async function tightened(file: Uint8Array, pixels: CodecPixels, channels: number): Promise<Uint8Array> {
  const [head, ...chunks] = chunksOf(file);
  const deflated = allJoined(chunks.filter(({ type }) => type === 'IDAT').map(({ content }) => content));
  const rows = withChannels(await through(deflated, new DecompressionStream('deflate')), pixels, channels);
  const header = head.content.with(COLOUR_TYPE_AT, COLOUR_TYPES[channels - 1]);
  const data = await through(rows, new CompressionStream('deflate'));
  return allJoined([file.subarray(0, SIGNATURE_BYTES), pngChunk('IHDR', header), pngChunk('IDAT', data), END_CHUNK]);
}

async function encode(parts: Parts, pixels: CodecPixels, request: EncodeRequest): Promise<Uint8Array> {
  const { data, width, height } = pixels;
  const bits = 8 * data.BYTES_PER_ELEMENT;
  const samples = { data: bits === 8 ? data : bigEndianCopy(data), width, height };
  return tightened(await parts.encode('png', samples, request, bits), pixels, request.channels);
}

export const png: FormatCodec = {
  options: { progressive: [false], palette: [false], adaptiveFiltering: [false], compressionLevel: [ZLIB_LEVEL] },
  decode,
  encode,
};
