// Turns image files into pixels and back.

export * from './discard.js';
export * from './formats.js';
export * from './read/index.js';
export { usesSharp } from './sharp.js';
export * from './write/index.js';
