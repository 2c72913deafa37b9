// Declarations as the comments of generated TypeScript and C show them.

import { show } from '../buffers/geometry.js';
import type { BufferDeclaration, ParamReport } from '../compiler/binding.js';

/** An extent is source text, and may hold comments and line breaks of its own. */
function asComment(text: string): string {
  return `/** ${text.replace(/[^!-~]+/g, ' ').replace(/\*(?=\/)|\/(?=\*)|\?(?=\?)/g, '$& ')} */`;
}

export function bufferComment({ type, extents }: BufferDeclaration): string {
  return asComment(`${type}${show(extents)}`);
}

export function paramComment({ type, default: fallback, range }: ParamReport): string {
  const words: string[] = [type];
  if (fallback !== undefined) words.push('=', fallback);
  if (range) words.push('in', [range.min, range.max].join(range.inclusive ? '..=' : '..'));
  return asComment(words.join(' '));
}
